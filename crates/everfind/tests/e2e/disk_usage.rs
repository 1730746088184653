//! `everfind du`.

use std::path::MAIN_SEPARATOR;

use serde_json::json;

use crate::support::Tree;

fn sized() -> Tree {
    let tree = Tree::new();
    for (name, size) in [("film.mkv", 200), ("music/a.flac", 300), ("music/live/b.flac", 500)] {
        tree.write(name, vec![1; size << 10]);
    }
    tree
}

#[test]
fn the_children_come_largest_first_with_bars() {
    let tree = sized();
    let usage = tree.run(["du", "--apparent-size", "--json"]).success().json();
    let items = [("music", 819_200), ("film.mkv", 204_800)];
    let items = items.map(|(name, bytes)| json!({ "path": tree.text(name), "bytes": bytes }));
    assert_eq!(usage, json!({ "bytes": 1_024_000, "freshness": "live", "items": items }));
    assert_eq!(
        tree.run(["du", "--apparent-size"]).success().lines(),
        [
            &format!(" 800 KB  80%  ████████████████████  music{MAIN_SEPARATOR}"),
            " 200 KB  20%  █████                 film.mkv",
            "1000 KB apparent size, in 5 entries"
        ]
    );
    assert_eq!(tree.run(["du", "-n1"]).lines().len(), 2);
    assert!(tree.run(["du", "nowhere"]).error().contains("does not exist"));
}

#[test]
fn what_is_excluded_is_not_counted_and_that_is_said() {
    let tree = sized();
    tree.configure("exclude = ['live', '*.mkv']");
    let run = tree.run(["du", "--apparent-size"]).success();
    assert!(run.stdout.contains("300 KB apparent") && run.stderr.contains("excluded"), "{run:?}");
    assert_eq!(tree.run(["du", "--quiet"]).stderr, "");
}

#[cfg(target_os = "linux")]
mod beside_gnu_du {
    use std::fs;
    use std::path::PathBuf;

    use super::*;
    use crate::support::Runnable;

    #[track_caller]
    fn assert_agrees(tree: &Tree, folder: &str) {
        let truth = |path: &str| {
            let run = tree.program("du").args(["-sB1", path]).run().success();
            run.stdout.split('\t').next().unwrap().parse::<u64>().unwrap()
        };
        let usage = tree.run(["du", folder, "--json"]).success().json();
        assert_eq!(usage["bytes"], truth(folder), "{usage}");
        let items = usage["items"].as_array().unwrap();
        assert_eq!(items.len(), fs::read_dir(tree.path(folder)).unwrap().count());
        for item in items {
            assert_eq!(item["bytes"], truth(item["path"].as_str().unwrap()), "{item}");
        }
    }

    #[test]
    fn a_hard_link_counts_once_and_a_hole_not_at_all() {
        let tree = sized();
        tree.write_sized("sparse", 5 << 30);
        tree.write("large", vec![1; 33 << 20]);
        tree.symlink("music", "link");
        tree.run(["index", "add", "."]).success();
        assert_agrees(&tree, ".");
        for name in ["music/again.mkv", "music/live/again.mkv"] {
            fs::hard_link(tree.path("film.mkv"), tree.path(name)).unwrap();
            assert_agrees(&tree, ".");
        }
        assert!(tree.run(["du"]).stderr.contains("add up to"));
        let usage = tree.run(["du", "--apparent-size", "--json"]).json();
        assert_eq!(usage["bytes"], (5_u64 << 30) + (33 << 20) + 1_024_000 + "music".len() as u64);
    }

    #[test]
    fn the_figures_follow_random_changes() {
        let (tree, mut rng) = (Tree::with_files(["a/", "b/"]), fastrand::Rng::with_seed(19));
        let mut files = Vec::<PathBuf>::new();
        for step in 0..120 {
            let folder = rng.choice(["", "a", "a/x", "a/x/y", "b", "c", "c/z"]).unwrap();
            let new = tree.path(folder).join(step.to_string());
            tree.mkdir(folder);
            files.retain(|file| file.exists());
            match (rng.u8(..7), rng.choice(&files).cloned()) {
                (0 | 1, Some(old)) => fs::hard_link(old, &new).unwrap(),
                (2, Some(old)) => tree.write(old, vec![1; rng.usize(..40_000)]),
                (3, Some(old)) => tree.rename(old, &new),
                (4, Some(old)) => tree.remove(old),
                _ => tree.write(&new, vec![1; rng.usize(..40_000)]),
            }
            files.push(new);
            match step {
                // Some of the entries are then in the snapshot, and some in the overlay.
                39 => _ = tree.run(["index", "add", "."]).success(),
                80 => tree.rename("a/x", "b/moved"),
                _ if step % 20 == 10 => [".", "a"].iter().for_each(|it| assert_agrees(&tree, it)),
                _ => {}
            }
        }
    }
}

#[cfg(unix)]
mod on_a_terminal {
    use super::*;
    use crate::support::Pane;

    #[test]
    fn one_walks_down_and_back_up_to_where_one_was() {
        let tree = sized();
        tree.write("notes/plan.md", "x");
        let pane = Pane::open(&tree, "$E du --apparent-size");
        assert!(pane.shows("1000 KB apparent size").contains(">  800 KB  80%  ████"));
        pane.press(&["Enter", "Enter"]);
        assert!(pane.shows("b.flac").contains(&tree.text("music/live")));
        pane.press(&["Left", "Left", "End", "Right"]);
        pane.shows("plan.md");
        tree.remove("notes/plan.md");
        pane.press(&["Left"]);
        pane.shows(">     0 B   0%");
        pane.press(&["Left"]);
        pane.shows("the folder that you started in");
        pane.press(&["n", "Home"]);
        pane.shows(">  200 KB");
        pane.press(&["a"]);
        pane.shows("on disk");
        pane.press(&["q"]);
        pane.shows("status 0");
        assert_eq!(pane.modes(), "0 0 1");
    }

    #[test]
    fn a_name_is_escaped_and_keeps_its_extension() {
        let tree = Tree::with_files([format!("\x1b[31m{}.iso", "長".repeat(60))]);
        let screen = Pane::open(&tree, "$E du").shows(".iso");
        assert!(screen.contains(r"\u001b[31m") && screen.contains('…'), "{screen}");
    }
}
