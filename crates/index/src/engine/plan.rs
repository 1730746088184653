//! A filter compiled into steps, cheapest first, each of which narrows a set of entries.

use std::ops::RangeInclusive;

use everfind_query::fuzzy::Fuzzy;
use everfind_query::{
    CancelToken, Error, Field, Filter, Flags, Matcher, PatternBudget, Property, Relation,
};

use super::set::EntrySet;
use super::terms::{flags, fuzzy, names, numbers, paths, relatives};
use super::view::View;

pub enum Plan {
    All(Vec<Plan>),
    Any(Vec<Plan>),
    Not(Box<Plan>),
    Flags(Flags),
    /// Alternatives, which one pass over the column answers together.
    Extensions(Vec<Matcher>),
    Name(Matcher),
    Stem(Matcher),
    ParentName(Matcher),
    Path(Field, Matcher),
    Fuzzy(Fuzzy),
    Number(Property, RangeInclusive<i64>),
    Related(Relation, Box<Plan>),
}

pub fn supports(filter: &Filter) -> Result<(), Error> {
    match filter {
        Filter::All(parts) | Filter::Any(parts) => parts.iter().try_for_each(supports),
        Filter::Not(inner) | Filter::Related(_, inner) => supports(inner),
        Filter::Foreign(term) => Err(Error::ForeignTerm(term.clone())),
        _ if filter.reads_disk() => Err(Error::NotIndexed),
        _ => Ok(()),
    }
}

impl Plan {
    pub fn new(filter: &Filter, cancel: &CancelToken) -> Result<Plan, Error> {
        Plan::compile(filter, &mut PatternBudget::default(), cancel)
    }

    fn compile(
        filter: &Filter,
        budget: &mut PatternBudget,
        cancel: &CancelToken,
    ) -> Result<Plan, Error> {
        let mut compile = |part| Plan::compile(part, budget, cancel);
        Ok(match filter {
            Filter::All(parts) => {
                Plan::All(Plan::in_order(parts.iter().map(compile).collect::<Result<_, _>>()?))
            }
            Filter::Any(parts) => {
                let (mut steps, mut extensions) = (Vec::new(), Vec::new());
                for part in parts {
                    match compile(part)? {
                        Plan::Extensions(matchers) => extensions.extend(matchers),
                        step => steps.push(step),
                    }
                }
                if !extensions.is_empty() {
                    steps.push(Plan::Extensions(extensions));
                }
                match <[Plan; 1]>::try_from(steps) {
                    Ok([only]) => only,
                    Err(steps) => Plan::Any(Plan::in_order(steps)),
                }
            }
            Filter::Not(inner) => Plan::Not(Box::new(compile(inner)?)),
            Filter::Text(field, pattern) => {
                cancel.check()?;
                let matcher = budget.compile(*field, pattern)?;
                match field {
                    Field::Name => Plan::Name(matcher),
                    Field::Stem => Plan::Stem(matcher),
                    Field::Extension => Plan::Extensions(vec![matcher]),
                    Field::Path | Field::RelativePath => Plan::Path(*field, matcher),
                    Field::ParentName => Plan::ParentName(matcher),
                    Field::Content => return Err(Error::NotIndexed),
                }
            }
            Filter::Fuzzy(words) => Plan::Fuzzy(Fuzzy::new(words)),
            Filter::Flags(flags) => Plan::Flags(*flags),
            Filter::Number(property, range) => Plan::Number(*property, range.clone()),
            Filter::Related(relation, inner) => Plan::Related(*relation, Box::new(compile(inner)?)),
            Filter::Foreign(_) => return Err(Error::NotIndexed),
        })
    }

    fn in_order(mut steps: Vec<Plan>) -> Vec<Plan> {
        steps.sort_by_cached_key(Plan::cost);
        steps
    }

    /// Lower for steps that are quick and leave little for the others.
    fn cost(&self) -> u8 {
        let has_trigram = |matcher: &Matcher| {
            matcher.required_literals().literals.iter().any(|literal| literal.len() >= 3)
        };
        match self {
            Plan::All(steps) | Plan::Any(steps) => steps.iter().map(Plan::cost).max().unwrap_or(0),
            Plan::Not(inner) => inner.cost() | 1,
            Plan::Flags(_) => 0,
            Plan::Extensions(_) => 2,
            Plan::Name(matcher) | Plan::Stem(matcher) if has_trigram(matcher) => 4,
            Plan::Number(Property::Size | Property::Modified | Property::RecentChange, _) => 6,
            Plan::Path(_, matcher) if matcher.plain().is_some() => 8,
            Plan::Name(_) | Plan::Stem(_) | Plan::ParentName(_) => 10,
            Plan::Number(..) => 12,
            Plan::Path(..) | Plan::Fuzzy(_) => 14,
            Plan::Related(..) => 16,
        }
    }

    /// Removes from `set` the entries that do not match.
    pub fn narrow(&self, view: &View, set: &mut EntrySet) -> Result<(), Error> {
        if set.is_empty() {
            return Ok(());
        }
        view.cancel.check()?;
        match self {
            Plan::All(steps) => steps.iter().try_for_each(|step| step.narrow(view, set))?,
            Plan::Any(steps) => {
                let mut unmatched = set.clone();
                for step in steps {
                    unmatched.subtract(&step.matches(view, &unmatched)?);
                }
                set.subtract(&unmatched);
            }
            Plan::Not(inner) => set.subtract(&inner.matches(view, set)?),
            Plan::Flags(flags) => flags::narrow_by_flags(view, set, *flags),
            Plan::Extensions(matchers) => names::narrow_by_extension(view, set, matchers)?,
            Plan::Name(matcher) => names::narrow(view, set, matcher)?,
            Plan::Stem(matcher) => names::narrow_by_stem(view, set, matcher)?,
            Plan::ParentName(matcher) => relatives::narrow_by_parent_name(view, set, matcher)?,
            Plan::Path(field, matcher) => paths::narrow(view, set, *field, matcher)?,
            Plan::Fuzzy(words) => fuzzy::narrow(view, set, words)?,
            Plan::Number(property, range) => {
                numbers::narrow_by_number(view, set, *property, range)?
            }
            Plan::Related(relation, inner) => {
                let matches = |view: &View| inner.matches(view, &view.visible);
                relatives::narrow(view, set, *relation, &matches)?;
            }
        }
        Ok(())
    }

    /// The matches among `candidates`.
    pub fn matches(&self, view: &View, candidates: &EntrySet) -> Result<EntrySet, Error> {
        let mut set = candidates.clone();
        self.narrow(view, &mut set)?;
        Ok(set)
    }
}
