//! A block of a bitmap. One that is all zeros or all ones allocates nothing, and is quick to skip.

use crate::bits;

pub const WORDS: usize = 64;
pub const BITS: usize = WORDS * 64;

pub type Words = [u64; WORDS];

#[derive(Clone, Debug, Default)]
pub struct Block {
    count: usize,
    /// `None` only if all bits are alike.
    mixed: Option<Box<Words>>,
}

impl Block {
    pub const FULL: Block = Block { count: BITS, mixed: None };

    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.count == BITS
    }

    #[inline]
    pub fn words(&self) -> &Words {
        let uniform = if self.is_empty() { &[0; WORDS] } else { &[u64::MAX; WORDS] };
        self.mixed.as_deref().unwrap_or(uniform)
    }

    #[inline]
    pub fn put(&mut self, bit: usize, value: bool) {
        if bits::get(self.words(), bit) != value {
            let uniform = if value { 0 } else { u64::MAX };
            self.mixed.get_or_insert_with(|| Box::new([uniform; WORDS]))[bit / 64] ^=
                1 << (bit % 64);
            self.count = if value { self.count + 1 } else { self.count - 1 };
        }
    }

    #[inline(always)]
    pub fn edit(&mut self, change: impl FnOnce(&mut Words)) {
        let mut uniform = None;
        let words = match &mut self.mixed {
            Some(words) => &mut **words,
            None => uniform.insert([if self.count == 0 { 0 } else { u64::MAX }; WORDS]),
        };
        change(words);
        self.count = bits::count(words);
        if self.count.is_multiple_of(BITS) {
            self.mixed = None;
        } else if let Some(words) = &uniform {
            self.mixed = Some(Box::new(*words));
        }
    }

    /// Combines each word with its counterpart, which is 0 past the end of `others`.
    #[inline]
    pub fn combine(&mut self, others: &[u64], operation: impl Fn(u64, u64) -> u64) {
        self.edit(|words| {
            let (paired, rest) = words.split_at_mut(others.len().min(WORDS));
            paired
                .iter_mut()
                .zip(others)
                .for_each(|(word, &other)| *word = operation(*word, other));
            rest.iter_mut().for_each(|word| *word = operation(*word, 0));
        });
    }
}
