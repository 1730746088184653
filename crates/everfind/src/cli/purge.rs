//! `everfind purge`: deletes all that everfind has stored.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use everfind_core::host;

use super::outcome::{CommandError, Outcome, SUCCESS, failed};
use super::output::{self, printable_path};
use crate::setup;

pub fn run(is_dry_run: bool) -> Outcome {
    let everfind = &setup::builder().build()?;
    if !is_dry_run {
        // It saves as it exits, so it goes first.
        host::stop_daemon(everfind).map_err(failed)?;
    }
    let (folder, stored) = host::stored_files(everfind);
    let stored = stored.map_err(|error| cannot("list", folder, &error))?;
    // The report waits for the end, so that a closed pipe cannot stop the work half done.
    let mut report = String::new();
    for path in &stored {
        if !is_dry_run {
            delete(path).map_err(|error| cannot("delete", path, &error))?;
        }
        report += &format!("delete {}\n", printable_path(path));
    }
    if !is_dry_run {
        // It stays if anything else is in it.
        let _ = fs::remove_dir(folder);
    }
    let summary = match stored[..] {
        [] => "everfind has stored nothing.",
        _ if is_dry_run => "This was a dry run; nothing changed.",
        _ => "All that everfind had stored is deleted.",
    };
    writeln!(io::stdout(), "{report}{summary}")?;
    if everfind.config_file().exists() {
        output::note(&format!(
            "Your settings stay in {}.",
            printable_path(&everfind.config_file())
        ));
    }
    Ok(SUCCESS)
}

fn delete(path: &Path) -> io::Result<()> {
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

fn cannot(verb: &str, path: &Path, error: &io::Error) -> CommandError {
    failed(format!("cannot {verb} {}: {error}", printable_path(path)))
}
