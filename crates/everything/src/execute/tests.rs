//! What is finished on this side, against an Everything that gives scripted replies.

use std::cell::RefCell;
use std::path::MAIN_SEPARATOR_STR;
use std::time::Duration;

use everfind_query::language::{Context, Options, parse};
use everfind_query::{
    Anchor, CancelToken, Field, Filter, Flags, Gap, GlobToken, Grouping, PathRule, Pattern,
    PatternKind, RawPath, Scope, Skipped,
};

use super::fetch::MAX_CANDIDATES;
use super::*;
use crate::EverythingConfig;
use crate::query::Syntax;
use crate::transport::message::{Client, Item, Reply, Request, field};

/// Gives the entries of the first script whose text the query holds. A folder ends in a backslash.
#[derive(Default)]
struct Scripted {
    scripts: Vec<(&'static str, Vec<(String, u64)>)>,
    requests: RefCell<Vec<Request>>,
}

impl Scripted {
    fn on(mut self, text: &'static str, entries: &[(&str, u64)]) -> Scripted {
        let entries = entries.iter().map(|(path, size)| (format!(r"C:\p\{path}"), *size));
        self.scripts.push((text, entries.collect()));
        self
    }

    fn answer(&self, search: &Search) -> Result<(Vec<String>, Vec<Row>, SearchSummary), Error> {
        let config = EverythingConfig::new(Vec::new(), |rows, _, _| {
            let vendored = rows.iter_mut().filter(|row| row.path.to_string().contains("vendor"));
            vendored.for_each(|row| row.flags |= Flags::VENDORED);
            Ok(())
        });
        let (cancel, mut rows) = (CancelToken::default(), Vec::new());
        let summary =
            super::search(Fetcher::new(self, &config, Syntax::V15, search, &cancel)?, &mut rows)?;
        let paths = rows.iter().map(|row: &Row| row.path.to_string()[5..].replace('\\', "/"));
        Ok((paths.collect(), rows, summary))
    }

    fn paths(&self, search: &Search) -> Vec<String> {
        self.answer(search).unwrap().0
    }

    fn last_query(&self) -> String {
        self.requests.borrow().last().unwrap().text.clone()
    }
}

impl Client for Scripted {
    fn query(&self, request: &Request, _: Duration, _: &CancelToken) -> Result<Reply, Error> {
        self.requests.borrow_mut().push(request.clone());
        let Request { offset, max_results, fields, sort, .. } = *request;
        let (_, entries) =
            self.scripts.iter().find(|(text, _)| request.text.contains(text)).unwrap();
        let items =
            entries.iter().skip(offset as usize).take(max_results as usize).map(|(path, size)| {
                Item {
                    is_folder: path.ends_with('\\'),
                    path: path.trim_end_matches('\\').as_bytes().into(),
                    size: Some(*size).filter(|_| fields & field::SIZE != 0),
                    ..Item::default()
                }
            });
        Ok(Reply { total: entries.len() as u32, offset, fields, sort, items: items.collect() })
    }
}

fn search(query: &str) -> Search {
    let query = parse(query, &Options::default()).unwrap().resolve(&Context::new(None)).unwrap();
    let path: RawPath = ["C:", "p"].join(MAIN_SEPARATOR_STR).as_bytes().into();
    Search {
        scopes: vec![Scope { path, identity: None }],
        filter: query.filter,
        sort: query.sort.unwrap_or_default(),
        max_results: query.max_results,
        dupes: query.dupes,
        ..Search::default()
    }
}

fn rules(glob: &str) -> Vec<PathRule> {
    vec![PathRule::parse(glob, &Context::new(None)).unwrap()]
}

fn denying_ssh(query: &str) -> Search {
    Search { denied: rules(".ssh"), ..search(query) }
}

fn many(count: u32) -> Scripted {
    Scripted::default().on("", &vec![("a", 1); count as usize])
}

#[test]
fn a_count_is_one_request_for_no_rows_with_the_cheap_term_first() {
    let everything = many(5);
    let (_, _, summary) =
        everything.answer(&Search { page: Page::NONE, ..search("ext:rs") }).unwrap();
    assert_eq!(summary.total, 5);
    assert_eq!(
        everything.requests.take(),
        [Request::count(r#"ext:rs diacritics:path:"C:\p\""#.into())]
    );
}

#[test]
fn count_shrinks_the_total_and_the_page() {
    let page = Page { offset: 2, limit: Some(5) };
    let (paths, _, summary) = many(9).answer(&Search { page, ..search("count:3") }).unwrap();
    assert_eq!((paths.len(), summary.total), (1, 3));
}

#[test]
fn marks_relevance_and_groups_are_finished_here() {
    let everything =
        Scripted::default().on("", &[(r"vendor\lib.rs", 1), ("mylib.c", 2), (r"x\lib.rs", 4)]);
    assert_eq!(everything.paths(&search("lib project:")), ["x/lib.rs", "mylib.c"]);
    assert_eq!(
        everything.paths(&search("lib sort:relevance")),
        ["x/lib.rs", "mylib.c", "vendor/lib.rs"]
    );

    let by_extension = Search { grouping: Some(Grouping::Extension), ..search("lib") };
    let (_, _, summary) = everything.answer(&by_extension).unwrap();
    let rust = summary.groups.iter().find(|group| group.key.0 == "rs").unwrap();
    assert_eq!((rust.count, rust.bytes), (2, 5));
}

#[test]
fn past_its_bound_relevance_gives_way_to_name_order_with_a_note() {
    let page = Page { offset: 0, limit: Some(25) };
    let (paths, _, summary) =
        many(MAX_RANKED + 1).answer(&Search { page, ..search("sort:relevance") }).unwrap();
    assert_eq!((paths.len(), summary.total), (25, u64::from(MAX_RANKED) + 1));
    assert!(
        matches!(&summary.warnings[..], [warning] if warning.to_string().contains("name order"))
    );
}

#[test]
fn past_its_bound_a_filter_is_refused_before_the_rows_are_fetched() {
    let everything = many(MAX_CANDIDATES + 1);
    let error = everything.answer(&search("project:")).unwrap_err();
    assert!(error.to_string().contains("250001 candidates"));
    assert_eq!(everything.requests.take().len(), 1);
}

#[test]
fn a_term_that_no_row_can_answer_becomes_a_query_of_its_own() {
    let everything = Scripted::default()
        .on("content:", &[(r"vendor\b", 1)])
        .on("", &[("a", 1), (r"vendor\b", 1), (r"vendor\c", 1)]);
    assert_eq!(everything.paths(&search("project:|content:x")), ["a", "vendor/b"]);
}

#[test]
fn an_order_that_only_everything_knows_survives_the_filter() {
    let everything = Scripted::default().on("", &[("z", 1), ("vendor", 1), ("a", 1), ("m", 1)]);
    assert_eq!(everything.paths(&search("project: sort:run-count-descending count:2")), ["z", "a"]);
    assert_eq!(everything.requests.take()[0].sort, 20);
}

#[test]
fn deny_rules_are_in_the_query_and_are_checked_again() {
    let everything = Scripted::default().on("", &[(r".SSH\id", 1), ("id", 1)]);
    let (paths, _, summary) = everything.answer(&denying_ssh("id")).unwrap();
    assert_eq!((paths, summary.total), (vec!["id".to_owned()], 1));
    assert!(everything.last_query().ends_with(r#"!< wfn:".ssh" | path:"\.ssh\" >"#));
}

#[test]
fn a_denied_entry_shows_in_no_other_entry() {
    let everything = Scripted::default()
        .on(r#"wfn:".ssh" !"#, &[(r"me\.ssh\", 70)])
        .on("folder:", &[(r"me\", 100)])
        .on("", &[]);

    assert_eq!(everything.paths(&denying_ssh("child:ssh")), [""; 0]);

    let (_, rows, _) =
        everything.answer(&Search { details: true, ..denying_ssh("folder:") }).unwrap();
    assert_eq!(rows[0].size, Some(30));

    everything.paths(&denying_ssh("childcount:2"));
    assert!(
        everything.last_query().contains(r#"< diacritics:wfn:path:"C:\p\me" childcount:3..3 >"#)
    );
    everything.paths(&denying_ssh("size:30"));
    assert!(everything.last_query().contains(r#"< size:100..100 diacritics:wfn:path:"C:\p\me" >"#));
}

#[test]
fn a_folder_that_only_looks_empty_is_not_asked_for() {
    let everything = Scripted::default()
        .on(r#"wfn:".ssh" !"#, &[(r"a\me\.ssh\", 70)])
        .on("childcount:1..1", &[(r"a\me\", 70)])
        .on("", &[]);

    everything.paths(&denying_ssh("empty:"));
    assert!(everything.last_query().ends_with("childcount:0..0 !attrib:L"));

    everything.paths(&denying_ssh("size:0"));
    let both = r#"!< diacritics:wfn:path:"C:\p\a" | diacritics:wfn:path:"C:\p\a\me" >"#;
    assert_eq!(everything.last_query().matches(both).count(), 2, "{}", everything.last_query());
}

#[test]
fn what_is_tested_here_sees_the_path_below_the_scope() {
    let everything = Scripted::default().on("", &[("a.c", 1), (r"p\b.c", 1), (r"x\p\c.h", 1)]);
    let on_path = |kind| {
        let pattern = Pattern { kind, case: false, diacritics: false };
        Search { filter: Filter::Text(Field::RelativePath, pattern), ..search("") }
    };
    assert_eq!(everything.paths(&on_path(PatternKind::Regex("^p".into()))), ["p/b.c"]);

    let class = GlobToken::Class { negated: false, ranges: vec![('c', 'g')] };
    let tokens = vec![GlobToken::Text("p/".into()), GlobToken::Run, class];
    let glob = PatternKind::Glob {
        start: Anchor::Component,
        tokens,
        end: Anchor::Edge,
        skipped: Skipped::NOTHING,
    };
    assert_eq!(everything.paths(&on_path(glob)), ["p/b.c"]);
}

#[test]
fn an_unknown_function_passes_only_where_no_rule_denies_anything() {
    let everything = Scripted::default().on("", &[("a", 1)]);
    assert_eq!(everything.paths(&search("child-file:id")), ["a"]);
    assert!(everything.last_query().ends_with(" child-file:id"));
    assert_eq!(everything.paths(&denying_ssh("child-file:id")), [""; 0]);
    assert_eq!(everything.paths(&denying_ssh("runcount:>1")), ["a"]);
}

#[test]
fn what_is_excluded_is_reported() {
    let everything = Scripted::default().on(r#"wfn:"target" !"#, &[(r"target\", 9)]).on("", &[]);
    let (_, _, summary) =
        everything.answer(&Search { excluded: rules("target"), ..search("x") }).unwrap();
    assert!(matches!(summary.warnings[..], [Warning::Gap { kind: Gap::Excluded, count: 1, .. }]));
}
