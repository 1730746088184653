//! Reduces a glob to its simplest form: most are plain text, and the rest become a regex.

use bstr::ByteSlice;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir};

use super::fold::{Folding, fold};
use crate::{Anchor, GlobToken, Skipped};

/// Keeps `ß` one character for `?`, though it folds to two. No name holds it.
pub(super) const JOINER: u8 = 0;
/// In a wider range of a class, characters are not folded one by one. No alphabet is that long.
const MAX_FOLDED_RANGE: u32 = 512;

/// A glob with the wildcards at its ends turned into anchors.
pub(super) struct Glob<'a> {
    pub start: Anchor,
    pub tokens: &'a [GlobToken],
    pub end: Anchor,
    pub is_path: bool,
}

impl<'a> Glob<'a> {
    pub fn new(
        mut start: Anchor,
        mut tokens: &'a [GlobToken],
        mut end: Anchor,
        is_path: bool,
    ) -> Self {
        let unanchors = |token: &GlobToken, anchor| match token {
            GlobToken::Deep => true,
            GlobToken::Run => !is_path || anchor != Anchor::Edge,
            _ => false,
        };
        while let [first, rest @ ..] = tokens {
            start = match first {
                _ if unanchors(first, start) => Anchor::Free,
                GlobToken::Folders if matches!(start, Anchor::Edge | Anchor::Component) => {
                    Anchor::Component
                }
                _ => break,
            };
            tokens = rest;
        }
        while let [rest @ .., last] = tokens
            && unanchors(last, end)
        {
            (tokens, end) = (rest, Anchor::Free);
        }
        Glob { start, tokens, end, is_path }
    }

    /// The text, if there is no wildcard left.
    pub fn text(&self) -> Option<String> {
        let texts = self.tokens.iter().map(|token| match token {
            GlobToken::Text(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }

    /// A regex over text that went through `prepare`, in which [`JOINER`] binds the letters that
    /// one character folded to. Each literal is a group.
    pub fn to_regex(
        &self,
        skipped: Skipped,
        folding: Folding,
        prepare: impl Fn(&str) -> Vec<u8>,
    ) -> String {
        let skipped = skipped.to_regex();
        let joined =
            if self.tokens.iter().any(GlobToken::is_one_character) { r"\x00?" } else { "" };
        let literal = |text: &str| {
            let text = prepare(text);
            let letters = text.chars().map(|c| regex_syntax::escape(c.encode_utf8(&mut [0; 4])));
            letters.collect::<Vec<_>>().join(&format!("{joined}{skipped}"))
        };
        let boundary = |anchor, edge| match anchor {
            Anchor::Free => String::new(),
            Anchor::Word => format!(r"(?:{edge}|[^\p{{Alphabetic}}\p{{N}}])"),
            Anchor::Component => format!("(?:{edge}|/)"),
            Anchor::Edge => String::from(edge),
        };
        let mut regex = format!("(?s){}{skipped}", boundary(self.start, "^"));
        for token in self.tokens {
            let part = match token {
                GlobToken::Text(text) => &format!("({})", literal(text)),
                GlobToken::One if self.is_path => r"[^/\x00](?:\x00.)*",
                GlobToken::One => r"[^\x00](?:\x00.)*",
                GlobToken::Run if self.is_path => "(?-u:[^/])*",
                GlobToken::Run | GlobToken::Deep => "(?-u:.)*",
                GlobToken::Folders => "(?:(?-u:.)*/)?",
                GlobToken::Class { negated, ranges } => {
                    &format!(r"{}(?:\x00.)*", class(*negated, ranges, folding))
                }
            };
            regex.extend([part, skipped]);
        }
        regex.push_str(&boundary(self.end, "$"));
        regex
    }
}

/// What the first letter of a folded character must be, for that character to match a class.
fn class(negated: bool, ranges: &[(char, char)], folding: Folding) -> Hir {
    let only = |letter| ClassUnicodeRange::new(letter, letter);
    let (mut members, mut folded) = (Vec::new(), Vec::new());
    for &(first, last) in ranges {
        // A shell that ignores case lowers the two ends, so `[a-Z]` is every letter.
        let [first, last] =
            [first, last].map(|end| if folding.case { end } else { end.to_ascii_lowercase() });
        if first > last {
            continue;
        }
        members.push(ClassUnicodeRange::new(first, last));
        if u32::from(last) - u32::from(first) < MAX_FOLDED_RANGE {
            members.extend((first.max('\u{80}')..=last).filter_map(|letter| {
                folded.clear();
                fold(letter.encode_utf8(&mut [0; 4]).as_bytes(), folding, &mut folded);
                folded.chars().next().map(only)
            }));
        }
    }
    let mut class = ClassUnicode::new(members);
    if negated {
        class.negate();
    }
    class.difference(&ClassUnicode::new([only('/'), only(JOINER.into())]));
    Hir::class(Class::Unicode(class))
}
