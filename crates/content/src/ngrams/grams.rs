//! Cuts text into grams: the trigrams of its lines, and the 5-grams of its words.

/// A trigram is three symbols of six bits.
pub const TRIGRAM_BITS: u32 = 18;
/// A 5-gram is hashed to so many bits.
const WORD_GRAM_BITS: u32 = 22;

const LINE_BREAK: u8 = 0;
/// Set in [`SYMBOLS`] for a byte that is no part of a word.
const ENDS_WORD: u8 = 64;
/// The text that is cut between two reservations of room for its grams.
const CHUNK_BYTES: usize = 4096;

/// Each byte's symbol. There are too few for all, so rare bytes share theirs, and those beyond ASCII
/// share all.
static SYMBOLS: [u8; 256] = {
    const WORD: &[u8] = b"abcdefghijklmnopqrstuvwxyz0123456789_";
    const OTHERS: &[u8] = b" ()[]{}<>.,;:=+-*/&|!\"'#\t";
    let mut symbols = [63 | ENDS_WORD; 256];
    symbols[b'\n' as usize] = LINE_BREAK | ENDS_WORD;
    let mut at = 0;
    while at < 128 {
        symbols[128 + at] = 1 + (at % 63) as u8;
        if at < WORD.len() {
            symbols[WORD[at] as usize] = 1 + at as u8;
            symbols[WORD[at].to_ascii_uppercase() as usize] = 1 + at as u8;
        }
        if at < OTHERS.len() {
            symbols[OTHERS[at] as usize] = (1 + WORD.len() + at) as u8 | ENDS_WORD;
        }
        at += 1;
    }
    symbols
};

/// The last few symbols of a text.
#[derive(Clone, Copy)]
pub struct Window {
    symbols: u32,
    /// A bit for each of them that is no part of a word.
    word_ends: u32,
}

impl Window {
    /// That before the first byte of a line.
    pub const START: Window = Window { symbols: 0, word_ends: u32::MAX };

    /// Takes the next byte of folded text. Returns the trigram that it ends, and the 5-gram, which
    /// is 0 outside words.
    #[inline(always)]
    pub fn push(&mut self, byte: u8) -> (u32, u32) {
        let symbol = u32::from(SYMBOLS[usize::from(byte)]);
        self.symbols = self.symbols << 6 | symbol & 63;
        self.word_ends = self.word_ends << 1 | symbol >> 6;
        let hash = (self.symbols << 2).wrapping_mul(0x9E37_79B1) >> (32 - WORD_GRAM_BITS);
        let in_word = u32::from(self.word_ends & 31 == 0).wrapping_neg();
        (self.symbols & ((1 << TRIGRAM_BITS) - 1), hash & in_word)
    }
}

/// Only such trigrams are kept.
pub fn is_within_line(trigram: u32) -> bool {
    [0, 6, 12].iter().all(|shift| trigram >> shift & 63 != u32::from(LINE_BREAK))
}

/// The distinct grams of one file. Keep one for each thread.
pub struct Grams {
    window: Window,
    pub(super) text_bytes: usize,
    trigrams: GramSet<{ 1 << (TRIGRAM_BITS - 6) }>,
    word_grams: GramSet<{ 1 << (WORD_GRAM_BITS - 6) }>,
}

struct GramSet<const WORDS: usize> {
    bits: Box<[u64; WORDS]>,
    /// The first `len` are the members. The rest is room for more.
    list: Vec<u32>,
    len: usize,
}

impl Default for Grams {
    fn default() -> Grams {
        Grams {
            window: Window::START,
            text_bytes: 0,
            trigrams: GramSet::new(),
            word_grams: GramSet::new(),
        }
    }
}

impl Grams {
    /// Adds the next piece of a text that is folded, apart from the case of ASCII.
    pub fn add(&mut self, text: &[u8]) {
        let mut window = self.window;
        for chunk in text.chunks(CHUNK_BYTES) {
            let (mut trigrams, mut word_grams) = (self.trigrams.writer(), self.word_grams.writer());
            for &byte in chunk {
                let (trigram, word_gram) = window.push(byte);
                trigrams.insert(trigram);
                word_grams.insert(word_gram);
            }
            let added = (trigrams.len, word_grams.len);
            self.trigrams.len += added.0;
            self.word_grams.len += added.1;
        }
        self.window = window;
        self.text_bytes = self.text_bytes.saturating_add(text.len());
    }

    /// Forgets all text.
    pub fn clear(&mut self) {
        (self.window, self.text_bytes) = (Window::START, 0);
        self.trigrams.clear();
        self.word_grams.clear();
    }

    pub(super) fn trigrams(&self) -> impl Iterator<Item = u32> {
        self.trigrams.members().iter().copied().filter(|&trigram| is_within_line(trigram))
    }

    pub(super) fn word_grams(&self) -> &[u32] {
        self.word_grams.members()
    }
}

impl<const WORDS: usize> GramSet<WORDS> {
    /// Gram 0 stands for none, so it counts as seen.
    fn new() -> Self {
        let mut bits: Box<[u64; WORDS]> = vec![0; WORDS].try_into().expect("it has that length");
        bits[0] = 1;
        GramSet { bits, list: Vec::new(), len: 0 }
    }

    fn members(&self) -> &[u32] {
        &self.list[..self.len]
    }

    fn clear(&mut self) {
        self.list[..self.len].iter().for_each(|&gram| self.bits[gram as usize / 64] = 0);
        (self.bits[0], self.len) = (1, 0);
    }

    fn writer(&mut self) -> SetWriter<'_, WORDS> {
        self.list.resize(self.list.len().max(self.len + CHUNK_BYTES), 0);
        let room = self.list[self.len..].first_chunk_mut().expect("there is room");
        SetWriter { bits: &mut self.bits, room, len: 0 }
    }
}

/// Adds the grams of one chunk to a set.
struct SetWriter<'a, const WORDS: usize> {
    bits: &'a mut [u64; WORDS],
    room: &'a mut [u32; CHUNK_BYTES],
    len: usize,
}

impl<const WORDS: usize> SetWriter<'_, WORDS> {
    /// Whether a gram is new cannot be predicted, so there is no branch.
    #[inline(always)]
    fn insert(&mut self, gram: u32) {
        let (word, bit) = (&mut self.bits[gram as usize / 64 % WORDS], 1 << (gram % 64));
        self.room[self.len % CHUNK_BYTES] = gram;
        self.len += usize::from(*word & bit == 0);
        *word |= bit;
    }
}
