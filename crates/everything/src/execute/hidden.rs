//! Keeps entries under a `deny` or `exclude` rule out of what other entries show.
//!
//! Leaving them out of the rows is not enough: Everything still counts them in a folder's size and
//! children, and `child:` would spell out their names. So a search that could reveal them first
//! fetches the outermost hidden entries, and subtracts them.

use std::collections::{BTreeMap, BTreeSet};

use everfind_query::{
    Columns, Error, EverythingError, Field, Filter, Flags, Gap, PathRule, Property, RawPath, Row,
    Rules, SortKey, Warning,
};

use super::fetch::Fetcher;
use super::residual;
use crate::query::{self, Expr};
use crate::transport::message::Request;

/// The most outermost hidden entries that are fetched.
const MAX_ENTRIES: usize = 25_000;
/// The most folders whose corrected size or count one term spells out.
const MAX_CORRECTIONS: usize = 100;
/// Excluded entries that a warning names.
const MAX_EXAMPLES: usize = 3;

/// The outermost hidden entries in the scopes, fetched when they first matter.
#[derive(Debug, Default)]
pub struct HiddenEntries(Option<Vec<Row>>);

impl HiddenEntries {
    pub fn any_found(&self) -> bool {
        self.0.as_ref().is_some_and(|rows| !rows.is_empty())
    }

    /// `filter`, with each range of sizes or counts shifted by what each folder hides.
    pub fn adjust(&mut self, fetcher: &Fetcher, filter: &Filter) -> Result<Filter, Error> {
        let mut each = |parts: &[Filter]| -> Result<Vec<Filter>, Error> {
            parts.iter().map(|part| self.adjust(fetcher, part)).collect()
        };
        Ok(match filter {
            Filter::All(parts) => Filter::All(each(parts)?),
            Filter::Any(parts) => Filter::Any(each(parts)?),
            Filter::Not(inner) => !self.adjust(fetcher, inner)?,
            Filter::Related(relation, inner) => {
                self.entries(fetcher)?;
                Filter::Related(*relation, Box::new(self.adjust(fetcher, inner)?))
            }
            // Hidden entries still make a folder non-empty. Everything does not follow links, so a
            // link only looks empty.
            Filter::Number(Property::Children, range) if *range.end() == 0 => {
                Filter::All(vec![filter.clone(), !Filter::Flags(Flags::LINK)])
            }
            Filter::Number(Property::Size, _) if wants_only_files(&fetcher.search.filter) => {
                filter.clone()
            }
            Filter::Number(property, range)
                if *property == Property::Size || property.counts_children() =>
            {
                let excess = self.excess(fetcher, *property)?;
                if excess.len() > MAX_CORRECTIONS {
                    return Err(EverythingError::TooManyHidden.into());
                }
                let folders = Filter::Any(excess.keys().map(query::exactly).collect());
                let shifted = excess.iter().map(|(folder, by)| {
                    let range =
                        range.start().max(&0).saturating_add(*by)..=range.end().saturating_add(*by);
                    Filter::All(vec![query::exactly(folder), Filter::Number(*property, range)])
                });
                let mut parts: Vec<_> = shifted.collect();
                parts.push(Filter::All(vec![filter.clone(), !folders]));
                if *property == Property::Size && *range.end() == 0 {
                    let unmeasured = self.unmeasured(fetcher)?;
                    let unmeasured = Filter::Any(unmeasured.iter().map(query::exactly).collect());
                    Filter::All(vec![Filter::Any(parts), !unmeasured])
                } else {
                    Filter::Any(parts)
                }
            }
            _ => filter.clone(),
        })
    }

    /// The folders whose size would be 0 only because of hidden entries: those above an excluded
    /// entry, or above denied entries that have no visible sibling.
    fn unmeasured(&mut self, fetcher: &Fetcher) -> Result<BTreeSet<RawPath>, Error> {
        let counts = self.excess(fetcher, Property::Children)?;
        if counts.len() > MAX_CORRECTIONS {
            return Err(EverythingError::TooManyHidden.into());
        }
        let only_hidden = counts.iter().map(|(folder, &count)| {
            Filter::All(vec![
                query::exactly(folder),
                Filter::Number(Property::Children, count..=count),
            ])
        });
        let only_hiding = residual::matches(fetcher, &Filter::Any(only_hidden.collect()))?;
        let denied = Rules::new(&fetcher.search.denied)?;
        let excluded =
            self.entries(fetcher)?.iter().filter(|row| denied.covering(&row.path).is_none());
        let above = only_hiding.iter().chain(excluded).flat_map(Row::ancestors).map(RawPath::from);
        Ok(above.chain(only_hiding.iter().map(|row| row.path.clone())).collect())
    }

    /// Whether Everything's order by size would reveal the size of hidden entries.
    pub fn affects_order(&mut self, fetcher: &Fetcher) -> Result<bool, Error> {
        let search = fetcher.search;
        Ok(search.sort.key == SortKey::Size
            && !wants_only_files(&search.filter)
            && !self.excess(fetcher, Property::Size)?.is_empty())
    }

    pub fn correct_sizes(&mut self, fetcher: &Fetcher, rows: &mut [Row]) -> Result<(), Error> {
        if rows.iter().any(|row| row.flags.is_folder() && row.size.is_some()) {
            let excess = self.excess(fetcher, Property::Size)?;
            for row in rows {
                let bytes = excess.get(&row.path).map_or(0, |bytes| bytes.unsigned_abs());
                row.size = row.size.map(|size| size.saturating_sub(bytes));
            }
        }
        Ok(())
    }

    /// By how much Everything overstates `property`, for each folder where it does.
    fn excess(
        &mut self,
        fetcher: &Fetcher,
        property: Property,
    ) -> Result<BTreeMap<RawPath, i64>, Error> {
        let mut excess = BTreeMap::<RawPath, i64>::new();
        for row in self.entries(fetcher)? {
            let (amount, folders) = match (property, row.flags.is_folder()) {
                (Property::Size, _) => (row.size.unwrap_or(0).try_into().unwrap_or(0), usize::MAX),
                (Property::ChildFiles, true) | (Property::ChildFolders, false) => continue,
                _ => (1, 1),
            };
            for folder in row.ancestors().take(folders).filter(|_| amount > 0) {
                let sum = excess.entry(folder.into()).or_default();
                *sum = sum.saturating_add(amount);
            }
        }
        Ok(excess)
    }

    fn entries(&mut self, fetcher: &Fetcher) -> Result<&[Row], Error> {
        if self.0.is_none() {
            self.0 = Some(outermost(fetcher, &fetcher.rules)?);
        }
        Ok(self.0.as_deref().unwrap_or_default())
    }
}

/// The warning that `exclude` rules left something out.
pub fn excluded(fetcher: &Fetcher) -> Result<Option<Warning>, Error> {
    let denied = Rules::new(&fetcher.search.denied)?;
    let mut rows = outermost(fetcher, &fetcher.search.excluded)?;
    rows.retain(|row| denied.covering(&row.path).is_none());
    let count = rows.len() as u64;
    let examples = rows.into_iter().take(MAX_EXAMPLES).map(|row| row.path).collect();
    Ok((count > 0).then_some(Warning::Gap { kind: Gap::Excluded, count, examples }))
}

/// What `rules` match in the scopes, outside of anything that is hidden already.
fn outermost(fetcher: &Fetcher, rules: &[PathRule]) -> Result<Vec<Row>, Error> {
    let (all_rules, compiled) = (&fetcher.rules, &fetcher.compiled_rules);
    let filter = Filter::All(vec![query::matches(rules), !query::below_matches(all_rules)]);
    let query = Expr::all([fetcher.printer.print(&filter).superset, fetcher.printer.scope()]);
    let reply = fetcher.page(&query, (Columns::SIZE, Request::BY_NAME), 0..MAX_ENTRIES)?;
    if reply.total as usize > MAX_ENTRIES {
        return Err(EverythingError::TooManyHidden.into());
    }
    let rows = reply.items.into_iter().filter_map(|item| fetcher.in_scope(item));
    let is_outermost = |row: &Row| {
        compiled.covering(&row.path).is_some()
            && compiled.covering(&row.path.split().0.into()).is_none()
    };
    Ok(rows.filter(is_outermost).collect())
}

/// Whether `filter` clearly matches no folder.
fn wants_only_files(filter: &Filter) -> bool {
    match filter {
        Filter::All(parts) => parts.iter().any(wants_only_files),
        Filter::Any(parts) => parts.iter().all(wants_only_files),
        Filter::Not(inner) => **inner == Filter::Flags(Flags::FOLDER),
        Filter::Text(field, _) => *field == Field::Extension,
        _ => false,
    }
}
