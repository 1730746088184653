//! Notes that say what the caller probably meant. A repair is proved by a further search.
//!
//! The answer itself is never changed. A repair searches the same visible set, so it can neither
//! invent a file nor give one away.

mod habits;
mod near;
mod negation;
mod rewrite;
mod slips;

use std::time::Duration;

use everfind_query::language::{Expr, Modifiers, Syntax, Term, parse};
use everfind_query::{Filter, Freshness, Page, RawPath, Row, SearchSummary, WaitLimits};
use everfind_query::{Search, Sort, SortKey};

use super::notes::relative;
use super::plan::narrowed;
use super::prepare::Preparer;
use crate::escape::{clipped, printable};

const TIME: Duration = Duration::from_secs(3);
const EXAMPLES: u64 = 3;
const MAX_QUERY_BYTES: usize = 400;

/// Looks for better queries than the one that was asked.
pub struct Advisor<'a> {
    pub preparer: Preparer<'a>,
    /// What must hold besides any query.
    pub conditions: &'a [Filter],
    /// The search read files, which would cost as much again.
    pub reads_disk: bool,
    /// Also try looser forms of a query that shows no mistake.
    pub guesses: bool,
}

/// The total and the first rows of a query that finds something.
struct Found {
    total: u64,
    rows: Vec<Row>,
}

impl Advisor<'_> {
    /// The notes for a search that gave `summary`.
    pub fn advise(&self, syntax: &Syntax, summary: &SearchSummary) -> Vec<String> {
        if self.preparer.options.regex || syntax.text.len() > MAX_QUERY_BYTES {
            return Vec::new();
        }
        let mut notes = habits::notes(syntax, summary.total > 0);
        let cancel = &self.preparer.cancel.within(TIME);
        let wait_limits = WaitLimits { indexing: Some(TIME / 10), checking: Duration::ZERO };
        let advisor =
            Advisor { preparer: Preparer { cancel, wait_limits, ..self.preparer }, ..*self };
        notes.extend(match (summary.total, summary.freshness) {
            (1.., _) => advisor.kept_contents(syntax),
            (0, Freshness::Partial) if self.preparer.scopes.len() < 2 => None,
            (0, _) if notes.is_empty() => advisor.repair(&syntax.text),
            (0, _) => None,
        });
        notes
    }

    fn repair(&self, query: &str) -> Option<String> {
        let options = &self.preparer.options;
        let (mended, slips) = slips::mend(query, options.dialect);
        let mut syntax = parse(&mended, options).ok()?;
        if !slips.is_empty() {
            syntax = parse(&self.without_contents(&syntax), options).ok()?;
            if self.reads_disk {
                return Some(offer(&slips.join("; "), &syntax.text, "may find it."));
            }
        }
        let prove = |reason: &str, query: Option<String>| {
            let query = query?;
            Some(offer(reason, &query, &format!("finds {}", self.sample(&self.find(&query)?))))
        };
        let guess = |reason, query: Option<String>| prove(reason, query.filter(|_| self.guesses));
        let (syntax, scopes) = (&syntax, &self.scopes());
        prove(&slips.join("; "), (!slips.is_empty()).then(|| syntax.text.clone()))
            .or_else(|| prove("a space means AND (use | for OR)", rewrite::as_alternatives(syntax)))
            .or_else(|| {
                prove(
                    "a relative path starts below the scope",
                    rewrite::without_scope_names(syntax, scopes),
                )
            })
            .or_else(|| {
                guess("a word tests the name, not the path", rewrite::words_as_path(syntax, scopes))
            })
            .or_else(|| {
                guess("the name has other punctuation", rewrite::without_punctuation(syntax))
            })
            .or_else(|| guess("a wildcard must cover the whole name", rewrite::unanchored(syntax)))
            .or_else(|| {
                prove("a path from ./ must end in a whole name", rewrite::as_prefixes(syntax))
            })
            .or_else(|| {
                prove("a final slash asks for what lies inside", rewrite::as_folders(syntax))
            })
            .or_else(|| {
                prove("a glob that ends in a slash finds folders", rewrite::as_contents(syntax))
            })
            .or_else(|| {
                prove("brackets around a word are text", rewrite::brackets_as_braces(syntax))
            })
            .or_else(|| prove("only the end of that path is here", self.longest_path_end(syntax)))
            .or_else(|| prove("that name is in another folder", rewrite::without_folders(syntax)))
            .or_else(|| match rewrite::without_folders(syntax) {
                _ if !self.guesses => None,
                Some(names) => self.near_names(&parse(&names, options).ok()?),
                None => self.near_names(syntax),
            })
    }

    /// The query with the longest end of its path that is in scope, as from another machine's log.
    fn longest_path_end(&self, syntax: &Syntax) -> Option<String> {
        rewrite::path_ends(syntax).into_iter().find_map(|(whole_names, plain)| {
            let total = self.find(&whole_names)?.total;
            Some(if self.find(&plain)?.total == total { plain } else { whole_names })
        })
    }

    fn near_names(&self, syntax: &Syntax) -> Option<String> {
        conjuncts(syntax).iter().filter_map(word).take(3).find_map(|term| {
            let near = near::one_slip_from(&term.value)?;
            let mut others = syntax.text.clone();
            others.replace_range(term.span.clone(), "\"\"");
            let found = self.find_with(&others, &[near])?;
            let name = clipped(term.value.as_bytes());
            Some(format!("Nothing matches `{name}`. Near names, {}", self.sample(&found)))
        })
    }

    fn find(&self, query: &str) -> Option<Found> {
        self.find_with(query, &[])
    }

    /// Runs another query in the same place, under these conditions too.
    fn find_with(&self, query: &str, conditions: &[Filter]) -> Option<Found> {
        let query = self.preparer.prepare(query).ok()?.query;
        let filter = narrowed(narrowed(query.filter, conditions), self.conditions);
        if filter.reads_disk() {
            return None;
        }
        let search = Search {
            outermost: query.outermost,
            dupes: query.dupes,
            sort: Sort { key: SortKey::Relevance, descending: false },
            page: Page { offset: 0, limit: Some(EXAMPLES) },
            ..self.preparer.search_for(filter)
        };
        let mut rows = Vec::new();
        let summary =
            self.preparer.backend.search(&search, self.preparer.cancel, &mut rows).ok()?;
        (summary.total > 0).then_some(Found { total: summary.total, rows })
    }

    fn sample(&self, Found { total, rows }: &Found) -> String {
        let scopes = self.scopes();
        let mut names: Vec<_> = rows.iter().map(|row| relative(&row.path, &scopes)).collect();
        names.extend((*total > rows.len() as u64).then(|| "...".to_owned()));
        format!("{total}: {}", names.join(", "))
    }

    fn scopes(&self) -> Vec<RawPath> {
        self.preparer.scopes.iter().map(|scope| scope.path.clone()).collect()
    }
}

fn offer(reason: &str, query: &str, outcome: &str) -> String {
    format!("Nothing matches as written: {reason}. `{}` {outcome}", printable(query.as_bytes()))
}

/// The parts of a query that must all hold.
fn conjuncts(syntax: &Syntax) -> &[Expr] {
    match &syntax.root {
        Expr::And(parts) => parts,
        only => std::slice::from_ref(only),
    }
}

/// The parts of which one must hold.
fn alternatives(expr: &Expr) -> &[Expr] {
    match expr {
        Expr::Or(parts) => parts,
        only => std::slice::from_ref(only),
    }
}

/// The term, if `expr` is plain text that is looked for in names.
fn word(expr: &Expr) -> Option<&Term> {
    let Expr::Term(term) = expr else { return None };
    let harmless = Modifiers::WHOLE | Modifiers::FILE | Modifiers::FOLDER;
    let is_plain = term.function.is_none() && harmless.contains(term.on);
    let is_name = !term.value.is_empty() && !term.value.contains(['*', '?', '/', '\\', '"']);
    (is_plain && is_name).then_some(term)
}
