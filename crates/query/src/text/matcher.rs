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
use super::meter::Meter;
use super::{PatternError, perl};
use crate::{Anchor, CancelToken, Error, Field, GlobToken, Pattern, PatternKind};

/// Bytes of a long text that are folded between two looks at the stop signal.
const FOLDED_AT_ONCE: usize = 128 << 10;

/// Buffers that let matching run without allocating. Use one a thread.
#[derive(Debug, Default)]
pub struct Scratch {
    folded: Vec<u8>,
    caches: Caches,
    meter: Meter,
}

/// Tests text against one pattern.
#[derive(Debug)]
pub struct Matcher {
    form: Form,
    strategy: Strategy,
    needs: RequiredLiterals,
    /// In contents, though not in names, `_` is part of a word.
    underscore_binds: bool,
    is_regex: bool,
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
    Linear(Box<Linear>),
    Backtracking(Box<Backtracking>),
}

impl Matcher {
    /// Compiles `pattern` for the text of `field`.
    pub fn new(field: Field, pattern: &Pattern) -> Result<Matcher, PatternError> {
        let is_path = field.is_path();
        let (form, strategy, needs) = match &pattern.shape {
            PatternKind::Glob { start, tokens, end, skip_punctuation } => {
                let form = Form {
                    folding: Folding { case: pattern.case, diacritics: pattern.diacritics },
                    unify_separators: is_path,
                    joiner: tokens.iter().any(GlobToken::is_one_character).then_some(JOINER),
                };
                let glob = Glob::new(*start, tokens, *end, is_path);
                let needs = RequiredLiterals::of_glob(&glob, pattern.diacritics, *skip_punctuation);
                (form, Strategy::for_glob(&glob, form, *skip_punctuation)?, needs)
            }
            PatternKind::Regex(regex) => {
                let regex = &perl::translate(regex);
                let folding = Folding { case: true, diacritics: true };
                let form = Form { folding, unify_separators: false, joiner: None };
                (
                    form,
                    Strategy::for_regex(regex, pattern.case, field)?,
                    RequiredLiterals::of_regex(regex, is_path || field == Field::Content),
                )
            }
        };
        let underscore_binds = field == Field::Content;
        let is_regex = matches!(pattern.shape, PatternKind::Regex(_));
        Ok(Matcher {
            form,
            strategy,
            needs,
            underscore_binds,
            is_regex,
            gave_up: AtomicBool::new(false),
        })
    }

    /// Whether a name or a path matches. If that is too hard to tell it does not, and
    /// [`Matcher::check`] fails.
    #[inline]
    pub fn is_match(&self, text: &[u8], scratch: &mut Scratch) -> bool {
        self.is_match_or_give_up(text, scratch, None)
    }

    /// The same, but nothing matches once the search is to stop. The caller must check for that.
    #[inline]
    pub fn is_match_or_stop(
        &self,
        text: &[u8],
        scratch: &mut Scratch,
        cancel: &CancelToken,
    ) -> bool {
        self.is_match_or_give_up(text, scratch, Some(cancel))
    }

    /// Whether a text of any length matches; `None` if that takes too much backtracking to tell.
    /// It fails soon after `cancel` says so.
    pub fn is_match_until(
        &self,
        text: &[u8],
        scratch: &mut Scratch,
        cancel: &CancelToken,
    ) -> Result<Option<bool>, Error> {
        self.decide(text, scratch, Some(cancel))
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
        let verdict = self.decide(text, scratch, cancel);
        if matches!(verdict, Ok(None)) {
            self.gave_up.store(true, Ordering::Relaxed);
        }
        matches!(verdict, Ok(Some(true)))
    }

    #[inline]
    fn decide(
        &self,
        text: &[u8],
        Scratch { folded, caches, meter }: &mut Scratch,
        cancel: Option<&CancelToken>,
    ) -> Result<Option<bool>, Error> {
        // Valid UTF-8 is what a regex would be given anyway, and a file is not worth copying.
        let text = if self.is_regex && text.is_utf8() {
            text
        } else {
            folded.clear();
            let mut rest = text;
            while !rest.is_empty() {
                let part;
                (part, rest) = rest.split_at(end_of_part(rest));
                meter.spend(part.len(), cancel)?;
                self.form.append(part, folded);
            }
            folded
        };
        match &self.strategy {
            Strategy::Literal { start, finder, end } => {
                let mut spend = || meter.spend(finder.needle().len(), cancel);
                let at =
                    find_literal(text, *start, finder, *end, self.underscore_binds, &mut spend)?;
                Ok(Some(at.is_some()))
            }
            Strategy::Linear(regex) => regex.is_match(text, caches, meter, cancel).map(Some),
            Strategy::Backtracking(regex) => regex.is_match(text, meter, cancel),
        }
    }

    /// The bytes of a name or a path that its first match consists of, in order: the whole match of
    /// a regex, and the literal parts of a glob. Each span is of whole graphemes.
    pub fn spans(&self, text: &[u8]) -> Vec<Range<usize>> {
        // For each folded byte, the grapheme that it came from.
        let (mut folded, mut origins) = (Vec::new(), Vec::new());
        for (start, end, _) in text.grapheme_indices() {
            self.form.append(&text[start..end], &mut folded);
            origins.resize(folded.len(), start..end);
        }
        let spans = match &self.strategy {
            Strategy::Literal { start, finder, end } => {
                let binds = self.underscore_binds;
                let at = find_literal(&folded, *start, finder, *end, binds, &mut || Ok(()));
                Vec::from_iter(at.ok().flatten().map(|at| at..at + finder.needle().len()))
            }
            Strategy::Linear(regex) if self.is_regex => Vec::from_iter(regex.find(&folded)),
            Strategy::Linear(glob) => glob.groups(&folded),
            Strategy::Backtracking(regex) => Vec::from_iter(regex.find(&folded)),
        };
        let spans = spans.into_iter().filter(|span| !span.is_empty());
        spans.map(|span| origins[span.start].start..origins[span.end - 1].end).collect()
    }

    /// Whether a text matches just when one of its lines does, so that it can be tested some whole
    /// lines at a time.
    pub fn is_within_lines(&self) -> bool {
        match &self.strategy {
            Strategy::Literal { start, finder, end } => {
                [start, end].iter().all(|anchor| matches!(anchor, Anchor::Free | Anchor::Word))
                    && !finder.needle().contains(&b'\n')
            }
            Strategy::Linear(regex) => !regex.measure.spans_lines,
            Strategy::Backtracking(regex) => !regex.measure.spans_lines,
        }
    }

    /// The bytes that it takes, roughly.
    pub(super) fn size(&self) -> usize {
        match &self.strategy {
            Strategy::Literal { finder, .. } => finder.needle().len(),
            Strategy::Linear(regex) => regex.size(),
            Strategy::Backtracking(regex) => regex.measure.size,
        }
    }

    /// Fails if some text took too much backtracking, which makes every "no" so far unsure.
    pub fn check(&self) -> Result<(), Error> {
        if self.gave_up.load(Ordering::Relaxed) {
            return Err(Error::Backtracking);
        }
        Ok(())
    }

    /// What the pattern became, if the `regex` crate runs it.
    pub fn regex(&self) -> Option<&str> {
        match &self.strategy {
            Strategy::Linear(regex) => Some(regex.source()),
            _ => None,
        }
    }

    /// What every match contains.
    pub fn needs(&self) -> &RequiredLiterals {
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

/// Where the next part of `text` to fold ends: before a character, and an ASCII one if that is near.
#[inline]
fn end_of_part(text: &[u8]) -> usize {
    let Some(near) = text.get(FOLDED_AT_ONCE..FOLDED_AT_ONCE + 256) else { return text.len() };
    let any_start = || near.iter().position(|byte| byte & 0xC0 != 0x80);
    FOLDED_AT_ONCE + near.iter().position(u8::is_ascii).or_else(any_start).unwrap_or(0)
}

impl Form {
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
    fn for_glob(glob: &Glob, form: Form, skip_punctuation: bool) -> Result<Strategy, PatternError> {
        let form = Form { joiner: None, ..form };
        let prepare = |text: &str| {
            let mut prepared = Vec::new();
            form.append(text.as_bytes(), &mut prepared);
            prepared
        };
        Ok(match glob.text().filter(|_| !skip_punctuation) {
            Some(text) => {
                let finder = Box::new(Finder::new(&prepare(&text)).into_owned());
                Strategy::Literal { start: glob.start, finder, end: glob.end }
            }
            None => {
                let regex = glob.to_regex(skip_punctuation, form.folding, prepare);
                let regex = Linear::new(&regex, true).and_then(Result::ok);
                let too_many = || PatternError("it has too many wildcards".to_owned());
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

#[inline]
fn find_literal(
    text: &[u8],
    start: Anchor,
    finder: &Finder,
    end: Anchor,
    underscore_binds: bool,
    spend: &mut impl FnMut() -> Result<(), Error>,
) -> Result<Option<usize>, Error> {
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
                spend()?;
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
        let shape = PatternKind::Regex(pattern.to_owned());
        Matcher::new(Field::Name, &Pattern { shape, case: false, diacritics: false })
    }

    #[test]
    fn a_path_glob_starts_at_a_component_and_names_what_it_needs() {
        let text = |text: &str| GlobToken::Text(text.to_owned());
        let tokens = vec![text("Src/"), GlobToken::Folders, GlobToken::Run, text(".rs")];
        let shape = PatternKind::Glob {
            start: Anchor::Component,
            tokens,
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
