//! The patterns of one ignore file.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Weak};

use bstr::ByteSlice;
use gix_glob::Pattern;
use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

/// A pattern longer than any path would only take time.
const MAX_PATTERN_SIZE: usize = 4096;
/// Each `**` in a pattern multiplies the time that a match can take.
const MAX_GLOBSTARS: usize = 5;
/// How often the table of shared patterns is cleared of those that nobody uses.
const PRUNE_INTERVAL: usize = 512;
/// A name that only a pattern for every name matches.
const ANY_NAME: &[u8] = b"\x01\x02\x03\x04\x05\x06\x07";

pub struct Patterns {
    all: Vec<Pattern>,
    /// The positions of those that end in a literal, sorted by its last byte in lower case. That
    /// rules out nearly all patterns for any one name.
    by_last_byte: Vec<(u8, u32)>,
    /// The positions of the rest.
    open_ended: Vec<u32>,
    pub digest: u64,
}

/// An entry to test.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    /// Relative to the patterns' folder, with slashes.
    pub path: &'a [u8],
    pub name_start: usize,
    pub is_folder: bool,
    pub ignores_case: bool,
}

impl Patterns {
    /// The patterns in `text`. Many repositories have the same, so they are shared.
    pub fn parse(text: &[u8]) -> Arc<Patterns> {
        static SHARED: LazyLock<Mutex<HashMap<u64, Weak<Patterns>>>> =
            LazyLock::new(Mutex::default);
        let digest = xxh3_64(text);
        if let Some(known) = SHARED.lock().get(&digest).and_then(Weak::upgrade) {
            return known;
        }
        let all: Vec<_> = gix_ignore::parse(text, false).filter_map(|line| bound(line.0)).collect();
        let (mut by_last_byte, mut open_ended) = (Vec::new(), Vec::new());
        for (position, pattern) in (0..).zip(&all) {
            match pattern.text.last().filter(|last| !b"*?]\\".contains(last)) {
                Some(last) => by_last_byte.push((last.to_ascii_lowercase(), position)),
                None => open_ended.push(position),
            }
        }
        by_last_byte.sort_unstable();
        let patterns = Arc::new(Patterns { all, by_last_byte, open_ended, digest });

        let mut shared = SHARED.lock();
        if shared.len().is_multiple_of(PRUNE_INTERVAL) {
            shared.retain(|_, patterns| patterns.strong_count() > 0);
        }
        shared.insert(digest, Arc::downgrade(&patterns));
        patterns
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Whether the last pattern that matches ignores the entry; `None` if none matches. With
    /// `skips_catch_alls`, those that would ignore any name in its folder do not count.
    pub fn ignores(&self, entry: Candidate, skips_catch_alls: bool) -> Option<bool> {
        let counts = |&position: &u32| {
            let pattern = &self.all[position as usize];
            entry.matches(pattern)
                && !(skips_catch_alls && !pattern.is_negative() && entry.any_name_matches(pattern))
        };
        let last = entry.path.last()?.to_ascii_lowercase();
        let end = self.by_last_byte.partition_point(|&(byte, _)| byte <= last);
        let literals = self.by_last_byte[..end].iter().rev().take_while(|&&(byte, _)| byte == last);
        let literal = literals.map(|&(_, position)| position).find(counts);
        let mut later = self.open_ended.iter().copied().rev().take_while(|&at| Some(at) > literal);
        let position = later.find(counts).or(literal)?;
        Some(!self.all[position as usize].is_negative())
    }
}

impl Candidate<'_> {
    fn matches(self, pattern: &Pattern) -> bool {
        pattern.matches_repo_relative_path(
            self.path.as_bstr(),
            (self.name_start > 0).then_some(self.name_start),
            Some(self.is_folder),
            if self.ignores_case { Case::Fold } else { Case::Sensitive },
            Mode::NO_MATCH_SLASH_LITERAL,
        )
    }

    fn any_name_matches(self, pattern: &Pattern) -> bool {
        pattern.text.ends_with(b"*") && {
            let path = [&self.path[..self.name_start], ANY_NAME].concat();
            Candidate { path: &path, ..self }.matches(pattern)
        }
    }
}

/// The pattern as git applies it, unless it is past a limit.
fn bound(mut pattern: Pattern) -> Option<Pattern> {
    if pattern.text.contains(&0) {
        // Git ends a line at a NUL.
        let line = pattern.to_string();
        pattern = Pattern::from_bytes(line.split('\0').next()?.as_bytes())?;
    }
    if pattern.text.len() > MAX_PATTERN_SIZE {
        return None;
    }
    while let Some(at) = pattern.text.find("/**/**/") {
        pattern.text.drain(at..at + 3);
    }
    has_bounded_cost(&pattern.text).then_some(pattern)
}

/// Whether the time that a glob takes to match is bounded.
pub fn has_bounded_cost(glob: &[u8]) -> bool {
    glob.split_str("/").filter(|part| part.starts_with(b"**")).count() <= MAX_GLOBSTARS
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ignores(patterns: &Patterns, path: &str) -> bool {
        let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
        let path = path.as_bytes();
        let entry = Candidate { path, name_start, is_folder: false, ignores_case: false };
        patterns.ignores(entry, false) == Some(true)
    }

    #[test]
    fn braces_are_letters_and_an_open_bracket_matches_nothing() {
        let patterns = Patterns::parse(b"*.{js,map}\n{{name}}\nb{\nc\\{\na[\n");
        assert!(["x.{js,map}", "{{name}}", "b{", "c{"].iter().all(|it| ignores(&patterns, it)));
        assert!(!["x.js", "name", "a["].iter().any(|it| ignores(&patterns, it)));
    }

    #[test]
    fn zeros_and_endless_lines_add_no_rules() {
        let text =
            [b"out\0side\n".to_vec(), vec![0; 9000], b"\n".to_vec(), vec![b'x'; 9000]].concat();
        let patterns = Patterns::parse(&text);
        assert_eq!(patterns.all.len(), 1);
        assert!(ignores(&patterns, "out"));
    }

    #[test]
    fn a_run_of_globstars_is_one() {
        let patterns = Patterns::parse(format!("{}a/*x\n", "**/".repeat(50)).as_bytes());
        assert!(ignores(&patterns, &format!("{}x", "a/".repeat(30))));
        assert!(!ignores(&patterns, &format!("{}x", "b/".repeat(30))));
    }
}
