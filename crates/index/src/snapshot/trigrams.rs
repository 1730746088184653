//! For each run of three bytes, the blocks of names in which it occurs.
//!
//! Sorted neighbours share most of their text, so listing blocks takes a fraction of the room that
//! listing names would. Trigrams are hashed into buckets; a collision only adds candidates.

use crate::bits;

/// Names in a block.
const BLOCK: usize = u32::BITS as usize;
/// More lists than this rarely remove a block that the character bitmaps would not.
const MAX_LISTS: usize = 4;

#[derive(Default)]
pub struct Trigrams<'a> {
    pub starts: &'a [u32],
    /// For each bucket, its block numbers as delta-encoded varints.
    pub lists: &'a [u8],
}

/// A bitmap of blocks.
pub struct Blocks(Vec<u64>);

impl Blocks {
    pub fn names(&self) -> usize {
        bits::count(&self.0) * BLOCK
    }

    #[inline]
    pub fn contains(&self, name: usize) -> bool {
        bits::get(&self.0, name / BLOCK)
    }

    /// One word of the same set as a bitmap of names.
    #[inline]
    pub fn word(&self, at: usize) -> u64 {
        let half = |name| u64::from(self.contains(name)) * u64::from(u32::MAX);
        half(at * 64) | half(at * 64 + BLOCK) << BLOCK
    }
}

fn buckets_of(text: &[u8], buckets: usize) -> impl Iterator<Item = usize> {
    text.array_windows().map(move |&[a, b, c]| {
        let hash = u64::from(u32::from_le_bytes([a, b, c, 0])).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (hash >> 40) as usize & (buckets - 1)
    })
}

impl Trigrams<'_> {
    /// The blocks that have the literals' trigrams, given the number of `names`. `None` if the
    /// literals have no trigram whose list fits in `max_bytes`.
    pub fn find(&self, literals: &[Vec<u8>], names: usize, max_bytes: usize) -> Option<Blocks> {
        let buckets = self.starts.len() - 1;
        let mut wanted: Vec<_> =
            literals.iter().flat_map(|text| buckets_of(text, buckets)).collect();
        wanted.sort_unstable_by_key(|&bucket| (self.list(bucket).len(), bucket));
        wanted.dedup();
        // Reading a much longer list costs more than checking the blocks that it might remove.
        let max_bytes = max_bytes.min(self.list(*wanted.first()?).len() * 16);
        wanted.retain(|&bucket| self.list(bucket).len() <= max_bytes);
        let bitmaps = wanted.into_iter().take(MAX_LISTS).map(|bucket| {
            let mut listed = vec![0; names.div_ceil(BLOCK * 64)];
            for block in self.blocks(bucket).take_while(|&block| block < names.div_ceil(BLOCK)) {
                bits::set(&mut listed, block);
            }
            listed
        });
        let common = bitmaps.reduce(|mut common, listed| {
            common.iter_mut().zip(listed).for_each(|(word, listed)| *word &= listed);
            common
        });
        common.map(Blocks)
    }

    fn list(&self, bucket: usize) -> &[u8] {
        &self.lists[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }

    fn blocks(&self, bucket: usize) -> impl Iterator<Item = usize> {
        let (mut end, mut step) = (0_usize, 0_usize);
        self.list(bucket).iter().filter_map(move |&byte| {
            step = step << 7 | usize::from(byte & 0x7F);
            (byte < 0x80).then(|| {
                end = end.wrapping_add(std::mem::take(&mut step));
                end.wrapping_sub(1)
            })
        })
    }
}

/// Builds the lists from names that are added in order.
pub struct TrigramLists {
    /// For each bucket, one past the last block listed.
    ends: Vec<u32>,
    pub lists: Vec<Vec<u8>>,
}

impl TrigramLists {
    pub fn new(names: usize) -> TrigramLists {
        let buckets = (names / 8).next_power_of_two().min(1 << 17);
        TrigramLists { ends: vec![0; buckets], lists: vec![Vec::new(); buckets] }
    }

    pub fn add(&mut self, name: usize, folded: &[u8]) {
        let end = (name / BLOCK) as u32 + 1;
        for bucket in buckets_of(folded, self.ends.len()) {
            let step = end - std::mem::replace(&mut self.ends[bucket], end);
            if step > 0 {
                let list = &mut self.lists[bucket];
                for group in (1..=step.ilog2() / 7).rev() {
                    list.push((step >> (7 * group)) as u8 | 0x80);
                }
                list.push(step as u8 & 0x7F);
            }
        }
    }
}
