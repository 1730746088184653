//! `everfind index`.

use std::io::{self, IsTerminal, Write};
use std::path::{self, Path, PathBuf};
use std::time::Instant;

use everfind_query::RawPath;

use super::args::{IndexCommand, Place};
use super::listing::shown;
use super::progress::Progress;
use super::{Outcome, Session, output};
use crate::backends::Backends;
use crate::display::human;
use crate::escape::printable;
use crate::place::{resolved, typed_path};
use crate::service::{Failure, Service, notes};

pub fn run(command: &IndexCommand) -> Outcome {
    let session = Session::open(&Place::default())?;
    match command {
        IndexCommand::Add(it) => build(&session.service, &it.folder, false)?,
        IndexCommand::Rebuild(it) => build(&session.service, &it.folder, true)?,
        IndexCommand::Remove(it) => remove(&session.service, &it.folder)?,
        IndexCommand::List => list(session.service.backends())?,
    }
    Ok(super::SUCCESS)
}

fn build(service: &Service, typed: &Path, rebuild: bool) -> Outcome<()> {
    let (root, settings, start) = (service.folder(typed)?, service.settings()?, Instant::now());
    let backends = service.backends();
    backends.index(&root, &settings.excluded, rebuild, &mut Progress::before(&mut vec![]))?;

    let (name, seconds) = (printable(root.as_bytes()), start.elapsed().as_secs_f32());
    let all = backends.status()?;
    let status = all.index.roots.iter().find(|status| status.path == root);
    let entries = status.map(|it| format!(": {}", human::counted(it.entries, "entry", "entries")));
    writeln!(io::stderr(), "Indexed {name} in {seconds:.1} s{}.", entries.unwrap_or_default())?;
    status.iter().flat_map(|it| notes::warnings(&it.warnings)).for_each(|it| output::note(&it));
    service.notes_on_added_links(&all, Some(&root)).iter().for_each(|note| output::note(note));
    Ok(())
}

fn remove(service: &Service, typed: &Path) -> Outcome<()> {
    let written = path::absolute(typed_path(typed)).map_err(super::failed)?;
    // A folder is often removed from the index because it is gone, or has become a link.
    let as_added = RawPath::from(PathBuf::from_iter(&written).as_path());
    let root = match service.backends().added_roots().contains(&as_added) {
        true => as_added,
        false => service.folder(typed).unwrap_or_else(|_| resolved(&written).as_path().into()),
    };
    if !service.backends().remove(&root)? {
        let message = format!("{root} has no index of its own; `everfind index list` shows those");
        return Err(Failure::Scope(message).into());
    }
    Ok(writeln!(io::stderr(), "Removed the index of {}.", printable(root.as_bytes()))?)
}

fn list(backends: &Backends) -> io::Result<()> {
    let mut out = io::stdout().lock();
    for root in backends.added_roots() {
        let escape = out.is_terminal() || root.as_bytes().contains(&b'\n');
        out.write_all(&[&shown(root.as_bytes(), escape), &b"\n"[..]].concat())?;
    }
    Ok(())
}
