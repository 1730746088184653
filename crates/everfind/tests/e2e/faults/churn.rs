//! Random bursts of every kind of change and fault. After each, a `live` answer equals `find`'s.
//!
//! `FAULTS_SEED` runs other seeds than the usual ones.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use rustix::fs::{CWD, RenameFlags};

use super::rig::{Daemon, Dice, Unprivileged, added, assert_settles, flood, grid, indexed};
use super::rig::{is_live_and_true, shell, with_limits, without_fanotify};
use crate::support::Tree;

const BURSTS: usize = 30;
const BURSTS_BEFORE_OVERFLOW: usize = BURSTS / 2;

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
    let offset = std::env::var("FAULTS_SEED").map_or(0, |seed| seed.parse::<u64>().unwrap() << 8);
    let outside = tree.outside("outside");
    tree.mkdir(&outside);
    let mut world = World { dice: Dice(seed + offset), root: tree.root(), outside, locks_folders };
    for burst in 0..BURSTS {
        let daemon = Daemon::of(tree);
        match (burst, world.dice.below(8)) {
            (BURSTS_BEFORE_OVERFLOW, _) => daemon.paused(|| {
                world.burst();
                flood(tree.root());
                world.burst();
            }),
            (_, 0) => {
                world.burst();
                daemon.kill();
                world.burst();
            }
            (_, 1) => {
                tree.run(["daemon", "stop"]).success();
                world.burst();
            }
            (_, 2..5) => daemon.paused(|| world.burst()),
            _ => world.burst(),
        }
        // A narrow scope first, now and then: checking it must not pass for checking the rest.
        let scope = world.pick(true);
        if scope.starts_with(tree.root()) && !locks_folders && world.dice.below(2) == 0 {
            is_live_and_true(tree, &scope);
        }
        assert_settles(tree);
    }
    shell(tree, "chmod -R u+rwx . ../outside");
}

struct World<'a> {
    dice: Dice,
    root: &'a Path,
    /// Where entries are moved out to, changed, and moved in from.
    outside: PathBuf,
    locks_folders: bool,
}

impl World<'_> {
    fn burst(&mut self) {
        for _ in 0..=self.dice.below(40) {
            // Many draws make no sense, such as moving a folder into itself.
            let result = self.change();
            eprintln!("    {result:?}");
        }
    }

    fn change(&mut self) -> io::Result<()> {
        // Few names, so that they are often reused.
        let place = self.pick(true).join(format!("n{}", self.dice.below(6)));
        let (entry, roll) = (self.pick(false), self.dice.below(20));
        eprint!("{roll:2} {} {}", entry.display(), place.display());
        let is_free = place.symlink_metadata().is_err();
        if entry == self.root || entry == self.outside {
            return fs::create_dir(place);
        }
        let kind = entry.symlink_metadata()?.file_type();
        match roll {
            0..3 if is_free => fs::write(place, vec![0; self.dice.below(40)]),
            3..6 => fs::create_dir_all(place.join(["", "n0", "n1/n2"][self.dice.below(3)])),
            6..9 if kind.is_file() => File::options().append(true).open(entry)?.write_all(&[0; 13]),
            9 if kind.is_file() => File::create(entry).map(drop),
            10..14 => fs::rename(entry, place),
            14 => Ok(rustix::fs::renameat_with(CWD, entry, CWD, place, RenameFlags::EXCHANGE)?),
            15 if kind.is_dir() => fs::remove_dir_all(entry),
            15 | 16 => fs::remove_file(entry),
            17 if !kind.is_symlink() => {
                let closed = if kind.is_dir() && self.locks_folders { 0o000 } else { 0o555 };
                let mode = [closed, 0o755, 0o700][self.dice.below(3)];
                fs::set_permissions(entry, Permissions::from_mode(mode))
            }
            18 if !kind.is_symlink() => {
                let time = UNIX_EPOCH + Duration::from_secs(self.dice.below(1 << 31) as u64);
                File::open(entry)?.set_modified(time)
            }
            19 => symlink("nowhere", place),
            _ => File::create_new(place).map(drop),
        }
    }

    /// A random way down from the top, mostly inside the tree.
    fn pick(&mut self, wants_folder: bool) -> PathBuf {
        let mut path =
            if self.dice.below(8) == 0 { self.outside.clone() } else { self.root.into() };
        loop {
            let entries = fs::read_dir(&path).into_iter().flatten().flatten();
            let mut entries: Vec<_> = entries
                .filter(|entry| !wants_folder || entry.file_type().is_ok_and(|kind| kind.is_dir()))
                .map(|entry| entry.path())
                .collect();
            entries.sort();
            if entries.is_empty() || self.dice.below(5) == 0 {
                return path;
            }
            path = entries.swap_remove(self.dice.below(entries.len()));
        }
    }
}
