//! What an earlier release stored must open whole. `fixtures/` has a store of each format version.

use std::fs::File;
use std::path::{Path, PathBuf};

use everfind_index::{Index, ROOT, Snapshot, Subtree, evaluate};
use everfind_live::{Live, Settings, added_roots};
use everfind_query::language::{Context, Options, parse};
use everfind_query::{CancelToken, Order, RawPath, Row, Search};

fn store() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join("fixtures").join("store-1")
}

fn search(query: &str) -> Vec<Row> {
    let mut files = store().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let file = files.find(|path| path.extension().is_some_and(|end| end == "index")).unwrap();
    let snapshot = Snapshot::open(&File::open(file).unwrap()).unwrap();
    let index = Index::from_snapshot(RawPath::default(), snapshot);
    let query = parse(query, &Options::default()).unwrap().resolve(&Context::new(None)).unwrap();
    let search = Search { filter: query.filter, ..Search::default() };
    let source = Subtree { index: &index, folder: ROOT, scope: index.root() };
    let mut rows = Vec::new();
    evaluate(&search, &[source], &CancelToken::default(), &mut rows).unwrap();
    rows
}

fn names(query: &str) -> Vec<String> {
    search(query).iter().map(|row| String::from_utf8_lossy(row.path.name()).into()).collect()
}

#[test]
fn an_added_root_of_format_1_is_still_added_and_saved() {
    let root = RawPath::from(&b"/srv/fixture"[..]);
    let status = Live::new(Settings { store: store(), ..Settings::default() }).status();

    let [listed] = &status.roots[..] else { panic!("{status:?}") };
    assert_eq!((&listed.path, listed.added, listed.entries), (&root, true, 315));
    assert_eq!(added_roots(&store()), [root]);
}

#[test]
#[cfg(unix)]
fn an_unplugged_drive_of_format_1_is_searched_whole() {
    use everfind_query::{Backend, Measure, Warning};

    let (store, copy) = (store().with_file_name("store-1-unplugged"), tempfile::tempdir().unwrap());
    for file in store.read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    let live = Live::new(Settings { store: copy.path().into(), ..Settings::default() });
    let mut rows = Vec::new();
    let summary = live.search(&Search::default(), &CancelToken::default(), &mut rows).unwrap();

    let found: Vec<_> = rows.iter().map(|row| row.path.to_string()).collect();
    assert_eq!(found, ["/media/fixture/photos", "/media/fixture/photos/beach.jpg"]);
    assert!(matches!(summary.warnings[..], [Warning::Unplugged(..)]), "{summary:?}");

    // It has no blocks, so sizes stand in for them.
    let (usage, mut children) =
        (Search { usage: Some(Measure::Allocated), ..Search::default() }, Vec::new());
    live.search(&usage, &CancelToken::default(), &mut children).unwrap();
    assert_eq!(children.last().unwrap().size, rows[1].size);
    assert!(rows[1].size > Some(0));
}

#[test]
fn a_snapshot_of_format_1_keeps_its_names_sizes_times_and_marks() {
    assert_eq!(names("resume"), ["RÉSUMÉ.doc"]);
    assert_eq!(names("보고"), ["보고서.hwp"]);
    assert_eq!(
        names("file20*"),
        [
            "file20.log",
            "file200.log",
            "file201.log",
            "file202.log",
            "file203.log",
            "file204.log",
            "file205.log",
            "file206.log",
            "file207.log",
            "file208.log",
            "file209.log"
        ]
    );
    assert_eq!(names("size:=5gb file:"), ["disk.img"]);
    assert_eq!(names("dm:1960"), ["Straße.txt"]);
    assert_eq!(names("ignored:"), ["out", "app.bin"]);
    assert_eq!(names("vendored:"), ["index.js"]);
}

#[test]
fn a_snapshot_of_format_1_is_sorted_as_names_are_today() {
    let (rows, order) = (search(""), Order::new(&Search::default()));
    assert_eq!(rows.len(), 315);
    assert!(rows.is_sorted_by(|a, b| order.compare(a, b).is_lt()));
}
