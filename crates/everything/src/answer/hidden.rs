//! Keeps entries under a `deny` or `exclude` rule out of what other entries show.
//!
//! Leaving them out of the rows is not enough: Everything still counts them in a folder's size and
//! children, and `child:` would spell out their names. So a search that could tell first fetches
//! the outermost hidden entries, and takes them off again.

use std::collections::{BTreeMap, BTreeSet};

use everfind_query::{Error, Filter, Flags, Gap, PathRule, Property, RawPath, Row, Warning};
use everfind_query::{Rules, SortKey};

use super::check::{ancestors, counts_children, parent};
use super::{Inquiry, wants_only_files};
use crate::query::{self, Expr};
use crate::transport::{Request, field};

/// The most outermost hidden entries that are fetched.
const MAX_ENTRIES: usize = 25_000;
/// The most folders whose corrected size or count one term spells out.
const MAX_CORRECTIONS: usize = 100;
/// Excluded entries that a note names.
const EXAMPLES: usize = 3;

/// The outermost hidden entries in the scopes, fetched when they first matter.
#[derive(Debug, Default)]
pub struct Hidden(Option<Vec<Row>>);

impl Hidden {
    pub fn is_known_to_exist(&self) -> bool {
        self.0.as_ref().is_some_and(|rows| !rows.is_empty())
    }

    /// `filter`, with each range of sizes or counts moved by what a folder hides.
    pub fn discount(&mut self, inquiry: &Inquiry, filter: &Filter) -> Result<Filter, Error> {
        let mut each = |parts: &[Filter]| -> Result<Vec<Filter>, Error> {
            parts.iter().map(|part| self.discount(inquiry, part)).collect()
        };
        Ok(match filter {
            Filter::All(parts) => Filter::All(each(parts)?),
            Filter::Any(parts) => Filter::Any(each(parts)?),
            Filter::Not(inner) => !self.discount(inquiry, inner)?,
            Filter::Related(relation, inner) => {
                self.entries(inquiry)?;
                Filter::Related(*relation, Box::new(self.discount(inquiry, inner)?))
            }
            // A folder is not empty for its entries being hidden. Everything enters no link.
            Filter::Number(Property::Children, range) if *range.end() == 0 => {
                Filter::All(vec![filter.clone(), !Filter::Flags(Flags::LINK)])
            }
            Filter::Number(Property::Size, _) if wants_only_files(&inquiry.search.filter) => {
                filter.clone()
            }
            Filter::Number(property, range)
                if *property == Property::Size || counts_children(*property) =>
            {
                let excess = self.excess(inquiry, *property)?;
                if excess.len() > MAX_CORRECTIONS {
                    return Err(too_many());
                }
                let folders = Filter::Any(excess.keys().map(query::exactly).collect());
                let moved = excess.iter().map(|(folder, by)| {
                    let range =
                        range.start().max(&0).saturating_add(*by)..=range.end().saturating_add(*by);
                    Filter::All(vec![query::exactly(folder), Filter::Number(*property, range)])
                });
                let mut parts: Vec<_> = moved.collect();
                parts.push(Filter::All(vec![filter.clone(), !folders]));
                if *property == Property::Size && *range.end() == 0 {
                    let unmeasured = self.unmeasured(inquiry)?;
                    let unmeasured = Filter::Any(unmeasured.iter().map(query::exactly).collect());
                    Filter::All(vec![Filter::Any(parts), !unmeasured])
                } else {
                    Filter::Any(parts)
                }
            }
            _ => filter.clone(),
        })
    }

    /// The folders whose size of 0 would be a mistake: those above an excluded entry, or above
    /// denied entries that have no visible sibling.
    fn unmeasured(&mut self, inquiry: &Inquiry) -> Result<BTreeSet<RawPath>, Error> {
        let counts = self.excess(inquiry, Property::Children)?;
        if counts.len() > MAX_CORRECTIONS {
            return Err(too_many());
        }
        let only_hidden = counts.iter().map(|(folder, &count)| {
            Filter::All(vec![
                query::exactly(folder),
                Filter::Number(Property::Children, count..=count),
            ])
        });
        let hollow = inquiry.matches(&Filter::Any(only_hidden.collect()))?;
        let denied = Rules::new(&inquiry.search.denied)?;
        let excluded =
            self.entries(inquiry)?.iter().filter(|row| denied.covering(&row.path).is_none());
        let above = hollow.iter().chain(excluded).flat_map(ancestors);
        Ok(above.chain(hollow.iter().map(|row| row.path.clone())).collect())
    }

    /// Whether Everything's order by size would give hidden bytes away.
    pub fn upsets_order(&mut self, inquiry: &Inquiry) -> Result<bool, Error> {
        let search = inquiry.search;
        Ok(search.sort.key == SortKey::Size
            && !wants_only_files(&search.filter)
            && !self.excess(inquiry, Property::Size)?.is_empty())
    }

    pub fn correct_sizes(&mut self, inquiry: &Inquiry, rows: &mut [Row]) -> Result<(), Error> {
        if rows.iter().any(|row| row.flags.is_folder() && row.size.is_some()) {
            let excess = self.excess(inquiry, Property::Size)?;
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
        inquiry: &Inquiry,
        property: Property,
    ) -> Result<BTreeMap<RawPath, i64>, Error> {
        let mut excess = BTreeMap::<RawPath, i64>::new();
        for row in self.entries(inquiry)? {
            let (amount, folders) = match (property, row.flags.is_folder()) {
                (Property::Size, _) => (row.size.unwrap_or(0).try_into().unwrap_or(0), usize::MAX),
                (Property::ChildFiles, true) | (Property::ChildFolders, false) => continue,
                _ => (1, 1),
            };
            for folder in ancestors(row).take(folders).filter(|_| amount > 0) {
                let sum = excess.entry(folder).or_default();
                *sum = sum.saturating_add(amount);
            }
        }
        Ok(excess)
    }

    fn entries(&mut self, inquiry: &Inquiry) -> Result<&[Row], Error> {
        if self.0.is_none() {
            self.0 = Some(outermost(inquiry, &inquiry.rules.0)?);
        }
        Ok(self.0.as_deref().unwrap_or_default())
    }
}

/// The note that `exclude` rules left something out.
pub fn excluded(inquiry: &Inquiry) -> Result<Option<Warning>, Error> {
    let denied = Rules::new(&inquiry.search.denied)?;
    let mut rows = outermost(inquiry, &inquiry.search.excluded)?;
    rows.retain(|row| denied.covering(&row.path).is_none());
    let count = rows.len() as u64;
    let examples = rows.into_iter().take(EXAMPLES).map(|row| row.path).collect();
    Ok((count > 0).then_some(Warning::Gap { kind: Gap::Excluded, count, examples }))
}

/// What `rules` match in the scopes, outside of anything that is hidden already.
fn outermost(inquiry: &Inquiry, rules: &[PathRule]) -> Result<Vec<Row>, Error> {
    let (all_rules, compiled) = &inquiry.rules;
    let filter = Filter::All(vec![query::matches(rules), !query::below_matches(all_rules)]);
    let query = Expr::all([inquiry.printer.print(&filter).wide, inquiry.printer.scope()]);
    let list =
        inquiry.ask(&query, (field::PATH | field::SIZE, Request::BY_NAME), 0..MAX_ENTRIES)?;
    if list.total as usize > MAX_ENTRIES {
        return Err(too_many());
    }
    let rows = list.items.into_iter().filter_map(|item| inquiry.in_scope(item));
    let is_outermost = |row: &Row| {
        compiled.covering(&row.path).is_some() && compiled.covering(&parent(&row.path)).is_none()
    };
    Ok(rows.filter(is_outermost).collect())
}

fn too_many() -> Error {
    Error::Unsupported(
        "under these `deny` and `exclude` rules, Everything cannot give the sizes or children of \
         folders here; add `file:`, narrow the scope, or set EVERYTHING_MCP_BACKEND=index"
            .into(),
    )
}
