//! Random bursts of every kind of change and fault. `FAULTS_SEED` runs other seeds than the usual ones.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use rustix::fs::{CWD, RenameFlags};

use super::{Daemon, Dice, flood};
use crate::support::Tree;

/// How many times a test disturbs its tree.
pub const ROUNDS: usize = 30;

pub struct World<'a> {
    pub dice: Dice,
    tree: &'a Tree,
    root: &'a Path,
    /// Where entries are moved out to, changed, and moved in from.
    outside: PathBuf,
    locks_folders: bool,
}

impl World<'_> {
    pub fn new(tree: &Tree, seed: u64, locks_folders: bool) -> World<'_> {
        let offset =
            std::env::var("FAULTS_SEED").map_or(0, |seed| seed.parse::<u64>().unwrap() << 8);
        let outside = tree.outside("outside");
        tree.mkdir(&outside);
        World { dice: Dice(seed + offset), tree, root: tree.root(), outside, locks_folders }
    }

    /// Makes some changes while the daemon runs, is paused, is stopped or has been killed. In the
    /// middle round, its queue of events overflows.
    pub fn disturb(&mut self, round: usize) {
        let daemon = Daemon::of(self.tree);
        match self.dice.below(8) {
            _ if round == ROUNDS / 2 => daemon.paused(|| {
                self.burst();
                flood(self.root);
                self.burst();
            }),
            0 => {
                self.burst();
                daemon.kill();
                self.burst();
            }
            1 => {
                self.tree.run(["daemon", "stop"]).success();
                self.burst();
            }
            2..5 => daemon.paused(|| self.burst()),
            _ => self.burst(),
        }
    }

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
    pub fn pick(&mut self, wants_folder: bool) -> PathBuf {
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
