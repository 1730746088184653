//! The saved index is only a cache: whatever became of it, the answer is right.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use super::rig::{Daemon, Dice, Mounts, Server, assert_settles, grid, indexed, shell, unindexed};
use crate::support::{Runnable, Tree, wait_until};

const CONFIGURATION: &str = "# mine\nexclude = ['*.never']\n";

fn saved_files(tree: &Tree) -> Vec<PathBuf> {
    let mut find = tree.program("find");
    let found = find.arg(tree.state().join("index")).args(["-type", "f", "-size", "+0"]).run();
    found.success().lines().into_iter().map(PathBuf::from).collect()
}

#[track_caller]
fn assert_configuration_intact(tree: &Tree) {
    assert_eq!(fs::read_to_string(tree.state().join("config.toml")).unwrap(), CONFIGURATION);
    assert!(tree.run(["index", "list"]).success().stdout.contains(&tree.text("")));
}

#[test]
fn what_changed_while_the_daemon_was_down_is_found_and_followed() {
    let tree = indexed(grid(4, 2));
    tree.write("unsaved/a.txt", "");
    assert_settles(&tree);
    Daemon::of(&tree).kill();
    shell(&tree, "seq 99 >folder-0/file-0.txt; rm -r folder-1; mv folder-2 folder-3/moved");
    assert_settles(&tree);

    tree.run(["daemon", "stop"]).success();
    shell(&tree, "seq 99 >folder-0/file-1.txt; mkdir -p folder-1/sub");
    // A query on names checks only folders, and must not leave the sizes passing for checked.
    assert_eq!(tree.count("sub"), 1);
    assert_settles(&tree);
    shell(&tree, "touch folder-1/sub/b folder-3/moved/c unsaved/d");
    assert_settles(&tree);
}

#[test]
fn answers_become_live_again_however_often_a_client_asks() {
    let tree = indexed(grid(2000, 1));
    tree.run(["daemon", "stop"]).success();
    tree.configure("check_wait_seconds = 0");
    Server::start(&tree).insist("size:>0", |answer| answer.freshness() == "live");
}

#[test]
fn the_first_answer_in_a_project_after_a_restart_is_live() {
    let tree = indexed(grid(500, 1).chain(["work/app/a.log".into(), "work/app/src/b.rs".into()]));
    shell(&tree, "git init -q work; touch work/.gitignore");
    tree.run(["index", "rebuild", "."]).success();
    for (query, expected) in [
        ("ext:rs", "work/app/src/b.rs"),
        ("file: size:>0", "work/app/a.log"),
        ("file: ignored:", "work/app/a.log"),
    ] {
        tree.run(["daemon", "stop"]).success();
        shell(&tree, "seq 9 >>work/app/a.log; echo '*.log' >>work/.gitignore");
        let answer = tree.search_with(query, &["--in", "work/app"]);
        assert_eq!((answer.paths(), answer.freshness()), (vec![expected.into()], "live"));
    }
}

#[test]
fn many_changes_are_compacted_without_a_write_and_saved_at_the_end() {
    let tree = indexed(grid(1, 1));
    let (saved, root) = (saved_files(&tree), || tree.status()["roots"][0].take());
    let bytes = root()["indexBytes"].as_u64();
    grid(10, 2050).for_each(|name| tree.write(tree.outside("new").join(name), ""));
    tree.rename(tree.outside("new"), "new");
    wait_until("the index is compacted", || root()["indexBytes"].as_u64() > bytes);
    assert_eq!(saved_files(&tree), saved);

    tree.run(["daemon", "stop"]).success();
    assert_eq!(root()["entries"], 20_513);
}

#[test]
fn kill_9_at_any_moment_of_indexing_ends_in_a_right_answer() {
    let tree = indexed(grid(50, 20));
    tree.configure(CONFIGURATION);
    let mut dice = Dice(9);
    let started = std::time::Instant::now();
    tree.run(["index", "rebuild", "."]).success();
    let whole = started.elapsed().as_micros() as usize;
    for round in 0..10 {
        let daemon = Daemon::of(&tree);
        tree.write(format!("folder-{round}/new.txt"), "");
        let mut rebuild =
            tree.command(["index", "rebuild", "."]).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_micros(dice.below(whole) as u64));
        daemon.kill();
        assert!(rebuild.wait().unwrap().success(), "the client starts another daemon");
        assert_settles(&tree);
        assert_configuration_intact(&tree);
    }
}

#[test]
fn a_damaged_index_is_rebuilt() {
    let damages: [fn(&mut Vec<u8>); 8] = [
        |bytes| bytes.clear(),
        |bytes| bytes.truncate(10),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.truncate(bytes.len() - 1),
        |bytes| bytes.fill(0),
        // Where the format's version is.
        |bytes| bytes[8] += 1,
        |bytes| bytes.iter_mut().skip(200).step_by(97).for_each(|byte| *byte ^= 0x10),
        |bytes| bytes.extend([0xFF; 4096]),
    ];
    let tree = indexed(grid(10, 30));
    tree.configure(CONFIGURATION);
    shell(&tree, "for f in */*0.txt; do seq 99 >$f; done");
    for (round, damage) in damages.into_iter().enumerate() {
        tree.run(["index", "rebuild", "."]).success();
        tree.run(["daemon", "stop"]).success();
        let snapshot = saved_files(&tree).into_iter().max_by_key(|f| f.metadata().unwrap().len());
        let mut bytes = fs::read(snapshot.as_ref().unwrap()).unwrap();
        damage(&mut bytes);
        fs::write(snapshot.unwrap(), bytes).unwrap();
        if round % 2 == 0 {
            let mut alone = tree.command(["count", "file: size:>0"]);
            assert_eq!(alone.env("EVERFIND_NO_DAEMON", "1").run().lines(), ["30"]);
        }
        assert_settles(&tree);
        assert_configuration_intact(&tree);
    }
}

#[test]
fn a_store_with_every_file_scrambled_or_none_left_gives_a_right_answer() {
    let tree = indexed(grid(3, 3));
    tree.run(["daemon", "stop"]).success();
    saved_files(&tree).iter().for_each(|file| fs::write(file, [0xA5; 300]).unwrap());
    assert_settles(&tree);

    tree.remove(tree.state().join("index"));
    tree.write("later.txt", "");
    assert_settles(&tree);
    tree.run(["index", "add", "."]).success();
    assert!(!saved_files(&tree).is_empty());
}

#[test]
fn an_index_cut_short_under_a_running_daemon_gives_a_right_answer() {
    let tree = indexed(grid(10, 100));
    tree.run(["daemon", "stop"]).success();
    assert_settles(&tree);
    saved_files(&tree).iter().for_each(|file| fs::write(file, "").unwrap());
    assert_settles(&tree);
}

#[test]
fn rebuilding_leaves_no_old_generations_and_nothing_that_others_can_read() {
    let tree = indexed(grid(3, 3));
    let before = saved_files(&tree).len();
    for _ in 0..3 {
        tree.run(["index", "rebuild", "."]).success();
    }
    assert_eq!(saved_files(&tree).len(), before);
    let mut open = tree.program("find");
    assert_eq!(open.arg(tree.state()).args(["-mindepth", "1", "-perm", "/077"]).run().stdout, "");
}

#[test]
fn a_limit_on_file_size_costs_only_the_saving() {
    for no_daemon in ["0", "1"] {
        let tree = unindexed(grid(10, 100)).with_env("EVERFIND_NO_DAEMON", no_daemon);
        let script = r#"ulimit -f 2; exec "$0" count txt"#;
        let counted = tree.program("sh").args(["-c", script, crate::support::EVERFIND]).run();
        assert_eq!(counted.success().lines(), ["1000"]);
    }
}

#[test]
#[ignore = "needs root"]
fn a_content_index_on_a_full_disk_hides_no_line() {
    let Mounts { tree } = &Mounts::with_files(grid(2, 5));
    shell(tree, r#"mount -t tmpfs -o size=1m none "$EVERFIND_HOME""#);
    tree.run(["index", "add", ".", "--contents"]).success();
    tree.write("folder-0/file-0.txt", "needle");
    // An update frees the small segment first, so the new one must be larger.
    shell(tree, r#"seq 99999 >numbers; ! cat /dev/zero >"$EVERFIND_HOME/filler" 2>/dev/null"#);
    let refusal = tree.run(["index", "add", ".", "--contents"]).error();
    assert!(refusal.contains("No space left"), "{refusal}");
    assert_eq!(tree.run(["grep", "-l", "needle"]).lines(), ["folder-0/file-0.txt"]);
}

#[test]
#[ignore = "needs root"]
fn a_full_disk_costs_only_the_saving() {
    let Mounts { tree } = &Mounts::with_files(grid(10, 50));
    shell(tree, r#"mount -t tmpfs -o size=1m none "$EVERFIND_HOME""#);
    tree.configure(CONFIGURATION);
    tree.run(["index", "add", "."]).success();
    shell(tree, r#"! cat /dev/zero >"$EVERFIND_HOME/filler" 2>/dev/null; touch folder-0/new"#);

    let refusal = tree.run(["index", "rebuild", "."]).error();
    assert!(refusal.contains("No space left"), "{refusal}");
    for _before_and_after_a_restart in 0..2 {
        assert_settles(tree);
        assert_configuration_intact(tree);
        tree.run(["daemon", "stop"]).success();
    }
    tree.remove(tree.state().join("filler"));
    tree.run(["index", "rebuild", "."]).success();
    assert_settles(tree);
}
