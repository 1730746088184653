//! `everfind purge`.

use std::fs;

use crate::support::Tree;

/// A tree whose folder is added with its contents, and whose document has been read.
fn used() -> Tree {
    let tree = Tree::new();
    tree.write(
        "report.pdf",
        include_bytes!("../../../content/tests/documents/fixtures/report.pdf"),
    );
    tree.run(["index", "add", ".", "--contents"]).success();
    tree.write("later.txt", "words");
    assert_eq!(tree.search("content:words").paths(), ["later.txt"]);
    assert!(tree.state().join("documents").is_dir());
    assert_eq!(tree.state().join("index/contents").is_dir(), cfg!(unix));
    tree
}

#[test]
fn nothing_of_everfinds_is_left_and_the_next_search_starts_afresh() {
    let tree = used();
    assert!(tree.run(["purge", "--dry-run"]).success().stdout.contains("documents"));
    assert_eq!(tree.run(["index", "list"]).lines().len(), 1);
    tree.write(tree.state().join("history/picker.json"), "{}");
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
    let own = [
        "daemon-1.2.tar.gz",
        "documents/text-of-speech.docx",
        "history/essays/rome.md",
        "index/2024010112000000.jpg",
        "index/contents/toc.md",
    ];
    own.iter().for_each(|name| tree.write(tree.state().join(name), ""));
    assert!(tree.run(["purge"]).success().stderr.contains("config.toml"));
    assert!(own.iter().all(|name| tree.state().join(name).exists()));
    let count = |folder: &str| fs::read_dir(tree.state().join(folder)).unwrap().count();
    assert_eq!(["", "documents", "index", "index/contents"].map(count), [5, 1, 2, 1]);
}
