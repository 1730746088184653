//! The files of a root's journal.

use std::fs::{File, TryLockError};
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use everfind_query::{Micros, RawPath};

use super::files::{Store, generation_of, key, key_of, private};

const ENDING: &str = ".journal";

pub struct JournalFiles {
    store: Store,
    key: String,
}

impl JournalFiles {
    pub fn new(store: &Store, root: &RawPath) -> JournalFiles {
        JournalFiles { store: Store::new(store.folder()), key: key(root) }
    }

    /// Those of the roots that have a stored journal, each with the position at which it begins.
    pub fn starts(store: &Store, roots: impl Iterator<Item = RawPath>) -> Vec<(RawPath, Micros)> {
        let names = store.files(ENDING);
        let with_start = |root| {
            let key = key(&root);
            let own = names.iter().filter(|name| key_of(name) == key);
            Some((root, own.map(|name| generation_of(name).cast_signed()).min()?))
        };
        roots.filter_map(with_start).collect()
    }

    /// The segments with the positions at which they begin, oldest first.
    pub fn segments(&self) -> Vec<(Micros, PathBuf)> {
        let own = self.store.files(ENDING).into_iter().filter(|name| key_of(name) == self.key);
        let mut starts: Vec<_> = own.map(|name| generation_of(&name).cast_signed()).collect();
        starts.sort_unstable();
        starts.into_iter().map(|start| (start, self.segment(start))).collect()
    }

    pub fn segment(&self, start: Micros) -> PathBuf {
        self.store.folder().join(format!("{}-{start:016x}{ENDING}", self.key))
    }

    /// Opens a segment to write after its first `length` bytes, and drops any others.
    pub fn open_at(path: &Path, length: u64) -> io::Result<File> {
        let mut file = private().create(length == 0).truncate(false).open(path)?;
        file.set_len(length)?;
        file.seek(SeekFrom::Start(length))?;
        Ok(file)
    }

    /// The right to write the journal, unless another process has it or the store is read-only.
    pub fn lock(&self) -> Option<File> {
        self.try_lock().ok()
    }

    pub fn is_locked(&self) -> bool {
        matches!(self.try_lock(), Err(TryLockError::WouldBlock))
    }

    fn try_lock(&self) -> Result<File, TryLockError> {
        let file = self.store.lock_file(&self.key, "writer").map_err(TryLockError::Error)?;
        file.try_lock().map(|()| file)
    }
}
