//! After each random burst of changes and faults, a `live` answer equals `find`'s.

use super::rig::{ROUNDS, Unprivileged, World, added, assert_settles, grid, indexed};
use super::rig::{is_live_and_true, shell, with_limits, without_fanotify};
use crate::support::Tree;

#[test]
fn a_live_answer_is_never_wrong() {
    churn(&indexed(grid(8, 4)), 1, false);
}

#[test]
fn a_live_answer_is_never_wrong_past_the_watch_budget() {
    let tree = Tree::with_files(grid(8, 4)).with_env("EVERFIND_WATCHER", "inotify");
    churn(&added(tree.with_env("EVERFIND_MAX_WATCHES", "6")), 2, false);
}

#[test]
fn a_live_answer_is_never_wrong_while_folders_close_and_open() {
    let Unprivileged { tree } = &Unprivileged::with_files(grid(8, 4));
    assert_settles(tree);
    churn(tree, 3, true);
}

#[test]
fn a_live_answer_is_never_wrong_while_a_few_marks_move_about() {
    let Unprivileged { tree } = &Unprivileged::with_budget(grid(8, 4), 7);
    assert_settles(tree);
    churn(tree, 4, false);
}

#[test]
fn a_live_answer_is_never_wrong_with_a_few_marks_while_folders_close_and_open() {
    let Unprivileged { tree } = &Unprivileged::with_budget(grid(8, 4), 12);
    assert_settles(tree);
    churn(tree, 5, true);
}

#[test]
#[ignore = "needs a user namespace"]
fn a_live_answer_is_never_wrong_with_marks_and_inotify_watches_mixed() {
    with_limits(8, 17, || churn(&added(Tree::with_files(grid(8, 4))), 6, false));
}

#[test]
fn a_live_answer_is_never_wrong_where_fanotify_is_forbidden() {
    without_fanotify(|| {
        let Unprivileged { tree } = &Unprivileged::with_budget(grid(8, 4), 9);
        assert_settles(tree);
        assert_eq!(tree.status()["watches"]["inotify"], 9);
        churn(tree, 7, false);
    });
}

fn churn(tree: &Tree, seed: u64, locks_folders: bool) {
    let mut world = World::new(tree, seed, locks_folders);
    for round in 0..ROUNDS {
        world.disturb(round);
        // A narrow scope first, now and then: checking it must not pass for checking the rest.
        let scope = world.pick(true);
        if scope.starts_with(tree.root()) && !locks_folders && world.dice.below(2) == 0 {
            is_live_and_true(tree, &scope);
        }
        assert_settles(tree);
    }
    shell(tree, "chmod -R u+rwx . ../outside");
}
