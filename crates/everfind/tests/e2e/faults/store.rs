//! What the store keeps: an added folder's index for good, and the others while they are in use.

use std::fs;
use std::path::PathBuf;

use super::rig::{Sandbox, indexed, unindexed};
use crate::support::{Runnable, Tree};

fn snapshots(tree: &Tree) -> Vec<PathBuf> {
    let files = fs::read_dir(tree.state().join("index")).unwrap().map(|it| it.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|end| end == "index")).collect()
}

#[test]
fn the_old_index_of_an_added_folder_stays_until_the_new_one_is_on_the_disk() {
    let tree = indexed(["a.txt"]);
    tree.run(["daemon", "stop"]).success();
    let before = snapshots(&tree);
    let mut rebuild = tree.command(["index", "rebuild", "."]);
    let message = rebuild.refusing(libc::SYS_fsync, libc::EIO).run().error();
    assert!(message.contains("cannot save"), "{message}");
    assert_eq!(snapshots(&tree), before);
}

#[test]
fn an_index_torn_by_a_power_cut_gives_way_to_the_one_before() {
    let tree = indexed(["a.txt", "b.txt"]);
    tree.run(["daemon", "stop"]).success();
    let [whole] = &snapshots(&tree)[..] else { panic!("one root has one snapshot") };
    let (key, _) = whole.to_str().unwrap().rsplit_once('-').unwrap();
    fs::write(format!("{key}-7000000000000000.index"), &fs::read(whole).unwrap()[..100]).unwrap();
    assert_eq!(tree.status()["roots"][0]["entries"], 2);

    // The torn one is dated after the clock, and still the next replaces it.
    tree.write("c.txt", "");
    tree.run(["index", "add", "."]).success();
    tree.run(["daemon", "stop"]).success();
    assert_eq!((snapshots(&tree).len(), &tree.status()["roots"][0]["entries"]), (1, &3.into()));
}

#[test]
fn the_cached_index_that_is_dropped_is_the_least_recently_used() {
    let tree = unindexed((0..18).map(|number| format!("{number}/a.txt")));
    let tree = tree.with_env("EVERFIND_NO_DAEMON", "1");
    for number in (0..16).chain([0, 16, 17]) {
        tree.run(["count", "txt", "--in", &number.to_string()]).success();
    }
    let roots = tree.status()["roots"].take();
    let is_kept = |name| roots.as_array().unwrap().iter().any(|it| it["path"] == tree.text(name));
    assert_eq!(["0", "1", "2", "3", "17"].map(is_kept), [true, false, false, true, true]);
}
