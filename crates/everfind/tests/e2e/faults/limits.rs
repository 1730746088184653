//! everfind spends both of the kernel's limits, and leaves other programs their part.

use super::rig::{Daemon, OtherProgram, Unprivileged, added, assert_live, assert_settles};
use super::rig::{grid, shell, with_limits};
use crate::support::{Tree, wait_until};

#[test]
#[ignore = "needs a user namespace"]
fn marks_are_spent_first_and_then_half_of_the_free_inotify_watches() {
    with_limits(50, 100, || {
        let tree = Tree::with_files(grid(200, 1));
        let mut editor = OtherProgram::new();
        assert!(editor.hold(&tree.outside("edited"), 40));
        let tree = added(tree);
        let daemon = Daemon::of(&tree);
        assert_eq!((daemon.marks(), daemon.watches()), (40, 29));
        let watches = &tree.status()["watches"];
        assert!(watches["used"] == 69 && watches["budget"] == 69, "{watches}");
        let status = tree.run(["status"]).stdout;
        for words in [
            "40 fanotify marks and 29 inotify watches",
            "69 of 201 folders watched with fanotify and inotify",
            "names were checked",
            "To watch them all, run `sudo sysctl fs.inotify.max_user_watches=",
        ] {
            assert!(status.contains(words), "{status}");
        }
        assert!(editor.hold(&tree.outside("edited"), 70));
    });
}

#[test]
#[ignore = "needs a user namespace"]
fn watches_are_given_back_when_others_run_short_and_taken_again_when_they_leave() {
    with_limits(0, 100, || {
        let tree = added(Tree::with_files(grid(80, 1)));
        let daemon = Daemon::of(&tree);
        assert_eq!(daemon.watches(), 49);
        let mut editor = OtherProgram::new();
        wait_until("the editor has its watches", || editor.hold(&tree.outside("edited"), 70));
        shell(&tree, "for f in */file-*; do seq 99 >>$f; done");
        assert_settles(&tree);
        drop(editor);
        wait_until("they are taken again", || daemon.watches() == 49);
    });
}

#[test]
#[ignore = "needs a user namespace"]
fn marks_become_inotify_watches_with_no_write_missed() {
    with_limits(100, 200, || {
        let tree = added(Tree::with_files(grid(60, 1)));
        let daemon = Daemon::of(&tree);
        assert_eq!((daemon.marks(), daemon.watches()), (61, 0));
        std::fs::write("/proc/sys/user/max_fanotify_marks", "10").unwrap();
        wait_until("the marks are given back", || {
            shell(&tree, "for f in */file-*; do echo >>$f; done");
            assert_live(&tree);
            (daemon.marks(), daemon.watches()) == (8, 53)
        });
        shell(&tree, "for d in folder-*; do mv $d $d.new; touch $d.new/new; done");
        assert_live(&tree);
        assert_eq!(tree.status()["roots"][0]["unwatchedFolders"], 0);
    });
}

#[test]
fn roots_share_their_watches_and_the_kernels_queues() {
    let Unprivileged { tree } = &Unprivileged::with_files(grid(10, 1));
    for scope in (0..10).map(|number| format!("folder-{number}")) {
        assert_eq!(tree.search_with("txt", &["--in", &scope]).total(), 1);
    }
    assert_live(tree);
    let daemon = Daemon::of(tree);
    assert_eq!(daemon.marks() + daemon.watches(), 11);
    assert_eq!(tree.status()["watches"]["used"], 11);
    assert!(daemon.queues() <= 3, "{}", daemon.queues());
    assert_eq!(daemon.threads("Name").iter().filter(|name| *name == "listener").count(), 1);
}

#[test]
fn marks_are_given_back_when_their_folders_leave() {
    let names = grid(20, 1).map(|name| format!("box/{name}")).chain(grid(2, 1));
    let Unprivileged { tree } = &Unprivileged::with_files(names);
    assert_live(tree);
    let daemon = Daemon::of(tree);
    assert_eq!(daemon.marks(), 24);
    tree.rename("box", tree.outside("box"));
    wait_until("only what is left is watched", || {
        shell(tree, "echo >>folder-1/file-1.txt");
        assert_live(tree);
        daemon.marks() == 3
    });
    tree.run(["index", "remove", "."]).success();
    wait_until("nothing is watched", || daemon.marks() == 0);
}
