//! Which of an answer's notes a person is shown.

use everfind_core::{Gap, Summary, Warning};

/// Takes out the notes that only repeat what the user chose. What `exclude` left out is still said
/// where it may explain an empty answer, and to a reader who `wants_all`, such as a program.
pub fn drop_expected_notes(summary: &mut Summary, quiet: bool, wants_all: bool) {
    let says_exclusions = !quiet && (wants_all || summary.total == 0);
    summary.drop_warnings(|warning| match warning {
        Warning::Gap { kind: Gap::Excluded, .. } => !says_exclusions,
        // Every home folder has some there.
        Warning::Gap { kind: Gap::Skipped, .. } if cfg!(target_os = "macos") => !says_exclusions,
        Warning::FileList(_) | Warning::FilesRead(..) => quiet,
        _ => false,
    });
}
