//! Lists changes as they come, and prints positions.

use std::io::Write;
use std::thread;
use std::time::Duration;

use everfind_core::changes::{Change, Changes, ChangesRequest, Since};
use everfind_core::host::CLOCK_LAG;
use everfind_core::{CancelToken, ErrorKind, Everfind, Micros, SortKey};
use jiff::Timestamp;
use regex::bytes::{Regex, RegexBuilder};

use super::{JOURNAL_ID, actions};
use crate::compat::es::columns::Column;
use crate::compat::es::error::{Error, Result};
use crate::compat::es::output::Output;
use crate::compat::es::settings::{Settings, Word};
use crate::compat::es::table::{Cell, Table};
use crate::compat::es::{notes, query};

/// A change as ES lists it.
struct Entry {
    id: Micros,
    action: &'static str,
    change: Change,
}

/// Prints the position that every later change comes after, and starts the journal if there is none.
pub fn print_position(
    everfind: &Everfind,
    settings: &Settings,
    errors: &mut dyn Write,
) -> Result<()> {
    let changes = everfind.changes(request(everfind, settings, Since::Now)?)?;
    conclude(&changes, settings, errors)?;
    let position = now();
    // Or the caller's next file could be stamped with an earlier time.
    thread::sleep(Duration::from_micros(CLOCK_LAG.cast_unsigned()));
    Output::print(settings, [&*format!("{JOURNAL_ID} {position}")])
}

/// Goes on until the range ends or enough has been shown, which may be never.
pub fn run(everfind: &Everfind, settings: &Settings, errors: &mut dyn Write) -> Result<()> {
    refuse_search_switches(settings)?;
    let (selection, filter) = (&settings.journal, name_filter(settings)?);
    let columns = settings.columns.shown_of_changes()?;
    let mut request = request(everfind, settings, selection.since(now())?)?;
    let first = if let Since::Time(time) = request.since { time } else { Micros::MIN };
    let end = selection.end(now())?;
    request.before = end;
    let is_wanted = |entry: &Entry| {
        (entry.id >= first && end.is_none_or(|end| entry.id < end))
            && selection.wants(entry.action)
            && filter.is_match(entry.change.path.as_bytes())
    };

    let mut answers = answers(everfind, request).peekable();
    answers.next_if(Result::is_err).transpose()?;
    let mut table = Table::new(Output::open(settings)?, settings, columns);
    let (limit, mut shown) = (settings.count.into_iter().chain(settings.max_rows).min(), 0);
    for changes in answers {
        let changes = changes?;
        conclude(&changes, settings, errors)?;
        let room = limit.map_or(usize::MAX, |limit| (limit - shown) as usize);
        for entry in entries(changes.items).into_iter().filter(is_wanted).take(room) {
            if selection.watches {
                return Output::print(settings, [&*format!("{JOURNAL_ID} {}", entry.id)]);
            }
            table.row(&[], |column| cell(&entry, column))?;
            shown += 1;
        }
        if limit == Some(shown) || end.is_some_and(|end| end <= now()) {
            break;
        }
        table.pause()?;
    }
    table.finish(shown, None)?;
    if settings.fails_if_none && shown == 0 { Err(Error::NoResults) } else { Ok(()) }
}

fn refuse_search_switches(settings: &Settings) -> Result<()> {
    let sorts = settings.sort != SortKey::default() || settings.descending.is_some();
    let given = [
        (settings.offset > 0, "-offset"),
        (sorts || settings.has_own_order(), "-sort"),
        (settings.prints_count, "-get-result-count"),
        (settings.prints_size, "-get-total-size"),
        (!settings.modifiers.is_empty(), "A switch such as -case"),
    ];
    given.iter().find(|(is_given, _)| *is_given).map_or(Ok(()), |(_, switch)| {
        Err(Error::Unsupported((*switch).into(), "has that only for a search, not for changes"))
    })
}

fn request(everfind: &Everfind, settings: &Settings, since: Since) -> Result<ChangesRequest> {
    let mut request = ChangesRequest::since(since);
    request.entries = query::unsorted(everfind, settings, &[], &mut Vec::new())?;
    Ok(request)
}

/// What has changed, and then what changes until the end of the range.
fn answers(
    everfind: &Everfind,
    mut request: ChangesRequest,
) -> impl Iterator<Item = Result<Changes>> {
    let past = everfind.changes(request.clone());
    let later = past.as_ref().ok().map(|past| {
        let left = request.before.map(|end| Duration::from_micros((end - now()).max(0) as u64));
        let endless = CancelToken::default();
        request.since = past.cursor.clone().into();
        everfind.follow(request, &left.map_or(endless.clone(), |left| endless.within(left)))
    });
    let later = later.into_iter().flatten().take_while(|answer| {
        answer.as_ref().err().is_none_or(|error| error.kind() != ErrorKind::Interrupted)
    });
    [past].into_iter().chain(later).map(|answer| Ok(answer?))
}

fn conclude(changes: &Changes, settings: &Settings, errors: &mut dyn Write) -> Result<()> {
    let is_doubtful = changes.reset || notes::is_doubtful(changes.freshness);
    notes::conclude(&changes.notes, is_doubtful, changes.is_cut_short(), settings, errors)
}

/// In order of time. Changes of one instant take the IDs just before it, so that each has its own,
/// and keeps it when a later run goes on from among them.
fn entries(mut changes: Vec<Change>) -> Vec<Entry> {
    changes.sort_by_key(|change| change.time);
    let entry = |(action, change): (_, Change)| Entry { id: change.time, action, change };
    let mut entries = Vec::from_iter(changes.into_iter().flat_map(actions::of).map(entry));
    for at in (1..entries.len()).rev() {
        entries[at - 1].id = entries[at - 1].id.min(entries[at].id - 1);
    }
    entries
}

/// Here the search is no query, but one glob for the end of the path, from a separator on.
fn name_filter(settings: &Settings) -> Result<Regex> {
    let words = settings.search.iter().map(|word| match word {
        Word::Text(text) => Ok(text.replace('"', "")),
        Word::Regex(_) => Err(Error::Unsupported("-regex".into(), "filters changes by a glob")),
    });
    let glob = words.collect::<Result<Vec<_>>>()?.join(" ");
    let (mut regex, mut rest) = (String::from(r"(?:^|[/\\])"), glob.trim().chars().peekable());
    regex.push_str(if rest.peek().is_none() { "(?-u:.)*" } else { "" });
    while let Some(next) = rest.next() {
        match next {
            '*' if rest.next_if_eq(&'*').is_some() => regex.push_str("(?-u:.)*"),
            '*' => regex.push_str(r"(?-u:[^/\\])*"),
            '?' => regex.push_str(r"[^/\\]"),
            '/' | '\\' => regex.push_str(r"[/\\]"),
            _ => regex.push_str(&regex::escape(next.encode_utf8(&mut [0; 4]))),
        }
    }
    let mut builder = RegexBuilder::new(&(regex + "$"));
    let built = builder.case_insensitive(true).dot_matches_new_line(true).build();
    built.map_err(|_| Error::bad_value("The filter is too long", &glob))
}

fn cell(Entry { id, action, change }: &Entry, column: Column) -> Cell<'_> {
    let old = change.from.as_ref().unwrap_or(&change.path);
    match column {
        Column::JournalId => Cell::Number(JOURNAL_ID),
        Column::ChangeId => Cell::Number(id.cast_unsigned()),
        Column::Changed => Cell::Time(change.time),
        Column::Action => Cell::Part(action.as_bytes(), 0..action.len()),
        Column::NewPath if change.from.is_none() => Cell::Part(b"", 0..0),
        Column::NewPath => Cell::Path(change.path.as_bytes(), change.flags.is_folder()),
        _ => Cell::Path(old.as_bytes(), change.flags.is_folder()),
    }
}

fn now() -> Micros {
    Timestamp::now().as_microsecond()
}
