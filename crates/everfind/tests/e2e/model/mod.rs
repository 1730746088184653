//! Holds the engine to a naive evaluator, over seeded random trees, changes and queries.
//!
//! The evaluator shares no code with everfind. Each query is drawn together with its meaning, and
//! that meaning is applied to a fresh walk. `EVERFIND_TEST_SEEDS=a..b` tries other seeds.

mod changes;
mod order;
mod queries;
mod text;
mod walk;

use std::ops::Range;
use std::time::Duration;

use everfind_live::{Live, Settings};
use everfind_query::language::{Context, Options, parse};
use everfind_query::{
    Backend, CancelToken, Freshness, Page, PathRule, RawPath, Row, Scope, Search, WaitLimits,
};
use fastrand::Rng;

use crate::support::Tree;
use order::Shaping;
use queries::Drawer;
use walk::Walk;

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(given) = std::env::var("EVERFIND_TEST_SEEDS") else { return usual };
    let (start, end) = given.split_once("..").unwrap();
    start.parse().unwrap()..end.parse().unwrap()
}

/// A query, and the rows and total that it should give.
struct Question {
    query: String,
    page: Page,
    paths: Vec<String>,
    total: u64,
}

impl Question {
    #[track_caller]
    fn check(&self, found: &[String], total: u64, place: &str) {
        let first = found.iter().zip(&self.paths).take_while(|(a, b)| a == b).count();
        let from_there =
            |paths: &[String]| paths[first..].iter().take(4).cloned().collect::<Vec<_>>();
        assert_eq!(from_there(found), from_there(&self.paths), "from row {first}, {place}");
        assert_eq!(total, self.total, "{place}");
    }
}

fn question(rng: &mut Rng, walk: &Walk, reads_disk: bool) -> Question {
    let condition = Drawer { rng, walk, reads_disk }.query();
    let shaping = Shaping::draw(rng);
    let matches =
        shaping.apply(walk.iter().filter(|entry| (condition.holds)(walk, entry)).collect());
    let (offset, limit) =
        if rng.bool() { (0, usize::MAX) } else { (rng.usize(..6), rng.usize(1..9)) };
    Question {
        query: format!("{} {shaping}", condition.text),
        page: Page { offset: offset as u64, limit: (limit < usize::MAX).then_some(limit as u64) },
        paths: matches.iter().skip(offset).take(limit).map(|entry| entry.path.clone()).collect(),
        total: matches.len() as u64,
    }
}

#[test]
fn the_live_index_answers_as_a_walk_does() {
    let context = Context {
        now: Some(jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::UTC)),
        home: None,
    };
    let (mut asked, mut answered) = (0, 0);
    for seed in seeds(0..if cfg!(windows) { 1 } else { 4 }) {
        let (rng, tree) = (&mut Rng::with_seed(seed), Tree::new());
        changes::plant(rng, &tree, [40, 400][seed as usize / 2 % 2]);
        // Only Linux promises that events arrive before the next query.
        let watcher = if cfg!(target_os = "linux") && seed % 2 == 0 { "inotify" } else { "poll" };
        let open = || {
            Live::new(Settings {
                store: tree.state().join("index"),
                state: vec![tree.state()],
                watcher: watcher.parse().unwrap(),
                ..Settings::default()
            })
        };
        let (mut live, root, cancel) = (open(), RawPath::from(tree.root()), CancelToken::default());
        live.add(&root, &[], &cancel, &mut Vec::new()).unwrap();

        for round in 0..10 {
            let scope = changes::some_scope(rng, &tree);
            let denied: Vec<_> = walk::DENIABLE.into_iter().filter(|_| rng.u8(..6) == 0).collect();
            let walk = Walk::new(tree.root(), &scope, &denied);
            for _ in 0..40 {
                let question = question(rng, &walk, false);
                let Question { query, page, total, .. } = &question;
                let place =
                    format!("seed {seed}, round {round}, in {scope:?} without {denied:?}: {query}");
                let meant =
                    parse(query, &Options::default()).and_then(|syntax| syntax.resolve(&context));
                let meant = meant.expect(&place);
                let path = RawPath::from(scope.as_path());
                let search = Search {
                    scopes: vec![Scope { identity: everfind_fs::mounts::identify(&path), path }],
                    denied: denied
                        .iter()
                        .map(|glob| PathRule::parse(glob, &context).unwrap())
                        .collect(),
                    filter: meant.filter,
                    outermost: meant.outermost,
                    dupes: meant.dupes,
                    sort: meant.sort.unwrap_or_default(),
                    max_results: meant.max_results,
                    page: *page,
                    wait_limits: WaitLimits {
                        checking: Duration::from_secs(60),
                        ..WaitLimits::default()
                    },
                    ..Search::default()
                };
                let mut rows = Vec::<Row>::new();
                let summary = live.search(&search, &cancel, &mut rows).expect(&place);
                let found: Vec<_> =
                    rows.iter().map(|row| walk::slashed(&row.path.to_path())).collect();
                question.check(&found, summary.total, &place);
                assert!(summary.freshness <= Freshness::Recent, "{place}: {summary:?}");
                (asked, answered) = (asked + 1, answered + u32::from(*total > 0));
            }
            let restarts = rng.u8(..5) == 0;
            if restarts {
                live.close();
            } else if rng.u8(..5) == 0 {
                live.rebuild(&root, &[], &cancel, &mut Vec::new()).unwrap();
            }
            (0..rng.u8(1..20)).for_each(|_| changes::change(rng, &tree));
            if restarts {
                drop(live);
                live = open();
            }
        }
        live.close();
    }
    assert!(answered * 3 > asked, "only {answered} of {asked} queries matched anything");
}

#[test]
fn terms_that_read_the_disk_combine_with_all_others() {
    for seed in seeds(0..if cfg!(windows) { 1 } else { 3 }) {
        let (rng, tree) =
            (&mut Rng::with_seed(seed), Tree::new().with_env("EVERFIND_NO_DAEMON", "1"));
        changes::plant(rng, &tree, 50);
        let walk = Walk::new(tree.root(), tree.root(), &[]);
        for _ in 0..50 {
            let question = question(rng, &walk, true);
            let Question { query, page, .. } = &question;
            let page = [page.offset, page.limit.unwrap_or(1000)].map(|number| number.to_string());
            let answer = tree.search_with(query, &["--offset", &page[0], "--limit", &page[1]]);
            let found: Vec<_> =
                answer.paths().iter().map(|path| walk::slashed(&tree.path(path))).collect();
            question.check(&found, answer.total(), &format!("seed {seed}: {query}"));
        }
    }
}
