//! Turns the text of a term into a filter.
//!
//! Some text is ambiguous: `[id]` is a class to a shell and a name to a web framework, and
//! `a\*` is an escape or a Windows path. The literal meaning wins if it matches something in scope.

use super::glob::{self, Lexeme};
use super::paths::PathBuilder;
use super::{classes, paths};
use crate::language::error::excerpt;
use crate::language::syntax::extglob;
use crate::language::{Context, Dialect, Lookup, Modifiers as M, Term};
use crate::model::joined;
use crate::{Field, Filter, Flags, Matcher, PatternKind};

/// The most searches that one query may make to resolve ambiguities.
const MAX_PROBES: usize = 300;
/// The most bracket classes in one glob.
const MAX_CLASSES: usize = 64;
/// The most parentheses in an extended glob. Each `?( )` doubles its alternatives.
const MAX_GROUPS: usize = 8;

/// What a text is matched against.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Target {
    /// The name, or the path if the term or its text asks for that.
    NameOrPath,
    Field(Field),
    /// The whole extension, which may be written `.rs` or `*.rs` too.
    Extension,
    /// The name of a folder above the entry.
    Inside,
    /// The path of the folder that holds the entry; with `deep`, of any folder above it.
    Below {
        deep: bool,
    },
}

pub(crate) struct PatternBuilder<'a> {
    pub context: &'a Context,
    pub lookup: &'a dyn Lookup,
    pub dialect: Dialect,
    /// The current term is negated.
    pub negated: bool,
    /// The current term was written with quotes.
    pub quoted: bool,
    pub notes: Vec<String>,
    pub guesses: Vec<String>,
    probes: Vec<(Filter, bool)>,
}

impl<'a> PatternBuilder<'a> {
    pub fn new(context: &'a Context, lookup: &'a dyn Lookup, dialect: Dialect) -> Self {
        let (negated, quoted, notes, guesses, probes) = Default::default();
        PatternBuilder { context, lookup, dialect, negated, quoted, notes, guesses, probes }
    }

    /// Matches `text` against the target, under the term's modifiers.
    pub fn filter(&mut self, target: Target, term: &Term, text: &str) -> Result<Filter, String> {
        if term.on.contains(M::REGEX) && !matches!(target, Target::Below { .. }) {
            return self.regex(target, term, text);
        }
        let text = match target {
            Target::Extension => text.strip_prefix("*.").unwrap_or(text).trim_start_matches('.'),
            _ => text,
        };
        let is_content = target == Target::Field(Field::Content);
        let wild = match target {
            Target::Below { .. } => false,
            _ if is_content => term.on.contains(M::WILDCARDS),
            _ => !term.off.contains(M::WILDCARDS),
        };
        let mut lexemes = glob::lexemes(text, wild);
        if self.dialect == Dialect::Everything || is_content || term.off.contains(M::WILDCARDS) {
            return self.build(target, term, &lexemes);
        }
        if let Some(unescaped) = unescaped(text, wild) {
            // Almost no name starts with a closing bracket, so that backslash is an escape.
            let is_certain = [r"\]", r"\)", r"\}"].iter().any(|escape| text.contains(escape));
            if is_certain || self.has_match(target, term, &unescaped)? {
                lexemes = unescaped;
            }
        }
        if wild {
            self.extended(target, term, &lexemes)
        } else {
            self.build(target, term, &lexemes)
        }
    }

    /// Reads an extended glob with one alternative, such as `*.ts?(x)`. The parser reads those
    /// with more, as no name holds a bar.
    fn extended(
        &mut self,
        target: Target,
        term: &Term,
        lexemes: &[Lexeme],
    ) -> Result<Filter, String> {
        let Some((open, close)) = extended_group(lexemes, self.negated).filter(|_| !self.quoted)
        else {
            return self.with_classes(target, term, lexemes);
        };
        if lexemes.iter().filter(|lexeme| **lexeme == Lexeme::Char('(')).count() > MAX_GROUPS {
            return Err(format!(
                "this glob has over {MAX_GROUPS} pairs of parentheses; \
                 use braces, as in `*.ts{{,x}}`"
            ));
        }
        if self.has_match(target, term, lexemes)? {
            return self.build(target, term, lexemes);
        }
        let (inside, tail) = (&lexemes[open + 1..close], &lexemes[close + 1..]);
        let (kind, head) = lexemes[..open]
            .split_last()
            .map_or(('!', &[][..]), |(kind, head)| (kind.written(), head));
        let written = |lexemes: &[Lexeme]| lexemes.iter().map(Lexeme::written).collect::<String>();
        let alternatives = match kind {
            // The `!` before the term has negated it already.
            _ if open == 0 => return self.with_classes(target, term, inside),
            '@' => vec![inside],
            '?' => vec![inside, &[]],
            // `*(1).jpg` and `c++(1).txt` are the names of numbered copies.
            '*' | '+' if inside.iter().all(|it| it.literal().is_some_and(char::is_numeric)) => {
                return self.with_classes(target, term, lexemes);
            }
            '*' if inside.iter().all(|it| it.literal().is_some_and(|c| c != '[')) => {
                let inside = excerpt(&written(inside));
                self.notes.push(format!(
                    "`({inside})` was searched as text. To repeat text, use `regex:`."
                ));
                return self.with_classes(target, term, lexemes);
            }
            _ => {
                return Err(extglob::unsupported(
                    kind,
                    &written(head),
                    &written(inside),
                    &written(tail),
                ));
            }
        };
        self.guesses.push(format!(
            "`{kind}({})` was read as an extended glob, because no name contains it as text.",
            excerpt(&written(inside))
        ));
        let whole = Term { on: term.on | M::WILDCARDS, ..term.clone() };
        let each =
            |middle: &[Lexeme]| self.extended(target, &whole, &[head, middle, tail].concat());
        Ok(joined(alternatives.into_iter().map(each).collect::<Result<_, _>>()?, Filter::Any))
    }

    /// Makes a class of each pair of brackets that is shaped like one and matches no name as text.
    fn with_classes(
        &mut self,
        target: Target,
        term: &Term,
        lexemes: &[Lexeme],
    ) -> Result<Filter, String> {
        let all = classes::find(lexemes, term.on.contains(M::CASE))?;
        if all.len() > MAX_CLASSES {
            return Err(format!(
                "this glob has over {MAX_CLASSES} character classes; \
                 use a regex, as in `regex:^\\d{{40}}$`"
            ));
        }
        let Some(last) = all.last() else { return self.build(target, term, lexemes) };
        if self.has_match(target, term, &up_to_name(target, lexemes, last.span.end))? {
            return self.build(target, term, lexemes);
        }
        // From the right, so that the spans still to come stay where they are.
        let mut read = lexemes.to_vec();
        for brackets in all.iter().rev() {
            let mut alone = lexemes.to_vec();
            let mut end = brackets.span.end;
            for other in all.iter().rev().filter(|other| other.span != brackets.span) {
                let is_beside_star = [other.span.start.wrapping_sub(1), other.span.end]
                    .iter()
                    .any(|&at| alone.get(at) == Some(&Lexeme::Star));
                let any = (!is_beside_star).then_some(Lexeme::Star);
                if other.span.start < brackets.span.start {
                    end = end - other.span.len() + usize::from(any.is_some());
                }
                alone.splice(other.span.clone(), any);
            }
            if all.len() > 1 && self.has_match(target, term, &up_to_name(target, &alone, end))? {
                continue;
            }
            read.splice(brackets.span.clone(), [Lexeme::Class(brackets.class.clone())]);
            self.notes.push(format!(
                "`{}` was read as a class of characters, as in a shell, \
                 because no name contains it as text.",
                excerpt(&brackets.written)
            ));
        }
        self.build(target, term, &read)
    }

    fn has_match(
        &mut self,
        target: Target,
        term: &Term,
        lexemes: &[Lexeme],
    ) -> Result<bool, String> {
        let known_notes = self.notes.len();
        let filter = self.build(target, term, lexemes)?;
        self.notes.truncate(known_notes);
        if let Some((_, found)) = self.probes.iter().find(|(known, _)| *known == filter) {
            return Ok(*found);
        } else if self.probes.len() == MAX_PROBES {
            return Err(format!(
                "the query has over {MAX_PROBES} brackets or escapes that may be part of a name; \
                 split it up"
            ));
        }
        let found = self.lookup.has_match(&filter);
        self.probes.push((filter, found));
        Ok(found)
    }

    fn build(&mut self, target: Target, term: &Term, lexemes: &[Lexeme]) -> Result<Filter, String> {
        match target {
            Target::NameOrPath if tests_path(term, paths::looks_like_path(lexemes)) => {
                self.paths().path(term, lexemes)
            }
            Target::NameOrPath => Ok(glob::text(Field::Name, term, lexemes)),
            Target::Field(field) => Ok(glob::text(field, term, lexemes)),
            Target::Extension if lexemes.contains(&Lexeme::Char('.')) => {
                let name = [&[Lexeme::Star, Lexeme::Char('.')], lexemes].concat();
                let name = glob::text(Field::Name, term, &name);
                Ok(Filter::All(vec![!Filter::Flags(Flags::FOLDER), name]))
            }
            Target::Extension => Ok(glob::text(Field::Extension, term, lexemes)),
            Target::Inside => self.paths().inside(term, lexemes),
            Target::Below { deep } => self.paths().below(term, lexemes, deep),
        }
    }

    fn paths(&mut self) -> PathBuilder<'_> {
        let PatternBuilder { context, lookup, dialect, negated, .. } = *self;
        PathBuilder { context, lookup, dialect, negated, notes: &mut self.notes }
    }

    fn regex(&self, target: Target, term: &Term, text: &str) -> Result<Filter, String> {
        let (field, regex) = match target {
            Target::NameOrPath if tests_path(term, text.contains(r"\\")) => {
                paths::regex_field(text, self.dialect)
            }
            Target::NameOrPath => (Field::Name, text.to_owned()),
            Target::Field(field) => (field, text.to_owned()),
            Target::Extension => (Field::Extension, format!("^(?:{text})$")),
            Target::Inside | Target::Below { .. } => {
                return Err(
                    r"this function does not take a regex; instead write `path:regex:(^|/)src\d*/`"
                        .into(),
                );
            }
        };
        let pattern = glob::pattern(term, PatternKind::Regex(regex));
        match Matcher::new(field, &pattern) {
            Ok(_) => Ok(Filter::Text(field, pattern)),
            Err(error) => Err(format!(r"{error}; a regex looks like `regex:^main\.(rs|py)$`")),
        }
    }
}

fn tests_path(term: &Term, looks_like_path: bool) -> bool {
    term.on.contains(M::PATH) || (looks_like_path && !term.off.contains(M::PATH))
}

/// The lexemes of `text` as a shell reads it, if it has backslashes and each could be an escape.
fn unescaped(text: &str, wild: bool) -> Option<Vec<Lexeme>> {
    // No name on Windows holds a wildcard, so there `src\*.rs` costs no search.
    let can_escape = |c: &char| "[](){}!$&'".contains(*c) || (cfg!(unix) && "*?".contains(*c));
    let mut parts = text.contains('\\').then(|| text.split('\\'))?;
    let mut lexemes = glob::lexemes(parts.next()?, wild);
    let mut escapes = 0;
    for part in parts {
        let first = part.chars().next()?;
        // Beside a true escape, a needless one such as `\.` is an escape too.
        (first.is_ascii_punctuation() && first != '/').then_some(())?;
        escapes += usize::from(can_escape(&first));
        lexemes.push(Lexeme::Escaped(first));
        lexemes.extend(glob::lexemes(&part[first.len_utf8()..], wild));
    }
    (escapes > 0).then_some(lexemes)
}

/// The parentheses of the first extended glob. In a negated term, `(a)` is one as a whole.
fn extended_group(lexemes: &[Lexeme], negated: bool) -> Option<(usize, usize)> {
    let is_kind = |lexeme: &Lexeme| {
        matches!(lexeme, Lexeme::Star | Lexeme::Question | Lexeme::Char('@' | '+' | '!'))
    };
    let open = (0..lexemes.len()).find(|&at| {
        lexemes[at] == Lexeme::Char('(')
            && match at {
                0 => negated && lexemes.last() == Some(&Lexeme::Char(')')),
                _ => is_kind(&lexemes[at - 1]),
            }
    })?;
    let close = open + lexemes[open..].iter().position(|lexeme| *lexeme == Lexeme::Char(')'))?;
    (close > open + 1 && (open > 0 || close + 1 == lexemes.len())).then_some((open, close))
}

/// A path cut after the folder whose name includes `at`, so that `app/[id]/*.css` is about the
/// folder `[id]` whether or not that holds such a file.
fn up_to_name(target: Target, lexemes: &[Lexeme], at: usize) -> Vec<Lexeme> {
    match lexemes[at..].iter().position(Lexeme::is_separator) {
        Some(length) if target == Target::NameOrPath => {
            let stars = if glob::has_wildcard(lexemes) { 2 } else { 0 };
            [&lexemes[..=at + length], &vec![Lexeme::Star; stars]].concat()
        }
        _ => lexemes.to_vec(),
    }
}
