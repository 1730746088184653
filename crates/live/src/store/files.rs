//! The folder in which indexes are kept. For a root whose path hashes to `KEY`, it holds:
//!
//! | file | content |
//! |---|---|
//! | `KEY.root` | the root's path as raw bytes, if it was added on purpose |
//! | `KEY-GENERATION.index` | a snapshot; the newest that is whole is used |
//! | `KEY.lock`, `KEY.new` | the one writer's lock, dated when the root was last used, and what is being written |
//! | `KEY-POSITION.journal`, `KEY.writer` | a segment of the journal, and the lock of the process that writes those |
//!
//! Each generation has a new name, because Windows cannot replace a file that is mapped. An added
//! root's snapshot may be the only record of an unplugged drive, so it is synced to the disk before
//! the generation before it is deleted. The others are a cache: after a crash, the checksum reveals damage.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::SystemTime;

use everfind_index::{Index, ROOT, Renumbering, Snapshot};
use everfind_query::{Error, Flags, Micros, RawPath};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use everfind_fs::system;

/// Snapshots kept of folders that were searched but never added.
pub const MAX_CACHED_ROOTS: usize = 16;

/// What is stored beside an index. It is part of the snapshot format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SnapshotLabel {
    pub root: RawPath,
    /// The mount point that the root lay under, to tell an unplugged drive from a deleted folder.
    pub mount: RawPath,
    /// A digest of the rules that the entries were classified by.
    pub rules: u64,
    /// All of the index was true at this time, or later.
    pub as_of: Micros,
    /// Also its position in the journal.
    pub saved_at: Micros,
}

/// The file under a mapped snapshot.
pub struct MappedFile {
    file: File,
    state: Option<(u64, SystemTime)>,
}

impl MappedFile {
    fn new(file: File) -> MappedFile {
        MappedFile { state: MappedFile::state_of(&file), file }
    }

    fn state_of(file: &File) -> Option<(u64, SystemTime)> {
        file.metadata().and_then(|meta| Ok((meta.len(), meta.modified()?))).ok()
    }

    /// Whether the file is still what was verified.
    pub fn is_intact(&self) -> bool {
        MappedFile::state_of(&self.file) == self.state
    }
}

pub struct Store {
    folder: PathBuf,
    /// The keys of the roots that are open in this process.
    pinned: Mutex<Vec<Weak<str>>>,
    /// The root that this process last recorded a use of.
    last_used: Mutex<RawPath>,
}

/// The roots added to the indexes in the folder `store`, in path order.
pub fn added_roots(store: &Path) -> Vec<RawPath> {
    let store = Store::new(store);
    let files =
        store.files(".root").into_iter().filter_map(|name| fs::read(store.folder.join(name)).ok());
    let mut roots: Vec<_> =
        files.filter(|path| !path.is_empty()).map(|path| RawPath(path.into())).collect();
    roots.sort();
    roots
}

pub(super) fn key(root: &RawPath) -> String {
    format!("{:016x}", xxh3_64(root.as_bytes()))
}

pub(super) fn key_of(name: &str) -> &str {
    name.split(['-', '.']).next().unwrap_or(name)
}

pub(super) fn generation_of(name: &str) -> u64 {
    let digits = name.split(['-', '.']).nth(1).unwrap_or_default();
    u64::from_str_radix(digits, 16).unwrap_or_default()
}

impl Store {
    pub fn new(folder: &Path) -> Store {
        Store { folder: folder.to_owned(), pinned: Mutex::default(), last_used: Mutex::default() }
    }

    /// Keeps a root's snapshot from being pruned until the result is dropped.
    pub fn pin(&self, root: &RawPath) -> Arc<str> {
        let (mut pinned, key) = (self.pinned.lock(), Arc::from(key(root)));
        pinned.retain(|key| key.strong_count() > 0);
        pinned.push(Arc::downgrade(&key));
        key
    }

    /// The error for a failed write to this store.
    pub fn write_error(&self, cause: &io::Error) -> Error {
        Error::StoreWrite { folder: self.folder.as_path().into(), cause: cause.to_string() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn is_added(&self, root: &RawPath) -> bool {
        self.file(&key(root), "root").exists()
    }

    pub fn add(&self, root: &RawPath) -> io::Result<()> {
        let key = key(root);
        let _lock = self.lock(&key)?;
        // What was saved while the root was only cached has never been synced.
        for name in self.generations(&key) {
            private().open(self.folder.join(name))?.sync_all()?;
        }
        self.publish(&key, &self.file(&key, "root"), |mut file| {
            file.write_all(root.as_bytes()).and_then(|()| file.sync_all())
        })?;
        self.sync_names()
    }

    /// Dates the root's lock file, which `prune` goes by.
    pub fn mark_used(&self, root: &RawPath) {
        let mut last = self.last_used.lock();
        if *last != *root {
            last.clone_from(root);
            let lock = private().open(self.file(&key(root), "lock"));
            let _ = lock.and_then(|lock| lock.set_modified(SystemTime::now()));
        }
    }

    /// Deletes all that is kept of a root, and says whether there was anything.
    pub fn remove(&self, root: &RawPath) -> io::Result<bool> {
        let was_known = self.is_added(root) || self.has_snapshot(root);
        if was_known || self.file(&key(root), "lock").exists() {
            let _lock = self.lock(&key(root));
            if self.is_added(root) {
                fs::remove_file(self.file(&key(root), "root"))?;
            }
            self.delete_files(&key(root));
        }
        Ok(was_known)
    }

    pub fn has_snapshot(&self, root: &RawPath) -> bool {
        self.newest().iter().any(|name| key_of(name) == key(root))
    }

    /// The first of `roots` that has a snapshot.
    pub fn first_saved(&self, mut roots: impl Iterator<Item = RawPath>) -> Option<RawPath> {
        let names = self.newest();
        roots.find(|root| names.iter().any(|name| key_of(name) == key(root)))
    }

    /// The newest snapshot of a root that is whole.
    pub fn load(&self, root: &RawPath) -> Option<(Index, SnapshotLabel, MappedFile)> {
        self.open_newest(&key(root)).filter(|(_, label, _)| label.root == *root)
    }

    /// The snapshots of all roots but `except`.
    pub fn load_others(
        &self,
        except: &[RawPath],
    ) -> impl Iterator<Item = (Index, SnapshotLabel, MappedFile)> {
        let keys: Vec<_> = except.iter().map(key).collect();
        let names = self
            .newest()
            .into_iter()
            .filter(move |name| !keys.iter().any(|key| key == key_of(name)));
        names.filter_map(|name| self.open_newest(key_of(&name)))
    }

    fn open_newest(&self, key: &str) -> Option<(Index, SnapshotLabel, MappedFile)> {
        self.generations(key).iter().find_map(|name| self.open(name))
    }

    fn open(&self, name: &str) -> Option<(Index, SnapshotLabel, MappedFile)> {
        let backing = MappedFile::new(File::open(self.folder.join(name)).ok()?);
        let snapshot = Snapshot::open(&backing.file)
            .inspect_err(|error| tracing::warn!("{name}: {error}"))
            .ok()?;
        let label: SnapshotLabel = postcard::from_bytes(snapshot.label()).ok()?;
        Some((Index::from_snapshot(label.root.clone(), snapshot), label, backing))
    }

    /// Writes the next generation, unless `is_wanted` is false once the lock is taken.
    pub fn save(
        &self,
        index: &Index,
        label: &SnapshotLabel,
        is_wanted: impl Fn() -> bool,
    ) -> io::Result<(Renumbering, Snapshot, MappedFile)> {
        let key = key(index.root());
        let label = postcard::to_stdvec(label).map_err(io::Error::other)?;
        let lock = self.lock(&key)?;
        let (older, is_added) = (self.generations(&key), self.is_added(index.root()));
        if !is_wanted() {
            return Err(io::Error::other("the index was closed"));
        }
        if is_added && !older.is_empty() && index.flags(ROOT).contains(Flags::UNREADABLE) {
            return Err(io::Error::other(
                "the indexed folder cannot be read, so its last index is kept",
            ));
        }
        // The clock may have been set back.
        let next = older.first().map_or(0, |newest| generation_of(newest).saturating_add(1));
        let name = format!("{key}-{:016x}.index", next.max(system::now().cast_unsigned()));
        let (renumbering, file) = self.publish(&key, &self.folder.join(&name), |file| {
            let renumbering = index.write(&label, &file)?;
            if is_added {
                file.sync_all()?;
            }
            Ok((renumbering, file))
        })?;
        let backing = MappedFile::new(file);
        let snapshot = Snapshot::open_own(&backing.file).map_err(io::Error::other)?;
        if is_added {
            self.sync_names()?;
        }
        for old in older.iter().filter(|old| **old != name) {
            let _ = fs::remove_file(self.folder.join(old));
        }
        drop(lock);
        self.prune();
        Ok((renumbering, snapshot, backing))
    }

    /// Writes a private file, and gives it its name only when it is whole. Hold the root's lock.
    fn publish<R>(
        &self,
        key: &str,
        path: &Path,
        write: impl FnOnce(File) -> io::Result<R>,
    ) -> io::Result<R> {
        let draft = self.file(key, "new");
        let _ = fs::remove_file(&draft);
        let written = private().create_new(true).open(&draft).and_then(write);
        written.and_then(|result| fs::rename(&draft, path).map(|()| result)).inspect_err(|_| {
            let _ = fs::remove_file(&draft);
        })
    }

    /// Makes the names in the folder, and its own, last through a power cut. Windows cannot be asked
    /// to, and journals them in order.
    fn sync_names(&self) -> io::Result<()> {
        if cfg!(unix) {
            for folder in self.folder.ancestors().take(2) {
                match File::open(folder).and_then(|folder| folder.sync_all()) {
                    // Some filesystems cannot sync a folder.
                    Err(error) if error.kind() == io::ErrorKind::InvalidInput => {}
                    synced => synced?,
                }
            }
        }
        Ok(())
    }

    fn lock(&self, key: &str) -> io::Result<File> {
        let file = self.lock_file(key, "lock")?;
        file.lock()?;
        Ok(file)
    }

    pub(super) fn lock_file(&self, key: &str, extension: &str) -> io::Result<File> {
        create_private_folder(&self.folder)?;
        private().create(true).truncate(false).open(self.file(key, extension))
    }

    /// Deletes the least recently used snapshots of roots that were never added.
    fn prune(&self) {
        let mut cached = self.newest();
        cached.retain(|name| !self.file(key_of(name), "root").exists());
        let pinned: Vec<_> = self.pinned.lock().iter().filter_map(Weak::upgrade).collect();
        let is_pinned = |name: &String| pinned.iter().any(|key| **key == *key_of(name));
        cached.sort_by_cached_key(|name| {
            let modified = |path: PathBuf| path.metadata().and_then(|file| file.modified()).ok();
            let used =
                modified(self.file(key_of(name), "lock")).max(modified(self.folder.join(name)));
            Reverse((is_pinned(name), used))
        });
        cached
            .iter()
            .skip(MAX_CACHED_ROOTS)
            .filter(|name| !is_pinned(name))
            .for_each(|name| self.delete_files(key_of(name)));
    }

    fn delete_files(&self, key: &str) {
        for name in self.files("").iter().filter(|name| key_of(name) == key) {
            let _ = fs::remove_file(self.folder.join(name));
        }
    }

    /// The snapshots of one root, newest first.
    fn generations(&self, key: &str) -> Vec<String> {
        let mut names = self.files(".index");
        names.retain(|name| key_of(name) == key);
        names.sort_by_key(|name| Reverse(generation_of(name)));
        names
    }

    /// The newest snapshot of each root.
    fn newest(&self) -> Vec<String> {
        let mut names = self.files(".index");
        names.sort_by(|a, b| b.cmp(a));
        names.dedup_by(|a, b| key_of(a) == key_of(b));
        names
    }

    pub(super) fn files(&self, ending: &str) -> Vec<String> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        names.filter(|name| name.ends_with(ending)).collect()
    }

    fn file(&self, key: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{key}.{extension}"))
    }
}

/// Creates a folder, and any missing above it, that only this user can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path)
}

pub(super) fn private() -> fs::OpenOptions {
    let mut options = File::options();
    options.read(true).write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}
