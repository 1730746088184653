//! The index against a walk, after each of many random changes, under every watcher.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use everfind_fs::mounts::identify;
use everfind_fs::watch::WatcherKind;
use everfind_live::{Live, Settings};
use everfind_query::{Backend, CancelToken, Freshness, RawPath, Scope, Search, WaitLimits};

/// Each entry with its size; folders have none.
fn walk(folder: &Path) -> Vec<(PathBuf, Option<u64>)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let meta = fs::symlink_metadata(entry.path()).unwrap();
        found.push((entry.path(), (!meta.is_dir()).then_some(meta.len())));
        if meta.is_dir() {
            found.extend(walk(&entry.path()));
        }
    }
    found.sort();
    found
}

/// The same from the index, unless it does not claim to be current.
fn ask(live: &Live, folder: &Path) -> Option<Vec<(PathBuf, Option<u64>)>> {
    let path = RawPath::from(folder);
    let search = Search {
        scopes: vec![Scope { identity: identify(&path), path }],
        details: true,
        wait_limits: WaitLimits { checking: Duration::MAX, ..WaitLimits::default() },
        ..Search::default()
    };
    let mut rows = Vec::new();
    let summary = live.search(&search, &CancelToken::default(), &mut rows).unwrap();
    let sized =
        rows.iter().map(|row| (row.path.to_path(), row.size.filter(|_| !row.flags.is_folder())));
    let mut found: Vec<_> = sized.collect();
    found.sort();
    (summary.freshness == Freshness::Live).then_some(found)
}

fn churn(watcher: WatcherKind, max_watches: Option<usize>) {
    let temporary = tempfile::tempdir().unwrap();
    let (tree, store) = (temporary.path().join("tree"), temporary.path().join("store"));
    fs::create_dir(&tree).unwrap();
    let tree = if cfg!(unix) { tree.canonicalize().unwrap() } else { tree };
    let start = || {
        Live::new(Settings { store: store.clone(), watcher, max_watches, ..Settings::default() })
    };
    let mut live = start();

    let mut seed = 1_u64;
    let mut below = |end: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % end
    };
    // Under Wine each look at a file is a round trip to its server.
    for step in 0..if cfg!(windows) { 60 } else { 150 } {
        let entries = walk(&tree);
        let mut folders = vec![&tree];
        folders.extend(entries.iter().filter(|entry| entry.1.is_none()).map(|entry| &entry.0));
        for _ in 0..=below(3) {
            let place = folders[below(folders.len())].join(["a", "b", "c", "d"][below(4)]);
            let other = folders[below(folders.len())];
            // Many of these fail, as when the place is taken; the index must follow either way.
            let _ = match below(10) {
                0..3 => fs::write(place, "x".repeat(below(50))),
                3..6 => fs::create_dir_all(place.join("d").join("a")),
                6 | 7 if *other != tree => fs::rename(other, place),
                8 => fs::remove_file(place),
                _ => fs::remove_dir_all(place),
            };
        }
        let scope = folders[below(folders.len())];
        for scope in [&tree, scope].into_iter().filter(|scope| scope.is_dir()) {
            assert_eq!(ask(&live, scope), Some(walk(scope)), "step {step}, in {scope:?}");
        }
        if step % 50 == 49 {
            live.close();
            live = start();
        }
    }
    live.close();
}

#[test]
fn without_a_watcher() {
    churn(WatcherKind::Poll, None);
}

#[test]
#[cfg(target_os = "linux")]
fn under_inotify() {
    churn(WatcherKind::Inotify, None);
}

#[test]
#[cfg(target_os = "linux")]
fn with_too_few_watches() {
    churn(WatcherKind::Inotify, Some(5));
}

#[test]
#[cfg(target_os = "linux")]
fn under_the_best_watcher_allowed() {
    churn(WatcherKind::Auto, None);
}

#[test]
fn an_idle_root_is_let_go_unless_it_was_added() {
    let temporary = tempfile::tempdir().unwrap();
    let base = everfind_fs::disk::resolve(temporary.path()).unwrap();
    let [added, searched, store] = ["added", "searched", "store"].map(|name| base.join(name));
    [&added, &searched].iter().for_each(|folder| fs::create_dir(folder).unwrap());
    let live = Live::new(Settings { store, ..Settings::default() });
    live.add(&added.as_path().into(), &[], &CancelToken::default(), &mut Vec::new()).unwrap();
    ask(&live, &searched);
    let loaded_after = |time| {
        live.close_idle(time);
        let loaded = live.status().roots.into_iter().filter(|root| root.loaded);
        loaded.map(|root| root.path.to_path()).collect::<Vec<_>>()
    };
    assert_eq!(loaded_after(Duration::from_secs(600)), [added.clone(), searched.clone()]);
    assert_eq!(loaded_after(Duration::ZERO), [added]);
    fs::write(searched.join("later"), "x").unwrap();
    assert_eq!(ask(&live, &searched), Some(walk(&searched)));
}
