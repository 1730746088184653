//! More privilege, or less, for one test. Linux keeps both by thread, and a command inherits them
//! from the thread that starts it, so other tests are not affected.

use std::io;
use std::path::Path;
use std::process::Command;

use super::unindexed;
use crate::support::{Runnable, Tree};

/// While this lives, the test's commands have no capabilities, so permissions bind even root.
pub struct Unprivileged {
    pub tree: Tree,
}

impl Unprivileged {
    pub fn with_files(names: impl IntoIterator<Item = impl AsRef<str>>) -> Unprivileged {
        set_secure_bits(libc::SECBIT_NOROOT);
        Unprivileged { tree: Tree::with_files(names) }
    }

    /// The same, with at most that many watches.
    pub fn with_budget(names: impl IntoIterator<Item = impl AsRef<str>>, budget: usize) -> Self {
        set_secure_bits(libc::SECBIT_NOROOT);
        let tree = Tree::with_files(names).with_env("EVERFIND_MAX_WATCHES", budget.to_string());
        Unprivileged { tree }
    }
}

impl Drop for Unprivileged {
    fn drop(&mut self) {
        set_secure_bits(0);
        // Else the temporary folder could not be deleted.
        let _ = Command::new("chmod").args(["-R", "u+rwx"]).arg(self.tree.outside("")).output();
    }
}

fn set_secure_bits(bits: libc::c_int) {
    if rustix::process::geteuid().is_root() {
        // SAFETY: this option takes a number, and no pointer.
        let result = unsafe { libc::prctl(libc::PR_SET_SECUREBITS, bits as libc::c_ulong) };
        assert_eq!(result, 0, "{}", io::Error::last_os_error());
    }
}

/// A tree in a mount namespace of the test's own, so that no mount can outlive the test.
pub struct Mounts {
    pub tree: Tree,
}

impl Mounts {
    pub fn with_files(names: impl IntoIterator<Item = impl AsRef<str>>) -> Mounts {
        // SAFETY: this takes no pointer, and changes only the calling thread.
        let result = unsafe { libc::unshare(libc::CLONE_NEWNS) };
        assert_eq!(result, 0, "{}", io::Error::last_os_error());
        Command::new("mount").args(["--make-rprivate", "/"]).run().success();
        Mounts { tree: unindexed(names) }
    }
}

impl Drop for Mounts {
    fn drop(&mut self) {
        let _ = self.tree.command(["daemon", "stop"]).output();
        let table = std::fs::read_to_string("/proc/thread-self/mounts").unwrap_or_default();
        for point in table.lines().rev().filter_map(|line| line.split(' ').nth(1)) {
            if Path::new(point).starts_with(self.tree.outside("")) {
                let _ =
                    Command::new("umount").args(["--lazy", "--no-canonicalize", point]).output();
            }
        }
    }
}
