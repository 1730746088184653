//! `everfind count`: the number of matches, or a table of groups with bars.

use std::cmp::Reverse;
use std::io::{self, IsTerminal, Write};

use everfind_core::{Group, Grouping, Page};

use super::args::{By, CountArgs, GroupOrder};
use super::folder_words;
use super::outcome::{Outcome, SUCCESS, exit_status};
use super::output;
use super::output::{FAINT, QUANTITY};
use super::progress::Progress;
use super::session::Session;
use crate::render::human;
use crate::render::json::{self, Names};
use crate::render::notes::drop_expected_notes;
use everfind_core::escape::printable;

const BAR_WIDTH: usize = 20;

pub fn run(arguments: &CountArgs) -> Outcome {
    let (mut scope, mut query) = (arguments.scope.clone(), arguments.query.clone());
    folder_words::take(&mut query, &mut scope);
    let session = Session::open(&scope)?;
    let grouping = arguments.by.map(|by| match by {
        By::Extension => Grouping::Extension,
        By::Folder => Grouping::Folder,
    });
    let mut request = session.request(&query)?;
    (request.page, request.grouping) = (Page::NONE, grouping);
    let search = session.everfind.prepare(request, &arguments.query.cancel_token())?;
    let quiet = arguments.query.quiet;
    let mut summary = search.run(&mut Progress::before(&mut Vec::new()).hidden_if(quiet))?;
    drop_expected_notes(&mut summary, quiet, arguments.json);
    let measure: fn(&Group) -> u64 = match (arguments.sort, grouping) {
        (Some(GroupOrder::Size), _) | (None, Some(Grouping::Folder)) => |group| group.bytes,
        _ => |group| group.count,
    };
    summary.groups.sort_by_key(|group| Reverse(measure(group)));
    summary.groups.truncate(arguments.limit.unwrap_or(usize::MAX));
    if arguments.json {
        output::json(&json::count(&summary, Names::Exact))?;
    } else {
        match grouping {
            None => writeln!(io::stdout(), "{}", summary.total)?,
            Some(_) => table(&summary.groups, measure)?,
        }
        output::notes(&summary);
    }
    Ok(exit_status(summary.is_cut_short(), &arguments.query, arguments.json, SUCCESS))
}

fn table(groups: &[Group], measure: fn(&Group) -> u64) -> io::Result<()> {
    // `sort -n` and `awk` stop at a comma.
    let number = if io::stdout().is_terminal() { human::number } else { |n: u64| n.to_string() };
    let largest = groups.iter().map(measure).max().unwrap_or_default();
    let width = number(groups.iter().map(|group| group.count).max().unwrap_or_default()).len();
    let mut out = anstream::stdout().lock();
    for group in groups {
        let (count, size) = (number(group.count), human::size(group.bytes));
        let bar = human::bar(measure(group), largest, BAR_WIDTH);
        let key = match group.key.as_bytes() {
            b"" => format!("{FAINT}(none){FAINT:#}"),
            key => printable(key).into_owned(),
        };
        writeln!(out, "{count:>width$}  {size:>7}  {QUANTITY}{bar}{QUANTITY:#}  {key}")?;
    }
    Ok(())
}
