//! `everfind index`.

use std::io::{self, IsTerminal, Write};
use std::time::Instant;

use everfind_core::escape::printable;
use everfind_core::{Everfind, IndexReport, Result, Sink};

use super::args::{IndexCommand, ScopeArgs};
use super::listing::escaped_if;
use super::outcome::{Outcome, SUCCESS};
use super::output;
use super::progress::Progress;
use super::session::Session;
use crate::render::human;

pub fn run(command: &IndexCommand) -> Outcome {
    let everfind = &Session::open(&ScopeArgs::default())?.everfind;
    match command {
        IndexCommand::Add { folders, contents } => {
            for folder in folders {
                build(|progress| {
                    let names = everfind.add_index(folder, progress)?;
                    if *contents { everfind.index_contents(folder) } else { Ok(names) }
                })?;
            }
            Ok(SUCCESS)
        }
        IndexCommand::Rebuild(it) => build(|progress| everfind.rebuild_index(&it.folder, progress)),
        IndexCommand::Remove(it) => {
            let folder = everfind.remove_index(&it.folder)?;
            let name = printable(folder.as_os_str().as_encoded_bytes());
            writeln!(io::stderr(), "Removed the index of {name}.")?;
            Ok(SUCCESS)
        }
        IndexCommand::List => list(everfind),
    }
}

/// Shows the progress of `index`, and then its report.
fn build(index: impl FnOnce(&mut dyn Sink) -> Result<IndexReport>) -> Outcome {
    let start = Instant::now();
    let report = index(&mut Progress::before(&mut Vec::new()))?;
    let (name, seconds) = (printable(report.path.as_bytes()), start.elapsed().as_secs_f32());
    let entries = report.entries.map(|it| format!(": {}", human::counted(it, "entry", "entries")));
    writeln!(io::stderr(), "Indexed {name} in {seconds:.1} s{}.", entries.unwrap_or_default())?;
    report.notes.iter().for_each(|note| output::note(note));
    Ok(SUCCESS)
}

fn list(everfind: &Everfind) -> Outcome {
    let mut out = io::stdout().lock();
    for folder in everfind.added_folders() {
        let path = folder.as_os_str().as_encoded_bytes();
        out.write_all(
            &[&escaped_if(path, out.is_terminal() || path.contains(&b'\n')), &b"\n"[..]].concat(),
        )?;
    }
    Ok(SUCCESS)
}
