//! Works out the [`RequiredText`] of a regex or a filter.
//!
//! Every step may ask for less than a match really holds, and none for more.

use std::collections::BTreeSet;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::fold::{Folding, fold};
use super::perl;
use crate::{Field, Filter, GlobToken, PatternKind, RequiredText};

/// The spellings of one run of a regex that are kept apart. Each is a look-up of its own.
const MAX_SPELLINGS: usize = 16;
/// The members of a class that are tried. Letters have up to four spellings in either case.
const MAX_CLASS: usize = 8;
/// The alternatives that joining two requirements may make.
const MAX_PRODUCT: usize = 64;
/// With more, the look-ups would take longer than reading the files.
const MAX_ALTERNATIVES: usize = 2000;
/// Of one alternative, the literals that are kept, and of each the bytes.
const MAX_LITERALS: usize = 8;
const MAX_LITERAL_BYTES: usize = 64;

/// Folded texts, of which a part of a regex matches one.
type Spellings = BTreeSet<Vec<u8>>;

impl RequiredText {
    /// Nothing shorter can be looked up.
    pub const MIN_LITERAL_BYTES: usize = 3;

    /// What any text meets.
    pub fn anything() -> RequiredText {
        RequiredText { alternatives: vec![Vec::new()] }
    }

    /// Whether any text meets it.
    pub fn is_anything(&self) -> bool {
        self.alternatives.iter().any(Vec::is_empty)
    }

    /// That of a regex in the syntax of the `regex` crate. One that does not parse requires nothing.
    pub fn of_regex(regex: &str, ignore_case: bool) -> RequiredText {
        let mut parser = ParserBuilder::new().utf8(false).case_insensitive(ignore_case).build();
        parser.parse(regex).map_or_else(|_| RequiredText::anything(), |hir| of_hir(&hir))
    }

    /// That of the `content:` terms that an entry must match to match `filter`.
    pub fn of_filter(filter: &Filter) -> RequiredText {
        match filter {
            Filter::All(parts) => RequiredText::all(parts.iter().map(RequiredText::of_filter)),
            Filter::Any(parts) => RequiredText::any(parts.iter().map(RequiredText::of_filter)),
            Filter::Text(Field::Content, pattern) => match &pattern.kind {
                PatternKind::Regex(regex) => {
                    RequiredText::of_regex(&perl::translate(regex), !pattern.case)
                }
                PatternKind::Glob { skipped, .. } if !skipped.is_empty() => {
                    RequiredText::anything()
                }
                PatternKind::Glob { tokens, .. } => {
                    RequiredText::all(tokens.iter().filter_map(|token| match token {
                        GlobToken::Text(text) => Some(of_folded(&folded(text.as_bytes()))),
                        _ => None,
                    }))
                }
            },
            _ => RequiredText::anything(),
        }
    }

    /// What a text meets if it meets one of `parts`.
    pub fn any(parts: impl IntoIterator<Item = RequiredText>) -> RequiredText {
        let mut alternatives: Vec<_> = parts.into_iter().flat_map(|it| it.alternatives).collect();
        alternatives.sort_unstable();
        alternatives.dedup();
        let any = RequiredText { alternatives };
        let is_useless = any.is_anything() || any.alternatives.len() > MAX_ALTERNATIVES;
        if is_useless { RequiredText::anything() } else { any }
    }

    fn all(parts: impl IntoIterator<Item = RequiredText>) -> RequiredText {
        parts.into_iter().fold(RequiredText::anything(), RequiredText::and)
    }

    fn and(self, other: RequiredText) -> RequiredText {
        let (own, others) = (&self.alternatives, &other.alternatives);
        if own.len() * others.len() > MAX_PRODUCT {
            return std::cmp::max_by_key(self, other, RequiredText::strength);
        }
        let join = |a: &Vec<_>, b: &Vec<_>| a.iter().chain(b).take(MAX_LITERALS).cloned().collect();
        let pairs = own.iter().flat_map(|a| others.iter().map(move |b| join(a, b)));
        RequiredText { alternatives: pairs.collect() }
    }

    /// The bytes of its weakest alternative.
    fn strength(&self) -> Option<usize> {
        self.alternatives.iter().map(|literals| literals.iter().map(Vec::len).sum()).min()
    }
}

fn folded(text: &[u8]) -> Vec<u8> {
    let mut folded = Vec::new();
    fold(text, Folding::default(), &mut folded);
    folded
}

fn of_folded(text: &[u8]) -> RequiredText {
    let lines = text.split(|&byte| byte == b'\n');
    let lines = lines.filter(|line| line.len() >= RequiredText::MIN_LITERAL_BYTES);
    let literals = lines.map(|line| line[..line.len().min(MAX_LITERAL_BYTES)].to_vec());
    RequiredText { alternatives: vec![literals.take(MAX_LITERALS).collect()] }
}

fn of_spellings(spellings: &Spellings) -> RequiredText {
    RequiredText::any(spellings.iter().map(|text| of_folded(text)))
}

fn of_hir(hir: &Hir) -> RequiredText {
    match hir.kind() {
        HirKind::Concat(parts) => of_concat(parts),
        HirKind::Alternation(parts) => RequiredText::any(parts.iter().map(of_hir)),
        HirKind::Capture(group) => of_hir(&group.sub),
        HirKind::Repetition(repeat) if repeat.min > 0 => of_hir(&repeat.sub),
        _ => spellings(hir).as_ref().map_or_else(RequiredText::anything, of_spellings),
    }
}

/// Joins neighbours into runs for as long as those have few spellings.
fn of_concat(parts: &[Hir]) -> RequiredText {
    let (mut required, mut run) = (Vec::new(), nothing());
    for part in parts {
        if let Some(next) = spellings(part) {
            run = product(&run, &next).unwrap_or_else(|| {
                required.push(of_spellings(&run));
                next
            });
        } else if let HirKind::Repetition(repeat) = part.kind()
            && repeat.min > 0
            && let Some(once) = spellings(&repeat.sub)
        {
            // `ab+c` holds `ab` and `bc`.
            required.push(of_spellings(product(&run, &once).as_ref().unwrap_or(&run)));
            run = once;
        } else {
            required.extend([of_spellings(&run), of_hir(part)]);
            run = nothing();
        }
    }
    RequiredText::all(required.into_iter().chain([of_spellings(&run)]))
}

/// All that `hir` can match, unless that is too much to list.
fn spellings(hir: &Hir) -> Option<Spellings> {
    let all: Spellings = match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => nothing(),
        // A part of a character has no fold.
        HirKind::Literal(bytes) => [folded(str::from_utf8(&bytes.0).ok()?.as_bytes())].into(),
        HirKind::Class(class) => {
            let class = match class {
                Class::Unicode(class) => class,
                Class::Bytes(class) => &class.to_unicode_class()?,
            };
            let members = class.iter().flat_map(|range| range.start()..=range.end());
            let members: Vec<char> = members.take(MAX_CLASS + 1).collect();
            let spell = |c: &char| folded(c.encode_utf8(&mut [0; 4]).as_bytes());
            (members.len() <= MAX_CLASS).then(|| members.iter().map(spell).collect())?
        }
        HirKind::Capture(group) => spellings(&group.sub)?,
        HirKind::Repetition(repeat) if repeat.max == Some(1) => {
            spellings(&repeat.sub)?.into_iter().chain((repeat.min == 0).then(Vec::new)).collect()
        }
        HirKind::Repetition(_) => return None,
        HirKind::Concat(parts) => {
            parts.iter().try_fold(nothing(), |run, part| product(&run, &spellings(part)?))?
        }
        HirKind::Alternation(parts) => {
            parts.iter().try_fold(Spellings::new(), |mut all, part| {
                all.extend(spellings(part)?);
                (all.len() <= MAX_SPELLINGS).then_some(all)
            })?
        }
    };
    (all.len() <= MAX_SPELLINGS).then_some(all)
}

/// The one spelling of what matches no characters.
fn nothing() -> Spellings {
    [Vec::new()].into()
}

/// `None` if there would be too many, or longer ones than are of use.
fn product(heads: &Spellings, tails: &Spellings) -> Option<Spellings> {
    let is_small = heads.len() * tails.len() <= MAX_SPELLINGS
        && heads.iter().all(|head| head.len() < MAX_LITERAL_BYTES);
    let pairs = heads.iter().flat_map(|head| tails.iter().map(move |it| [&head[..], it].concat()));
    is_small.then(|| pairs.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_regex_requires_the_literals_that_every_match_holds() {
        for (regex, ignore_case, expected) in [
            (r"\bMutex_Lock\(", false, "mutex_lock("),
            ("task", true, "task"),
            ("Straße", true, "strasse"),
            (r"alpha.*beta|gamma\d+", false, "alpha & beta | gamma"),
            ("colou?r", false, "color | colour"),
            (r"(get|set)_\w+_name", false, "get_ & _name | set_ & _name"),
            ("abc+de", false, "abc & cde"),
            (r"one\ntwo", false, "one & two"),
            ("(word)*", false, ""),
            ("word|x", false, ""),
            (r"(?-u)caf\xC3", false, ""),
            ("(?<=look)behind", false, ""),
        ] {
            let RequiredText { alternatives } = RequiredText::of_regex(regex, ignore_case);
            let shown: Vec<_> = alternatives.iter().map(|all| all.join(&b" & "[..])).collect();
            assert_eq!(String::from_utf8_lossy(&shown.join(&b" | "[..])), expected, "{regex}");
        }
    }
}
