//! `everfind search`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use everfind_core::escape::clipped;
use everfind_core::{
    CancelToken, Page, PreparedSearch, RawPath, Row, Sink, SortKey, Summary, host,
};
use jiff::tz::TimeZone;

use super::args::{Format, ScopeArgs, SearchArgs};
use super::exec::Exec;
use super::folder_words;
use super::listing::{Layout, Listing};
use super::outcome::{ERROR, NOTHING_FOUND, Outcome, SUCCESS, exit_status, failed};
use super::output::{self, Output};
use super::progress::Progress;
use super::relative::Relative;
use super::session::Session;
use crate::render::human;
use crate::render::json::{self, Field, Names};
use crate::render::notes::drop_expected_notes;

pub fn run(arguments: &SearchArgs) -> Outcome {
    let SearchArgs { format, fields, .. } = arguments;
    let sort = arguments.sort.as_deref().map(str::parse).transpose().map_err(failed)?;
    let exec = arguments.exec.command()?;
    let (mut scope, mut query) = (arguments.scope.clone(), arguments.query.clone());
    let folder_word = folder_words::take(&mut query, &mut scope);
    let session = Session::open(&scope)?;
    let mut request = session.request(&query)?;
    request.sort = sort;
    request.descending = (arguments.asc || arguments.desc).then_some(arguments.desc);
    request.page = Page { offset: arguments.offset.unwrap_or_default(), limit: arguments.limit };
    request.details = arguments.long || format.is_some() || fields.iter().any(Field::is_detail);
    request.all_times = *format == Some(Format::Efu) || fields.iter().any(Field::is_on_disk);
    // A command must get no file that has gone, and miss none that has come.
    request.fresh |= exec.is_some();
    // Guesses cost further searches, which a script that reads only paths would wait for.
    request.guesses = arguments.json || io::stderr().is_terminal();

    let cancel = query.cancel_token();
    let search = session.everfind.prepare(request, &cancel)?;
    let relative = arguments.relative.then(Relative::to_current_folder).transpose()?;
    let run = |rows: &mut dyn Sink| {
        let mut summary = search.run(&mut Progress::before(rows).hidden_if(query.quiet))?;
        drop_expected_notes(&mut summary, query.quiet, arguments.json);
        if summary.total == 0 {
            summary.notes.extend(folder_words::note(&query, &scope));
        }
        Ok(summary)
    };
    let collect = || -> Outcome<(Vec<Row>, Summary)> {
        let mut rows = Vec::new();
        let summary = run(&mut rows)?;
        Ok((rows, summary))
    };

    let summary = if let Some(exec) = exec {
        refuse_guesses(&search, folder_word)?;
        let (rows, summary) = collect()?;
        return run_command(&exec, &rows, &summary, relative.as_ref(), &scope);
    } else if arguments.json {
        let (mut rows, summary) = collect()?;
        relative.iter().for_each(|relative| relative.rewrite(&mut rows));
        let names = if arguments.escape { Names::Printable } else { Names::Exact };
        let fields = if arguments.long { Field::DETAILS } else { &arguments.fields };
        output::json(&json::search(&summary, &rows, fields, names))?;
        summary
    } else {
        print_rows(&search, run, arguments, relative, cancel)?
    };
    Ok(exit_status(summary.is_cut_short(), &query, arguments.json, usual_status(&summary)))
}

fn usual_status(summary: &Summary) -> ExitCode {
    if summary.total > 0 { SUCCESS } else { NOTHING_FOUND }
}

/// A command may do what cannot be undone, so it runs only on a query that has one reading.
fn refuse_guesses(search: &PreparedSearch, folder_word: Option<String>) -> Outcome<()> {
    if let Some(word) = folder_word.map(|word| clipped(word.as_bytes())) {
        return Err(failed(format!(
            "nothing was run, because `{word}` may be a folder or a part of the query; write \
             `--in {word}`"
        )));
    }
    if search.groups_duplicates() {
        return Err(failed(
            "nothing was run, because `dupe:content` matches every copy, the one to keep included; \
             choose from the `groups` of --json",
        ));
    }
    match &search.doubts()[..] {
        [] => Ok(()),
        doubts => Err(failed(format!(
            "nothing was run, because the query may not mean what you intend. {} Write it without \
             that: alternatives as in `*.{{c,h}}`, or plain text after `nowildcards:name:`.",
            doubts.join(" ")
        ))),
    }
}

fn run_command(
    exec: &Exec,
    rows: &[Row],
    summary: &Summary,
    relative: Option<&Relative>,
    scope: &ScopeArgs,
) -> Outcome {
    output::notes(summary);
    if summary.is_cut_short() {
        return Err(failed("nothing was run, because the search was cut short"));
    }
    // To users of fd, a command stays in the current folder; the added folders may be all they have.
    let here = host::current_folder().map(|folder| RawPath::from(folder.as_path()));
    let is_outside = |row: &&Row| here.as_ref().is_none_or(|here| row.path.below(here).is_none());
    if let Some(row) = rows.iter().find(is_outside).filter(|_| scope.is_default()) {
        return Err(failed(format!(
            "nothing was run, because {} matches, and lies outside the current folder; write \
             `--in .`, or name the folders that you mean with --in",
            clipped(row.path.as_bytes())
        )));
    }
    let path = |row: &Row| match relative {
        Some(relative) => relative.path(&row.path).to_path(),
        None => row.path.to_path(),
    };
    let paths: Vec<_> = rows.iter().map(path).collect();
    Ok(if exec.run(&paths)? { usual_status(summary) } else { ExitCode::from(ERROR) })
}

fn print_rows(
    search: &PreparedSearch,
    run: impl Fn(&mut dyn Sink) -> Outcome<Summary>,
    arguments: &SearchArgs,
    relative: Option<Relative>,
    cancel: CancelToken,
) -> Outcome<Summary> {
    let output = Output::new(arguments.color);
    let says_rest = output.is_terminal && !arguments.query.quiet;
    let mut listing =
        Listing::new(output, layout(arguments, &search.sort().key), search.filter(), cancel)
            .relative_to(relative);
    let summary = match search.groups_duplicates() {
        true => list_duplicates(run, &mut listing),
        false => run(&mut listing),
    };
    listing.check()?;
    let summary = summary?;
    let end = summary.offset.saturating_add(listing.finish()?);
    if says_rest && end < summary.total {
        let total = human::counted(summary.total, "match", "matches");
        output::note(&format!("{total} in all; --offset {end} shows the next."));
    }
    if let (Some(groups @ [_, ..]), false) = (summary.duplicates.as_deref(), arguments.query.quiet)
    {
        let groups = human::counted(groups.len() as u64, "group", "groups");
        let bytes = human::size(summary.reclaimable().unwrap_or_default());
        output::note(&format!("{groups} of equal files; keeping one of each would free {bytes}."));
    }
    output::notes(&summary);
    Ok(summary)
}

fn list_duplicates(
    run: impl Fn(&mut dyn Sink) -> Outcome<Summary>,
    listing: &mut Listing,
) -> Outcome<Summary> {
    let mut rows = Vec::new();
    let summary = run(&mut rows)?;
    for (group, rows) in summary.duplicates_in(&rows) {
        listing.heading(group)?;
        if rows.iter().try_for_each(|row| listing.row(row)).is_break() {
            break;
        }
    }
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
