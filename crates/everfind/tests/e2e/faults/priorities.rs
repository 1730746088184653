//! With fewer watches than folders, they go to where the work is.

use std::fs;
use std::os::unix::fs::MetadataExt;

use super::rig::{Daemon, Server, Unprivileged, assert_live_in, assert_settles, grid, shell};
use crate::support::{Tree, wait_until};

/// `count` folders with a file each, in each of the `tops`.
fn folders(tops: &[(&'static str, usize)]) -> Vec<String> {
    let below = |&(top, count)| grid(count, 1).map(move |name| format!("{top}/{name}"));
    tops.iter().flat_map(below).collect()
}

/// How many folders at and below `top` the kernel watches for the daemon.
fn watched_in(tree: &Tree, top: &str) -> usize {
    let infos = Daemon::of(tree).list("fdinfo").filter_map(|path| fs::read_to_string(path).ok());
    let (infos, mut waiting, mut count) = (infos.collect::<String>(), vec![tree.path(top)], 0);
    while let Some(folder) = waiting.pop() {
        count +=
            usize::from(infos.contains(&format!(" ino:{:x} ", folder.metadata().unwrap().ino())));
        let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        waiting.extend(entries.filter(|path| path.is_dir()));
    }
    count
}

fn add(tree: &Tree, root: &str) {
    tree.run(["index", "add", root]).success();
}

#[test]
fn a_scope_is_watched_from_its_second_search_on_whatever_the_whole_tree_is_asked() {
    let names = folders(&[("a", 100), ("one", 30), ("two", 30)]);
    let Unprivileged { tree } = &Unprivileged::with_budget(names, 50);
    tree.configure("check_wait_seconds = 60");
    add(tree, ".");
    for project in ["two", "one", "two"] {
        for _ in 0..2 {
            assert_eq!(tree.search_with("txt", &["--in", project]).total(), 30);
        }
        assert_eq!(watched_in(tree, project), 31);
        shell(tree, &format!("for f in {project}/*/*; do seq 99 >>$f; done"));
        assert_live_in(tree, &tree.path(project));
        assert_settles(tree);
        assert_settles(tree);
        assert_eq!(watched_in(tree, project), 31);
        assert!(watched_in(tree, "") <= 50);
    }
}

#[test]
fn vendored_folders_and_caches_come_last_unless_they_change() {
    let names = folders(&[(".cache", 30), ("node_modules", 30), ("work", 30)]);
    let Unprivileged { tree } = &Unprivileged::with_budget(names, 35);
    add(tree, ".");
    wait_until("the project is watched", || watched_in(tree, "work") == 31);
    wait_until("the changed folder is watched", || {
        shell(tree, "echo >>node_modules/folder-9/file-9.txt");
        assert_settles(tree);
        watched_in(tree, "node_modules/folder-9") == 1
    });
}

#[test]
fn a_cached_scope_keeps_no_watches_from_an_added_root_and_gets_them_back_when_it_goes() {
    let names = folders(&[("cached", 30), ("added", 50)]);
    let Unprivileged { tree } = &Unprivileged::with_budget(names, 40);
    assert_eq!(tree.search_with("txt", &["--in", "cached"]).total(), 30);
    add(tree, "added");
    wait_until("the added root has them all", || watched_in(tree, "added") == 40);
    tree.run(["index", "remove", "added"]).success();
    wait_until("they are handed on", || watched_in(tree, "cached") == 31);
}

#[test]
fn a_write_is_in_the_next_answer_with_marks() {
    let Unprivileged { tree } = &Unprivileged::with_files(grid(5, 1));
    let mut server = Server::start(tree);
    for count in 1..=200 {
        tree.write(format!("folder-{}/{}/{count}.new", count % 5, count % 7), "text");
        let answer = server.search("*.new size:4");
        assert_eq!((answer.total(), answer.freshness()), (count, "live"));
    }
    assert_eq!(tree.status()["watches"]["fanotify"], 41);
}
