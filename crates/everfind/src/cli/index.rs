//! `everfind index`.

use std::io::{self, IsTerminal, Write};
use std::time::Instant;

use everfind_core::escape::printable;
use everfind_core::{Everfind, IndexReport};

use super::args::{IndexCommand, ScopeArgs};
use super::listing::escaped_if;
use super::outcome::{Outcome, SUCCESS};
use super::output;
use super::progress::Progress;
use super::session::Session;
use crate::render::human;

pub fn run(command: &IndexCommand) -> Outcome {
    let (session, start, mut no_rows) =
        (Session::open(&ScopeArgs::default())?, Instant::now(), Vec::new());
    let (everfind, mut progress) = (&session.everfind, Progress::before(&mut no_rows));
    let report = match command {
        IndexCommand::Add { folder: it, contents } => {
            everfind.add_index(&it.folder, &mut progress).and_then(|names| {
                if *contents { everfind.index_contents(&it.folder) } else { Ok(names) }
            })
        }
        IndexCommand::Rebuild(it) => everfind.rebuild_index(&it.folder, &mut progress),
        IndexCommand::Remove(it) => {
            let folder = everfind.remove_index(&it.folder)?;
            let name = printable(folder.as_os_str().as_encoded_bytes());
            writeln!(io::stderr(), "Removed the index of {name}.")?;
            return Ok(SUCCESS);
        }
        IndexCommand::List => return list(everfind),
    };
    drop(progress);
    print_report(&report?, start)
}

fn print_report(report: &IndexReport, start: Instant) -> Outcome {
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
