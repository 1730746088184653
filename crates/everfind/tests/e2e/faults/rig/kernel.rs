//! Other kernel settings for one test, which runs again in a process of its own to get them.

use std::fs;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::process::Command;

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

use super::sandbox::Sandbox;

const IS_RERUN: &str = "FAULTS_RERUN";

/// Runs `test` in a user namespace with these limits, and so without privilege over any real disk.
pub fn with_limits(marks: usize, watches: usize, test: impl FnOnce()) {
    let mut unshare = Command::new("unshare");
    rerun(unshare.args(["--user", "--map-root-user"]), || {
        fs::write("/proc/sys/user/max_fanotify_marks", marks.to_string()).unwrap();
        fs::write("/proc/sys/user/max_inotify_watches", watches.to_string()).unwrap();
        test();
    });
}

/// Runs `test` under a seccomp filter like Docker's.
pub fn without_fanotify(test: impl FnOnce()) {
    rerun(Command::new("env").refusing(libc::SYS_fanotify_init, libc::EPERM), test);
}

fn rerun(wrapper: &mut Command, test: impl FnOnce()) {
    if std::env::var_os(IS_RERUN).is_some() {
        return test();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    wrapper.arg(std::env::current_exe().unwrap()).env(IS_RERUN, "1");
    let output = wrapper.args([&name, "--exact", "--include-ignored"]).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(report.contains("ok. 1 passed"), "{report}");
}

/// An editor, as far as inotify is concerned.
pub struct OtherProgram {
    queue: OwnedFd,
    held: usize,
}

impl OtherProgram {
    pub fn new() -> OtherProgram {
        OtherProgram { queue: inotify::init(CreateFlags::CLOEXEC).unwrap(), held: 0 }
    }

    /// Watches new files in `folder` until it holds `wanted`, and says whether it got that many.
    pub fn hold(&mut self, folder: &Path, wanted: usize) -> bool {
        fs::create_dir_all(folder).unwrap();
        while self.held < wanted {
            let file = folder.join(self.held.to_string());
            fs::write(&file, "").unwrap();
            if inotify::add_watch(&self.queue, file, WatchFlags::DELETE_SELF).is_err() {
                return false;
            }
            self.held += 1;
        }
        true
    }
}
