//! A [`Pattern`] compiled for testing text.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use bstr::ByteSlice;
use memchr::memmem::Finder;

use super::backtracking::Backtracking;
use super::fold::{Folding, fold, fold_unicode};
use super::glob::{Glob, JOINER};
use super::linear::{Caches, Linear};
use super::literals::RequiredLiterals;
use super::steps::StepCounter;
use super::{PatternError, perl};
use crate::fuzzy::Speller;
use crate::{Anchor, CancelToken, Error, Field, GlobToken, Pattern, PatternKind, Skipped};

/// Bytes of a long text that are folded between two checks for cancellation.
const FOLD_CHUNK_BYTES: usize = 128 << 10;

/// Buffers that let matching run without allocating. Use one for each thread.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(super) folded: Vec<u8>,
    /// The part of a file that was read and not yet searched.
    pub(super) held: Vec<u8>,
    caches: Caches,
    pub(crate) speller: Speller,
    pub(super) counter: StepCounter,
}

/// Tests text against one pattern.
#[derive(Debug)]
pub struct Matcher {
    normalization: Normalization,
    pub(super) strategy: Strategy,
    required: RequiredLiterals,
    /// In contents, though not in names, `_` is part of a word.
    underscore_is_word: bool,
    is_regex: bool,
    gave_up: AtomicBool,
}

/// How a text is rewritten before it is matched.
#[derive(Clone, Copy, Debug)]
struct Normalization {
    folding: Folding,
    unify_separators: bool,
    joiner: Option<u8>,
}

#[derive(Debug)]
pub(super) enum Strategy {
    Literal { start: Anchor, finder: Box<Finder<'static>>, end: Anchor },
    Linear(Box<Linear>),
    Backtracking(Box<Backtracking>),
}

impl Matcher {
    /// Compiles `pattern` for the text of `field`.
    pub fn new(field: Field, pattern: &Pattern) -> Result<Matcher, PatternError> {
        let is_path = field.is_path();
        let (normalization, strategy, required) = match &pattern.kind {
            PatternKind::Glob { start, tokens, end, skipped } => {
                let normalization = Normalization {
                    folding: Folding { case: pattern.case, diacritics: pattern.diacritics },
                    unify_separators: is_path,
                    joiner: tokens.iter().any(GlobToken::is_one_character).then_some(JOINER),
                };
                let glob = Glob::new(*start, tokens, *end, is_path);
                let required = RequiredLiterals::of_glob(&glob, pattern.diacritics, *skipped);
                (normalization, Strategy::for_glob(&glob, normalization, *skipped)?, required)
            }
            PatternKind::Regex(regex) => {
                let regex = &perl::translate(regex);
                let folding = Folding { case: true, diacritics: true };
                let normalization =
                    Normalization { folding, unify_separators: false, joiner: None };
                (
                    normalization,
                    Strategy::for_regex(regex, pattern.case, field)?,
                    RequiredLiterals::of_regex(regex, is_path || field == Field::Content),
                )
            }
        };
        let underscore_is_word = field == Field::Content;
        let is_regex = matches!(pattern.kind, PatternKind::Regex(_));
        Ok(Matcher {
            normalization,
            strategy,
            required,
            underscore_is_word,
            is_regex,
            gave_up: AtomicBool::new(false),
        })
    }

    /// Whether a name or a path matches. If a regex backtracks too much, it does not, and
    /// [`Matcher::check`] fails.
    #[inline]
    pub fn is_match(&self, text: &[u8], scratch: &mut Scratch) -> bool {
        self.is_match_or_give_up(text, scratch, None)
    }

    /// The same, but nothing matches after a cancellation, for which the caller must check.
    #[inline]
    pub fn is_match_or_cancel(
        &self,
        text: &[u8],
        scratch: &mut Scratch,
        cancel: &CancelToken,
    ) -> bool {
        self.is_match_or_give_up(text, scratch, Some(cancel))
    }

    /// Whether a text of any length matches; `None` if that takes too much backtracking to tell.
    /// It fails soon after a cancellation.
    pub fn is_match_until(
        &self,
        text: &[u8],
        scratch: &mut Scratch,
        cancel: &CancelToken,
    ) -> Result<Option<bool>, Error> {
        self.run(text, scratch, Some(cancel))
    }

    #[inline]
    pub(crate) fn is_match_or_give_up(
        &self,
        text: &[u8],
        scratch: &mut Scratch,
        cancel: Option<&CancelToken>,
    ) -> bool {
        if self.gave_up.load(Ordering::Relaxed) {
            return false;
        }
        let outcome = self.run(text, scratch, cancel);
        if matches!(outcome, Ok(None)) {
            self.gave_up.store(true, Ordering::Relaxed);
        }
        matches!(outcome, Ok(Some(true)))
    }

    #[inline]
    fn run(
        &self,
        text: &[u8],
        Scratch { folded, caches, counter, .. }: &mut Scratch,
        cancel: Option<&CancelToken>,
    ) -> Result<Option<bool>, Error> {
        let text = self.prepare(text, folded, counter, cancel)?;
        match &self.strategy {
            Strategy::Literal { start, finder, end } => {
                let mut charge = || counter.charge(finder.needle().len(), cancel);
                let at =
                    find_literal(text, *start, finder, *end, self.underscore_is_word, &mut charge)?;
                Ok(Some(at.is_some()))
            }
            Strategy::Linear(regex) => regex.is_match(text, caches, counter, cancel).map(Some),
            Strategy::Backtracking(regex) => regex.is_match(text, counter, cancel),
        }
    }

    /// Whether `text` must be rewritten before it is matched. Valid UTF-8 is what a regex would be
    /// given anyway, and a file is not worth copying.
    #[inline]
    pub(super) fn must_fold(&self, text: &[u8]) -> bool {
        let takes_any_bytes =
            matches!(&self.strategy, Strategy::Linear(regex) if regex.skips_invalid_bytes);
        !(self.is_regex && (takes_any_bytes || text.is_utf8()))
    }

    /// `text` as the strategy takes it.
    #[inline]
    pub(super) fn prepare<'a>(
        &self,
        text: &'a [u8],
        folded: &'a mut Vec<u8>,
        counter: &mut StepCounter,
        cancel: Option<&CancelToken>,
    ) -> Result<&'a [u8], Error> {
        if !self.must_fold(text) {
            return Ok(text);
        }
        folded.clear();
        let mut rest = text;
        while !rest.is_empty() {
            let part;
            (part, rest) = rest.split_at(chunk_end(rest));
            counter.charge(part.len(), cancel)?;
            self.normalization.append(part, folded);
        }
        Ok(folded)
    }

    /// The bytes of a name or a path that its first match consists of, in order: the whole match of
    /// a regex, and the literal parts of a glob. Each span is of whole graphemes.
    pub fn spans(&self, text: &[u8]) -> Vec<Range<usize>> {
        // For each folded byte, the grapheme that it came from.
        let (mut folded, mut origins) = (Vec::new(), Vec::new());
        for (start, end, _) in text.grapheme_indices() {
            self.normalization.append(&text[start..end], &mut folded);
            origins.resize(folded.len(), start..end);
        }
        let spans = match &self.strategy {
            Strategy::Literal { start, finder, end } => {
                let underscore = self.underscore_is_word;
                let at = find_literal(&folded, *start, finder, *end, underscore, &mut || Ok(()));
                Vec::from_iter(at.ok().flatten().map(|at| at..at + finder.needle().len()))
            }
            Strategy::Linear(regex) if self.is_regex => Vec::from_iter(regex.find(&folded)),
            Strategy::Linear(glob) => glob.groups(&folded),
            Strategy::Backtracking(regex) => Vec::from_iter(regex.find(&folded)),
        };
        let spans = spans.into_iter().filter(|span| !span.is_empty());
        spans.map(|span| origins[span.start].start..origins[span.end - 1].end).collect()
    }

    /// Its memory use in bytes, roughly.
    pub(super) fn size(&self) -> usize {
        match &self.strategy {
            Strategy::Literal { finder, .. } => finder.needle().len(),
            Strategy::Linear(regex) => regex.size(),
            Strategy::Backtracking(regex) => regex.cost.size,
        }
    }

    /// Fails if some text took too much backtracking, so that a miss may have been a match.
    pub fn check(&self) -> Result<(), Error> {
        if self.gave_up.load(Ordering::Relaxed) {
            return Err(Error::Backtracking);
        }
        Ok(())
    }

    /// What every match contains.
    pub fn required_literals(&self) -> &RequiredLiterals {
        &self.required
    }

    /// The folded text and its anchors, if that is all there is to the pattern.
    pub fn plain(&self) -> Option<(Anchor, &[u8], Anchor)> {
        let is_plain = self.normalization.folding == Folding::default();
        match &self.strategy {
            Strategy::Literal { start, finder, end } if is_plain => {
                Some((*start, finder.needle(), *end))
            }
            _ => None,
        }
    }
}

/// Where the next chunk of `text` to fold ends: before a character, and an ASCII one if that is
/// near.
#[inline]
fn chunk_end(text: &[u8]) -> usize {
    let Some(near) = text.get(FOLD_CHUNK_BYTES..FOLD_CHUNK_BYTES + 256) else { return text.len() };
    let any_start = || near.iter().position(|byte| byte & 0xC0 != 0x80);
    FOLD_CHUNK_BYTES + near.iter().position(u8::is_ascii).or_else(any_start).unwrap_or(0)
}

impl Normalization {
    #[inline]
    fn append(self, text: &[u8], buffer: &mut Vec<u8>) {
        let start = buffer.len();
        if self.joiner.is_some() && !text.is_ascii() {
            fold_unicode(text, self.folding, self.joiner, buffer);
        } else {
            fold(text, self.folding, buffer);
        }
        if self.unify_separators {
            let unify = |byte: &mut u8| *byte = if *byte == b'\\' { b'/' } else { *byte };
            buffer[start..].iter_mut().for_each(unify);
        }
    }
}

impl Strategy {
    fn for_glob(
        glob: &Glob,
        normalization: Normalization,
        skipped: Skipped,
    ) -> Result<Strategy, PatternError> {
        let normalization = Normalization { joiner: None, ..normalization };
        let prepare = |text: &str| {
            let mut prepared = Vec::new();
            normalization.append(text.as_bytes(), &mut prepared);
            prepared
        };
        Ok(match glob.text().filter(|_| skipped.is_empty()) {
            Some(text) => {
                let finder = Box::new(Finder::new(&prepare(&text)).into_owned());
                Strategy::Literal { start: glob.start, finder, end: glob.end }
            }
            None => {
                let regex = glob.to_regex(skipped, normalization.folding, prepare);
                let regex = Linear::new(&regex, true).and_then(Result::ok);
                let too_many = || PatternError("the glob has too many wildcards".to_owned());
                Strategy::Linear(Box::new(regex.ok_or_else(too_many)?))
            }
        })
    }

    fn for_regex(pattern: &str, case: bool, field: Field) -> Result<Strategy, PatternError> {
        let has_lines = field == Field::Content;
        let flags = if has_lines { "(?mR)" } else { "" };
        Ok(match Linear::new(&format!("{flags}{pattern}"), case) {
            Some(regex) => Strategy::Linear(Box::new(regex?)),
            None => Strategy::Backtracking(Box::new(Backtracking::new(pattern, case, has_lines)?)),
        })
    }
}

/// Whether a match may start or end beside `neighbour`, which is `None` at an end of the text.
#[inline]
pub(super) fn satisfies(anchor: Anchor, neighbour: Option<char>, underscore_is_word: bool) -> bool {
    match anchor {
        Anchor::Free => true,
        Anchor::Word => {
            !neighbour.is_some_and(|c| c.is_alphanumeric() || (c == '_' && underscore_is_word))
        }
        Anchor::Component => neighbour.is_none_or(|c| c == '/'),
        Anchor::Edge => neighbour.is_none(),
    }
}

#[inline]
fn find_literal(
    text: &[u8],
    start: Anchor,
    finder: &Finder,
    end: Anchor,
    underscore_is_word: bool,
    charge: &mut impl FnMut() -> Result<(), Error>,
) -> Result<Option<usize>, Error> {
    let needle = finder.needle();
    let allows = |anchor, (neighbour, _)| satisfies(anchor, neighbour, underscore_is_word);
    let may_start = |before: &[u8]| allows(start, bstr::decode_last_utf8(before));
    let may_end = |after: &[u8]| allows(end, bstr::decode_utf8(after));
    Ok(match (start, end) {
        (Anchor::Free, Anchor::Free) => finder.find(text),
        (Anchor::Edge, _) => text.strip_prefix(needle).is_some_and(may_end).then_some(0),
        (_, Anchor::Edge) => {
            text.strip_suffix(needle).filter(|before| may_start(before)).map(<[u8]>::len)
        }
        _ => {
            let mut from = 0;
            while let Some(found) = text.get(from..).and_then(|rest| finder.find(rest)) {
                let at = from + found;
                if may_start(&text[..at]) && may_end(&text[at + needle.len()..]) {
                    return Ok(Some(at));
                }
                charge()?;
                from = at + 1;
            }
            None
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn regex(pattern: &str) -> Result<Matcher, PatternError> {
        let kind = PatternKind::Regex(pattern.to_owned());
        Matcher::new(Field::Name, &Pattern { kind, case: false, diacritics: false })
    }

    #[test]
    fn a_path_glob_starts_at_a_component_and_names_what_it_needs() {
        let text = |text: &str| GlobToken::Text(text.to_owned());
        let tokens = vec![text("Src/"), GlobToken::Folders, GlobToken::Run, text(".rs")];
        let kind = PatternKind::Glob {
            start: Anchor::Component,
            tokens,
            end: Anchor::Edge,
            skipped: Skipped::NOTHING,
        };
        let pattern = Pattern { kind, case: false, diacritics: false };
        let matcher = Matcher::new(Field::Path, &pattern).unwrap();
        let matches = |path: &str| matcher.is_match(path.as_bytes(), &mut Scratch::default());

        assert!(matches("/p/src/a.rs") && matches(r"C:\p\src\x\y\b.RS"));
        assert!(!matches("/p/mysrc/a.rs") && !matches("/p/src/a.rs/b"));
        assert_eq!(matcher.required_literals().literals, [b"src", b".rs"]);
        assert_eq!(matcher.required_literals().in_name, [b".rs"]);
    }

    #[test]
    fn a_regex_needs_only_what_no_match_can_lack() {
        let matcher = regex(r"^Lib(x|y)?.*\.so(\.\d)*").unwrap();
        assert_eq!(matcher.required_literals().literals, [b"lib", b".so"]);
        assert_eq!(matcher.required_literals().prefix, b"lib");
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
