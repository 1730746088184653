//! After a write through one hard link, all names of the file follow.

use super::rig::{added, shell, unindexed};
use crate::support::Tree;

fn linked() -> Tree {
    let tree = unindexed(["a/one", "b/", "c/", "other"]);
    shell(&tree, "ln a/one b/two; ln a/one c/three; touch -r a/one other");
    added(tree)
}

#[test]
fn all_names_get_the_new_size_date_and_mode() {
    let tree = linked();
    let all = ["a/one", "b/two", "c/three"];
    for (size, name) in (1..).zip(all.repeat(2)) {
        shell(&tree, &format!("printf x >>{name}"));
        let query = format!("file: size:{size}");
        assert_eq!(tree.search_with(&query, &["--in", "b"]).total(), 1, "through {name}");
        assert_eq!(tree.search(&query).sorted_paths(), all, "through {name}");
    }
    shell(&tree, "touch -d 2001-02-03 b/two");
    assert_eq!(tree.search("dm:2001").sorted_paths(), all);
    shell(&tree, "chmod a-w c/three");
    assert_eq!(tree.search("attrib:R").sorted_paths(), all);
}

#[test]
fn all_names_agree_after_a_stream_of_writes() {
    let tree = linked();
    shell(&tree, "for i in $(seq 2000); do printf x >>a/one; printf x >>b/two; done");
    assert_eq!(tree.search("file: size:4000").sorted_paths(), ["a/one", "b/two", "c/three"]);
}

#[test]
fn a_write_through_a_name_that_is_new_or_gone_shows() {
    let tree = linked();
    shell(&tree, "ln other c/new; printf xx >>c/new");
    assert_eq!(tree.search("file: size:2").sorted_paths(), ["c/new", "other"]);
    shell(&tree, "printf xxx >>b/two; rm b/two");
    assert_eq!(tree.search("file: size:3").sorted_paths(), ["a/one", "c/three"]);
}
