//! Tests rows against a filter.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::ops::RangeInclusive;

use regex_automata::util::pool::Pool;

use crate::fuzzy::Fuzzy;
use crate::model::{extension, stem, utf16_length};
use crate::text::{Matcher, MatcherSet, PatternBudget, Scratch};
use crate::{CancelToken, Error, Field, Filter, Flags, Property, RawPath, Relation, Row};

/// With this many alternatives for one field, it pays to rule most of them out at once.
const MIN_SET_SIZE: usize = 4;

/// A [`Filter`] compiled for testing one row at a time, without allocating. `T` stands for a term
/// that the caller tests itself, such as `content:`.
#[derive(Debug)]
pub struct Evaluator<T = Infallible> {
    root: Node<T>,
    scratch: Pool<Scratch>,
}

/// The caller's answer to a part of a filter that a row alone cannot answer.
#[derive(Debug)]
pub enum Resolved<T> {
    /// The part holds for exactly these paths.
    Paths(HashSet<RawPath>),
    /// The part holds for the entries that have one of these rows as such a relative.
    Relatives(Relation, Vec<Row>),
    /// The caller tests each row, and gets this value back to do so.
    Deferred(T),
}

#[derive(Debug)]
enum Node<T> {
    All(Vec<Node<T>>),
    Any(Vec<Node<T>>),
    Not(Box<Node<T>>),
    Text(Field, Box<Matcher>),
    AnyText(Field, MatcherSet),
    Fuzzy(Fuzzy),
    Flags(Flags),
    Number(Property, RangeInclusive<i64>),
    Paths(HashSet<RawPath>),
    /// Another entry of the row's folder is one of these paths, which are also counted by folder.
    Siblings(HashSet<RawPath>, HashMap<RawPath, usize>),
    Deferred(T),
}

type Resolve<'a, T> = dyn FnMut(&Filter) -> Result<Option<Resolved<T>>, Error> + 'a;

impl Evaluator {
    /// Compiles a filter whose every term a row can answer.
    pub fn new(filter: &Filter) -> Result<Evaluator, Error> {
        Evaluator::resolving(filter, |_| Ok(None))
    }

    /// Whether a path matches a filter that tests only names and paths.
    pub fn matches_path(&self, path: &RawPath) -> bool {
        self.matches(path, &Row::default(), None)
    }

    /// Keeps the rows that match. A term does not hold for a row that lacks its value.
    pub fn retain(&self, rows: &mut Vec<Row>, cancel: &CancelToken) -> Result<(), Error> {
        rows.retain(|row| cancel.check().is_ok() && self.matches(&row.path, row, Some(cancel)));
        cancel.check().and_then(|()| self.check())
    }

    fn matches(&self, path: &RawPath, row: &Row, cancel: Option<&CancelToken>) -> bool {
        let scratch = &mut self.scratch.get();
        let candidate = Candidate { path, row, cancel, unknown_time: Some(false) };
        self.root.evaluate(&candidate, scratch, &mut |never| match *never {}) == Some(true)
    }
}

impl<T> Evaluator<T> {
    /// Compiles any filter. `resolve` is offered each part, outermost first. It must answer
    /// contents, relatives, child counts and Everything's own terms, and may answer any other part.
    pub fn resolving(
        filter: &Filter,
        mut resolve: impl FnMut(&Filter) -> Result<Option<Resolved<T>>, Error>,
    ) -> Result<Evaluator<T>, Error> {
        let root = Node::new(filter, &mut PatternBudget::default(), &mut resolve)?;
        Ok(Evaluator { root, scratch: Pool::new(Scratch::default) })
    }

    /// Whether `row` matches; `None` if that depends on a created or accessed time that the row
    /// lacks, or on a deferred term for which `test` gives `None`. `test` is not called once the
    /// outcome is certain. After a cancellation the result means nothing.
    pub fn evaluate(
        &self,
        row: &Row,
        cancel: &CancelToken,
        mut test: impl FnMut(&T) -> Option<bool>,
    ) -> Option<bool> {
        let candidate =
            Candidate { path: &row.path, row, cancel: Some(cancel), unknown_time: None };
        self.root.evaluate(&candidate, &mut self.scratch.get(), &mut test)
    }

    /// Fails if a regex backtracked too much on some row, which makes the results so far unsure.
    pub fn check(&self) -> Result<(), Error> {
        self.root.check()
    }
}

impl<T> Node<T> {
    fn new(
        filter: &Filter,
        budget: &mut PatternBudget,
        resolve: &mut Resolve<T>,
    ) -> Result<Self, Error> {
        let is_constant = *filter == Filter::EVERYTHING || *filter == Filter::NOTHING;
        if !is_constant && let Some(resolved) = resolve(filter)? {
            let node = Node::resolved(resolved);
            // A folder has no contents, so the caller is never asked to open one.
            return Ok(match filter {
                Filter::Text(Field::Content, _) => {
                    Node::All(vec![Node::Not(Box::new(Node::Flags(Flags::FOLDER))), node])
                }
                _ => node,
            });
        }
        let mut each = |parts: &[Filter]| -> Result<Vec<_>, Error> {
            parts.iter().map(|part| Node::new(part, budget, resolve)).collect()
        };
        Ok(match filter {
            Filter::All(parts) => Node::All(each(parts)?),
            Filter::Any(parts) => Node::any(each(parts)?),
            Filter::Not(inner) => Node::Not(Box::new(Node::new(inner, budget, resolve)?)),
            Filter::Text(Field::Content, _) => return Err(Error::NotIndexed),
            Filter::Text(field, pattern) => {
                Node::Text(*field, Box::new(budget.compile(*field, pattern)?))
            }
            Filter::Fuzzy(words) => Node::Fuzzy(Fuzzy::new(words)),
            Filter::Flags(flags) => Node::Flags(*flags),
            Filter::Number(property, range) if !property.counts_children() => {
                Node::Number(*property, range.clone())
            }
            Filter::Number(..) | Filter::Related(..) => return Err(Error::RelatedOnDisk),
            Filter::Foreign(term) => return Err(Error::ForeignTerm(term.clone())),
        })
    }

    /// The alternatives, with those that test the name or the path gathered into sets.
    fn any(parts: Vec<Self>) -> Self {
        let flatten = |part| if let Node::Any(inner) = part { inner } else { vec![part] };
        let mut parts: Vec<_> = parts.into_iter().flat_map(flatten).collect();
        for field in [Field::Path, Field::Name] {
            let is_member = |part: &Self| matches!(part, Node::Text(it, _) if *it == field);
            if parts.iter().filter(|part| is_member(part)).count() >= MIN_SET_SIZE {
                let mut set = MatcherSet::default();
                for part in parts.extract_if(.., |part| is_member(part)) {
                    if let Node::Text(_, matcher) = part {
                        set.push(*matcher);
                    }
                }
                parts.insert(0, Node::AnyText(field, set));
            }
        }
        Node::Any(parts)
    }

    fn resolved(resolved: Resolved<T>) -> Self {
        let parent = |row: &Row| RawPath::from(row.path.split().0);
        match resolved {
            Resolved::Paths(paths) => Node::Paths(paths),
            Resolved::Deferred(term) => Node::Deferred(term),
            Resolved::Relatives(Relation::Child, rows) => {
                Node::Paths(rows.iter().map(parent).collect())
            }
            Resolved::Relatives(Relation::Descendant, rows) => {
                Node::Paths(rows.iter().flat_map(Row::ancestors).map(RawPath::from).collect())
            }
            Resolved::Relatives(Relation::Sibling, rows) => {
                let mut counts = HashMap::new();
                rows.iter().for_each(|row| *counts.entry(parent(row)).or_default() += 1);
                Node::Siblings(rows.into_iter().map(|row| row.path).collect(), counts)
            }
        }
    }

    /// Kleene's three-valued logic, in which `None` is unknown.
    fn evaluate(
        &self,
        candidate: &Candidate,
        scratch: &mut Scratch,
        test: &mut impl FnMut(&T) -> Option<bool>,
    ) -> Option<bool> {
        let Candidate { path, row, cancel, .. } = *candidate;
        match self {
            Node::All(parts) | Node::Any(parts) => {
                let decisive = matches!(self, Node::Any(_));
                let mut outcome = Some(!decisive);
                for part in parts {
                    match part.evaluate(candidate, scratch, test) {
                        Some(value) if value == decisive => return Some(decisive),
                        Some(_) => {}
                        None => outcome = None,
                    }
                }
                outcome
            }
            Node::Not(inner) => inner.evaluate(candidate, scratch, test).map(|value| !value),
            Node::Text(field, matcher) => {
                let text = candidate.text(*field);
                Some(text.is_some_and(|text| matcher.is_match_or_give_up(text, scratch, cancel)))
            }
            Node::AnyText(field, set) => Some(candidate.text(*field).is_some_and(|text| {
                let mut matchers = set.candidates(text, scratch);
                matchers.any(|matcher| matcher.is_match_or_give_up(text, scratch, cancel))
            })),
            Node::Fuzzy(fuzzy) => {
                let relative = if row.depth > 0 { row.relative_path() } else { path.name() };
                Some(fuzzy.is_match(relative, &mut scratch.speller))
            }
            Node::Flags(flags) => Some(row.flags.contains(*flags)),
            Node::Number(property, range) => match (candidate.number(*property), property) {
                (None, Property::Created | Property::Accessed) => candidate.unknown_time,
                (number, _) => Some(number.is_some_and(|number| range.contains(&number))),
            },
            Node::Paths(paths) => Some(paths.contains(path)),
            Node::Siblings(paths, counts) => {
                let in_folder = counts.get(path.split().0).copied().unwrap_or(0);
                Some(in_folder > usize::from(paths.contains(path)))
            }
            Node::Deferred(term) => test(term),
        }
    }

    fn check(&self) -> Result<(), Error> {
        match self {
            Node::All(parts) | Node::Any(parts) => parts.iter().try_for_each(Node::check),
            Node::Not(inner) => inner.check(),
            Node::Text(_, matcher) => matcher.check(),
            Node::AnyText(_, set) => set.matchers().iter().try_for_each(Matcher::check),
            _ => Ok(()),
        }
    }
}

/// The entry being tested. Its path is apart from its row, so that a bare path needs no copy.
struct Candidate<'a> {
    path: &'a RawPath,
    row: &'a Row,
    cancel: Option<&'a CancelToken>,
    /// The value of a term about a created or accessed time that the row lacks.
    unknown_time: Option<bool>,
}

impl Candidate<'_> {
    fn text(&self, field: Field) -> Option<&[u8]> {
        let ((folder, name), is_folder) = (self.path.split(), self.row.flags.is_folder());
        match field {
            Field::Name => Some(name),
            Field::Stem => Some(stem(name, is_folder)),
            Field::Extension => (!is_folder).then(|| extension(name).unwrap_or_default()),
            Field::Path => Some(self.path.as_bytes()),
            Field::RelativePath => Some(self.row.relative_path()),
            Field::ParentName => folder.rsplit(|byte| *byte == RawPath::SEPARATOR).next(),
            Field::Content => None,
        }
    }

    fn number(&self, property: Property) -> Option<i64> {
        match property {
            Property::Size => self.row.size?.try_into().ok(),
            Property::Modified => self.row.modified,
            Property::Created => self.row.created,
            Property::Accessed => self.row.accessed,
            Property::NameLength => Some(utf16_length(self.path.name()) as i64),
            Property::Depth => Some(self.row.depth.into()),
            Property::Children
            | Property::ChildFiles
            | Property::ChildFolders
            | Property::RecentChange => None,
        }
    }
}
