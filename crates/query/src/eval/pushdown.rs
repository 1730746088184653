//! Splits a filter into what a backend is asked, and what is left to test on its rows.
//!
//! In both functions, `is_exact` says whether the backend answers a part of the filter exactly.

use crate::{Field, Filter, Flags};

impl Filter {
    /// A filter that the backend can answer, and that matches at least what this one does.
    pub fn pushdown(&self, is_exact: &impl Fn(&Filter) -> bool) -> Filter {
        self.bound(true, is_exact)
    }

    /// What a match of the [`pushdown`](Filter::pushdown) must also meet. In each group, the exact
    /// parts become one part and come first, so that one query can answer them; the parts that
    /// open files come last.
    pub fn residual(&self, is_exact: &impl Fn(&Filter) -> bool) -> Filter {
        match self {
            _ if is_exact(self) => Filter::EVERYTHING,
            Filter::All(parts) => {
                let left = parts.iter().filter(|part| !is_exact(part));
                Filter::All(contents_last(left.map(|part| part.residual(is_exact))))
            }
            _ => self.regrouped(is_exact),
        }
    }

    /// A superset of this filter if `is_upper`, else a subset.
    fn bound(&self, is_upper: bool, is_exact: &impl Fn(&Filter) -> bool) -> Filter {
        let each = |parts: &[Filter]| parts.iter().map(|it| it.bound(is_upper, is_exact)).collect();
        match self {
            _ if is_exact(self) => self.clone(),
            Filter::All(parts) => Filter::All(each(parts)),
            Filter::Any(parts) => Filter::Any(each(parts)),
            Filter::Not(inner) => !inner.bound(!is_upper, is_exact),
            _ if !is_upper => Filter::NOTHING,
            Filter::Text(Field::Content, _) => !Filter::Flags(Flags::FOLDER),
            _ => Filter::EVERYTHING,
        }
    }

    fn regrouped(&self, is_exact: &impl Fn(&Filter) -> bool) -> Filter {
        let group = |parts: &[Filter], join: fn(Vec<Filter>) -> Filter| {
            let (exact, left): (Vec<_>, Vec<_>) = parts.iter().cloned().partition(is_exact);
            let exact = (!exact.is_empty()).then(|| join(exact));
            let left = contents_last(left.iter().map(|part| part.regrouped(is_exact)));
            join(exact.into_iter().chain(left).collect())
        };
        match self {
            Filter::All(parts) => group(parts, Filter::All),
            Filter::Any(parts) => group(parts, Filter::Any),
            Filter::Not(inner) => !inner.regrouped(is_exact),
            _ => self.clone(),
        }
    }
}

fn contents_last(parts: impl Iterator<Item = Filter>) -> Vec<Filter> {
    let mut parts: Vec<_> = parts.collect();
    parts.sort_by_key(Filter::reads_contents);
    parts
}
