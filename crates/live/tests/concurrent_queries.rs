//! Queries that overlap with each other, or with a crawl.

use std::fs;
use std::time::Duration;

use everfind_fs::disk::resolve;
use everfind_live::{Live, Settings};
use everfind_query::language::Context;
use everfind_query::{
    Backend, CancelToken, Filter, Flags, Freshness, PathRule, Property, Row, Scope, Search,
};

/// A tree of folders that each hold `a.log` and `b.txt`, and a search of it.
fn tree(folders: usize) -> (tempfile::TempDir, Live, Search) {
    let temporary = tempfile::tempdir().unwrap();
    let top = resolve(temporary.path()).unwrap();
    for number in 0..folders {
        let folder = top.join(format!("tree/{number}"));
        fs::create_dir_all(&folder).unwrap();
        ["a.log", "b.txt"].iter().for_each(|name| fs::write(folder.join(name), "x").unwrap());
    }
    let live = Live::new(Settings { store: top.join("store"), ..Settings::default() });
    let scopes = vec![Scope { path: top.join("tree").as_path().into(), identity: None }];
    let mut search = Search { scopes, ..Search::default() };
    search.wait_limits.checking = Duration::MAX;
    (temporary, live, search)
}

fn run(live: &Live, search: &Search) -> (Vec<Row>, Freshness) {
    let mut rows = Vec::new();
    let summary = live.search(search, &CancelToken::default(), &mut rows).unwrap();
    (rows, summary.freshness)
}

#[test]
fn clients_with_different_exclude_rules_each_get_their_own_answer() {
    let (_folder, live, search) = tree(40);
    std::thread::scope(|threads| {
        for (excluded, kept) in [("a.log", "b.txt"), ("b.txt", "a.log")].repeat(2) {
            let filter = Filter::Not(Filter::Flags(Flags::FOLDER).into());
            let excluded = vec![PathRule::parse(excluded, &Context::default()).unwrap()];
            let (live, search) = (&live, Search { filter, excluded, ..search.clone() });
            threads.spawn(move || {
                for _ in 0..25 {
                    let (rows, _) = run(live, &search);
                    let names: Vec<_> = rows.iter().map(|row| row.path.name()).collect();
                    assert_eq!(names, [kept.as_bytes(); 40]);
                }
            });
        }
    });
    live.close();
}

#[test]
fn a_folder_that_is_not_crawled_yet_does_not_count_as_empty() {
    for property in [Property::Children, Property::Size] {
        let (_folder, live, mut search) = tree(if cfg!(windows) { 100 } else { 1500 });
        search.filter =
            Filter::All(vec![Filter::Flags(Flags::FOLDER), Filter::Number(property, 0..=0)]);
        search.wait_limits.indexing = Some(Duration::ZERO);
        loop {
            let (rows, freshness) = run(&live, &search);
            assert_eq!(rows.len(), 0, "{freshness:?}");
            if freshness != Freshness::Partial {
                break;
            }
        }
        live.close();
    }
}
