//! Reads the kernel's limits on watches, and counts those that the user's other programs hold.
//!
//! The kernel does not publish its counters, so each process's descriptors are read from `/proc`.

use std::fs;
use std::os::fd::RawFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use bstr::ByteSlice;

use super::ids::{Mechanism, PerMechanism};

/// The smallest default of any kernel, for when `/proc/sys` is hidden.
const FALLBACK_LIMIT: usize = 8192;

/// The lower of the system's limit and that of this user namespace.
pub fn limits() -> PerMechanism<usize> {
    let read = |name| fs::read_to_string(format!("/proc/sys/{name}")).ok()?.trim().parse().ok();
    PerMechanism(Mechanism::ALL.map(|mechanism| {
        let (system, namespace) = match mechanism {
            Mechanism::Fanotify => ("fs/fanotify/max_user_marks", "user/max_fanotify_marks"),
            Mechanism::Inotify => ("fs/inotify/max_user_watches", "user/max_inotify_watches"),
        };
        read(system).unwrap_or(FALLBACK_LIMIT).min(read(namespace).unwrap_or(usize::MAX))
    }))
}

/// The watches of all the user's processes that can be seen, less those on the descriptors `own`.
pub fn held_by_others(own: &[RawFd]) -> PerMechanism<usize> {
    let (user, this) = (rustix::process::geteuid().as_raw(), fs::read_link("/proc/self").ok());
    let mut held = PerMechanism::default();
    for process in entries("/proc".as_ref()) {
        let name = process.file_name();
        if number(&process).is_none() || !process.metadata().is_ok_and(|it| it.uid() == user) {
            continue;
        }
        let own = if this.as_deref() == Some(name.as_ref()) { own } else { &[] };
        for descriptor in entries(&process.path().join("fd")) {
            // A process that may not be inspected refuses them all.
            let target = match fs::read_link(descriptor.path()) {
                Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => break,
                target => target.unwrap_or_default(),
            };
            let (mechanism, line_start) = match target.to_str() {
                Some("anon_inode:inotify") => (Mechanism::Inotify, "\ninotify wd:"),
                Some("anon_inode:[fanotify]") => (Mechanism::Fanotify, "\nfanotify ino:"),
                _ => continue,
            };
            if number(&descriptor).is_some_and(|fd| !own.contains(&fd)) {
                let info = fs::read(process.path().join("fdinfo").join(descriptor.file_name()));
                held[mechanism] += info.unwrap_or_default().find_iter(line_start).count();
            }
        }
    }
    held
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn number(entry: &fs::DirEntry) -> Option<i32> {
    entry.file_name().to_str()?.parse().ok()
}
