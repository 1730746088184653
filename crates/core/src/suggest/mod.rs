//! Notes that say what the caller probably meant. A repair is proved by a further search.
//!
//! The answer itself is never changed. A repair searches the same visible set, so it can neither
//! invent a file nor give one away.

mod habits;
mod mistakes;
mod negation;
mod probe;
mod repair;
mod rewrite;
mod terms;
mod typos;

use std::time::Duration;

use everfind_query::language::Syntax;
use everfind_query::{Columns, Filter, Freshness, WaitLimits};

use crate::prepare::Preparer;
use crate::request::Request;
use crate::summary::Summary;
use probe::Probe;
pub use rewrite::as_fuzzy;

/// For all the further searches together.
const TIME: Duration = Duration::from_secs(3);
const MAX_QUERY_BYTES: usize = 400;

/// The notes for a search of `filter`, which came from `syntax` and gave `summary`.
pub fn notes(
    preparer: Preparer,
    request: &Request,
    syntax: &Syntax,
    filter: &Filter,
    summary: &Summary,
) -> Vec<String> {
    if request.options.regex || syntax.text.len() > MAX_QUERY_BYTES {
        return Vec::new();
    }
    let mut notes = habits::notes(syntax, summary.total > 0);
    let cancel = preparer.context.cancel().within(TIME);
    let wait_limits = WaitLimits::unchecked(TIME / 10);
    let probe = &Probe {
        preparer: Preparer { context: preparer.context.until(&cancel), wait_limits, ..preparer },
        conditions: &request.conditions,
        reads_disk: filter.columns().intersects(Columns::DISK),
    };
    notes.extend(match (summary.total, summary.freshness) {
        (1.., _) => negation::kept_contents(probe, syntax),
        (0, Freshness::Partial) if preparer.scopes.len() < 2 => None,
        (0, _) if notes.is_empty() => repair::repair(probe, &syntax.text, request.guesses),
        (0, _) => None,
    });
    notes
}
