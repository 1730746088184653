//! The query language, from typed text to listed files.

mod contents;
mod fuzzy;
mod globs;
mod habits;
mod manual;
mod names;
mod paths;
mod recorded;
mod shell;

use std::fs::{File, FileTimes};
use std::path::Path;

/// Sets the times of a file or a folder.
fn set_times(path: &Path, times: FileTimes) {
    let mut options = File::options();
    #[cfg(windows)]
    {
        use std::os::windows::fs::OpenOptionsExt;
        const WRITE_ATTRIBUTES: u32 = 0x100;
        const BACKUP_SEMANTICS: u32 = 0x0200_0000;
        options.access_mode(WRITE_ATTRIBUTES).custom_flags(BACKUP_SEMANTICS);
    }
    options.read(true).open(path).unwrap().set_times(times).unwrap();
}
