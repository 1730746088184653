//! `daemon enable` and `disable`, and what `daemon start` does at login.

use std::fs;
use std::path::PathBuf;

use crate::support::{EVERFIND, Runnable, Tree, wait_until};

fn enable(tree: &Tree) -> PathBuf {
    let run = tree.command(["daemon", "enable"]).env("EVERFIND_MAX_WATCHES", "123").run().success();
    let entry = PathBuf::from(run.lines()[0].strip_prefix("Wrote ").unwrap());
    assert!(entry.starts_with(tree.home()), "{run:?}");
    entry
}

#[test]
fn the_entry_starts_this_program_with_its_settings_until_it_is_disabled() {
    let tree = Tree::new();
    let entry = enable(&tree);
    assert_eq!(enable(&tree), entry);
    let text = fs::read_to_string(&entry).unwrap();
    let name = PathBuf::from(EVERFIND).file_name().unwrap().to_owned();
    for part in [name.to_str().unwrap(), tree.state().to_str().unwrap(), "123", "start"] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    let link = entry.with_file_name("default.target.wants/everfind.service");
    if cfg!(target_os = "linux") {
        assert_eq!(link.read_link().unwrap(), entry);
    }

    assert!(tree.command(["daemon", "disable"]).run().success().stdout.contains("Deleted"));
    assert!(!entry.exists() && !link.is_symlink());
    assert!(tree.command(["daemon", "disable"]).run().success().stdout.contains("nothing changed"));
}

#[test]
fn an_entry_that_the_user_wrote_is_left_alone() {
    let tree = Tree::new();
    let entry = enable(&tree);
    fs::write(&entry, "mine").unwrap();
    for command in ["enable", "disable"] {
        assert!(tree.command(["daemon", command]).run().error().contains("did not write it"));
    }
    assert_eq!(fs::read_to_string(&entry).unwrap(), "mine");
}

#[test]
fn starting_the_daemon_brings_the_added_folders_up_to_date() {
    let tree = Tree::with_files(["old"]);
    tree.command(["index", "add", "."]).run().success();
    let entries =
        || tree.command(["status", "--json"]).run().json()["roots"][0]["entries"].as_u64();
    let before = entries().unwrap();
    tree.command(["daemon", "stop"]).run().success();
    tree.write("new", "");
    tree.command(["daemon", "start"]).run().success();
    wait_until("the new file is indexed", || entries() == Some(before + 1));
}
