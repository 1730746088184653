//! Mounts come and go with no event, and one folder may be seen at two paths.

use super::rig::{Daemon, Mounts, assert_live, assert_live_in, assert_settles, shell};
use crate::support::Runnable;

#[test]
#[ignore = "needs root"]
fn the_watcher_in_use_is_the_one_asked_for() {
    let Mounts { tree } = &Mounts::with_files(["disk/"]);
    shell(tree, "mount -t tmpfs none disk");
    tree.run(["index", "add", "disk"]).success();
    let asked = std::env::var("FAULTS_WATCHER").unwrap_or("fanotify".into());
    assert_eq!(tree.status()["roots"][0]["watcher"], asked);
}

#[test]
#[ignore = "needs root"]
fn a_mount_hides_what_it_covers_and_is_followed_until_it_goes() {
    let Mounts { tree } = &Mounts::with_files(["point/sub/covered.txt"]);
    assert_live(tree);
    shell(tree, "mount -t tmpfs none point; mkdir point/sub; touch point/sub/first");
    assert_live(tree);
    shell(tree, "touch point/sub/second");
    assert_live(tree);
    // This fails if the daemon keeps anything there open.
    shell(tree, "umount point");
    assert_live(tree);
    shell(tree, "touch point/sub/third");
    assert_live(tree);
}

#[test]
#[ignore = "needs root"]
fn a_mount_swapped_for_another_between_two_searches_is_noticed() {
    let Mounts { tree } = &Mounts::with_files(["point/"]);
    shell(tree, "mount -t tmpfs none point; touch point/old");
    assert_live(tree);
    Daemon::of(tree).paused(|| shell(tree, "umount point; mount -t tmpfs none point; >point/new"));
    assert_live(tree);
    shell(tree, "touch point/later");
    assert_live(tree);
}

#[test]
#[ignore = "needs root"]
fn a_mount_over_the_root_or_above_it_is_noticed() {
    let Mounts { tree } = &Mounts::with_files(["above/root/covered.txt"]);
    let root = tree.path("above/root");
    assert_live_in(tree, &root);
    for point in ["above/root", "above"] {
        shell(tree, &format!("mount -t tmpfs none {point}; mkdir -p above/root/sub"));
        assert_live_in(tree, &root);
        shell(tree, "touch above/root/sub/later");
        assert_live_in(tree, &root);
    }
}

#[test]
#[ignore = "needs root"]
fn a_folder_bound_at_two_paths_is_current_at_both_and_at_the_one_that_stays() {
    let Mounts { tree } = &Mounts::with_files(["source/sub/a.txt", "view/"]);
    assert_live(tree);
    for step in [
        "mount --bind source view",
        "touch source/sub/b.txt view/c.txt; mkdir view/new",
        "seq 99 >source/new/d.txt; mv view/sub view/renamed",
        "umount view",
        "touch source/e.txt source/renamed/f.txt source/new/g.txt view/h.txt",
    ] {
        shell(tree, step);
        assert_live(tree);
    }
}

#[test]
#[ignore = "needs root"]
fn a_folder_bound_in_from_outside_is_followed_when_written_to_there() {
    let Mounts { tree } = &Mounts::with_files(["view/"]);
    shell(tree, "mkdir -p ../source/sub; mount --bind ../source view");
    assert_live(tree);
    shell(tree, "touch ../source/a.txt ../source/sub/b.txt");
    assert_live(tree);
}

#[test]
#[ignore = "needs root"]
fn a_bound_file_is_listed_as_what_is_mounted() {
    let Mounts { tree } = &Mounts::with_files(["hosts"]);
    assert_live(tree);
    shell(tree, "seq 99 >../source; mount --bind ../source hosts");
    assert_live(tree);
    shell(tree, "seq 999 >../source");
    assert_live(tree);
    shell(tree, "umount hosts");
    assert_live(tree);
}

#[test]
#[ignore = "needs root"]
fn filesystems_that_fanotify_cannot_mark_are_followed_all_the_same() {
    let Mounts { tree } = &Mounts::with_files(["merged/", "ram/"]);
    shell(
        tree,
        "mkdir ../layers; mount -t tmpfs none ../layers; mount -t ramfs none ram; cd ../layers
         mkdir -p lower/sub upper work; touch lower/sub/a lower/sub/b
         mount -t overlay none -o lowerdir=lower,upperdir=upper,workdir=work ../tree/merged",
    );
    assert_live(tree);
    shell(tree, "seq 99 >merged/sub/a; rm merged/sub/b; mkdir merged/new ram/new");
    assert_live(tree);
    shell(tree, "touch merged/new/c ram/new/d");
    assert_live(tree);
}

#[test]
#[ignore = "needs root"]
fn a_folder_whose_stamp_is_too_recent_to_trust_is_listed_again() {
    let Mounts { tree } = &Mounts::with_files(["coarse/"]);
    // Such small inodes hold whole seconds only.
    shell(tree, "mkfs.ext4 -qF -I 128 ../image 4M 2>&1; mount -o loop ../image coarse");
    for number in 1..=20 {
        tree.write(format!("coarse/{number}.txt"), "");
        let mut count = tree.command(["count", "txt", "--in", "coarse"]);
        assert_eq!(count.env("EVERFIND_WATCHER", "poll").run().lines(), [number.to_string()]);
    }
}

#[test]
#[ignore = "needs root"]
fn subvolumes_are_followed_and_their_snapshots_are_skipped_with_a_note() {
    let Mounts { tree } = &Mounts::with_files(["disk/"]);
    shell(
        tree,
        "truncate -s 128M ../image; mkfs.btrfs -q ../image; mount -o loop ../image disk; cd disk
         btrfs subvolume create home; btrfs subvolume create home/nested; touch home/nested/a.txt",
    );
    assert_live_in(tree, &tree.path("disk/home"));
    shell(tree, "cd disk; touch home/b.txt home/nested/c.txt; btrfs subvolume create home/new");
    assert_live_in(tree, &tree.path("disk/home"));
    assert_live(tree);
    shell(tree, "cd disk; touch d.txt home/new/e.txt; btrfs subvolume delete home/nested");
    assert_live(tree);

    shell(tree, "cd disk/home; mkdir .snapshots; btrfs subvolume snapshot . .snapshots/1");
    let answer = tree.search("b.txt");
    assert_eq!(answer.paths(), ["disk/home/b.txt"]);
    assert!(answer.notes().contains(".snapshots"), "{}", answer.json);
}

#[test]
#[ignore = "needs root"]
fn a_pseudo_filesystem_is_skipped_with_a_note() {
    let Mounts { tree } = &Mounts::with_files(["proc/", "a.txt"]);
    shell(tree, "mount -t proc none proc");
    let answer = tree.search("");
    assert_eq!(answer.sorted_paths(), ["a.txt", "proc"]);
    assert!(answer.notes().contains(&tree.text("proc")), "{}", answer.json);
}

#[test]
#[ignore = "needs root"]
fn an_unplugged_drive_keeps_its_entries_marked_until_it_is_back() {
    let Mounts { tree } = &Mounts::with_files(["usb/"]);
    shell(tree, "mkdir ../drive; mount -t tmpfs none ../drive; touch ../drive/photo.jpg");
    shell(tree, "mount --bind ../drive usb");
    tree.run(["index", "add", "usb"]).success();
    shell(tree, "umount usb");
    for _before_and_after_a_restart in 0..2 {
        let answer = tree.search_with("jpg", &["--in", "usb"]);
        assert_eq!((answer.paths(), answer.freshness()), (vec!["usb/photo.jpg".into()], "stale"));
        assert!(answer.notes().contains("not mounted"), "{}", answer.json);
        tree.run(["daemon", "stop"]).success();
    }
    assert_eq!(tree.search_with("jpg", &["--in", "usb"]).total(), 1);
    shell(tree, "touch ../drive/new.jpg; mount --bind ../drive usb");
    assert_live_in(tree, &tree.path("usb"));
}

#[test]
#[ignore = "needs root"]
fn an_unplugged_drive_inside_another_root_keeps_its_entries_too() {
    let Mounts { tree } = &Mounts::with_files(["usb/", "local.jpg"]);
    shell(tree, "mkdir ../drive; mount -t tmpfs none ../drive; touch ../drive/photo.jpg");
    shell(tree, "mount --bind ../drive usb");
    for root in ["usb", "."] {
        tree.run(["index", "add", root]).success();
    }
    assert_live_in(tree, &tree.path("usb"));
    shell(tree, "umount usb");
    for _before_and_after_a_restart in 0..2 {
        for (scope, total) in [("usb", 1), (".", 2), ("usb", 1)] {
            let answer = tree.search_with("jpg", &["--in", scope]);
            assert_eq!((answer.total(), answer.freshness()), (total, "stale"));
        }
        tree.run(["daemon", "stop"]).success();
    }
    shell(tree, "mount --bind ../drive usb");
    assert_live_in(tree, tree.root());
}

#[test]
#[ignore = "needs root"]
fn a_client_that_sees_other_mounts_answers_for_itself() {
    let Mounts { tree } = &Mounts::with_files(["point/outer.txt"]);
    tree.run(["index", "add", "."]).success();
    for (point, scope) in [("point", "."), ("point", "point"), (".", ".")] {
        let (point, scope) = (tree.text(point), tree.text(scope));
        let script = format!(
            "mount -t tmpfs none {point}; touch {point}/inner.txt; exec \"$0\" search txt --in {scope}"
        );
        let mut sandbox = tree.program("unshare");
        sandbox.args(["--mount", "sh", "-ec", &script, crate::support::EVERFIND]);
        assert_eq!(sandbox.run().success().lines(), [format!("{point}/inner.txt")]);
        assert_live(tree);
    }
    // Nor has it left its own view in the saved index.
    Daemon::of(tree).kill();
    assert_settles(tree);
}
