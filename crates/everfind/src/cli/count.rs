//! `everfind count`: the number of matches, or a table of tallies with bars.

use std::io::{self, IsTerminal, Write};

use everfind_query::{Group, Grouping, Page};

use super::args::{By, CountArgs};
use super::output::{FAINT, QUANTITY};
use super::progress::Progress;
use super::{Outcome, Session, output};
use crate::display::human;
use crate::display::json::{self, Names};
use crate::escape::printable;
use crate::service::Request;

const BAR_WIDTH: usize = 20;

pub fn run(arguments: &CountArgs) -> Outcome {
    let session = Session::open(&arguments.place)?;
    let grouping = arguments.by.map(|by| match by {
        By::Extension => Grouping::Extension,
        By::Folder => Grouping::Folder,
    });
    let request = Request { page: Page::NONE, grouping, ..session.request(&arguments.question)? };
    let answer = session.service.search(
        &request,
        &arguments.question.cancel_token(),
        &mut Progress::before(&mut vec![]),
    )?;
    if arguments.json {
        output::json(&json::count(&answer, Names::Exact))?;
    } else {
        match grouping {
            None => writeln!(io::stdout(), "{}", answer.total)?,
            Some(grouping) => table(&answer.groups, grouping)?,
        }
        output::notes(&answer);
    }
    Ok(super::exit_status(&answer, &arguments.question, arguments.json, super::SUCCESS))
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
