//! Finds the parts of a path that a query names, so that they can be shown.

use std::ops::Range;
use std::sync::Mutex;

use crate::fuzzy::{Scorer, Word};
use crate::model::stem;
use crate::text::Matcher;
use crate::{Field, Filter, Row};

/// Each term is compiled again on every keystroke.
const MAX_TERMS: usize = 32;

/// The name and path terms of a filter, other than the negated ones.
#[derive(Debug, Default)]
pub struct Highlighter {
    terms: Vec<(Field, Matcher)>,
    fuzzy_words: Mutex<Vec<Scorer>>,
}

impl Highlighter {
    /// A term that does not compile is not highlighted.
    pub fn new(filter: &Filter) -> Highlighter {
        let compiled = filter.wanted_names().into_iter().take(MAX_TERMS);
        let compiled =
            compiled.filter_map(|(field, it)| Some((field, Matcher::new(field, it).ok()?)));
        let words = filter.fuzzy_words().into_iter().take(MAX_TERMS).filter_map(Word::new);
        let fuzzy_words = Mutex::new(words.map(|word| Scorer::new(word, true)).collect());
        Highlighter { terms: compiled.collect(), fuzzy_words }
    }

    /// The bytes of the row's path to highlight, in no order. They may overlap.
    ///
    /// `name_start` says where the last component of a path starts, since a row of a file list may
    /// have another system's separators.
    pub fn spans(&self, row: &Row, name_start: impl Fn(&[u8]) -> usize) -> Vec<Range<usize>> {
        let path = row.path.as_bytes();
        let one_up = |start: usize, _| name_start(&path[..start.saturating_sub(1)]);
        let mut spans = Vec::new();
        for (field, matcher) in &self.terms {
            let start = match field {
                Field::Path => 0,
                Field::RelativePath => (0..row.depth).fold(path.len() + 1, one_up).min(path.len()),
                _ => name_start(path),
            };
            let text = match field {
                Field::Stem => stem(&path[start..], row.flags.is_folder()),
                _ => &path[start..],
            };
            spans.extend(matcher.spans(text).iter().map(|at| start + at.start..start + at.end));
        }
        if let Ok(mut scorers) = self.fuzzy_words.lock()
            && !scorers.is_empty()
        {
            let own = name_start(path)..path.len();
            let above = |it: &Range<usize>| Some(one_up(it.start, 0)..it.start.checked_sub(1)?);
            let names = std::iter::successors(Some(own), above).take(row.depth.max(1) as usize);
            let (names, may_be_above) = (names.collect::<Vec<_>>(), scorers.len() > 1);
            for scorer in scorers.iter_mut() {
                spans.extend(fuzzy_spans(scorer, row, &names, may_be_above));
            }
        }
        spans
    }
}

/// Where a word fits best among `names`: the row's own, and then those of the folders above it.
fn fuzzy_spans(
    scorer: &mut Scorer,
    row: &Row,
    names: &[Range<usize>],
    may_be_above: bool,
) -> Vec<Range<usize>> {
    let text = |at: usize| &row.path.as_bytes()[names[at].clone()];
    let placed = |at: usize, spans: Vec<Range<usize>>| {
        let start = names[at].start;
        spans.into_iter().map(move |span| start + span.start..start + span.end)
    };
    let is_folder = |at: usize| at > 0 || row.flags.is_folder();
    let tried = if may_be_above { names.len() } else { 1 };
    let fits = (0..tried).rev().map(|at| (scorer.score_at(at, text(at), is_folder(at)), at));
    let (score, at) = fits.max_by_key(|(score, _)| *score).unwrap_or_default();
    if names.len() > 1
        && scorer.score_split(text(1), text(0), is_folder(0)) > score
        && let Some([head, tail]) = scorer.split_spans(text(1), text(0))
    {
        return placed(1, head).chain(placed(0, tail)).collect();
    }
    placed(at, scorer.spans(text(at), is_folder(at))).collect()
}
