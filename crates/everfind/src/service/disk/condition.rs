//! What is left of a filter to decide for each candidate.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use everfind_query::{Error, Filter, Micros, Property, RawPath, Row};

use super::content::Content;
use super::reads_contents;

/// Asks the backend which candidates match a filter that has no disk terms.
pub type Ask<'a> = dyn FnMut(Filter) -> Result<HashSet<RawPath>, Error> + 'a;

pub enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Among(HashSet<RawPath>),
    Created(RangeInclusive<Micros>),
    Accessed(RangeInclusive<Micros>),
    Content(Box<Content>),
}

impl Condition {
    pub fn new(filter: &Filter, ask: &mut Ask) -> Result<Condition, Error> {
        // Every candidate meets the indexed parts of the outermost AND already.
        let parts = match filter {
            Filter::All(parts) => parts.as_slice(),
            whole => std::slice::from_ref(whole),
        };
        Condition::on_disk(parts, ask).map(Condition::All)
    }

    /// The parts that read the disk, those that open files last.
    fn on_disk(parts: &[Filter], ask: &mut Ask) -> Result<Vec<Condition>, Error> {
        let mut parts: Vec<_> = parts.iter().filter(|part| part.reads_disk()).collect();
        parts.sort_by_key(|part| reads_contents(part));
        parts.into_iter().map(|part| Condition::mixed(part, ask)).collect()
    }

    fn mixed(filter: &Filter, ask: &mut Ask) -> Result<Condition, Error> {
        let mut each = |parts: &[Filter], join: fn(Vec<Filter>) -> Filter| {
            let indexed: Vec<_> = parts.iter().filter(|part| !part.reads_disk()).cloned().collect();
            let mut conditions = Condition::on_disk(parts, ask)?;
            if !indexed.is_empty() {
                conditions.insert(0, Condition::Among(ask(join(indexed))?));
            }
            Ok::<_, Error>(conditions)
        };
        Ok(match filter {
            Filter::All(parts) => Condition::All(each(parts, Filter::All)?),
            Filter::Any(parts) => Condition::Any(each(parts, Filter::Any)?),
            Filter::Not(inner) => Condition::Not(Box::new(Condition::mixed(inner, ask)?)),
            Filter::Number(Property::Created, range) => Condition::Created(range.clone()),
            Filter::Number(Property::Accessed, range) => Condition::Accessed(range.clone()),
            Filter::Text(_, pattern) => Condition::Content(Box::new(Content::new(pattern)?)),
            _ => return Err(Error::Unsupported("a relative cannot be tested on the disk".into())),
        })
    }

    /// Whether `row` meets it; `None` if that depends on something unknown. `holds` says whether
    /// the row's file has some content, and is called only where that can change the outcome.
    pub fn decide(
        &self,
        row: &Row,
        holds: &mut impl FnMut(&Content) -> Option<bool>,
    ) -> Option<bool> {
        match self {
            Condition::All(parts) | Condition::Any(parts) => {
                let decisive = matches!(self, Condition::Any(_));
                let mut outcome = Some(!decisive);
                for part in parts {
                    match part.decide(row, holds) {
                        Some(value) if value == decisive => return Some(decisive),
                        Some(_) => {}
                        None => outcome = None,
                    }
                }
                outcome
            }
            Condition::Not(inner) => inner.decide(row, holds).map(|value| !value),
            Condition::Among(paths) => Some(paths.contains(&row.path)),
            Condition::Created(range) => Some(range.contains(&row.created?)),
            Condition::Accessed(range) => Some(range.contains(&row.accessed?)),
            Condition::Content(_) if row.flags.is_folder() => Some(false),
            Condition::Content(content) => holds(content),
        }
    }
}
