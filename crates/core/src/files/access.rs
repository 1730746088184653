//! Decides which file a row stands for, and which files the caller may not read.

use std::sync::Arc;

use everfind_daemon::StateDir;
use everfind_query::{Backend, Flags, RawPath, Row, Scope, Search, Warning};

use super::candidate::Candidate;
use super::mounts::RemoteMounts;
use super::private::private_files;
use super::reader::FileReader;
use crate::context::Context;
use crate::error::Result;
use crate::paths::{self, PlaceKind};
use crate::policy::{PrivateFiles, Resolver};

/// One search's access to the disk.
pub struct FileAccess<'a> {
    /// `None` if links are not followed.
    resolver: Option<Resolver<'a>>,
    mounts: RemoteMounts<'a>,
    reader: Arc<FileReader>,
}

impl<'a> FileAccess<'a> {
    /// For reading the contents of what `backend` finds in the scopes of `search`.
    pub fn new(context: Context<'a>, backend: &dyn Backend, search: &Search) -> Result<Self> {
        let access = Self::with(context, &search.scopes, private_files(context, backend, search)?);
        Ok(FileAccess { resolver: Some(context.resolver), ..access })
    }

    /// For a search that reads times, and opens no file.
    pub fn for_times(context: Context<'a>) -> Self {
        Self::with(context, &[], None)
    }

    fn with(context: Context<'a>, scopes: &[Scope], private: Option<PrivateFiles>) -> Self {
        let Resolver { policy, environment, cancel, .. } = context.resolver;
        let cache = StateDir::new(paths::resolved(&policy.dirs.state)).documents().as_path().into();
        let reader = FileReader::new(scopes, private, cache, environment.program.as_ref(), cancel);
        let mounts = RemoteMounts::new(environment, cancel);
        FileAccess { resolver: None, mounts, reader: Arc::new(reader) }
    }

    /// `None` if the row lies on a mount that does not respond.
    pub fn candidate(&mut self, row: &Row) -> Option<Candidate> {
        self.mounts.responds_for(&row.path).then(|| {
            let resolver = self.resolver.filter(|_| row.flags.contains(Flags::LINK));
            let target = resolver.and_then(|resolver| follow_link(resolver, &row.path));
            Candidate { row: row.clone(), target }
        })
    }

    /// Whether the mount of a path responds.
    pub fn responds_for(&mut self, path: &RawPath) -> bool {
        self.mounts.responds_for(path)
    }

    pub fn reader(&self) -> Arc<FileReader> {
        self.reader.clone()
    }

    /// The mounts whose rows were left out.
    pub fn warnings(self) -> impl Iterator<Item = Warning> {
        self.mounts.warnings()
    }
}

/// The file that a link leads to and a folder that holds it, if the caller may see that file.
fn follow_link(resolver: Resolver, link: &RawPath) -> Option<(RawPath, RawPath)> {
    let target = resolver.admit(&link.to_path()).ok().filter(|it| it.kind == PlaceKind::File)?.path;
    // These hold the environment of processes, and files that reading empties.
    if cfg!(unix) && (target.starts_with("/proc") || target.starts_with("/sys")) {
        return None;
    }
    let folder = resolver.root_of(&target).or_else(|| Some(target.parent()?.to_owned()))?;
    Some((folder.as_path().into(), target.as_path().into()))
}
