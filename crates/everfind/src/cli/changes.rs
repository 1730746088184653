//! `everfind changes`.

use std::cell::LazyCell;
use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use everfind_core::ErrorKind;
use everfind_core::changes::{ChangeKind, Changes, ChangesRequest, Since};
use jiff::tz::TimeZone;
use serde_json::json;

use super::args::{ChangesArgs, ChangesFlags};
use super::folder_words;
use super::listing::escaped_if;
use super::outcome::{Outcome, SUCCESS, exit_status};
use super::output::{self, FAINT, Output};
use super::progress::Progress;
use super::session::Session;
use crate::render::change::{SUM_UP_OVER, describe};
use crate::render::human;
use crate::render::json::{self, Names};

pub fn run(ChangesArgs { scope, query, flags }: &ChangesArgs) -> Outcome {
    let since = match &flags.since {
        Some(text) => text.parse()?,
        None if flags.follow => Since::Now,
        None => Since::default(),
    };
    let wants_cursor = since == Since::Now;
    let (mut scope, query) = (scope.clone(), &mut query.clone());
    folder_words::take_all(query, &mut scope);
    let session = Session::open(&scope)?;
    let mut request = ChangesRequest::since(since);
    request.entries = session.request(query)?;
    request.kinds = flags.kinds.iter().map(|&kind| kind.into()).collect();
    request.limit = flags.limit;
    request.sum_up_over = (!flags.json && !flags.null && !flags.all).then_some(SUM_UP_OVER);

    let cancel = query.cancel_token();
    if flags.follow {
        return follow(session.everfind.follow(request, &cancel), flags);
    }
    let changes = session.everfind.changes_until(
        request,
        &cancel,
        &mut Progress::before(&mut Vec::new()).hidden_if(query.quiet),
    )?;
    if flags.json {
        output::json(&json::changes(&changes, Names::Exact))?;
        return Ok(SUCCESS);
    } else if wants_cursor {
        writeln!(io::stdout(), "{}", changes.cursor)?;
    }
    print_items(&changes, flags)?;
    changes.notes.iter().chain(&changes.note_on_rest()).for_each(|note| output::note(note));
    if changes.truncated || (!wants_cursor && io::stderr().is_terminal()) {
        let none =
            if changes.items.is_empty() && !changes.reset { "Nothing changed. " } else { "" };
        output::note(&format!("{none}Go on from here with --since {}", changes.cursor));
    }
    Ok(exit_status(changes.is_cut_short(), query, flags.json, SUCCESS))
}

/// Prints each answer as it comes, and each note once.
fn follow(
    answers: impl Iterator<Item = everfind_core::Result<Changes>>,
    flags: &ChangesFlags,
) -> Outcome {
    let mut said = Vec::new();
    for answer in answers {
        let changes = match answer {
            Err(error) if error.kind() == ErrorKind::Interrupted => break,
            answer => answer?,
        };
        for note in changes.notes.iter().filter(|note| changes.reset || !said.contains(*note)) {
            output::note(note);
        }
        if flags.json { print_lines(&changes) } else { print_items(&changes, flags) }?;
        said = changes.notes;
    }
    Ok(SUCCESS)
}

/// A line for a reset, and one for each item. The last of them has the cursor.
fn print_lines(changes: &Changes) -> io::Result<()> {
    let changed = json::changes(changes, Names::Exact);
    let reset = changed.reset.then(|| json!({ "reset": true, "notes": changed.notes }));
    let mut lines =
        reset.into_iter().chain(changed.items.iter().map(|item| json!(item))).peekable();
    while let Some(mut line) = lines.next() {
        if lines.peek().is_none() {
            line["cursor"] = changed.cursor.as_str().into();
        }
        output::json(&line)?;
    }
    Ok(())
}

fn print_items(changes: &Changes, flags: &ChangesFlags) -> io::Result<()> {
    let (mut output, zone) = (Output::new(flags.color), LazyCell::new(TimeZone::system));
    for change in &changes.items {
        let (out, path) = (&mut output.writer, change.path.as_bytes());
        if flags.null {
            out.write_all(&escaped_if(path, output.is_terminal))?;
            out.write_all(b"\0")?;
            continue;
        }
        let (faint, colour) = match output.has_colour {
            true => (FAINT, colour(change.kind)),
            false => (Style::new(), Style::new()),
        };
        let (time, kind) = (human::second(Some(change.time), &zone), change.kind.name());
        let about = if change.is_approximate { '~' } else { ' ' };
        writeln!(
            out,
            "{faint}{time}{about}{faint:#} {colour}{kind:8}{colour:#}  {}",
            describe(change, 0)
        )?;
    }
    output.writer.flush()
}

fn colour(kind: ChangeKind) -> Style {
    match kind {
        ChangeKind::Created => AnsiColor::Green,
        ChangeKind::Modified => AnsiColor::Yellow,
        ChangeKind::Deleted => AnsiColor::Red,
        ChangeKind::Renamed => AnsiColor::Cyan,
    }
    .on_default()
}
