//! The order `best`: the entry that a person most likely means comes first.
//!
//! An entry gets points for how the query's words fit it, for a recent change and for having been
//! picked before. It loses points for lying deep, outside a project, or in a folder that programs
//! keep for themselves. With no words, only the last two count, and the newest entry comes first.

use xxhash_rust::xxh3::xxh3_64;

use crate::fuzzy::{MAX_SCORE, Scorer, Word};
use crate::{Activity, Filter, Flags, Micros, RawPath, Row, Search};
use crate::{Field, GlobToken, Pattern, PatternKind};

const SECOND: Micros = 1_000_000;
const HOUR: Micros = 3600 * SECOND;
const DAY: Micros = 24 * HOUR;

/// Each further word makes every match dearer to rank, and says less.
const MAX_WORDS: usize = 8;
/// A word this short is in too many names to be worth much anywhere but at the start.
const MAX_SHORT_WORD: usize = 2;

/// Points for a change or a pick within each age.
const RECENT: [(Micros, i32); 5] =
    [(HOUR, 60), (DAY, 50), (7 * DAY, 40), (30 * DAY, 25), (365 * DAY, 10)];
/// One pick lifts a word's start above an exact name.
const PICKED: i32 = 360;
const PICKED_AGAIN: i32 = 40;
const MAX_REPEATS: u32 = 5;
/// Lost for each folder above the entry.
const DEPTH: i32 = 3;
const MAX_DEPTH: usize = 10;
/// What `fuzzy:` loses in a hidden folder, and outside a project. A good fit there still beats
/// letters that merely happen to be in order.
const MISPLACED: (i32, i32) = (200, 280);
/// More than all the other points together.
const TIER: i32 = 4096;
/// Less than a word's start gets however deep it lies, and more than a match inside a word.
const LIKELY: i32 = 750;
/// The low bits of a key, which hold milliseconds. The points are above them.
const TIME_BITS: u32 = 48;

/// What the order `best` depends on in one search.
#[derive(Clone, Debug)]
pub struct Ranking {
    /// Each with whether it is fuzzy.
    words: Vec<(Word, bool)>,
    short_word: Option<String>,
    has_tiers: bool,
    now: Micros,
    /// The hash of each picked path, how often it was picked and when last. Sorted.
    picks: Vec<(u64, u32, Micros)>,
}

impl Ranking {
    /// Folders at the top of a scope that hold programs' data on macOS and Windows. They count as
    /// dot-folders do.
    pub const DATA_FOLDERS: [&[u8]; 2] = [b"Library", b"AppData"];

    /// The ranking of `search`.
    pub fn new(search: &Search) -> Ranking {
        let Activity { now, picks } = &*search.activity;
        let exact = search.filter.wanted_names().into_iter().filter_map(leading_word);
        let fuzzy = search.filter.fuzzy_words().into_iter().map(|word| (word, true));
        let texts: Vec<_> = fuzzy.chain(exact.map(|word| (word, false))).take(MAX_WORDS).collect();
        let is_short = |word: &str| {
            word.len() <= MAX_SHORT_WORD && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        let short_word = match texts[..] {
            [(word, _)] if is_short(word) => Some(word.to_owned()),
            _ => None,
        };
        let mut picks: Vec<_> =
            picks.iter().map(|it| (xxh3_64(it.path.as_bytes()), it.count, it.time)).collect();
        picks.sort_unstable();
        Ranking {
            words: texts.iter().filter_map(|&(it, fuzzy)| Some((Word::new(it)?, fuzzy))).collect(),
            has_tiers: short_word.is_some() || !texts.iter().any(|(_, is_fuzzy)| *is_fuzzy),
            short_word,
            now: *now,
            picks,
        }
    }

    /// Whether entries of a project, outside hidden folders, precede all others but picked ones.
    pub fn has_tiers(&self) -> bool {
        self.has_tiers
    }

    /// Of those, the names that start with this precede the rest.
    pub fn first_prefix(&self) -> Option<&str> {
        self.short_word.as_deref()
    }

    /// Whether a name starts with that prefix, if there is one. Accents count.
    #[inline]
    pub fn has_first_prefix(&self, name: &[u8]) -> bool {
        self.first_prefix().is_none_or(|word| {
            name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
        })
    }

    /// With no words: the latest time that is believed. Of the first tier, the files with no leading
    /// dot and such a time then precede the rest, newest first.
    pub fn by_time_until(&self) -> Option<Micros> {
        self.words.is_empty().then(|| self.latest())
    }

    /// A date in the future would otherwise stay on top for good.
    fn latest(&self) -> Micros {
        self.now.saturating_add(DAY)
    }

    /// Makes the state that one thread needs.
    pub fn ranker(&self) -> Ranker {
        let scorers =
            self.words.iter().map(|(word, is_fuzzy)| Scorer::new(word.clone(), *is_fuzzy));
        Ranker { ranking: self.clone(), scorers: scorers.collect(), folders: Folders::default() }
    }

    /// How often the entry at `path` was picked, and when last.
    #[inline]
    fn pick(&self, path: &[u8]) -> Option<(u32, Micros)> {
        let hash = (!self.picks.is_empty()).then(|| xxh3_64(path))?;
        let at = self.picks.binary_search_by_key(&hash, |(hash, ..)| *hash).ok()?;
        Some((self.picks[at].1, self.picks[at].2))
    }

    fn recency(&self, time: Micros) -> i32 {
        let age = self.now.saturating_sub(time);
        RECENT.iter().find(|(most, _)| age < *most).map_or(0, |(_, points)| *points)
    }
}

/// How likely an entry is to be the one that the words of a query, as written, were meant for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    /// It lies in a hidden folder, or outside a project.
    Remote,
    /// It is the user's own.
    Possible,
    /// It also fits at the starts of words, or was picked before.
    Likely,
}

/// Ranks entries, and is quickest on those of one folder in a row.
#[derive(Debug)]
pub struct Ranker {
    ranking: Ranking,
    scorers: Vec<Scorer>,
    folders: Folders,
}

/// What is known of the folders between the scope and the last entry.
#[derive(Debug, Default)]
struct Folders {
    path: Vec<u8>,
    depth: usize,
    is_hidden: bool,
    /// For each word, its best fit among them, once that has been needed.
    scores: [Option<i32>; MAX_WORDS],
}

impl Ranker {
    /// The [key](Ranker::key) of a row.
    pub fn row_key(&mut self, row: &Row) -> u64 {
        let path = (row.path.as_bytes(), row.relative_path().len());
        self.key(path, (row.flags, row.modified), u64::MAX)
    }

    /// For a search without `fuzzy:`.
    pub fn likelihood(&mut self, row: &Row) -> Likelihood {
        match TIER - (self.row_key(row) >> TIME_BITS) as i32 {
            LIKELY.. => Likelihood::Likely,
            points if points > -TIER * 3 / 2 => Likelihood::Possible,
            _ => Likelihood::Remote,
        }
    }

    /// A key that is smaller for a better entry. The last `relative` bytes of `path` lie below the
    /// scope. A key above `limit` may come out greater still.
    pub fn key(
        &mut self,
        (path, relative): (&[u8], usize),
        (flags, modified): (Flags, Option<Micros>),
        limit: u64,
    ) -> u64 {
        let name_start = memchr::memrchr(RawPath::SEPARATOR, path).map_or(0, |at| at + 1);
        let (name, is_folder) = (&path[name_start..], flags.is_folder());
        let above = path.get(path.len() - relative..name_start.saturating_sub(1));
        self.folders.move_to(above.unwrap_or_default());

        let Ranker { ranking, folders, scorers } = self;
        let has_words = !scorers.is_empty();
        let mut time = modified.filter(|&time| time <= ranking.latest()).unwrap_or(0);
        let mut points = 0;
        if let Some((count, picked)) = ranking.pick(path) {
            time = time.max(picked);
            if has_words {
                points += PICKED + PICKED_AGAIN * count.saturating_sub(1).min(MAX_REPEATS) as i32;
            }
        } else {
            let (hidden, outside) =
                if ranking.has_tiers { (2 * TIER, 4 * TIER) } else { MISPLACED };
            points -= hidden * i32::from(folders.is_hidden);
            points -= outside * i32::from(flags.intersects(Flags::OUTSIDE_PROJECT));
            points -= TIER * i32::from(!has_words && (is_folder || name.starts_with(b".")));
        }
        if has_words {
            points -= TIER * i32::from(!ranking.has_first_prefix(name));
            points += ranking.recency(time) - DEPTH * folders.depth.min(MAX_DEPTH) as i32;
            points += self.fit(name, is_folder, TIER - (limit >> TIME_BITS) as i32 - points);
        }
        let newest = (1 << TIME_BITS) - 1;
        ((TIER - points) as u64) << TIME_BITS | (newest - (time / 1000).clamp(0, newest)) as u64
    }

    /// The mean of the words' best fits. One below `needed` may come out lower still.
    #[inline]
    fn fit(&mut self, name: &[u8], is_folder: bool, needed: i32) -> i32 {
        let (Folders { path, scores, .. }, words) = (&mut self.folders, self.scorers.len() as i32);
        let mut sum = 0;
        for ((scorer, in_folders), later) in
            self.scorers.iter_mut().zip(scores).zip((0..words).rev())
        {
            let needed = needed * words - sum - later * MAX_SCORE;
            if needed > MAX_SCORE {
                return 0;
            }
            let mut above = path.rsplit(|&byte| byte == RawPath::SEPARATOR);
            let mut best = scorer.score(name, is_folder, needed);
            if words > 1 {
                best = best.max(*in_folders.get_or_insert_with(|| {
                    let names = (1..).zip(above.clone());
                    names.map(|(up, name)| scorer.score_at(up, name, true)).fold(0, i32::max)
                }));
            }
            if scorer.is_fuzzy() {
                let parent = above.next().unwrap_or_default();
                best = best.max(scorer.score_split(parent, name, is_folder));
            }
            sum += best;
        }
        sum / words
    }
}

impl Folders {
    #[inline]
    fn move_to(&mut self, path: &[u8]) {
        if self.path != path {
            path.clone_into(&mut self.path);
            let mut names =
                path.split(|&byte| byte == RawPath::SEPARATOR).filter(|it| !it.is_empty());
            let top = names.clone().next().unwrap_or_default();
            self.depth = names.clone().count();
            self.is_hidden = Ranking::DATA_FOLDERS.contains(&top) || names.any(|it| it[0] == b'.');
            self.scores = Default::default();
        }
    }
}

impl Filter {
    /// The words of the `fuzzy:` terms that are neither negated nor about a relative.
    pub fn fuzzy_words(&self) -> Vec<&str> {
        match self {
            Filter::All(parts) | Filter::Any(parts) => {
                parts.iter().flat_map(Filter::fuzzy_words).collect()
            }
            Filter::Fuzzy(words) => words.iter().map(String::as_str).collect(),
            _ => Vec::new(),
        }
    }
}

/// The text that a name term starts with: `main` of `main`, `main*` and `src/main`.
pub(super) fn leading_word((field, pattern): (Field, &Pattern)) -> Option<&str> {
    let PatternKind::Glob { tokens, .. } = &pattern.kind else { return None };
    match if field.is_path() { tokens.last() } else { tokens.first() }? {
        GlobToken::Text(text) => text.rsplit('/').next().filter(|word| !word.is_empty()),
        _ => None,
    }
}
