//! Sizes: `1024`, `1.5mb`, `huge`.

use super::comparison::{Operand, digits};

const KB: i64 = 1 << 10;
const MB: i64 = 1 << 20;

/// Each class ends at its bound, and starts one byte above the class before.
const CLASSES: [(&str, i64); 7] = [
    ("empty", 0),
    ("tiny", 10 * KB),
    ("small", 100 * KB),
    ("medium", MB),
    ("large", 16 * MB),
    ("huge", 128 * MB),
    ("gigantic", i64::MAX),
];

pub(crate) fn read(text: &str) -> Option<Operand> {
    let text = text.to_ascii_lowercase();
    if let Some(index) = CLASSES.iter().position(|(name, _)| *name == text) {
        let first = index.checked_sub(1).map_or(0, |before| CLASSES[before].1 + 1);
        return Some((first..=CLASSES[index].1).into());
    }
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = if number.len() == text.len() { 1 } else { unit(&text[number.len()..])? };
    let (whole, fraction) = number.trim_end().split_once('.').unwrap_or((number.trim_end(), ""));
    // A comma may only separate thousands: `1,5kb` might mean 1.5.
    whole.split(',').skip(1).all(|thousands| thousands.len() == 3).then_some(())?;
    let steps = u128::try_from(digits(&(whole.replace(',', "") + fraction))?).ok()?;
    let scale = 10_u128.checked_pow(u32::try_from(fraction.len()).ok()?)?;
    let bytes = |steps: u128| i64::try_from((steps * unit).div_ceil(scale)).ok();
    // Alone, a size is a bucket as wide as its last digit.
    let (first, next) = (bytes(steps)?, bytes(steps + 1)?);
    Some(Operand { alone: first..=first.max(next - 1), compared: first..=first, is_age: false })
}

/// The bytes in a unit such as `kb` or `megabytes`.
pub(crate) fn unit(word: &str) -> Option<u128> {
    Some(match word.to_ascii_lowercase().as_str() {
        "b" | "byte" | "bytes" => 1,
        "k" | "kb" | "kib" | "kilobyte" | "kilobytes" => 1 << 10,
        "m" | "mb" | "mib" | "megabyte" | "megabytes" => 1 << 20,
        "g" | "gb" | "gib" | "gigabyte" | "gigabytes" => 1 << 30,
        "t" | "tb" | "tib" | "terabyte" | "terabytes" => 1 << 40,
        _ => return None,
    })
}
