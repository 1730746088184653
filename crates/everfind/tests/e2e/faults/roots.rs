//! The root itself is deleted, replaced or renamed, mostly with no event.

use std::fs::File;

use super::rig::{assert_live, assert_live_in, indexed, shell, unindexed};
use crate::support::Answer;

#[test]
fn a_deleted_root_is_an_error_and_its_successor_is_indexed() {
    let tree = indexed(["old/a.txt"]);
    // While it is open, the kernel does not report the deletion.
    let _held = File::open(tree.root()).unwrap();
    tree.remove("");
    assert!(tree.run(["search", "--in", &tree.text("")]).error().contains(&tree.text("")));

    tree.write("new/b.txt", "");
    assert_live(&tree);
    tree.write("new/c.txt", "");
    assert_live(&tree);
}

#[test]
fn a_root_replaced_between_two_searches_is_indexed_anew() {
    let tree = indexed(["sub/old.txt"]);
    for replacement in ["mv tree before; mkdir -p tree/sub", "rm -r tree; mkdir -p tree/sub"] {
        shell(&tree, &format!("cd ..; {replacement}; touch tree/sub/new.txt"));
        assert_live(&tree);
        tree.write("sub/later.txt", "");
        tree.write(tree.outside("before/sub/elsewhere.txt"), "");
        assert_live(&tree);
    }
}

#[test]
fn renaming_a_folder_above_the_root_is_noticed() {
    let tree = unindexed(["above/project/sub/old.txt"]);
    assert_live_in(&tree, &tree.path("above/project"));
    tree.rename("above", "moved");
    tree.write("above/project/sub/new.txt", "");
    for _ in 0..2 {
        assert_live_in(&tree, &tree.path("above/project"));
        assert_live_in(&tree, &tree.path("moved/project"));
        shell(&tree, "seq 9 | tee -a above/project/sub/x >>moved/project/sub/y");
    }
}

#[test]
fn an_absent_root_is_named_and_the_others_answer() {
    let tree = unindexed(["here/a.txt", "away/b.txt"]);
    for root in ["here", "away"] {
        tree.run(["index", "add", root]).success();
    }
    tree.run(["daemon", "stop"]).success();
    tree.remove("away");

    let answer = Answer::new(tree.run(["search", "--json", "txt"]).success().json(), tree.root());
    assert_eq!(answer.paths(), ["here/a.txt"]);
    assert_ne!(answer.freshness(), "live");
    assert!(answer.notes().contains(&tree.text("away")), "{}", answer.json);
}

#[test]
fn a_root_inside_another_stays_true_whichever_came_first_or_goes_first() {
    for [first, second] in [["inner", ""], ["", "inner"]] {
        let tree = unindexed(["inner/sub/a.txt", "b.txt"]);
        for (verb, root) in [("add", first), ("add", second), ("remove", first)] {
            tree.run(["index", verb, &tree.text(root)]).success();
            tree.write(format!("inner/sub/after-{verb}-{root}"), "");
            assert_live_in(&tree, &tree.path("inner"));
            assert_live(&tree);
        }
    }
}

#[test]
fn an_added_root_that_moved_and_left_a_link_is_searched_where_it_is() {
    for moved in ["above", "above/root"] {
        let tree = unindexed(["above/root/old.txt"]);
        tree.run(["index", "add", "above/root"]).success();
        tree.rename(moved, "elsewhere");
        tree.symlink(tree.path("elsewhere"), moved);
        tree.write("above/root/new.txt", "");
        assert_eq!(tree.run(["count", "txt"]).lines(), ["2"]);
        assert!(tree.run(["status"]).stdout.contains("through a link"));

        tree.configure("deny = ['elsewhere']");
        let hidden = tree.run(["count", "txt", "--json", "--hide-denied"]).json();
        assert!(hidden["count"] == 0 && hidden["freshness"] == "partial", "{hidden}");
    }
}

#[test]
fn an_allowed_root_that_cannot_be_searched_makes_the_answer_partial() {
    let tree = unindexed(["folder/a.txt", "file"]);
    let answer = tree.mcp_in(&["folder", "file"]).find("txt");
    assert_eq!((answer.total(), answer.freshness()), (1, "partial"));
}

#[test]
fn status_offers_to_forget_a_deleted_root_and_blames_no_limit() {
    let tree = unindexed(["gone/a.txt"]);
    tree.run(["index", "add", "gone"]).success();
    tree.remove("gone");
    tree.run(["search"]);
    let status = tree.run(["status"]).success().stdout;
    assert!(status.contains("index remove") && !status.contains("sysctl"), "{status}");
}
