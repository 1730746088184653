//! Says how well a word fits a name, and where.
//!
//! The kind of fit decides most: the whole name, a whole word, initials, a word's start, a typo,
//! scattered letters. skim's matcher aligns and scores the last kind. Among equals, the name that
//! the word covers more of wins.

use std::ops::Range;

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::{SkimMatcherV2, SkimScoreConfig};

use super::spelling::{Letter, Readings, Speller, is_boundary, word_starts};
use super::word::Word;

const WHOLE_NAME: i32 = 1020;
const WHOLE_STEM: i32 = 1000;
const WHOLE_WORD: i32 = 900;
const INITIALS: i32 = 860;
const WORD_START: i32 = 820;
const INSIDE_WORD: i32 = 560;
const STEM_WITH_TYPO: i32 = 840;
const WORD_WITH_TYPO: i32 = 700;
const WORD_START_WITH_TYPO: i32 = 600;
/// For a fit that begins where the name does.
const AT_START: i32 = 20;
/// For a word as long as the stem, and in proportion for a shorter one.
const COVERAGE: i32 = 80;
/// Lost for each level between the entry and the folder that a word fits.
const DISTANCE: i32 = 15;

const SCATTERED: i32 = 150;
/// The most that scattered letters add for lying close together, and for covering the stem.
const ALIGNMENT: i32 = 440;
const SCATTERED_COVERAGE: i32 = 280;

/// The most that any fit scores.
pub const MAX_SCORE: i32 = WHOLE_NAME + COVERAGE;

/// What the aligner gives for a letter, for one at a word's start, and for one that follows another.
const LETTER: i32 = 16;
const LETTER_AT_WORD_START: i32 = 8;
const LETTER_IN_RUN: i32 = 4;

/// Scores names for one word. Use one for each thread.
#[derive(Debug)]
pub struct Scorer {
    word: Word,
    /// `None` if only the word as it is written counts.
    aligner: Option<Aligner>,
    speller: Speller,
}

/// Finds the best way to scatter a word over a spelling.
struct Aligner {
    matcher: Box<SkimMatcherV2>,
    word: String,
    text: String,
}

impl Aligner {
    fn new(word: &Word) -> Aligner {
        let config = SkimScoreConfig {
            score_match: LETTER,
            bonus_head: LETTER_AT_WORD_START,
            bonus_break: LETTER_AT_WORD_START,
            bonus_camel: LETTER_AT_WORD_START,
            bonus_consecutive: LETTER_IN_RUN,
            penalty_case_mismatch: 0,
            ..SkimScoreConfig::default()
        };
        let matcher = Box::new(SkimMatcherV2::default().ignore_case().score_config(config));
        Aligner { matcher, word: String::from_iter(&word.letters), text: String::new() }
    }

    fn load<L: Letter>(&mut self, letters: &[L]) {
        self.text.clear();
        self.text.extend(letters.iter().map(|&letter| letter.into()));
    }

    /// A share of `points`: all for a run from the start of the name, and none for wide gaps.
    fn score<L: Letter>(&mut self, text: &[L], letters: usize, points: i32) -> i32 {
        self.load(text);
        let score = self.matcher.fuzzy_match(&self.text, &self.word).unwrap_or(0) as i32;
        let poor = letters as i32 * LETTER / 2;
        let ideal = letters as i32 * (LETTER + LETTER_IN_RUN) + 2 * LETTER_AT_WORD_START;
        share(points, (score - poor).max(0) as usize, (ideal - poor) as usize)
    }

    fn positions(&mut self, text: &[char]) -> Vec<usize> {
        self.load(text);
        self.matcher.fuzzy_indices(&self.text, &self.word).unwrap_or_default().1
    }
}

impl std::fmt::Debug for Aligner {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.word.fmt(formatter)
    }
}

/// The letters of a spelling that a word stands for.
enum Place {
    Run(Range<usize>),
    Initials,
    Scattered,
}

impl Scorer {
    /// Unless the word `is_fuzzy`, it fits only where it stands as written.
    pub fn new(word: Word, is_fuzzy: bool) -> Scorer {
        let aligner = is_fuzzy.then(|| Aligner::new(&word));
        Scorer { word, aligner, speller: Speller::default() }
    }

    pub fn is_fuzzy(&self) -> bool {
        self.aligner.is_some()
    }

    /// From 1 for the poorest fit to [`MAX_SCORE`] for the very name; 0 if the word does not fit. A score
    /// below `needed` may come out lower still, which saves aligning most names.
    pub fn score(&mut self, name: &[u8], is_folder: bool, needed: i32) -> i32 {
        let Scorer { word, aligner, speller } = self;
        let mut fit = Fit { word, aligner: aligner.as_mut(), needed, is_folder };
        if name.is_ascii() {
            return fit.best(name).map_or(0, |(score, _)| score);
        }
        let mut best = 0;
        speller.each(name, &word.letters, |text| {
            best = best.max(fit.best(text).map_or(0, |(score, _)| score));
        });
        best
    }

    /// The score of a name so many `levels` above the entry, whose own name is at 0.
    pub fn score_at(&mut self, levels: usize, name: &[u8], is_folder: bool) -> i32 {
        let score = self.score(name, is_folder, 0);
        if levels == 0 { score } else { score * 3 / 4 - DISTANCE * levels.min(20) as i32 }
    }

    /// The score of the word [split](Word::split) between a folder and a name in it.
    pub fn score_split(&self, folder: &[u8], name: &[u8], is_folder: bool) -> i32 {
        let word = &self.word;
        let Some(head) = word.split(folder, name) else { return 0 };
        let (tail, stem) = (word.letters.len() - head, stem_length(name, is_folder));
        SCATTERED
            + share(ALIGNMENT * 2 / 3, head + tail, folder.len() + tail)
            + share(SCATTERED_COVERAGE, tail, stem)
    }

    /// The bytes of `name` that the word stands for.
    pub fn spans(&mut self, name: &[u8], is_folder: bool) -> Vec<Range<usize>> {
        let Scorer { word, aligner, speller } = self;
        let mut fit = Fit { word, aligner: aligner.as_mut(), needed: 0, is_folder };
        let spellings = [Readings::All, Readings::Commonest].map(|readings| {
            let (text, origins) = speller.traced(name, &word.letters, readings);
            let (score, place) = fit.best(text)?;
            let letters = fit.letters(text, place).into_iter();
            Some((score, letters.filter_map(|at| origins.get(at).cloned()).collect()))
        });
        spellings.into_iter().flatten().max_by_key(|(score, _)| *score).unwrap_or_default().1
    }

    /// The bytes of a folder's name and of a name in it that the word is split between.
    pub fn split_spans(&self, folder: &[u8], name: &[u8]) -> Option<[Vec<Range<usize>>; 2]> {
        let word = &self.word;
        let (head, tail) = word.letters.split_at(word.split(folder, name)?);
        Some([(head, folder), (tail, name)].map(|(letters, text)| {
            let mut rest = 0..text.len();
            let found = letters.iter().filter_map(|&it| rest.find(|&at| text[at].lower() == it));
            found.map(|at| at..at + 1).collect()
        }))
    }
}

struct Fit<'a> {
    word: &'a Word,
    aligner: Option<&'a mut Aligner>,
    needed: i32,
    is_folder: bool,
}

impl Fit<'_> {
    #[inline]
    fn best<L: Letter>(&mut self, text: &[L]) -> Option<(i32, Place)> {
        let (word, stem) = (self.word, stem_length(text, self.is_folder));
        let letters = &word.letters[..];
        let mut best = (0, Place::Scattered);
        let mut offer = |score, place| {
            if score > best.0 {
                best = (score, place);
            }
        };
        let extra = |run: &Range<usize>| {
            share(COVERAGE, run.len(), stem) + if run.start == 0 { AT_START } else { 0 }
        };
        let mut is_at_word_start = false;
        for start in 0..(text.len() + 1).saturating_sub(letters.len()) {
            let is_at = |at: usize| text[start + at].lower() == letters[at];
            if is_at(0) && (1..letters.len()).all(is_at) {
                let run = start..start + letters.len();
                let kind = match (is_boundary(text, start), is_boundary(text, run.end)) {
                    _ if run == (0..text.len()) => WHOLE_NAME - AT_START,
                    _ if run == (0..stem) => WHOLE_STEM - AT_START,
                    (true, true) => WHOLE_WORD,
                    (true, false) => WORD_START,
                    (false, _) => INSIDE_WORD,
                };
                is_at_word_start |= kind != INSIDE_WORD;
                offer(kind + extra(&run), Place::Run(run));
            }
        }
        if let Some(aligner) = self.aligner.as_mut().filter(|_| !is_at_word_start) {
            for run in word.typos(text) {
                let kind = match is_boundary(text, run.end) {
                    true if run.start == 0 && run.end >= stem => STEM_WITH_TYPO - AT_START,
                    true => WORD_WITH_TYPO,
                    false => WORD_START_WITH_TYPO,
                };
                offer(kind + extra(&run), Place::Run(run));
            }
            let initials = word_starts(&text[..stem]).map(|at| text[at].lower());
            if initials.eq(letters.iter().copied()) {
                offer(INITIALS + share(COVERAGE, letters.len(), stem), Place::Initials);
            }
            let unaligned = SCATTERED + share(SCATTERED_COVERAGE, letters.len(), stem);
            if unaligned + ALIGNMENT >= self.needed && word.is_in_order(text) {
                offer(unaligned + aligner.score(text, letters.len(), ALIGNMENT), Place::Scattered);
            }
        }
        (best.0 > 0).then_some(best)
    }

    /// The positions of the letters at that place.
    fn letters(&mut self, text: &[char], place: Place) -> Vec<usize> {
        match (place, &mut self.aligner) {
            (Place::Run(run), _) => run.collect(),
            (Place::Initials, _) => word_starts(text).take(self.word.letters.len()).collect(),
            (Place::Scattered, aligner) => {
                aligner.as_mut().map_or(Vec::new(), |it| it.positions(text))
            }
        }
    }
}

/// The length without a file's extension. A dot-file is all stem.
#[inline]
fn stem_length<L: Letter>(text: &[L], is_folder: bool) -> usize {
    let dot = text.iter().rposition(|&letter| letter.into() == '.');
    dot.filter(|&dot| dot > 0 && !is_folder).unwrap_or(text.len())
}

/// `points` in the proportion of `part` to `whole`, and never more.
#[inline]
fn share(points: i32, part: usize, whole: usize) -> i32 {
    points * part.min(whole) as i32 / whole.max(1) as i32
}
