//! A [`Pattern`] compiled for testing text.

use std::sync::atomic::{AtomicBool, Ordering};

use bstr::ByteSlice;
use memchr::memmem::Finder;

use super::fold::{Folding, fold, fold_unicode};
use super::glob::{Glob, JOINER};
use super::needs::Needs;
use super::perl;
use crate::{Anchor, Error, Field, Pattern, Piece, Shape};

/// Bytes that a compiled regex may take.
const MAX_REGEX_SIZE: usize = 10 << 20;
/// Steps that look-around and back-references may take back on one name or path.
const MAX_BACKTRACKS: usize = 100_000;
/// The same for a file, where each place at which a match might start is a step.
const MAX_CONTENT_BACKTRACKS: usize = 100_000_000;

/// Why a pattern cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PatternError(String);

impl From<PatternError> for Error {
    fn from(error: PatternError) -> Error {
        Error::Failed(format!("a pattern cannot be used: {error}"))
    }
}

/// A buffer that lets matching run without allocating. Use one a thread.
#[derive(Debug, Default)]
pub struct Scratch(Vec<u8>);

/// Tests text against one pattern.
#[derive(Debug)]
pub struct Matcher {
    form: Form,
    strategy: Strategy,
    needs: Needs,
    /// In contents, though not in names, `_` is part of a word.
    underscore_binds: bool,
    gave_up: AtomicBool,
}

/// What is done to a text before the strategy sees it.
#[derive(Clone, Copy, Debug)]
struct Form {
    folding: Folding,
    unify_separators: bool,
    joiner: Option<u8>,
}

#[derive(Debug)]
enum Strategy {
    Literal { start: Anchor, finder: Box<Finder<'static>>, end: Anchor },
    Regex(regex::bytes::Regex),
    Backtracking(Box<fancy_regex::Regex>),
}

impl Matcher {
    /// Compiles `pattern` for the text of `field`.
    pub fn new(field: Field, pattern: &Pattern) -> Result<Matcher, PatternError> {
        let is_path = field.is_path();
        let (form, strategy, needs) = match &pattern.shape {
            Shape::Glob { start, pieces, end, skip_punctuation } => {
                let form = Form {
                    folding: Folding { case: pattern.case, diacritics: pattern.diacritics },
                    unify_separators: is_path,
                    joiner: pieces.iter().any(Piece::is_one_character).then_some(JOINER),
                };
                let glob = Glob::new(*start, pieces, *end, is_path);
                let needs = Needs::of_glob(&glob, pattern.diacritics, *skip_punctuation);
                (form, Strategy::for_glob(&glob, form, *skip_punctuation)?, needs)
            }
            Shape::Regex(regex) => {
                let regex = &perl::translate(regex);
                let folding = Folding { case: true, diacritics: true };
                let form = Form { folding, unify_separators: false, joiner: None };
                (
                    form,
                    Strategy::for_regex(regex, pattern.case, field)?,
                    Needs::of_regex(regex, is_path),
                )
            }
        };
        let underscore_binds = field == Field::Content;
        Ok(Matcher { form, strategy, needs, underscore_binds, gave_up: AtomicBool::new(false) })
    }

    /// Whether `text`, as it is on disk, matches.
    #[inline]
    pub fn is_match(&self, text: &[u8], scratch: &mut Scratch) -> bool {
        let text = self.form.apply(text, &mut scratch.0);
        match &self.strategy {
            Strategy::Literal { start, finder, end } => {
                has_literal(text, *start, finder, *end, self.underscore_binds)
            }
            Strategy::Regex(regex) => regex.is_match(text),
            Strategy::Backtracking(regex) => {
                !self.gave_up.load(Ordering::Relaxed)
                    && regex.is_match(&*text.to_str_lossy()).unwrap_or_else(|_| {
                        self.gave_up.store(true, Ordering::Relaxed);
                        false
                    })
            }
        }
    }

    /// Fails if some text took too much backtracking, which makes every "no" so far unsure.
    pub fn check(&self) -> Result<(), Error> {
        if self.gave_up.load(Ordering::Relaxed) {
            return Err(Error::Failed(
                "the regex backtracked too much on one text; \
                 avoid nested repeats such as `(a+)+`, or drop its look-around"
                    .to_owned(),
            ));
        }
        Ok(())
    }

    /// What the pattern became, if the `regex` crate runs it.
    pub fn regex(&self) -> Option<&str> {
        match &self.strategy {
            Strategy::Regex(regex) => Some(regex.as_str()),
            _ => None,
        }
    }

    /// What every match contains.
    pub fn needs(&self) -> &Needs {
        &self.needs
    }

    /// The folded text and its anchors, if that is all there is to the pattern.
    pub fn plain(&self) -> Option<(Anchor, &[u8], Anchor)> {
        let is_plain = self.form.folding == Folding::default();
        match &self.strategy {
            Strategy::Literal { start, finder, end } if is_plain => {
                Some((*start, finder.needle(), *end))
            }
            _ => None,
        }
    }
}

impl Form {
    #[inline]
    fn apply<'a>(self, text: &[u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
        buffer.clear();
        if self.joiner.is_some() && !text.is_ascii() {
            fold_unicode(text, self.folding, self.joiner, buffer);
        } else {
            fold(text, self.folding, buffer);
        }
        if self.unify_separators {
            buffer.iter_mut().for_each(|byte| *byte = if *byte == b'\\' { b'/' } else { *byte });
        }
        buffer
    }
}

impl Strategy {
    fn for_glob(glob: &Glob, form: Form, skip_punctuation: bool) -> Result<Strategy, PatternError> {
        let form = Form { joiner: None, ..form };
        let prepare = |text: &str| form.apply(text.as_bytes(), &mut Vec::new()).to_vec();
        Ok(match glob.text().filter(|_| !skip_punctuation) {
            Some(text) => {
                let finder = Box::new(Finder::new(&prepare(&text)).into_owned());
                Strategy::Literal { start: glob.start, finder, end: glob.end }
            }
            None => Strategy::Regex(
                linear_regex(&glob.to_regex(skip_punctuation, form.folding, prepare), true)
                    .map_err(|_| PatternError("it has too many wildcards".to_owned()))?,
            ),
        })
    }

    fn for_regex(pattern: &str, case: bool, field: Field) -> Result<Strategy, PatternError> {
        let steps = if field == Field::Content { MAX_CONTENT_BACKTRACKS } else { MAX_BACKTRACKS };
        match linear_regex(pattern, case) {
            Ok(regex) => Ok(Strategy::Regex(regex)),
            Err(regex::Error::CompiledTooBig(_)) => Err(PatternError(format!(
                "it compiles to more than {} MB; use smaller repeat counts",
                MAX_REGEX_SIZE >> 20
            ))),
            Err(_) => fancy_regex::RegexBuilder::new(pattern)
                .case_insensitive(!case)
                .backtrack_limit(steps)
                .delegate_size_limit(MAX_REGEX_SIZE)
                .build()
                .map(|regex| Strategy::Backtracking(Box::new(regex)))
                .map_err(|error| PatternError(error.to_string())),
        }
    }
}

fn linear_regex(pattern: &str, case: bool) -> Result<regex::bytes::Regex, regex::Error> {
    regex::bytes::RegexBuilder::new(pattern)
        .case_insensitive(!case)
        .size_limit(MAX_REGEX_SIZE)
        .build()
}

#[inline]
fn has_literal(
    text: &[u8],
    start: Anchor,
    finder: &Finder,
    end: Anchor,
    underscore_binds: bool,
) -> bool {
    let needle = finder.needle();
    let allows = |anchor, (neighbour, _): (Option<char>, usize)| match anchor {
        Anchor::Free => true,
        Anchor::Word => {
            !neighbour.is_some_and(|c| c.is_alphanumeric() || (c == '_' && underscore_binds))
        }
        Anchor::Component => neighbour.is_none_or(|c| c == '/'),
        Anchor::Edge => neighbour.is_none(),
    };
    let may_start = |before: &[u8]| allows(start, bstr::decode_last_utf8(before));
    let may_end = |after: &[u8]| allows(end, bstr::decode_utf8(after));
    match (start, end) {
        (Anchor::Free, Anchor::Free) => finder.find(text).is_some(),
        (Anchor::Edge, _) => text.strip_prefix(needle).is_some_and(may_end),
        (_, Anchor::Edge) => text.strip_suffix(needle).is_some_and(may_start),
        _ => {
            let mut from = 0;
            while let Some(found) = text.get(from..).and_then(|rest| finder.find(rest)) {
                let at = from + found;
                if may_start(&text[..at]) && may_end(&text[at + needle.len()..]) {
                    return true;
                }
                from = at + 1;
            }
            false
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn regex(pattern: &str) -> Result<Matcher, PatternError> {
        let shape = Shape::Regex(pattern.to_owned());
        Matcher::new(Field::Name, &Pattern { shape, case: false, diacritics: false })
    }

    #[test]
    fn a_path_glob_starts_at_a_component_and_names_what_it_needs() {
        let text = |text: &str| Piece::Text(text.to_owned());
        let pieces = vec![text("Src/"), Piece::Folders, Piece::Run, text(".rs")];
        let shape = Shape::Glob {
            start: Anchor::Component,
            pieces,
            end: Anchor::Edge,
            skip_punctuation: false,
        };
        let pattern = Pattern { shape, case: false, diacritics: false };
        let matcher = Matcher::new(Field::Path, &pattern).unwrap();
        let matches = |path: &str| matcher.is_match(path.as_bytes(), &mut Scratch::default());

        assert!(matches("/p/src/a.rs") && matches(r"C:\p\src\x\y\b.RS"));
        assert!(!matches("/p/mysrc/a.rs") && !matches("/p/src/a.rs/b"));
        assert_eq!(matcher.needs().literals, [b"src", b".rs"]);
        assert_eq!(matcher.needs().in_name, [b".rs"]);
    }

    #[test]
    fn a_regex_needs_only_what_no_match_can_lack() {
        let matcher = regex(r"^Lib(x|y)?.*\.so(\.\d)*").unwrap();
        assert_eq!(matcher.needs().literals, [b"lib", b".so"]);
        assert_eq!(matcher.needs().prefix, b"lib");
    }

    #[test]
    fn runaway_backtracking_is_an_error_and_not_a_miss() {
        let matcher = regex(r"^(a|aa|(?=a)a)+\1(?!a)b").unwrap();
        assert!(!matcher.is_match(&[b'a'; 200], &mut Scratch::default()));
        assert!(matcher.check().is_err());
    }

    #[test]
    fn a_huge_regex_is_refused() {
        assert!(regex(r"(\w{1000}){1000}").unwrap_err().to_string().contains("10 MB"));
    }
}
