//! What a regex will cost, estimated from its syntax. That is far quicker than compiling it.

use fancy_regex::{Assertion, Expr};
use regex_syntax::hir::{Class, Hir, HirKind, Look};
use regex_syntax::utf8::Utf8Sequences;

/// Compiled bytes, roughly, for each byte of a literal and each UTF-8 range of a class.
const STATE_SIZE: usize = 64;
/// The same for a look-around or the like, each of which brings regexes and caches of its own.
const LOOK_AROUND_SIZE: usize = 128 << 10;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RegexCost {
    /// Bytes when compiled.
    pub size: usize,
    /// Characters and classes, with counted repeats written out. A byte of text takes at most this
    /// many steps.
    pub width: usize,
    /// Whether it can match a line break, or tell a line's ends from the text's.
    pub spans_lines: bool,
}

impl RegexCost {
    pub fn of_hir(hir: &Hir) -> RegexCost {
        let one =
            |states, spans_lines| RegexCost { size: states * STATE_SIZE, width: 1, spans_lines };
        match hir.kind() {
            HirKind::Empty => one(1, false),
            HirKind::Look(look) => one(1, matches!(look, Look::Start | Look::End)),
            HirKind::Literal(text) => one(1, text.0.contains(&b'\n')).times(text.0.len()),
            HirKind::Class(Class::Bytes(class)) => one(
                class.ranges().len(),
                class.iter().any(|range| (range.start()..=range.end()).contains(&b'\n')),
            ),
            HirKind::Class(Class::Unicode(class)) => one(
                class
                    .iter()
                    .flat_map(|range| Utf8Sequences::new(range.start(), range.end()))
                    .count(),
                class.iter().any(|range| (range.start()..=range.end()).contains(&'\n')),
            ),
            HirKind::Repetition(repeat) => {
                RegexCost::of_hir(&repeat.sub).times(repeat.max.unwrap_or(repeat.min) as usize)
            }
            HirKind::Capture(group) => RegexCost::of_hir(&group.sub),
            HirKind::Concat(parts) | HirKind::Alternation(parts) => {
                parts.iter().map(RegexCost::of_hir).fold(RegexCost::default(), RegexCost::and)
            }
        }
    }

    pub fn of_expr(expr: &Expr) -> RegexCost {
        let inner =
            expr.children_iter().map(RegexCost::of_expr).fold(RegexCost::default(), RegexCost::and);
        let own = |size, spans_lines| inner.and(RegexCost { size, width: 1, spans_lines });
        match expr {
            Expr::Concat(_) | Expr::Alt(_) | Expr::Group(_) | Expr::Empty => inner,
            Expr::Repeat { lo, hi, .. } => inner.times(if *hi == usize::MAX { *lo } else { *hi }),
            Expr::Any { newline, .. } => own(10 * STATE_SIZE, *newline),
            Expr::Literal { val, .. } => own(STATE_SIZE, val.contains('\n')).times(val.len()),
            Expr::Delegate { inner, .. } => {
                regex_syntax::parse(inner).map_or(own(0, true), |hir| RegexCost::of_hir(&hir))
            }
            Expr::Assertion(Assertion::StartLine { .. } | Assertion::EndLine { .. }) => {
                own(0, false)
            }
            Expr::Assertion(Assertion::WordBoundary | Assertion::NotWordBoundary)
            | Expr::LookAround(..)
            | Expr::AtomicGroup(_)
            | Expr::Backref { .. } => own(LOOK_AROUND_SIZE, false),
            _ => own(LOOK_AROUND_SIZE, true),
        }
    }

    fn and(self, other: RegexCost) -> RegexCost {
        RegexCost {
            size: self.size.saturating_add(other.size),
            width: self.width.saturating_add(other.width),
            spans_lines: self.spans_lines || other.spans_lines,
        }
    }

    fn times(self, count: usize) -> RegexCost {
        let [size, width] = [self.size, self.width].map(|each| each.saturating_mul(count.max(1)));
        RegexCost { size, width, ..self }
    }
}
