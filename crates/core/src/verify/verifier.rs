//! Decides one candidate, from its contents and its times.

use std::fs::File;
use std::io::{ErrorKind, Seek};
use std::sync::Arc;
use std::time::SystemTime;

use everfind_fs::disk::Opener;
use everfind_query::{
    CancelToken, Columns, Evaluator, Flags, Micros, RawPath, Row, Scope, Search, Unread,
};
use parking_lot::Mutex;

use super::content::{Buffers, Content};
use crate::policy::PrivateFiles;

/// A row that the backend could not rule out.
pub struct Candidate {
    pub row: Row,
    /// For a link that the caller may follow: a folder that it may read, and the file below it.
    pub target: Option<(RawPath, RawPath)>,
}

pub struct Verifier {
    pub residual: Evaluator<Content>,
    pub cancel: CancelToken,
    scopes: Vec<Scope>,
    private: Option<Arc<PrivateFiles>>,
    columns: Columns,
    /// One for each thread. They can grow large, so they end with the search.
    tools: Vec<Mutex<(Opener, Buffers)>>,
}

/// What became of one candidate.
#[derive(Default)]
pub struct Verdict {
    /// `None` where the disk did not say.
    pub matches: Option<bool>,
    /// Whether its contents could be read, if they were needed.
    pub read: Option<Result<(), Unread>>,
    pub undated: bool,
    pub stopped: bool,
}

impl Verifier {
    pub fn new(
        residual: Evaluator<Content>,
        private: Option<Arc<PrivateFiles>>,
        search: &Search,
        cancel: &CancelToken,
        threads: usize,
    ) -> Verifier {
        Verifier {
            residual,
            private,
            scopes: search.scopes.clone(),
            cancel: cancel.clone(),
            columns: search.filter.columns() | search.sort.key.columns(),
            tools: (0..threads).map(|_| Mutex::default()).collect(),
        }
    }

    pub fn may_open(&self, row: &Row) -> bool {
        let mut opens = false;
        self.residual.evaluate(row, &self.cancel, |_| {
            opens = true;
            None
        });
        opens && !self.is_private(&row.path)
    }

    pub fn verdict(&self, candidate: &Candidate) -> Verdict {
        let row = &candidate.row;
        let stopped = Verdict { stopped: true, ..Verdict::default() };
        if self.cancel.check().is_err() {
            return stopped;
        }
        let (opener, reader) = &mut *self.tools[rayon::current_thread_index().unwrap_or(0)].lock();
        let (mut file, mut read) = (None, None);
        let matches = self.residual.evaluate(row, &self.cancel, |content| {
            let is_first_look = file.is_none();
            let file = file.get_or_insert_with(|| self.open(candidate, opener)).as_mut();
            let found = file.map_err(|unread| *unread).and_then(|(file, name)| {
                if !is_first_look {
                    file.rewind().map_err(|_| Unread::Failed)?;
                }
                content.is_in((file, name), reader, &self.cancel)
            });
            read = Some(read.unwrap_or(Ok(())).and(found.map(drop)));
            found.ok()
        });
        if matches.is_some() {
            // Another term decided, so nothing is missing.
            read = read.map(|_| Ok(()));
        } else if read.is_some() && self.cancel.check().is_err() {
            return stopped;
        }
        Verdict { matches, read, undated: self.lacks_times(row), stopped: false }
    }

    pub fn lacks_times(&self, row: &Row) -> bool {
        (self.columns.contains(Columns::CREATED) && row.created.is_none())
            || (self.columns.contains(Columns::ACCESSED) && row.accessed.is_none())
    }

    fn is_private(&self, path: &RawPath) -> bool {
        self.private.as_ref().is_some_and(|private| private.contains(path))
    }

    /// The file, and its own name.
    fn open<'a>(
        &self,
        Candidate { row, target }: &'a Candidate,
        opener: &mut Opener,
    ) -> Result<(File, &'a [u8]), Unread> {
        let path = target.as_ref().map_or(&row.path, |(_, file)| file);
        if self.is_private(&row.path) || (target.is_some() && self.is_private(path)) {
            return Err(Unread::Private);
        } else if row.flags.contains(Flags::OFFLINE) {
            return Err(Unread::Placeholder);
        }
        let folders = target.iter().map(|(folder, _)| folder);
        let mut folders = folders.chain(self.scopes.iter().map(|scope| &scope.path));
        let within = folders.find_map(|folder| Some((folder.as_bytes(), path.below(folder)?)));
        let (root, relative) =
            within.unwrap_or_else(|| path.as_bytes().split_at(path.0.len() - path.name().len()));
        match opener.open(&RawPath::from(root).to_path(), relative) {
            Ok(file) => Ok((file, path.name())),
            Err(error) => Err(match error.kind() {
                ErrorKind::PermissionDenied
                | ErrorKind::InvalidInput
                | ErrorKind::NotFound
                | ErrorKind::NotADirectory => Unread::Inaccessible,
                _ => Unread::Failed,
            }),
        }
    }
}

/// Fills in the created and accessed times that the row lacks, where the disk has them.
pub fn add_times(row: &mut Row) {
    let micros = |time: std::io::Result<SystemTime>| -> Option<Micros> {
        Some(jiff::Timestamp::try_from(time.ok()?).ok()?.as_microsecond())
    };
    if let Ok(metadata) = row.path.to_path().symlink_metadata() {
        row.created = row.created.or_else(|| micros(metadata.created()));
        row.accessed = row.accessed.or_else(|| micros(metadata.accessed()));
    }
}
