//! Keeps a search from touching files in a network or FUSE mount that does not respond. The index
//! still lists them.

use everfind_query::{CancelToken, Error, RawPath, Warning};

use crate::place::remote;

pub struct Mounts<'a> {
    cancel: &'a CancelToken,
    /// Each mount, and whether it responds. It is asked once, when a file in it comes up.
    remote: Vec<(RawPath, Option<bool>)>,
}

impl Mounts<'_> {
    pub fn new(cancel: &CancelToken) -> Mounts<'_> {
        let remote = everfind_fs::mounts::remote_mounts().into_iter().map(|mount| (mount, None));
        Mounts { cancel, remote: remote.collect() }
    }

    pub fn can_touch(&mut self, path: &RawPath) -> bool {
        let mut above = self.remote.iter_mut().filter(|(mount, _)| path.below(mount).is_some());
        above.all(|(mount, responds)| {
            *responds.get_or_insert_with(|| {
                let found = remote::locate(&path.to_path(), &mount.to_path(), self.cancel);
                !matches!(found, Err(Error::Unavailable(_) | Error::Cancelled))
            })
        })
    }

    pub fn warnings(self) -> impl Iterator<Item = Warning> {
        let silent = self.remote.into_iter().filter(|(_, responds)| *responds == Some(false));
        silent.map(|(mount, _)| Warning::Unresponsive(mount))
    }
}
