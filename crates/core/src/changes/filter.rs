//! Tests a query on what an entry was and on what it is.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use everfind_live::Difference;
use everfind_query::{
    Dupes, Evaluator, Filter, Meta, Micros, Property, RawPath, Resolved, Row, Search,
    SearchSummary, Warning,
};

use crate::context::Context;
use crate::error::Result;
use crate::prepare::narrowed;
use crate::search::execute;

/// A term that a row cannot answer.
enum Term {
    ChangeTime(RangeInclusive<Micros>),
    /// Searches have found the entries that it holds for, and those that it fails for. It does
    /// neither for one that is gone or could not be read.
    Found([HashSet<RawPath>; 2]),
}

/// Whether each of the differences matches, before or after. The warnings of any further searches
/// go to `summary`.
pub fn matches(
    context: Context,
    search: &Search,
    differences: &[(RawPath, Difference)],
    summary: &mut SearchSummary,
) -> Result<Vec<bool>> {
    let Some(earliest) = differences.iter().map(|(_, it)| it.time).min() else {
        return Ok(Vec::new());
    };
    let mut find = |filter, dupes| -> Result<HashSet<_>> {
        let mut rows = Vec::<Row>::new();
        let search = Search {
            filter,
            dupes,
            wait_limits: search.wait_limits,
            ..context.search(&search.scopes, Filter::NOTHING)
        };
        for warning in execute(context, &search, &mut rows)?.warnings {
            if !matches!(warning, Warning::JournalBegins(..)) {
                summary.add_once(warning);
            }
        }
        Ok(rows.into_iter().map(|row| row.path).collect())
    };
    if !search.dupes.is_empty() {
        let found = find(search.filter.clone(), search.dupes)?;
        return Ok(differences.iter().map(|(path, _)| found.contains(path)).collect());
    }

    // So that only files that changed are opened.
    let has_journal = context.has_journal(search)?;
    let times = [Some(Property::Modified), has_journal.then_some(Property::RecentChange)];
    let recent =
        times.into_iter().flatten().map(|time| Filter::Number(time, earliest..=Micros::MAX));
    let candidates = [
        Filter::Any(recent.collect()),
        search.filter.pushdown(&|it| !it.contains(&needs_search) && !it.contains(&is_change_time)),
    ];
    let is_negated = search
        .filter
        .contains(&|it| matches!(it, Filter::Not(inner) if inner.contains(&needs_search)));
    let mut failure = None;
    let evaluator = Evaluator::resolving(&search.filter, |part| {
        Ok(match part {
            Filter::Number(Property::RecentChange, range) => Some(Term::ChangeTime(range.clone())),
            _ if needs_search(part) => {
                let opposite = is_negated.then(|| !part.clone());
                Some(Term::Found([Some(part.clone()), opposite].map(|wanted| {
                    let found = wanted.map(|it| find(narrowed(it, &candidates), Dupes::empty()));
                    found
                        .and_then(|it| it.map_err(|error| failure = Some(error)).ok())
                        .unwrap_or_default()
                })))
            }
            _ => None,
        }
        .map(Resolved::Deferred))
    })?;
    failure.map_or(Ok(()), Err)?;

    let mut row = Row::default();
    let matches = differences.iter().map(|(path, difference)| {
        let holds = |meta: &Meta| {
            describe(&mut row, path, meta, search);
            let test = |term: &Term| match term {
                Term::ChangeTime(range) => Some(range.contains(&difference.time)),
                Term::Found(sets) => sets.iter().position(|it| it.contains(path)).map(|at| at == 0),
            };
            evaluator.evaluate(&row, context.cancel(), test) == Some(true)
        };
        difference.after.iter().chain(&difference.before).any(holds)
    });
    let matches = matches.collect();
    context.cancel().check().and_then(|()| evaluator.check())?;
    Ok(matches)
}

/// Whether it is a term about an entry's contents, relatives or other times.
pub fn needs_search(term: &Filter) -> bool {
    match term {
        Filter::All(_) | Filter::Any(_) | Filter::Not(_) => false,
        Filter::Related(..) | Filter::Foreign(_) => true,
        Filter::Number(property, _) if property.counts_children() => true,
        _ => term.reads_disk(),
    }
}

fn is_change_time(term: &Filter) -> bool {
    matches!(term, Filter::Number(Property::RecentChange, _))
}

fn describe(row: &mut Row, path: &RawPath, meta: &Meta, search: &Search) {
    let below = search.scopes.iter().rev().find_map(|scope| path.below(&scope.path));
    let folders =
        below.unwrap_or(path.as_bytes()).iter().filter(|&&byte| byte == RawPath::SEPARATOR);
    row.path.0.clone_from(&path.0);
    (row.flags, row.depth, row.modified) =
        (meta.flags, folders.count() as u32 + 1, meta.known_time());
    // A folder's size may include denied files.
    row.size = meta.known_size().filter(|_| !meta.flags.is_folder());
}
