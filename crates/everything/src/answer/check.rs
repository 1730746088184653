//! Tests candidates against the part of a filter that Everything could only come near.
//!
//! A term in that part which a row cannot answer, such as `content:` in `project:|content:x`,
//! becomes a query of its own, and the test is then whether its reply holds the row.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use everfind_query::{CancelToken, Scratch, stem, utf16_length};
use everfind_query::{Error, Field, Filter, Flags, Matcher, Property, RawPath, Relation, Row};

use super::Inquiry;
use crate::query::{self, Expr};
use crate::transport::field;

pub enum Check {
    All(Vec<Check>),
    Any(Vec<Check>),
    Not(Box<Check>),
    Text(Field, Matcher),
    Flags(Flags),
    Number(Property, RangeInclusive<i64>),
    /// The row is one of these.
    Among(HashSet<RawPath>),
    /// Another entry of the row's folder is one of these, which are also counted by folder.
    Beside(HashSet<RawPath>, HashMap<RawPath, usize>),
}

/// Whether `filter` is one of the marks that only the [`RowClassifier`](crate::RowClassifier) knows.
pub fn is_mark(filter: &Filter) -> bool {
    matches!(filter, Filter::Flags(flags) if !Flags::ATTRIBUTES.contains(*flags))
}

impl Check {
    /// The test for the `candidates`, which Everything has already held to the exact terms.
    pub fn of_what_is_left(
        filter: &Filter,
        candidates: &Expr,
        inquiry: &Inquiry,
    ) -> Result<Check, Error> {
        match filter {
            _ if inquiry.printer.print(filter).is_exact() => Ok(Check::All(Vec::new())),
            Filter::All(parts) => {
                let left =
                    parts.iter().map(|part| Check::of_what_is_left(part, candidates, inquiry));
                left.collect::<Result<_, _>>().map(Check::All)
            }
            _ => Check::new(filter, candidates, inquiry),
        }
    }

    fn new(filter: &Filter, candidates: &Expr, inquiry: &Inquiry) -> Result<Check, Error> {
        let each = |parts: &[Filter]| -> Result<Vec<Check>, Error> {
            parts.iter().map(|part| Check::new(part, candidates, inquiry)).collect()
        };
        let is_unknown =
            inquiry.printer.passes_unknown_functions && query::is_unknown_function(filter);
        Ok(match filter {
            Filter::All(parts) => Check::All(each(parts)?),
            Filter::Any(parts) => Check::Any(each(parts)?),
            Filter::Not(inner) => Check::Not(Box::new(Check::new(inner, candidates, inquiry)?)),
            Filter::Text(field, pattern) if *field != Field::Content && !is_unknown => {
                inquiry.cancel.check()?;
                Check::Text(*field, inquiry.budget.borrow_mut().compile(*field, pattern)?)
            }
            Filter::Flags(flags) => Check::Flags(*flags),
            Filter::Number(property, range) if !counts_children(*property) => {
                Check::Number(*property, range.clone())
            }
            _ => match (inquiry.printer.print(filter), filter) {
                (printed, _) if printed.is_exact() => {
                    let query = Expr::all([candidates.clone(), printed.wide]);
                    let rows = inquiry.candidates(&query, field::PATH)?;
                    Check::Among(rows.into_iter().map(|row| row.path).collect())
                }
                (_, Filter::Related(relation, inner)) => {
                    related(*relation, inquiry.matches(inner)?)
                }
                _ => {
                    return Err(Error::Unsupported(
                        "this Everything cannot match contents in that way; \
                         use plain text or `regex:content:`"
                            .into(),
                    ));
                }
            },
        })
    }

    /// The fields that the rows must have.
    pub fn fields(&self) -> u32 {
        match self {
            Check::All(parts) | Check::Any(parts) => {
                parts.iter().fold(0, |all, part| all | part.fields())
            }
            Check::Not(inner) => inner.fields(),
            Check::Flags(flags) if flags.intersects(Flags::ATTRIBUTES - Flags::FOLDER) => {
                field::ATTRIBUTES
            }
            Check::Number(Property::Size, _) => field::SIZE,
            Check::Number(Property::Modified, _) => field::MODIFIED,
            Check::Number(Property::Created, _) => field::CREATED,
            Check::Number(Property::Accessed, _) => field::ACCESSED,
            _ => 0,
        }
    }

    pub fn retain(&self, rows: &mut Vec<Row>, cancel: &CancelToken) -> Result<(), Error> {
        let mut scratch = Scratch::default();
        rows.retain(|row| cancel.check().is_ok() && self.holds(row, &mut scratch, cancel));
        cancel.check().and_then(|()| self.was_sure())
    }

    fn was_sure(&self) -> Result<(), Error> {
        match self {
            Check::All(parts) | Check::Any(parts) => parts.iter().try_for_each(Check::was_sure),
            Check::Not(inner) => inner.was_sure(),
            Check::Text(_, matcher) => matcher.check(),
            _ => Ok(()),
        }
    }

    fn holds(&self, row: &Row, scratch: &mut Scratch, cancel: &CancelToken) -> bool {
        match self {
            Check::All(parts) => parts.iter().all(|part| part.holds(row, scratch, cancel)),
            Check::Any(parts) => parts.iter().any(|part| part.holds(row, scratch, cancel)),
            Check::Not(inner) => !inner.holds(row, scratch, cancel),
            Check::Text(field, matcher) => text(row, *field)
                .is_some_and(|text| matcher.is_match_or_stop(text, scratch, cancel)),
            Check::Flags(flags) => row.flags.contains(*flags),
            Check::Number(property, range) => {
                number(row, *property).is_some_and(|n| range.contains(&n))
            }
            Check::Among(paths) => paths.contains(&row.path),
            Check::Beside(paths, counts) => {
                let here = counts.get(&parent(&row.path)).copied().unwrap_or(0);
                here > usize::from(paths.contains(&row.path))
            }
        }
    }
}

pub fn counts_children(property: Property) -> bool {
    matches!(property, Property::Children | Property::ChildFiles | Property::ChildFolders)
}

pub fn parent(path: &RawPath) -> RawPath {
    path.split().0.into()
}

/// The folders above a row and below its scope, innermost first.
pub fn ancestors(row: &Row) -> impl Iterator<Item = RawPath> {
    let above = std::iter::successors(Some(parent(&row.path)), |path| Some(parent(path)));
    above.take(row.depth.saturating_sub(1) as usize)
}

fn related(relation: Relation, relatives: Vec<Row>) -> Check {
    match relation {
        Relation::Child => Check::Among(relatives.iter().map(|row| parent(&row.path)).collect()),
        Relation::Descendant => Check::Among(relatives.iter().flat_map(ancestors).collect()),
        Relation::Sibling => {
            let mut counts = HashMap::new();
            relatives.iter().for_each(|row| *counts.entry(parent(&row.path)).or_default() += 1);
            Check::Beside(relatives.into_iter().map(|row| row.path).collect(), counts)
        }
    }
}

fn text(row: &Row, field: Field) -> Option<&[u8]> {
    let ((folder, name), is_folder) = (row.path.split(), row.flags.is_folder());
    match field {
        Field::Name => Some(name),
        Field::Stem => Some(stem(name, is_folder)),
        Field::Extension => (!is_folder).then(|| row.extension()),
        Field::Path => Some(row.path.as_bytes()),
        Field::RelativePath => Some(row.relative_path()),
        Field::ParentName => folder.rsplit(|byte| *byte == RawPath::SEPARATOR).next(),
        Field::Content => None,
    }
}

fn number(row: &Row, property: Property) -> Option<i64> {
    match property {
        Property::Size => row.size?.try_into().ok(),
        Property::Modified => row.modified,
        Property::Created => row.created,
        Property::Accessed => row.accessed,
        Property::NameLength => Some(utf16_length(row.path.name()) as i64),
        Property::Depth => Some(row.depth.into()),
        Property::Children | Property::ChildFiles | Property::ChildFolders => None,
    }
}
