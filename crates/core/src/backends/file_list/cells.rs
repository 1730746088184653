//! The values in a file list's cells. Each error completes the sentence "the cell ...".

use everfind_query::{Flags, Micros, from_filetime};

use super::dates::{self, DateOrder};

pub fn size(cell: &str) -> Result<Option<u64>, &'static str> {
    let size = whole_number(cell).ok_or(wrong(cell, "is not a whole number of bytes"))?;
    Ok((size != u64::MAX).then_some(size))
}

/// A FILETIME or a written date. `order` is the one that the list's other dates prove.
pub fn time(cell: &str, order: Option<DateOrder>) -> Result<Option<Micros>, &'static str> {
    const NO_DATE: &str = "is neither a FILETIME nor a date like 2024-05-01T12:00:00Z";
    match whole_number(cell) {
        Some(0 | u64::MAX) => Ok(None),
        // Seconds since 1970 or a spreadsheet's days would all pass for early in 1601.
        Some(..100_000_000_000_000) => Err(NO_DATE),
        Some(ticks) => Ok(Some(from_filetime(ticks))),
        None => match dates::parse(cell, order) {
            Some(time) => Ok(Some(time.as_microsecond())),
            None if dates::ends_in_year(cell) && order.is_none() => Err(
                "may have the day or the month first, and no other date tells which; write the \
                 year first, as in 2024-05-01",
            ),
            None => Err(wrong(cell, NO_DATE)),
        },
    }
}

/// The Windows mask, in decimal or hexadecimal, or its letters.
pub fn attributes(cell: &str) -> Result<u32, &'static str> {
    let number = match cell.strip_prefix("0x").or_else(|| cell.strip_prefix("0X")) {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        // .NET prints the mask as a signed number.
        None if cell.starts_with('-') => cell.parse().ok().map(i32::cast_unsigned),
        None => whole_number(cell).and_then(|number| number.try_into().ok()),
    };
    let letters = || cell.chars().map(Flags::of_letter).collect::<Option<Flags>>();
    number
        .or_else(|| Some(letters()?.bits()))
        .ok_or("is neither a Windows attribute mask, such as 16 for a folder, nor letters like HD")
}

/// Digits, perhaps with a spreadsheet's `.0` after them or its marks between the thousands; or
/// an exponent form that still has every digit.
fn whole_number(cell: &str) -> Option<u64> {
    let unrounded = || {
        let (mantissa, exponent) = cell.split_once("E+")?;
        let (whole, fraction) = mantissa.split_once('.')?;
        (exponent.parse() == Ok(fraction.len())).then(|| [whole, fraction].concat().parse().ok())?
    };
    cell.parse().ok().or_else(unrounded).or_else(|| {
        let zeros = [".0", ",0", ".00", ",00"];
        let cell = zeros.iter().find_map(|end| cell.strip_suffix(end)).unwrap_or(cell);
        let groups: Vec<_> = cell.split([',', '.', '\'', ' ', '\u{a0}', '\u{202f}']).collect();
        groups[1..].iter().all(|group| group.len() == 3).then(|| groups.concat().parse().ok())?
    })
}

fn wrong(cell: &str, otherwise: &'static str) -> &'static str {
    if cell.contains("E+") || cell.contains("e+") {
        "was rounded by a spreadsheet; export the list again, or delete that column"
    } else {
        otherwise
    }
}
