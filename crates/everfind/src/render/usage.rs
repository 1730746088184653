//! What the table of `du` and its full-screen view both say.

use std::path::MAIN_SEPARATOR;

use everfind_core::escape::printable;
use everfind_core::{DiskUsage, Flags, Measure, Row};

use super::human;

/// The columns of one child.
pub struct Cells {
    /// Its size and its share of the folder.
    pub amount: String,
    pub bar: String,
    pub name: String,
    /// Why its size may be too small, if it may.
    pub remark: &'static str,
}

/// The bar is full for a child of `largest` bytes.
pub fn cells(usage: &DiskUsage, child: &Row, largest: u64, bar_width: usize) -> Cells {
    let bytes = child.size.unwrap_or_default();
    let share = bytes as f64 * 100.0 / usage.bytes.max(1) as f64;
    let mut name = printable(child.path.name()).into_owned();
    name.extend(child.flags.is_folder().then_some(MAIN_SEPARATOR));
    Cells {
        amount: format!("{:>7} {share:3.0}%", human::size(bytes)),
        bar: human::bar(bytes, largest, bar_width),
        name,
        remark: match child.flags {
            flags if flags.contains(Flags::UNREADABLE) => "  (cannot be read)",
            flags if flags.contains(Flags::SKIPPED) => "  (not entered)",
            flags if flags.contains(Flags::PARTIAL_FOLDER) => "  (partly in the cloud)",
            _ => "",
        },
    }
}

/// The folder's total.
pub fn total(usage: &DiskUsage) -> String {
    let measure = if usage.measure == Measure::Apparent { "apparent size" } else { "on disk" };
    let entries = human::counted(usage.entries, "entry", "entries");
    format!("{} {measure}, in {entries}", human::size(usage.bytes))
}

/// Explains rows that add up to more than the total.
pub fn note_on_links(usage: &DiskUsage) -> Option<String> {
    Some(usage.counted_twice()).filter(|&bytes| bytes > 0).map(|bytes| {
        format!("The rows share hard links, so they add up to {} more.", human::size(bytes))
    })
}
