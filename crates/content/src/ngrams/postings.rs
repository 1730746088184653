//! The files that hold one trigram: the gaps between their numbers in Elias gamma code, or a bitmap.
//!
//! Neighbouring files are alike, so most gaps are short. A list is a bitmap if it has a bitmap's
//! length.

/// A list that grows at its end.
#[derive(Default)]
pub struct PostingList {
    words: Vec<u64>,
    /// The bits that do not fill a word yet, and how many they are.
    tail: u64,
    tail_bits: u32,
    /// One more than the last file's number.
    end: u32,
}

impl PostingList {
    /// Returns the bits that it took.
    #[inline]
    pub fn push(&mut self, file: u32) -> u32 {
        let gap = file + 1 - std::mem::replace(&mut self.end, file + 1);
        let zeros = gap.ilog2();
        let code = (u64::from(gap ^ 1 << zeros) << 1 | 1) << zeros;
        let bits = 2 * zeros + 1;
        self.tail |= code << self.tail_bits;
        self.tail_bits += bits;
        if self.tail_bits >= 64 {
            self.words.push(self.tail);
            self.tail_bits -= 64;
            self.tail = code >> (bits - self.tail_bits);
        }
        bits
    }

    /// Appends the list as it is stored in a segment of so many files.
    pub fn write(&self, files: usize, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend(self.words.iter().flat_map(|word| word.to_le_bytes()));
        out.extend(&self.tail.to_le_bytes()[..self.tail_bits.div_ceil(8) as usize]);
        // A bitmap is so much quicker to read that it is worth a little more room.
        if (out.len() - start) * 4 >= files.div_ceil(8) * 3 {
            let mut bitmap = vec![0; files.div_ceil(64)];
            decode(&out[start..], &mut bitmap);
            out.truncate(start);
            out.extend(bitmap.iter().flat_map(|word| word.to_le_bytes()).take(files.div_ceil(8)));
        }
    }
}

/// Keeps in `set`, a bitmap of so many files, those that a stored list holds. `scratch` is as long.
pub fn intersect(list: &[u8], files: usize, set: &mut [u64], scratch: &mut [u64]) {
    if list.len() == files.div_ceil(8) {
        set.iter_mut().enumerate().for_each(|(at, word)| *word &= word_at(list, at * 8));
    } else {
        // The files after the last of the set need not be decoded.
        let scratch =
            &mut scratch[..set.iter().rposition(|&word| word != 0).map_or(0, |at| at + 1)];
        scratch.fill(0);
        decode(list, scratch);
        set.iter_mut().zip(scratch).for_each(|(word, listed)| *word &= *listed);
    }
}

/// Sets the bit of each file. It stops at what is no code, as the padding is not.
fn decode(list: &[u8], bitmap: &mut [u64]) {
    let (mut at, mut end) = (0, 0);
    loop {
        let bits = word_at(list, at / 8) >> (at % 8);
        let zeros = bits.trailing_zeros();
        if zeros > 27 {
            return;
        }
        end += ((bits >> (zeros + 1)) & ((1 << zeros) - 1) | 1 << zeros) as usize;
        at += 2 * zeros as usize + 1;
        let Some(word) = bitmap.get_mut((end - 1) / 64) else { return };
        *word |= 1 << ((end - 1) % 64);
    }
}

/// The eight bytes from `start`, with zeros for those past the end.
#[inline]
fn word_at(bytes: &[u8], start: usize) -> u64 {
    let rest = bytes.get(start..).unwrap_or_default();
    match rest.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}
