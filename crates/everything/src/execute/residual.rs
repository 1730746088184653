//! Finds the matches of a filter that Everything can only approximate.
//!
//! Everything returns candidates, and the residual filter is tested on them here. A term in it that
//! a row cannot answer, such as `content:` in `project:|content:x`, becomes a query of its own.

use everfind_query::{Columns, Error, Evaluator, EverythingError, Field, Filter, Resolved, Row};

use super::fetch::Fetcher;
use crate::query::{self, Expr};

/// Every visible match of `filter`.
pub fn matches(fetcher: &Fetcher, filter: &Filter) -> Result<Vec<Row>, Error> {
    let Fetcher { printer, search, cancel, .. } = fetcher;
    let query = Expr::all([printer.print(filter).superset, fetcher.visible.superset.clone()]);
    let residual = filter.residual(&|part| printer.print(part).is_exact());
    let evaluator: Evaluator =
        Evaluator::resolving(&residual, |part| resolve(fetcher, part, &query))?;
    let mut rows = fetcher.candidates(&query, fetcher.columns() | residual.columns())?;
    if filter.columns().intersects(Columns::PROJECT) {
        (fetcher.config.classify)(&mut rows, search, cancel)?;
    }
    evaluator.retain(&mut rows, cancel)?;
    Ok(rows)
}

/// Queries Everything for a term that a row alone cannot answer.
fn resolve<T>(
    fetcher: &Fetcher,
    term: &Filter,
    candidates: &Expr,
) -> Result<Option<Resolved<T>>, Error> {
    fetcher.cancel.check()?;
    let needs_query = match term {
        Filter::Text(Field::Content, _) | Filter::Related(..) | Filter::Foreign(_) => true,
        Filter::Number(property, _) => property.counts_children(),
        _ => fetcher.printer.passes_unknown_functions && query::is_unknown_function(term),
    };
    if !needs_query {
        return Ok(None);
    }
    Ok(Some(match (fetcher.printer.print(term), term) {
        (printed, _) if printed.is_exact() => {
            let query = Expr::all([candidates.clone(), printed.superset]);
            let rows = fetcher.candidates(&query, Columns::empty())?;
            Resolved::Paths(rows.into_iter().map(|row| row.path).collect())
        }
        (_, Filter::Related(relation, inner)) => {
            Resolved::Relatives(*relation, matches(fetcher, inner)?)
        }
        _ => return Err(EverythingError::ContentPattern.into()),
    }))
}
