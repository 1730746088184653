//! The index on Windows and macOS, where events come late and names are found in any case.

#![cfg(any(windows, target_os = "macos"))]

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use everfind_fs::disk::resolve;
use everfind_fs::mounts::identify;
use everfind_live::{Live, Settings};
use everfind_query::{
    Backend, CancelToken, CheckPolicy, Freshness, RawPath, Row, Scope, Search, WaitLimits,
};
use tempfile::TempDir;

struct Watched {
    live: Live,
    root: PathBuf,
    _folder: TempDir,
}

impl Watched {
    fn new() -> Watched {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("tree")).unwrap();
        let live =
            Live::new(Settings { store: folder.path().join("store"), ..Settings::default() });
        let watched =
            Watched { live, root: resolve(&folder.path().join("tree")).unwrap(), _folder: folder };
        watched.ask();
        watched
    }

    fn ask(&self) -> (Vec<String>, Freshness) {
        self.ask_with(CheckPolicy::Never)
    }

    fn ask_with(&self, check: CheckPolicy) -> (Vec<String>, Freshness) {
        let path = RawPath::from(self.root.as_path());
        let scopes = vec![Scope { identity: identify(&path), path: path.clone() }];
        let wait_limits = WaitLimits { indexing: None, checking: Duration::MAX, check };
        let (search, mut rows) =
            (Search { scopes, wait_limits, ..Search::default() }, Vec::<Row>::new());
        let summary = self.live.search(&search, &CancelToken::default(), &mut rows).unwrap();
        let relative = |row: &Row| {
            RawPath::from(row.path.below(&path).unwrap()).to_string().replace('\\', "/")
        };
        let mut paths: Vec<_> = rows.iter().map(relative).collect();
        paths.sort();
        (paths, summary.freshness)
    }

    /// Waits for the index to hold just these. No answer on the way may be both wrong and `live`.
    #[track_caller]
    fn comes_to(&self, expected: &[impl AsRef<str>]) -> Freshness {
        let (expected, began) =
            (Vec::from_iter(expected.iter().map(AsRef::as_ref)), Instant::now());
        loop {
            let (paths, freshness) = self.ask();
            if paths == expected {
                return freshness;
            }
            assert!(freshness != Freshness::Live && began.elapsed().as_secs() < 60, "{paths:?}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

#[test]
fn events_keep_the_index_recent_but_never_live() {
    let tree = Watched::new();
    fs::write(tree.root.join("보고서🎉.txt"), "").unwrap();
    assert_eq!(tree.comes_to(&["보고서🎉.txt"]), Freshness::Recent);

    fs::rename(tree.root.join("보고서🎉.txt"), tree.root.join("b")).unwrap();
    assert_eq!(tree.comes_to(&["b"]), Freshness::Recent);

    fs::create_dir_all(tree.root.join("x/y")).unwrap();
    fs::remove_file(tree.root.join("b")).unwrap();
    tree.comes_to(&["x", "x/y"]);

    fs::rename(tree.root.join("x"), tree.root.join("z")).unwrap();
    fs::write(tree.root.join("z/y/c"), "").unwrap();
    tree.comes_to(&["z", "z/y", "z/y/c"]);
}

#[test]
fn a_quick_check_makes_a_small_scope_live() {
    let tree = Watched::new();
    fs::write(tree.root.join("new"), "").unwrap();
    assert_eq!(tree.ask_with(CheckPolicy::IfQuick), (vec!["new".to_owned()], Freshness::Live));
}

#[test]
#[cfg(target_os = "macos")]
fn a_file_that_is_still_open_shows_its_present_size() {
    let tree = Watched::new();
    let mut log = fs::File::create(tree.root.join("log")).unwrap();
    tree.comes_to(&["log"]);
    std::io::Write::write_all(&mut log, b"a line").unwrap();
    let scopes = vec![Scope { identity: None, path: tree.root.as_path().into() }];
    let wait_limits = WaitLimits::unchecked(Duration::from_secs(60));
    let search = Search { scopes, wait_limits, details: true, ..Search::default() };
    let mut rows = Vec::<Row>::new();
    tree.live.search(&search, &CancelToken::default(), &mut rows).unwrap();
    assert_eq!(rows[0].size, Some(6));
}

#[test]
fn a_change_of_letter_case_leaves_no_second_entry() {
    let tree = Watched::new();
    fs::write(tree.root.join("readme"), "").unwrap();
    tree.comes_to(&["readme"]);

    // In one step, Wine would take the two names for the same and do nothing.
    fs::rename(tree.root.join("readme"), tree.root.join("between")).unwrap();
    fs::rename(tree.root.join("between"), tree.root.join("README")).unwrap();
    tree.comes_to(&["README"]);
}

#[test]
fn a_burst_of_changes_loses_none() {
    let tree = Watched::new();
    let names: Vec<_> = (0..1500).map(|number| format!("{number:0>150}")).collect();
    names.iter().for_each(|name| fs::write(tree.root.join(name), "").unwrap());
    tree.comes_to(&names);
}

#[test]
fn a_root_that_is_made_anew_is_followed_again() {
    let tree = Watched::new();
    fs::rename(&tree.root, tree.root.with_file_name("old")).unwrap();
    fs::create_dir(&tree.root).unwrap();
    fs::write(tree.root.join("a"), "").unwrap();
    tree.comes_to(&["a"]);

    fs::write(tree.root.join("b"), "").unwrap();
    tree.comes_to(&["a", "b"]);
}

#[test]
fn a_path_of_over_260_characters_is_indexed_and_opened() {
    let tree = Watched::new();
    let name = "n".repeat(200);
    let file: PathBuf = [&name, &name, "f"].iter().collect();
    fs::create_dir_all(tree.root.join(&name).join(&name)).unwrap();
    fs::write(tree.root.join(&file), "text").unwrap();

    tree.comes_to(&[name.clone(), format!("{name}/{name}"), format!("{name}/{name}/f")]);
    let opened =
        everfind_fs::disk::Opener::default().open(&tree.root, file.as_os_str().as_encoded_bytes());
    assert_eq!(std::io::read_to_string(opened.unwrap()).unwrap(), "text");
}
