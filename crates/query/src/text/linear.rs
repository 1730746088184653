//! Regexes without look-around or back-references, which take linear time.
//!
//! Linear can still be minutes, for a wide pattern on a long text, and the library's search cannot
//! be interrupted. So such a search steps through the library's automata here.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use bstr::ByteSlice;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, NFA, State, WhichCaptures};
use regex_automata::util::prefilter::Prefilter;
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, Input, MatchKind, Span, meta};
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::PatternError;
use super::cost::RegexCost;
use super::steps::StepCounter;
use crate::{CancelToken, Error, Unread};

/// Bytes that a compiled regex may take.
pub(super) const MAX_SIZE: usize = 10 << 20;
/// The most steps of one uninterruptible call to the library: some tens of milliseconds at worst.
const MAX_UNINTERRUPTED_STEPS: usize = 4 << 20;
/// Bytes that one thread's caches may take, if they are for several regexes.
const MAX_CACHES_SIZE: usize = 8 << 20;
/// Bytes of text that the DFA reads between two counts of its work.
const STRIDE: usize = 64;

#[derive(Debug)]
pub(super) struct Linear {
    /// The key of its cache in [`Caches`].
    id: u64,
    source: String,
    regex: meta::Regex,
    hir: Hir,
    pub cost: RegexCost,
    /// Whether it matches the same if bytes that are no UTF-8 are not replaced first.
    pub skips_invalid_bytes: bool,
    /// Built for the first long text.
    automata: OnceLock<Option<Box<Automata>>>,
    /// Built when groups are first asked for, since tracking them slows matching.
    capturing: OnceLock<Option<meta::Regex>>,
}

#[derive(Debug)]
struct Automata {
    nfa: NFA,
    dfa: Option<DFA>,
    prefilter: Option<Prefilter>,
}

pub(super) fn too_large() -> PatternError {
    let megabytes = MAX_SIZE >> 20;
    PatternError(format!(
        "the regex compiles to more than {megabytes} MB; use smaller repeat counts"
    ))
}

impl Linear {
    /// `None` if `source` is not such a regex.
    pub fn new(source: &str, case: bool) -> Option<Result<Linear, PatternError>> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let syntax = syntax::Config::new().utf8(false).case_insensitive(!case);
        let hir = syntax::parse_with(source, &syntax).ok()?;
        let config = meta::Config::new()
            .utf8_empty(false)
            .which_captures(WhichCaptures::Implicit)
            .dfa(false)
            .onepass(false)
            .nfa_size_limit(Some(MAX_SIZE));
        let regex = meta::Builder::new().configure(config).build_from_hir(&hir);
        Some(regex.map_err(|_| too_large()).map(|regex| Linear {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            source: source.to_owned(),
            regex,
            cost: RegexCost::of_hir(&hir),
            skips_invalid_bytes: skips_invalid_bytes(&hir),
            hir,
            automata: OnceLock::new(),
            capturing: OnceLock::new(),
        }))
    }

    pub fn size(&self) -> usize {
        self.regex.memory_usage()
    }

    #[inline]
    pub fn is_match(
        &self,
        text: &[u8],
        caches: &mut Caches,
        counter: &mut StepCounter,
        cancel: Option<&CancelToken>,
    ) -> Result<bool, Error> {
        let (mut input, cache) = (Input::new(text).earliest(true), caches.of(self, text));
        if text.ends_with(b"\n") && self.matches_after_last_line(text, cache) {
            input.set_end(text.len() - 1);
        }
        let steps = text.len().saturating_mul(self.cost.width);
        if steps > MAX_UNINTERRUPTED_STEPS
            && let Some(automata) = self.automata.get_or_init(|| Automata::new(&self.hir))
        {
            return automata
                .is_match(input, self.cost.width, &mut |steps| counter.charge(steps, cancel));
        }
        counter.charge(steps, cancel)?;
        Ok(self.regex.search_half_with(cache, &input).is_some())
    }

    pub fn has_unicode_word_boundary(&self) -> bool {
        self.hir.properties().look_set().contains_word_unicode()
    }

    /// Starts the search of a text that comes in pieces.
    pub fn stream(&self) -> Option<DfaStream<'_>> {
        let automata = self.automata.get_or_init(|| Automata::new(&self.hir)).as_ref()?;
        let dfa = automata.dfa.as_ref()?;
        let mut cache = dfa.create_cache();
        let state = dfa.start_state(&mut cache, &start::Config::new()).ok()?;
        let prefilter = automata.prefilter.as_ref();
        Some(DfaStream { regex: self, dfa, prefilter, cache, state, last_byte: None })
    }

    /// The first match in a short text.
    pub fn find(&self, text: &[u8]) -> Option<Range<usize>> {
        self.regex.find(text).map(|found| found.range())
    }

    /// The groups of a glob's first match in a short text, with its wildcards as short as can be.
    pub fn groups(&self, text: &[u8]) -> Vec<Range<usize>> {
        let capturing = self.capturing.get_or_init(|| {
            let syntax = syntax::Config::new().utf8(false).swap_greed(true);
            let config = meta::Config::new().utf8_empty(false).dfa(false);
            meta::Builder::new().syntax(syntax).configure(config).build(&self.source).ok()
        });
        let Some(regex) = capturing else { return Vec::new() };
        let mut captures = regex.create_captures();
        regex.captures(text, &mut captures);
        captures.iter().skip(1).flatten().map(|span| span.range()).collect()
    }

    /// Whether it matches after the last line break, as `^$` does, though no line starts there.
    fn matches_after_last_line(&self, text: &[u8], cache: &mut meta::Cache) -> bool {
        let looks = self.hir.properties().look_set();
        let end = Input::new(text).range(text.len()..).anchored(Anchored::Yes);
        looks.contains_anchor_crlf()
            && !looks.contains(Look::End)
            && self.regex.search_half_with(cache, &end).is_some()
    }
}

/// No part of `hir` takes U+FFFD, or a byte that it stands for, or looks at a word's edge.
fn skips_invalid_bytes(hir: &Hir) -> bool {
    const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;
    match hir.kind() {
        HirKind::Look(_) => !hir.properties().look_set().contains_word(),
        HirKind::Literal(text) => text.0.chars().all(|c| c != REPLACEMENT),
        HirKind::Class(Class::Bytes(class)) => class.is_ascii(),
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().all(|range| !(range.start()..=range.end()).contains(&REPLACEMENT))
        }
        kind => kind.subs().iter().all(skips_invalid_bytes),
    }
}

/// A search that keeps only the DFA's state between two pieces of text.
pub(super) struct DfaStream<'a> {
    regex: &'a Linear,
    dfa: &'a DFA,
    prefilter: Option<&'a Prefilter>,
    cache: Cache,
    state: LazyStateID,
    last_byte: Option<u8>,
}

impl DfaStream<'_> {
    /// Takes the next text. `None` if the answer depends on what follows. The DFA knows `\b` only
    /// in ASCII, and fails elsewhere.
    pub fn push(
        &mut self,
        text: &[u8],
        is_last: bool,
        counter: &mut StepCounter,
        cancel: &CancelToken,
    ) -> Result<Option<bool>, Unread> {
        let DfaStream { regex, dfa, prefilter, cache, state, last_byte } = self;
        let mut at = 0;
        while at < text.len() {
            if let Some(prefilter) = prefilter.filter(|_| state.is_start()) {
                // A literal may begin in this piece and end in the next.
                let tail = text.len().saturating_sub(prefilter.max_needle_len());
                let found = prefilter.find(text, Span { start: at, end: text.len() });
                let next = found.map_or(tail, |found| found.start.min(tail));
                if next > at {
                    let config = start::Config::new().look_behind(Some(text[next - 1]));
                    *state = dfa.start_state(cache, &config).map_err(|_| Unread::TooLarge)?;
                    at = next;
                }
            }
            counter.charge(regex.cost.width, Some(cancel)).map_err(|_| Unread::Failed)?;
            *state = dfa.next_state(cache, *state, text[at]).map_err(|_| Unread::TooLarge)?;
            if state.is_quit() {
                return Err(Unread::TooLarge);
            } else if state.is_match() || state.is_dead() {
                return Ok(Some(state.is_match()));
            }
            at += 1;
        }
        *last_byte = text.last().copied().or(*last_byte);
        if !is_last {
            return Ok(None);
        } else if *last_byte == Some(b'\n')
            && regex.matches_after_last_line(b"\n", &mut regex.regex.create_cache())
        {
            return Ok(Some(false));
        }
        let last = dfa.next_eoi_state(cache, *state).map_err(|_| Unread::TooLarge)?;
        Ok(Some(last.is_match()))
    }
}

type Charge<'a> = &'a mut dyn FnMut(usize) -> Result<(), Error>;

impl Automata {
    fn new(hir: &Hir) -> Option<Box<Automata>> {
        let config = thompson::Config::new().utf8(false).which_captures(WhichCaptures::None);
        let nfa = NFA::compiler().configure(config).build_from_hir(hir).ok()?;
        let config = DFA::config().unicode_word_boundary(true).skip_cache_capacity_check(true);
        let config = config.specialize_start_states(true);
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa.clone()).ok();
        let prefilter = Prefilter::from_hir_prefix(MatchKind::LeftmostFirst, hir);
        Some(Box::new(Automata { nfa, dfa, prefilter }))
    }

    fn is_match(&self, mut input: Input, width: usize, charge: Charge) -> Result<bool, Error> {
        charge(input.end())?;
        if let Some(prefilter) = &self.prefilter {
            let Some(first) = prefilter.find(input.haystack(), input.get_span()) else {
                return Ok(false);
            };
            input.set_start(first.start);
        }
        match self.run_dfa(&input, width, charge)? {
            Some(outcome) => Ok(outcome),
            None => self.run_nfa(&input, charge),
        }
    }

    /// `None` if the DFA cannot tell: it knows `\b` only in ASCII.
    fn run_dfa(&self, input: &Input, width: usize, charge: Charge) -> Result<Option<bool>, Error> {
        let Some(dfa) = &self.dfa else { return Ok(None) };
        let (text, cache) = (input.haystack(), &mut dfa.create_cache());
        let Ok(mut state) = dfa.start_state_forward(cache, input) else { return Ok(None) };
        for stride in text[input.get_span()].chunks(STRIDE) {
            charge(STRIDE.saturating_mul(width))?;
            for &byte in stride {
                let Ok(next) = dfa.next_state(cache, state, byte) else { return Ok(None) };
                if next.is_tagged() && !next.is_start() {
                    return Ok((!next.is_quit()).then(|| next.is_match()));
                }
                state = next;
            }
        }
        // The DFA reports a match one byte after its end.
        let last = match text.get(input.end()) {
            Some(&byte) => dfa.next_state(cache, state, byte),
            None => dfa.next_eoi_state(cache, state),
        };
        Ok(last.ok().map(|state| state.is_match()))
    }

    fn run_nfa(&self, input: &Input, charge: Charge) -> Result<bool, Error> {
        let (nfa, text) = (&self.nfa, input.haystack());
        // For each state, the last place in the text at which it was entered.
        let mut entered = vec![usize::MAX; nfa.states().len()];
        let (mut current, mut next) = (Vec::new(), Vec::new());
        for at in input.start()..=input.end() {
            let (byte, mut steps) = (text.get(at).copied(), 0);
            current.push(nfa.start_anchored());
            while let Some(id) = current.pop() {
                steps += 1;
                if std::mem::replace(&mut entered[id.as_usize()], at) == at {
                    continue;
                }
                match nfa.state(id) {
                    State::Match { .. } => return Ok(true),
                    State::Fail => {}
                    State::ByteRange { trans } => {
                        next.extend(byte.filter(|&it| trans.matches_byte(it)).map(|_| trans.next));
                    }
                    State::Sparse(trans) => next.extend(byte.and_then(|it| trans.matches_byte(it))),
                    State::Dense(trans) => next.extend(byte.and_then(|it| trans.matches_byte(it))),
                    State::Look { look, next } => {
                        current
                            .extend(nfa.look_matcher().matches(*look, text, at).then_some(*next));
                    }
                    State::Union { alternates } => current.extend_from_slice(alternates),
                    State::BinaryUnion { alt1, alt2 } => current.extend([*alt1, *alt2]),
                    State::Capture { next, .. } => current.push(*next),
                }
            }
            charge(steps)?;
            std::mem::swap(&mut current, &mut next);
        }
        Ok(false)
    }
}

/// One thread's caches. In the library's own pool, each regex would keep one for every thread until
/// dropped.
#[derive(Debug, Default)]
pub(super) struct Caches {
    /// In the order of the regexes' ids.
    caches: Vec<(u64, meta::Cache)>,
    /// Searches since the caches were last measured. A long text counts as many.
    uses: usize,
}

impl Caches {
    #[inline]
    fn of(&mut self, linear: &Linear, text: &[u8]) -> &mut meta::Cache {
        self.uses += 1 + text.len() / 256;
        if self.caches.len() > 1 && self.uses > 4 * self.caches.len() {
            self.uses = 0;
            let size = |(_, cache): &(_, meta::Cache)| size_of_val(cache) + cache.memory_usage();
            if self.caches.iter().map(size).sum::<usize>() > MAX_CACHES_SIZE {
                self.caches.clear();
            }
        }
        let at = self.caches.binary_search_by_key(&linear.id, |(id, _)| *id).unwrap_or_else(|at| {
            self.caches.insert(at, (linear.id, linear.regex.create_cache()));
            at
        });
        &mut self.caches[at].1
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 500, ..Config::default() })]

        #[test]
        fn stepping_agrees_with_the_library(
            source in r"(\(\?mR\))?([abé.^$|]|\\b|\\s|a\*|\(b\|é\)\+|\\z){0,5}",
            text in r"[abé \r\n]{0,8}",
            cut in 0..2_usize,
        ) {
            let linear = Linear::new(&source, true).unwrap().unwrap();
            let end = text.len() - usize::from(cut == 1 && text.ends_with('\n'));
            let input = Input::new(&text).range(..end);
            let automata = Automata::new(&linear.hir).unwrap();

            let expected = Ok(linear.regex.is_match(input.clone()));
            prop_assert_eq!(&automata.run_nfa(&input, &mut |_| Ok(())), &expected);
            prop_assert_eq!(automata.is_match(input, 1, &mut |_| Ok(())), expected);
        }
    }
}
