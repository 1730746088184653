//! `everfind du`: a table of a folder's children, or on a terminal a view to walk in.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use everfind_core::{CancelToken, DiskUsage, Measure};

use super::args::{DuArgs, ScopeArgs};
use super::outcome::{ERROR, Outcome, SUCCESS};
use super::output::{self, FAINT, QUANTITY, STRONG};
use super::progress::Progress;
use super::session::Session;
use crate::render::json;
use crate::render::notes::drop_expected_notes;
use crate::render::usage::{self, Cells};
use crate::tui;

const BAR_WIDTH: usize = 20;

pub fn run(arguments: &DuArgs) -> Outcome {
    let DuArgs { limit, json, fresh, quiet, .. } = *arguments;
    let measure = if arguments.apparent_size { Measure::Apparent } else { Measure::Allocated };
    let (session, cancel) = (Session::open(&ScopeArgs::default())?, CancelToken::default());
    let mut usage = session.everfind.disk_usage(
        &arguments.folder,
        measure,
        fresh,
        &mut Progress::before(&mut Vec::new()).hidden_if(quiet),
        &cancel,
    )?;
    let is_at_terminal =
        io::stdin().is_terminal() && io::stdout().is_terminal() && io::stderr().is_terminal();
    if is_at_terminal && !json && limit.is_none() {
        tui::du::run(&session.everfind, usage)?;
        return Ok(SUCCESS);
    }

    // What is excluded is missing from every figure, so it is always worth a note.
    drop_expected_notes(&mut usage.summary, quiet, true);
    let note_on_links = usage::note_on_links(&usage);
    usage.summary.notes.extend(note_on_links);
    usage.children.truncate(limit.unwrap_or(usize::MAX));
    if json {
        output::json(&json::usage(&usage))?;
    } else {
        table(&usage)?;
        output::notes(&usage.summary);
    }
    Ok(if usage.summary.is_cut_short() && !json { ExitCode::from(ERROR) } else { SUCCESS })
}

fn table(usage: &DiskUsage) -> io::Result<()> {
    let mut text = String::new();
    let largest = usage.children.first().and_then(|child| child.size).unwrap_or_default();
    for child in &usage.children {
        let Cells { amount, bar, name, remark } = usage::cells(usage, child, largest, BAR_WIDTH);
        text += &format!("{amount}  {QUANTITY}{bar}{QUANTITY:#}  {name}{FAINT}{remark}{FAINT:#}\n");
    }
    writeln!(anstream::stdout(), "{text}{STRONG}{}{STRONG:#}", usage::total(usage))
}
