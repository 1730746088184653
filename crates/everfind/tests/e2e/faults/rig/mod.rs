//! Ways to stage a fault, and to tell whether an answer is true.

mod daemon;
mod fuse;
mod kernel;
mod privilege;
mod sandbox;
mod truth;
mod world;

pub use daemon::{Daemon, Server, socket};
pub use fuse::Remote;
pub use kernel::{OtherProgram, with_limits, without_fanotify};
pub use privilege::{Mounts, Unprivileged};
pub use sandbox::Sandbox;
pub use truth::{assert_live, assert_live_in, assert_settles, is_live_and_true};
pub use world::{ROUNDS, World};

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::support::{Runnable, Tree};

/// A tree of these files, under the watcher that this run tests. Nothing has searched it yet.
pub fn unindexed(names: impl IntoIterator<Item = impl AsRef<str>>) -> Tree {
    let watcher = std::env::var("FAULTS_WATCHER").unwrap_or("auto".into());
    Tree::with_files(names).with_env("EVERFIND_WATCHER", watcher)
}

/// The same, indexed and saved.
#[track_caller]
pub fn indexed(names: impl IntoIterator<Item = impl AsRef<str>>) -> Tree {
    added(unindexed(names))
}

/// The tree, once its root is indexed and saved.
#[track_caller]
pub fn added(tree: Tree) -> Tree {
    tree.run(["index", "add", &tree.text("")]).success();
    tree
}

/// `files` names in each of `folders` folders.
pub fn grid(folders: usize, files: usize) -> impl Iterator<Item = String> {
    (0..folders * files).map(move |n| format!("folder-{}/file-{n}.txt", n / files))
}

/// Runs a shell script in the tree.
#[track_caller]
pub fn shell(tree: &Tree, script: &str) {
    tree.program("sh").args(["-ec", script]).run().success();
}

pub fn chmod(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

pub fn inotify_limit(name: &str) -> usize {
    fs::read_to_string(format!("/proc/sys/fs/inotify/{name}")).unwrap().trim().parse().unwrap()
}

/// Makes more events than a queue holds, under names so varied that none merge. Leaves nothing.
pub fn flood(folder: &Path) {
    let name = |number: usize| folder.join(format!("flood-{number}"));
    let renames = inotify_limit("max_queued_events") + 100;
    fs::write(name(0), "").unwrap();
    (0..renames).for_each(|number| fs::rename(name(number), name(number + 1)).unwrap());
    fs::remove_file(name(renames)).unwrap();
}

/// SplitMix64, so that a seed means the same in every release of every library.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }
}
