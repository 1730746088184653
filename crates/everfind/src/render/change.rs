//! A change as a person or a model reads it.

use std::path::MAIN_SEPARATOR_STR;

use everfind_core::RawPath;
use everfind_core::changes::Change;
use everfind_core::escape::printable;

use super::human;

/// A reader is given one line for a deleted folder that held more entries than this.
pub const SUM_UP_OVER: u64 = 10;

/// Its paths, less their first `skip` bytes, and what else there is to say after its kind.
pub fn describe(change: &Change, skip: usize) -> String {
    let slash = if change.flags.is_folder() { MAIN_SEPARATOR_STR } else { "" };
    let name = |path: &RawPath| format!("{}{slash}", printable(&path.as_bytes()[skip..]));
    // No printable name holds a tab.
    let from = change.from.as_ref().map(|from| format!("{}\t-> ", name(from))).unwrap_or_default();
    let more = match change.entries {
        0 if change.is_also_modified => "\t(and modified)".to_owned(),
        0 => String::new(),
        entries => format!("\t(with {})", human::counted(entries, "entry", "entries")),
    };
    format!("{from}{}{more}", name(&change.path))
}
