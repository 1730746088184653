//! `everfind purge`.

use std::fs;

use crate::support::Tree;

/// A tree whose folder is added, and whose document has been read.
fn used() -> Tree {
    let tree = Tree::new();
    tree.write(
        "report.pdf",
        include_bytes!("../../../content/tests/documents/fixtures/report.pdf"),
    );
    tree.run(["index", "add", "."]).success();
    tree.write("later.txt", "words");
    assert_eq!(tree.search("content:words").paths(), ["later.txt"]);
    assert!(tree.state().join("documents").is_dir());
    tree
}

#[test]
fn nothing_of_everfinds_is_left_and_the_next_search_starts_afresh() {
    let tree = used();
    assert!(tree.run(["purge", "--dry-run"]).success().stdout.contains("documents"));
    assert_eq!(tree.run(["index", "list"]).lines().len(), 1);
    tree.run(["purge"]).success();
    let left = fs::read_dir(tree.state()).map(Iterator::collect::<Vec<_>>);
    assert!(left.is_err(), "{left:?}");
    assert!(tree.run(["purge"]).success().stdout.contains("stored nothing"));
    assert!(tree.status()["daemon"]["pid"].is_null());
    assert_eq!((tree.run(["index", "list"]).lines().len(), tree.count("")), (0, 2));
}

#[test]
fn the_settings_and_other_files_in_that_folder_stay() {
    let tree = used();
    tree.configure("exclude = ['cache']");
    for name in ["daemon-notes.txt", "documents/thesis.pdf"] {
        tree.write(tree.state().join(name), "");
    }
    assert!(tree.run(["purge"]).success().stderr.contains("config.toml"));
    let left = |folder: &str| {
        let entries = fs::read_dir(tree.state().join(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names
    };
    assert_eq!(left(""), ["config.toml", "daemon-notes.txt", "documents"]);
    assert_eq!(left("documents"), ["thesis.pdf"]);
}
