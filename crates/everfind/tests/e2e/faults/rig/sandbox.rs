//! Real sandboxes for a command: Landlock, a seccomp filter and a list of groups.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use crate::support::Tree;

const LANDLOCK_READ_DIR: u64 = 1 << 3;
const LANDLOCK_PATH_BENEATH: libc::c_int = 1;

#[repr(C, packed)]
struct PathBeneath {
    access: u64,
    folder: i32,
}

/// Ways to confine a command and all that it starts.
pub trait Sandbox {
    /// Of the tree, it can list only these folders and what is below them.
    fn listing_only(&mut self, tree: &Tree, folders: &[&str]) -> &mut Self;
    /// This system call fails with that error.
    fn refusing(&mut self, call: libc::c_long, error: libc::c_int) -> &mut Self;
    /// It has just these supplementary groups. That needs root.
    fn in_groups(&mut self, groups: &'static [u32]) -> &mut Self;
}

impl Sandbox for Command {
    fn listing_only(&mut self, tree: &Tree, folders: &[&str]) -> &mut Command {
        // SAFETY: the structure's first field is all that is given, and the result is ours alone.
        let rules = unsafe {
            let rules =
                libc::syscall(libc::SYS_landlock_create_ruleset, &LANDLOCK_READ_DIR, 8_usize, 0);
            check(rules).expect("these tests need a kernel with Landlock");
            OwnedFd::from_raw_fd(rules as i32)
        };
        let own = [tree.state(), tree.home(), Path::new("/proc").into()];
        for path in folders.iter().map(|folder| tree.path(folder)).chain(own) {
            let folder = File::open(path).unwrap();
            let rule = PathBeneath { access: LANDLOCK_READ_DIR, folder: folder.as_raw_fd() };
            let (call, kind) = (libc::SYS_landlock_add_rule, LANDLOCK_PATH_BENEATH);
            // SAFETY: the rule outlives the call, and is of the kind that is named.
            check(unsafe { libc::syscall(call, rules.as_raw_fd(), kind, &rule, 0) }).unwrap();
        }
        // SAFETY: the child makes two system calls, neither with a pointer.
        unsafe {
            self.pre_exec(move || {
                forgo_new_privileges()?;
                check(libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0))
            })
        }
    }

    fn refusing(&mut self, call: libc::c_long, error: libc::c_int) -> &mut Command {
        let step = |code: u32, jf, k| libc::sock_filter { code: code as u16, jt: 0, jf, k };
        let mut steps = [
            step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
            step(libc::BPF_JMP | libc::BPF_JEQ, 1, call as u32),
            step(libc::BPF_RET, 0, libc::SECCOMP_RET_ERRNO | error as u32),
            step(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW),
        ];
        // SAFETY: the child makes two system calls, and the filter outlives them.
        unsafe {
            self.pre_exec(move || {
                let filter = libc::sock_fprog { len: 4, filter: steps.as_mut_ptr() };
                forgo_new_privileges()?;
                check(libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, 0, &filter))
            })
        }
    }

    fn in_groups(&mut self, groups: &'static [u32]) -> &mut Command {
        // SAFETY: the child makes one system call, with a list of that length.
        unsafe { self.pre_exec(|| check(libc::setgroups(groups.len(), groups.as_ptr()).into())) }
    }
}

fn forgo_new_privileges() -> io::Result<()> {
    // SAFETY: this option takes no pointer.
    check(
        unsafe { libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_usize, 0_usize, 0_usize, 0_usize) }
            .into(),
    )
}

fn check(result: libc::c_long) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
