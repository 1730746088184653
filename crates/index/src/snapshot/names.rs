//! The distinct names, sorted, with their posting lists, character bitmaps and trigram index.

use std::ops::Range;

use everfind_query::{Collator, RequiredLiterals};

use super::candidates::Candidates;
use super::trigrams::Trigrams;
use crate::{Id, bits};

/// A name and whatever follows it, so that a vector can be loaded from its last bytes.
#[derive(Clone, Copy)]
pub struct PaddedName<'a> {
    pub bytes: &'a [u8],
    pub len: usize,
}

impl<'a> PaddedName<'a> {
    #[inline]
    pub fn new(all: &'a [u8], start: u32, end: u32) -> PaddedName<'a> {
        PaddedName { bytes: &all[start as usize..], len: (end - start) as usize }
    }

    #[inline]
    pub fn get(self) -> &'a [u8] {
        &self.bytes[..self.len]
    }
}

/// Byte strings laid end to end.
#[derive(Default)]
pub struct Strings<'a> {
    pub starts: &'a [u32],
    pub bytes: &'a [u8],
}

impl<'a> Strings<'a> {
    pub fn len(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    #[inline]
    pub fn get(&self, position: usize) -> &'a [u8] {
        &self.bytes[self.starts[position] as usize..self.starts[position + 1] as usize]
    }

    /// The first position in `range` whose string is not `before`.
    fn partition(&self, mut range: Range<usize>, mut before: impl FnMut(&[u8]) -> bool) -> usize {
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            range =
                if before(self.get(middle)) { middle + 1..range.end } else { range.start..middle };
        }
        range.start
    }
}

/// How many classes of bytes [`CharMask`] tells apart.
pub const CHAR_CLASSES: usize = 40;
/// The classes below this hold one character each: `a` to `z`, the digits and the dot.
const EXACT_CLASSES: u8 = 37;

/// The classes of bytes that occur in a folded text, one bit each.
#[derive(Clone, Copy, Default)]
pub struct CharMask(pub u64);

impl CharMask {
    /// The class of spaces, most punctuation and all that is not ASCII.
    const OTHER: usize = CHAR_CLASSES - 1;

    const CLASSES: [u8; 256] = {
        let mut classes = [0; 256];
        let mut byte = 0;
        while byte < 256 {
            classes[byte] = match byte as u8 {
                letter @ b'a'..=b'z' => letter - b'a',
                digit @ b'0'..=b'9' => digit - b'0' + 26,
                b'.' => 36,
                b'-' => 37,
                b'_' => 38,
                _ => 39,
            };
            byte += 1;
        }
        classes
    };

    #[inline]
    pub fn of(folded: &[u8]) -> CharMask {
        CharMask(
            folded.iter().fold(0, |all, &byte| all | 1 << CharMask::CLASSES[usize::from(byte)]),
        )
    }

    pub fn required_by(needs: &RequiredLiterals) -> CharMask {
        CharMask(needs.literals.iter().fold(0, |all, literal| all | CharMask::of(literal).0))
    }

    /// Whether the mask alone decides if a name contains `needle`.
    pub fn is_exact_for(needle: &[u8]) -> bool {
        matches!(needle, &[byte] if CharMask::CLASSES[usize::from(byte)] < EXACT_CLASSES)
    }

    /// The mask in 32 bits, at the price of a few more false positives.
    pub fn to_u32(self) -> u32 {
        self.0 as u32 | ((self.0 >> 32) as u32) << 24
    }
}

/// A name's id is its position in name order.
#[derive(Default)]
pub struct Names<'a> {
    pub strings: Strings<'a>,
    /// Marks each name that differs from the one before only in case.
    pub(super) ties: &'a [u64],
    pub(super) posting_starts: &'a [u32],
    /// The posting lists, end to end: for each name, the ids of the entries that have it.
    pub postings: &'a [Id],
    /// A bitmap of names for each class of [`CharMask`].
    pub(super) char_bitmaps: &'a [u64],
    pub(super) trigrams: Trigrams<'a>,
}

impl Names<'_> {
    pub fn len(&self) -> usize {
        self.strings.len()
    }

    #[inline]
    pub fn get(&self, name: usize) -> &[u8] {
        self.strings.get(name)
    }

    #[inline]
    pub fn padded(&self, name: u32) -> PaddedName<'_> {
        let (Strings { starts, bytes }, name) = (&self.strings, name as usize);
        PaddedName::new(bytes, starts[name], starts[name + 1])
    }

    /// Where in `postings` the lists of these names are.
    #[inline]
    pub fn posting_range(&self, names: Range<usize>) -> Range<usize> {
        self.posting_starts[names.start] as usize..self.posting_starts[names.end] as usize
    }

    /// A number that sorts as the name does, and is equal for names that tie.
    #[inline]
    pub fn rank(&self, mut name: u32) -> u32 {
        while name > 0 && bits::get(self.ties, name as usize) {
            name -= 1;
        }
        name
    }

    /// The names in `range` that may contain `needs`. Trigram lists over `max_bytes` are skipped.
    pub fn candidates(
        &self,
        range: Range<usize>,
        needs: &RequiredLiterals,
        max_bytes: usize,
    ) -> Candidates<'_> {
        let blocks = self.trigrams.find(&needs.literals, self.len(), max_bytes.min(range.len()));
        let words = self.len().div_ceil(64);
        let classes = bits::ones_of(CharMask::required_by(needs).0);
        let char_bitmaps =
            classes.map(|class| &self.char_bitmaps[class * words..][..words]).collect();
        Candidates { range, blocks, char_bitmaps }
    }

    /// A bitmap that holds the names that have the ASCII `letters`, all but at most `missing` (0 or
    /// 1) of them, and all names that are not ASCII once folded.
    pub fn with_letters(&self, required: Option<(&[char], usize)>) -> Vec<u64> {
        let words = self.len().div_ceil(64);
        let bitmap = |class: usize| &self.char_bitmaps[class * words..][..words];
        let mut found = bitmap(CharMask::OTHER).to_vec();
        let Some((letters, missing)) = required else { return found };
        let mut with_all = vec![u64::MAX; words];
        let mut with_enough = with_all.clone();
        // A letter that occurs twice counts twice, so a name that lacks it drops out.
        for &letter in letters {
            let class = CharMask::CLASSES[usize::from(letter as u8)];
            for ((all, enough), has) in
                with_all.iter_mut().zip(&mut with_enough).zip(bitmap(class.into()))
            {
                *enough = *enough & has | if missing > 0 { *all } else { 0 };
                *all &= has;
            }
        }
        found.iter_mut().zip(with_enough).for_each(|(word, enough)| *word |= enough);
        found
    }

    /// A range that holds every name that starts with `folded`.
    pub fn starting_with(&self, folded: &[u8]) -> Range<usize> {
        let key = Collator::default().key_prefix(folded).to_vec();
        if key.is_empty() { 0..self.len() } else { self.between(&key, &key) }
    }

    /// A range that holds every name that is `folded`, with or without an extension.
    pub fn with_stem(&self, folded: &[u8]) -> Range<usize> {
        let key = |text: &[u8]| Collator::default().key(text).to_vec();
        self.between(&key(folded), &key(&[folded, b"."].concat()))
    }

    /// From the name with the key `first` to the last whose key starts with `last`.
    fn between(&self, first: &[u8], last: &[u8]) -> Range<usize> {
        let mut collator = Collator::default();
        let start = self.strings.partition(0..self.len(), |name| collator.key(name) < first);
        let is_within = |name: &[u8]| collator.key(name).iter().take(last.len()).le(last);
        start..self.strings.partition(start..self.len(), is_within)
    }
}

/// The folded extensions, sorted by their bytes. An entry's extension id is a position here.
#[derive(Default)]
pub struct Extensions<'a>(pub(super) Strings<'a>);

impl Extensions<'_> {
    /// How many extensions get an id; the rarest beyond that are [`Extensions::UNLISTED`].
    pub const MAX: usize = Extensions::UNLISTED as usize;
    /// The name has an extension that is not in the table.
    pub const UNLISTED: u16 = u16::MAX - 1;
    /// The name has no dot.
    pub const NONE: u16 = u16::MAX;

    /// One of 64 bits, for a sketch of a set of ids.
    #[inline]
    pub fn bit(id: u16) -> u64 {
        1 << (id % 64)
    }

    pub fn is_full(&self) -> bool {
        self.0.len() == Extensions::MAX
    }

    pub fn iter(&self) -> impl Iterator<Item = (u16, &[u8])> {
        (0..self.0.len()).map(|position| (position as u16, self.0.get(position)))
    }

    pub fn find(&self, folded: &[u8]) -> Option<u16> {
        let position = self.0.partition(0..self.0.len(), |extension| extension < folded);
        (position < self.0.len() && self.0.get(position) == folded).then_some(position as u16)
    }
}
