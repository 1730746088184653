//! What everfind writes into its own folder.
//!
//! `EVERFIND_HOME` may name a folder that holds the user's files too, so these are known by name.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// The folder of what the picker remembers.
pub const HISTORY: &str = "history";

/// The path of each file. `%` is 16 hexadecimal digits, `#` a number, `?` the six random
/// characters of a temporary file, and `*` any name.
const FILES: [&str; 19] = [
    "daemon.log",
    "daemon.replaced",
    "daemon-#.lock",
    "daemon-#.start",
    "daemon-#.sock",
    "daemon-#.pipe",
    "index/%.root",
    "index/%.lock",
    "index/%.new",
    "index/%.writer",
    "index/%-%.index",
    "index/%-%.journal",
    "index/contents/lock",
    "index/contents/new",
    "index/contents/%/*",
    "documents/text-%%",
    "documents/text-?",
    "history/picker.json",
    "history/.tmp?",
];

/// What is everfind's in the folder `state`, in path order. A folder that holds nothing else stands
/// for its files.
pub fn entries(state: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = own_entries(state, &FILES)?.0;
    found.sort();
    Ok(found)
}

/// The entries of `folder` that `patterns` name, and whether it has no others.
fn own_entries(folder: &Path, patterns: &[&str]) -> io::Result<(Vec<PathBuf>, bool)> {
    use io::ErrorKind::{NotADirectory, NotFound};
    let (mut found, mut is_all) = (Vec::new(), true);
    let entries = match fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {
            return Ok((found, false));
        }
        listed => listed?,
    };
    for entry in entries {
        let entry = entry?;
        let (name, is_folder) = (entry.file_name(), entry.file_type()?.is_dir());
        let has_name = |pattern: &str| fits(name.as_encoded_bytes(), pattern);
        let split = patterns.iter().filter_map(|pattern| pattern.split_once('/'));
        let inner: Vec<_> = split.filter(|(first, _)| has_name(first)).map(|it| it.1).collect();
        let (below, is_own) = match inner[..] {
            [] => (Vec::new(), !is_folder && patterns.iter().any(|pattern| has_name(pattern))),
            // The user may have moved a folder away and left a link, which stays.
            _ => {
                own_entries(&entry.path(), &inner).map(|(it, is_all)| (it, is_all && is_folder))?
            }
        };
        found.extend(if is_own { vec![entry.path()] } else { below });
        is_all &= is_own;
    }
    Ok((found, is_all))
}

fn fits(name: &[u8], pattern: &str) -> bool {
    let rest = pattern.bytes().try_fold(name, |rest, symbol| {
        let run = |class: fn(&u8) -> bool| rest.iter().take_while(|&byte| class(byte)).count();
        let length = match symbol {
            b'%' => (run(u8::is_ascii_hexdigit) >= 16).then_some(16),
            b'?' => (run(u8::is_ascii_alphanumeric) >= 6).then_some(6),
            b'#' => Some(run(u8::is_ascii_digit)).filter(|&digits| digits > 0),
            b'*' => Some(rest.len()),
            _ => rest.starts_with(&[symbol]).then_some(1),
        };
        Some(&rest[length?..])
    });
    rest.is_some_and(<[u8]>::is_empty)
}
