//! `everfind search`.

use std::io::{self, IsTerminal};

use everfind_query::language::{Query, parse};
use everfind_query::{Page, SortKey};
use jiff::tz::TimeZone;

use super::args::{Format, SearchArgs};
use super::listing::{Layout, Listing};
use super::output::Output;
use super::progress::Progress;
use super::{Outcome, Session, output};
use crate::display::human;
use crate::display::json::{self, Field, Names};
use crate::place::context_for;
use crate::service::{Answer, Request};

pub fn run(arguments: &SearchArgs) -> Outcome {
    let sort = arguments.sort.as_deref().map(str::parse).transpose().map_err(super::failed)?;
    let session = Session::open(&arguments.place)?;
    let mut request = Request {
        sort,
        descending: (arguments.asc || arguments.desc).then_some(arguments.desc),
        page: Page { offset: arguments.offset.unwrap_or_default(), limit: arguments.limit },
        details: arguments.long
            || arguments.format.is_some()
            || arguments.fields.iter().any(Field::is_detail),
        disk_times: arguments.format == Some(Format::Efu)
            || arguments.fields.iter().any(Field::is_on_disk),
        // Advice costs further searches, which a script that reads only paths would wait for.
        advice: arguments.json || io::stderr().is_terminal(),
        ..session.request(&arguments.question)?
    };
    if arguments.long {
        // The time that is shown is the one that orders the rows, and `sort:` wins over `--sort`.
        let key = meaning(&request).and_then(|query| query.sort).map(|sort| sort.key);
        request.sort = key.or(request.sort);
        request.disk_times = request.sort.as_ref().is_some_and(SortKey::reads_disk);
    }
    let answer = if arguments.json {
        print_object(&session, &request, arguments)?
    } else {
        print_rows(&session, &request, arguments)?
    };
    let usual = if answer.total > 0 { super::SUCCESS } else { super::NOTHING_FOUND };
    Ok(super::exit_status(&answer, &arguments.question, arguments.json, usual))
}

fn print_object(session: &Session, request: &Request, arguments: &SearchArgs) -> Outcome<Answer> {
    let mut rows = Vec::new();
    let answer = session.service.search(
        request,
        &arguments.question.cancel_token(),
        &mut Progress::before(&mut rows),
    )?;
    let names = if arguments.escape { Names::Printable } else { Names::Exact };
    let fields = if arguments.long { Field::DETAILS } else { &arguments.fields };
    output::json(&json::search(&answer, &rows, fields, names))?;
    Ok(answer)
}

fn print_rows(session: &Session, request: &Request, arguments: &SearchArgs) -> Outcome<Answer> {
    let (cancel, output) = (arguments.question.cancel_token(), Output::new(arguments.color));
    let is_watched = output.is_terminal;
    let layout = layout(arguments, request);
    let filter = || meaning(request).map(|query| query.filter).unwrap_or_default();
    let mut listing = Listing::new(output, layout, filter, cancel.clone());
    let answer = session.service.search(request, &cancel, &mut Progress::before(&mut listing));
    listing.check()?;
    let answer = answer?;
    let end = answer.offset.saturating_add(listing.finish()?);
    if is_watched && end < answer.total {
        let total = human::counted(answer.total, "match", "matches");
        output::note(&format!("{total} in all; --offset {end} shows the next."));
    }
    output::notes(&answer);
    Ok(answer)
}

fn layout(arguments: &SearchArgs, request: &Request) -> Layout {
    match arguments.format {
        Some(Format::Csv) => Layout::Csv(TimeZone::system()),
        Some(Format::Efu) => Layout::Efu,
        None if arguments.null => Layout::Null,
        None if arguments.long => Layout::Long(
            TimeZone::system(),
            match request.sort {
                Some(SortKey::Created) => |row| row.created,
                Some(SortKey::Accessed) => |row| row.accessed,
                _ => |row| row.modified,
            },
        ),
        None => Layout::Lines,
    }
}

/// The query's filter and order. Rows are printed before the answer, which also holds them, is known.
fn meaning(request: &Request) -> Option<Query> {
    parse(&request.query, &request.options).ok()?.resolve(&context_for(&request.query)).ok()
}
