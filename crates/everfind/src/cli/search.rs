//! `everfind search`.

use std::io::{self, IsTerminal};

use everfind_core::{CancelToken, Page, PreparedSearch, SortKey, Summary};
use jiff::tz::TimeZone;

use super::args::{Format, SearchArgs};
use super::listing::{Layout, Listing};
use super::outcome::{NOTHING_FOUND, Outcome, SUCCESS, exit_status, failed};
use super::output::{self, Output};
use super::progress::Progress;
use super::session::Session;
use crate::render::human;
use crate::render::json::{self, Field, Names};

pub fn run(arguments: &SearchArgs) -> Outcome {
    let SearchArgs { format, fields, .. } = arguments;
    let sort = arguments.sort.as_deref().map(str::parse).transpose().map_err(failed)?;
    let session = Session::open(&arguments.scope)?;
    let mut request = session.request(&arguments.query)?;
    request.sort = sort;
    request.descending = (arguments.asc || arguments.desc).then_some(arguments.desc);
    request.page = Page { offset: arguments.offset.unwrap_or_default(), limit: arguments.limit };
    request.details = arguments.long || format.is_some() || fields.iter().any(Field::is_detail);
    request.all_times = *format == Some(Format::Efu) || fields.iter().any(Field::is_on_disk);
    // Guesses cost further searches, which a script that reads only paths would wait for.
    request.guesses = arguments.json || io::stderr().is_terminal();

    let cancel = arguments.query.cancel_token();
    let search = session.everfind.prepare(request, &cancel)?;
    let summary = match arguments.json {
        true => print_object(&search, arguments)?,
        false => print_rows(&search, arguments, cancel)?,
    };
    let usual = if summary.total > 0 { SUCCESS } else { NOTHING_FOUND };
    Ok(exit_status(&summary, &arguments.query, arguments.json, usual))
}

fn print_object(search: &PreparedSearch, arguments: &SearchArgs) -> Outcome<Summary> {
    let mut rows = Vec::new();
    let summary = search.run(&mut Progress::before(&mut rows))?;
    let names = if arguments.escape { Names::Printable } else { Names::Exact };
    let fields = if arguments.long { Field::DETAILS } else { &arguments.fields };
    output::json(&json::search(&summary, &rows, fields, names))?;
    Ok(summary)
}

fn print_rows(
    search: &PreparedSearch,
    arguments: &SearchArgs,
    cancel: CancelToken,
) -> Outcome<Summary> {
    let output = Output::new(arguments.color);
    let is_terminal = output.is_terminal;
    let mut listing =
        Listing::new(output, layout(arguments, &search.sort().key), search.filter(), cancel);
    let summary = search.run(&mut Progress::before(&mut listing));
    listing.check()?;
    let summary = summary?;
    let end = summary.offset.saturating_add(listing.finish()?);
    if is_terminal && end < summary.total {
        let total = human::counted(summary.total, "match", "matches");
        output::note(&format!("{total} in all; --offset {end} shows the next."));
    }
    output::notes(&summary);
    Ok(summary)
}

fn layout(arguments: &SearchArgs, order: &SortKey) -> Layout {
    match arguments.format {
        Some(Format::Csv) => Layout::Csv(TimeZone::system()),
        Some(Format::Efu) => Layout::Efu,
        None if arguments.null => Layout::Null,
        None if arguments.long => Layout::Long(
            TimeZone::system(),
            match order {
                SortKey::Created => |row| row.created,
                SortKey::Accessed => |row| row.accessed,
                _ => |row| row.modified,
            },
        ),
        None => Layout::Lines,
    }
}
