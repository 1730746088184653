//! What any match of a pattern must contain, so that an index can skip the rest.

use bstr::ByteSlice;
use regex_syntax::hir::{Hir, HirKind, Look};

use super::fold::{Folding, fold, is_jamo, is_syllable};
use super::glob::Glob;
use crate::{Anchor, GlobToken, Skipped};

/// Conditions on the fully folded text that every match meets. No literal holds a separator.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RequiredLiterals {
    /// The text contains each of these.
    pub literals: Vec<Vec<u8>>,
    /// The text starts with this. Empty for a path, and for a regex on contents.
    pub prefix: Vec<u8>,
    /// For a path: its last component contains each of these.
    pub in_name: Vec<Vec<u8>>,
    /// For a path: whatever lies below a match matches too.
    pub inherited: bool,
}

impl RequiredLiterals {
    pub(super) fn of_glob(glob: &Glob, diacritics: bool, skipped: Skipped) -> RequiredLiterals {
        let inherited = glob.is_path && glob.end != Anchor::Edge;
        let mut required = RequiredLiterals { inherited, ..RequiredLiterals::default() };
        for (position, token) in glob.tokens.iter().enumerate() {
            match token {
                // Skipped characters may stand between any two, so only single ones are required.
                GlobToken::Text(text) if !skipped.is_empty() => {
                    let letters = text.chars().filter(char::is_ascii_alphanumeric);
                    required.literals.extend(letters.map(|c| vec![c.to_ascii_lowercase() as u8]));
                }
                GlobToken::Text(text) => {
                    let at_start = position == 0 && glob.start == Anchor::Edge && !glob.is_path;
                    required.require(text, diacritics, at_start);
                }
                GlobToken::Deep | GlobToken::Folders => required.in_name.clear(),
                GlobToken::One | GlobToken::Run | GlobToken::Class { .. } => {}
            }
        }
        if inherited || !glob.is_path {
            required.in_name.clear();
        }
        required
    }

    pub(super) fn of_regex(pattern: &str, has_no_prefix: bool) -> RequiredLiterals {
        let mut required = RequiredLiterals::default();
        // Look-around and back-references do not parse here; such a pattern needs nothing.
        if let Ok(hir) = regex_syntax::parse(pattern) {
            required.require_all_of(&hir, false);
        }
        required.in_name.clear();
        if has_no_prefix {
            required.prefix.clear();
        }
        required
    }

    fn require_all_of(&mut self, hir: &Hir, at_start: bool) {
        match hir.kind() {
            HirKind::Literal(literal) => self.require(&literal.0.to_str_lossy(), true, at_start),
            HirKind::Capture(group) => self.require_all_of(&group.sub, at_start),
            HirKind::Repetition(repeat) if repeat.min > 0 => {
                self.require_all_of(&repeat.sub, false)
            }
            HirKind::Concat(parts) => {
                let mut at_start = at_start;
                for part in parts {
                    self.require_all_of(part, at_start);
                    at_start = matches!(part.kind(), HirKind::Look(Look::Start));
                }
            }
            _ => {}
        }
    }

    fn require(&mut self, text: &str, diacritics: bool, at_start: bool) {
        // Unfolded Hangul letters may have joined a neighbour in the folded name.
        if diacritics && text.contains(is_jamo) {
            self.in_name.clear();
            return;
        }
        let text = match text.strip_suffix(is_syllable) {
            Some(shorter) if diacritics => shorter,
            _ => text,
        };
        let mut folded = Vec::new();
        fold(text.as_bytes(), Folding::default(), &mut folded);
        for (position, part) in folded.split(|byte| b"/\\".contains(byte)).enumerate() {
            if position > 0 {
                self.in_name.clear();
            } else if at_start {
                self.prefix = part.to_vec();
            }
            if !part.is_empty() {
                self.literals.push(part.to_vec());
                self.in_name.push(part.to_vec());
            }
        }
    }
}
