//! Prints ranges of sizes, counts, depths and dates.

use std::ops::RangeInclusive;

use everfind_query::{Micros, Property, to_filetime};
use jiff::Timestamp;

use super::expr::{Bounds, Cost, Expr};
use super::syntax::Syntax;
use super::{paths, quote};

/// From the second day of 1601 to 9990. No file has a date outside this range.
const DATES: RangeInclusive<Micros> = -11_644_387_200_000_000..=253_086_768_000_000_000;
/// Everything keeps counts in 32 bits.
const MAX_COUNT: i64 = i32::MAX as i64;
/// A regex that counts more folders than this grows too large.
const MAX_DEPTH: i64 = 200;

pub fn print(
    property: Property,
    range: &RangeInclusive<i64>,
    scopes: &[String],
    syntax: &Syntax,
) -> Bounds {
    let count = |function, cost| number(function, range, MAX_COUNT, cost);
    let date = |function, cost| date(function, range, syntax, cost);
    Bounds::exact(match property {
        Property::Depth => return depth(range, scopes),
        Property::Size => number("size:", range, i64::MAX, Cost::Column),
        Property::NameLength => count("len:", Cost::Column),
        Property::Children => count("childcount:", Cost::Slow),
        Property::ChildFiles => count("childfilecount:", Cost::Slow),
        Property::ChildFolders => count("childfoldercount:", Cost::Slow),
        Property::Modified => date("dm:", Cost::Column),
        Property::Created => date("dc:", Cost::Metadata),
        Property::Accessed => date("da:", Cost::Metadata),
        Property::RecentChange => date("rc:", Cost::Column),
    })
}

/// Without a unit, since the two versions round units differently.
fn number(function: &str, range: &RangeInclusive<i64>, max: i64, cost: Cost) -> Expr {
    match (*range.start().max(&0), *range.end()) {
        (low, high) if low > high.min(max) => Expr::NOTHING,
        (low, high) if high >= max => Expr::term(format!("{function}>={low}"), cost),
        (low, high) => Expr::term(format!("{function}{low}..{high}"), cost),
    }
}

fn date(function: &str, range: &RangeInclusive<Micros>, syntax: &Syntax, cost: Cost) -> Expr {
    let (low, high) = (*range.start().max(DATES.start()), *range.end().min(DATES.end()));
    let (Ok(first), Ok(last), true) =
        (Timestamp::from_microsecond(low), Timestamp::from_microsecond(high), low <= high)
    else {
        return Expr::NOTHING;
    };
    let [from, to] = match syntax {
        Syntax::V15 => {
            let ticks = |time| to_filetime(time).unwrap_or_default();
            [ticks(low).to_string(), (ticks(high) + 9).to_string()]
        }
        Syntax::V14(zone) => {
            [first, last].map(|at| zone.to_datetime(at).strftime("%Y-%m-%dT%H:%M:%S").to_string())
        }
    };
    let text = match (low > *DATES.start(), high < *DATES.end()) {
        (_, false) => format!("{function}>={from}"),
        (false, true) => format!("{function}<={to}"),
        (true, true) => format!("{function}{from}..{to}"),
    };
    Expr::term(text, cost)
}

/// Everything's `depth:` counts from wherever its index begins, so this counts separators.
fn depth(range: &RangeInclusive<i64>, scopes: &[String]) -> Bounds {
    if scopes.is_empty() {
        return separators(*range.start().max(&0), *range.end());
    }
    Bounds::any(scopes.iter().map(|scope| {
        let above = scope.matches('\\').count() as i64 - 1;
        match (*range.start().max(&1), *range.end()) {
            (1, 1) => {
                let parent = format!("diacritics:parent:{}", quote::text(scope));
                Bounds::exact(Expr::term(parent, Cost::Path))
            }
            (low, high) => Bounds::all([
                Bounds::exact(paths::inside(scope)),
                separators(low.saturating_add(above), high.saturating_add(above)),
            ]),
        }
    }))
}

fn separators(low: i64, high: i64) -> Bounds {
    if low > high {
        return Bounds::exact(Expr::NOTHING);
    }
    let max = if high <= MAX_DEPTH { high.to_string() } else { String::new() };
    let regex = format!(r#"regex:path:"^(?:[^\\]*\\){{{},{max}}}[^\\]*$""#, low.min(MAX_DEPTH));
    let term = Expr::term(regex, Cost::Slow);
    let is_exact = low <= MAX_DEPTH && (high <= MAX_DEPTH || high >= MAX_COUNT);
    if is_exact { Bounds::exact(term) } else { Bounds::inexact(term) }
}
