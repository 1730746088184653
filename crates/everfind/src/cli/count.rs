//! `everfind count`: the number of matches, or a table of groups with bars.

use std::io::{self, IsTerminal, Write};

use everfind_core::{Group, Grouping, Page};

use super::args::{By, CountArgs};
use super::outcome::{Outcome, SUCCESS, exit_status};
use super::output;
use super::output::{FAINT, QUANTITY};
use super::progress::Progress;
use super::session::Session;
use crate::render::human;
use crate::render::json::{self, Names};
use everfind_core::escape::printable;

const BAR_WIDTH: usize = 20;

pub fn run(arguments: &CountArgs) -> Outcome {
    let session = Session::open(&arguments.scope)?;
    let grouping = arguments.by.map(|by| match by {
        By::Extension => Grouping::Extension,
        By::Folder => Grouping::Folder,
    });
    let mut request = session.request(&arguments.query)?;
    (request.page, request.grouping) = (Page::NONE, grouping);
    let search = session.everfind.prepare(request, &arguments.query.cancel_token())?;
    let summary = search.run(&mut Progress::before(&mut Vec::new()))?;
    if arguments.json {
        output::json(&json::count(&summary, Names::Exact))?;
    } else {
        match grouping {
            None => writeln!(io::stdout(), "{}", summary.total)?,
            Some(grouping) => table(&summary.groups, grouping)?,
        }
        output::notes(&summary);
    }
    Ok(exit_status(&summary, &arguments.query, arguments.json, SUCCESS))
}

fn table(groups: &[Group], grouping: Grouping) -> io::Result<()> {
    let measure = |group: &Group| match grouping {
        Grouping::Extension => group.count,
        Grouping::Folder => group.bytes,
    };
    // `sort -n` and `awk` stop at a comma.
    let number = if io::stdout().is_terminal() { human::number } else { |n: u64| n.to_string() };
    let largest = groups.iter().map(measure).max().unwrap_or_default();
    let width = number(groups.iter().map(|group| group.count).max().unwrap_or_default()).len();
    let mut out = anstream::stdout().lock();
    for group in groups {
        let (count, size) = (number(group.count), human::size(group.bytes));
        let bar = bar(measure(group), largest);
        let key = match group.key.as_bytes() {
            b"" => format!("{FAINT}(none){FAINT:#}"),
            key => printable(key).into_owned(),
        };
        writeln!(out, "{count:>width$}  {size:>7}  {QUANTITY}{bar:BAR_WIDTH$}{QUANTITY:#}  {key}")?;
    }
    Ok(())
}

/// `part` of `whole`, in eighths of a cell. Anything above zero shows.
fn bar(part: u64, whole: u64) -> String {
    let eighths = (part as f64 / whole.max(1) as f64 * (BAR_WIDTH * 8) as f64).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
