//! Keeps a search from touching files in a network or FUSE mount that does not respond. The index
//! still lists them.

use everfind_query::{CancelToken, Error, RawPath, Warning};

use crate::environment::Environment;
use crate::paths::remote;

pub struct RemoteMounts<'a> {
    environment: &'a Environment,
    cancel: &'a CancelToken,
    /// Each mount, and whether it responds. It is asked once, when a file in it comes up.
    remote: Vec<(RawPath, Option<bool>)>,
}

impl<'a> RemoteMounts<'a> {
    pub fn new(environment: &'a Environment, cancel: &'a CancelToken) -> RemoteMounts<'a> {
        let remote = everfind_fs::mounts::remote_mounts().into_iter().map(|mount| (mount, None));
        RemoteMounts { environment, cancel, remote: remote.collect() }
    }

    pub fn responds_for(&mut self, path: &RawPath) -> bool {
        let mut above = self.remote.iter_mut().filter(|(mount, _)| path.below(mount).is_some());
        above.all(|(mount, responds)| {
            *responds.get_or_insert_with(|| {
                let found = remote::locate(
                    &path.to_path(),
                    &mount.to_path(),
                    self.environment.program.as_ref(),
                    self.cancel,
                );
                !matches!(found, Err(Error::Unresponsive(_) | Error::Cancelled))
            })
        })
    }

    pub fn warnings(self) -> impl Iterator<Item = Warning> {
        let silent = self.remote.into_iter().filter(|(_, responds)| *responds == Some(false));
        silent.map(|(mount, _)| Warning::Unresponsive(mount))
    }
}
