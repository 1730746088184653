//! Sizes, numbers and times as people read them.

use everfind_core::Micros;
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// Bytes in the units of `size:`, where 1 KB is 1,024 bytes. At most seven characters.
pub fn size(bytes: u64) -> String {
    let (mut amount, mut unit) = (bytes as f64, "B");
    for larger in ["KB", "MB", "GB", "TB", "PB", "EB"] {
        if amount < 1023.5 {
            break;
        }
        (amount, unit) = (amount / 1024.0, larger);
    }
    let decimals = usize::from(unit != "B" && amount < 9.95);
    format!("{amount:.decimals$} {unit}")
}

/// A number with commas between its thousands.
pub fn number(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// A number and its noun: `1 entry`, `2,000 entries`.
pub fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", number(count), if count == 1 { one } else { many })
}

/// A bar of `width` cells that shows `part` of `whole`, in eighths of a cell. Anything above zero shows.
pub fn bar(part: u64, whole: u64, width: usize) -> String {
    let eighths = (part as f64 / whole.max(1) as f64 * (width * 8) as f64).ceil() as usize;
    let bar = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
    format!("{bar:width$}")
}

/// An instant to the minute, or nothing if it is unknown.
pub fn minute(time: Option<Micros>, zone: &TimeZone) -> String {
    spell(time, zone, "%Y-%m-%d %H:%M")
}

/// An instant to the second, or nothing if it is unknown.
pub fn second(time: Option<Micros>, zone: &TimeZone) -> String {
    spell(time, zone, "%Y-%m-%d %H:%M:%S")
}

fn spell(time: Option<Micros>, zone: &TimeZone, format: &str) -> String {
    let time = time.and_then(|time| Timestamp::from_microsecond(time).ok());
    time.map(|time| zone.to_datetime(time).strftime(format).to_string()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_size_that_rounds_up_moves_to_the_next_unit() {
        let sizes = [0, 1023, 1024, 10_188, 10_190, (1 << 20) - 1, u64::MAX].map(super::size);
        assert_eq!(sizes, ["0 B", "1023 B", "1.0 KB", "9.9 KB", "10 KB", "1.0 MB", "16 EB"]);
    }
}
