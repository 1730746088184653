//! Regexes with look-around or back-references, which can take exponential time.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use bstr::ByteSlice;
use fancy_regex::{Assertion, Expr, Input, LookAround, Regex, RegexBuilder};
use regex_syntax::hir::{Dot, Hir};

use super::PatternError;
use super::cost::RegexCost;
use super::linear::{MAX_SIZE, too_large};
use super::steps::{STEPS_PER_CHECK, StepCounter};
use crate::{CancelToken, Error};

/// The most backtracks on one name or path.
const MAX_BACKTRACKS: usize = 100_000;
/// The same for a file, where each place at which a match might start is a step.
const MAX_CONTENT_BACKTRACKS: usize = 100_000_000;
/// The most steps of one pass over the text, which nothing can interrupt.
const MAX_PASS_STEPS: usize = 256 << 20;
/// Bytes of cache for each part of the pattern, on each thread.
const CACHE_SIZE: usize = 256 << 10;

#[derive(Debug)]
pub(super) struct Backtracking {
    regex: Regex,
    pub cost: RegexCost,
}

impl Backtracking {
    /// With `has_lines`, `^` and `$` hold at each line.
    pub fn new(source: &str, case: bool, has_lines: bool) -> Result<Backtracking, PatternError> {
        let invalid = |error: fancy_regex::Error| PatternError(error.to_string());
        let mut expr = Expr::parse_tree(source).map_err(invalid)?.expr;
        if has_lines {
            expr = Expr::parse_tree(&format!("(?m){source}")).map_err(invalid)?.expr;
        }
        let cost = RegexCost::of_expr(&expr);
        if cost.size > 2 * MAX_SIZE {
            return Err(too_large());
        }
        let anchor = if has_lines { implied_anchor(&expr) } else { "" };
        let regex = RegexBuilder::new(&format!("{anchor}{source}"))
            .case_insensitive(!case)
            .multi_line(has_lines)
            .crlf(has_lines)
            .disallow_empty_match_at_eof_after_newline(has_lines)
            .backtrack_limit(if has_lines { MAX_CONTENT_BACKTRACKS } else { MAX_BACKTRACKS })
            .delegate_size_limit(MAX_SIZE)
            .delegate_dfa_size_limit(CACHE_SIZE)
            .build();
        Ok(Backtracking { regex: regex.map_err(invalid)?, cost })
    }

    /// The first match in a short text.
    pub fn find(&self, text: &[u8]) -> Option<Range<usize>> {
        Some(self.regex.find(str::from_utf8(text).ok()?).ok()??.range())
    }

    /// `None` if that takes too many steps to tell.
    pub fn is_match(
        &self,
        text: &[u8],
        counter: &mut StepCounter,
        cancel: Option<&CancelToken>,
    ) -> Result<Option<bool>, Error> {
        // Some backtracks never read the text, and so are not counted below.
        counter.charge(STEPS_PER_CHECK / 16, cancel)?;
        let longest_line = || text.lines().map(<[u8]>::len).max().unwrap_or(0);
        let reach = if self.cost.spans_lines { text.len() } else { longest_line() };
        let pass = reach.saturating_mul(self.cost.width);
        if pass > MAX_PASS_STEPS {
            return Ok(None);
        }
        let text = &text.to_str_lossy();
        let input = CancellableInput {
            text,
            pass,
            counter: RefCell::new(counter),
            cancel,
            stopped: Cell::new(None),
        };
        match catch_unwind(AssertUnwindSafe(|| self.regex.is_match(&input))) {
            Ok(outcome) => Ok(outcome.ok()),
            Err(panic) => Err(input.stopped.take().unwrap_or_else(|| resume_unwind(panic))),
        }
    }
}

/// If `(?=.*a)(?=.*b)` matches anywhere in a line, it matches at its start. Trying only there makes
/// it linear. Returns the anchor that may be put before such an `expr`, or nothing.
fn implied_anchor(expr: &Expr) -> &'static str {
    let parts = match sequence(expr) {
        [Expr::Assertion(Assertion::StartLine { .. }), rest @ ..] => rest,
        parts => parts,
    };
    let mut crosses_lines = true;
    for part in parts {
        let (first, is_lookahead) = match part {
            Expr::LookAround(inner, LookAround::LookAhead) => (sequence(inner).first(), true),
            _ => (Some(part), false),
        };
        let Some(Expr::Repeat { child, hi: usize::MAX, .. }) = first else { return "" };
        match &**child {
            Expr::Any { newline, .. } => crosses_lines &= newline,
            Expr::Delegate { inner, .. }
                if regex_syntax::parse(inner) == Ok(Hir::dot(Dot::AnyChar)) => {}
            _ => return "",
        }
        if !is_lookahead {
            break;
        }
    }
    if crosses_lines { r"\A" } else { "^" }
}

fn sequence(expr: &Expr) -> &[Expr] {
    if let Expr::Concat(parts) = expr { parts } else { std::slice::from_ref(expr) }
}

/// A text that ends the search on cancellation. The library has no way to interrupt a search,
/// but it asks for the text at nearly every step, and unwinding from there gets out of it.
struct CancellableInput<'a> {
    text: &'a str,
    /// The most steps that the library can take before it asks again.
    pass: usize,
    counter: RefCell<&'a mut StepCounter>,
    cancel: Option<&'a CancelToken>,
    stopped: Cell<Option<Error>>,
}

impl Input for CancellableInput<'_> {
    type Match<'t>
        = ()
    where
        Self: 't;

    fn as_bytes(&self) -> &[u8] {
        if let Err(error) = self.counter.borrow_mut().charge(self.pass + 1, self.cancel) {
            self.stopped.set(Some(error));
            // Unlike a panic, this prints nothing.
            resume_unwind(Box::new(()));
        }
        self.text.as_bytes()
    }

    fn len(&self) -> usize {
        self.text.len()
    }

    fn is_char_boundary(&self, at: usize) -> bool {
        self.text.is_char_boundary(at)
    }

    fn is_ascii(&self) -> bool {
        self.text.is_ascii()
    }

    fn prev_codepoint_ix(&self, at: usize) -> usize {
        self.text.prev_codepoint_ix(at)
    }

    fn make_match(&self, _: usize, _: usize) {}

    fn advance_position(&self, at: usize) -> usize {
        self.text.advance_position(at)
    }
}
