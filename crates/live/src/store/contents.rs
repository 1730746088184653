//! The folder in which content indexes are kept. It holds the `lock` of their one writer, and for
//! each root a folder that is dated when it was last used:
//!
//! | file | content |
//! |---|---|
//! | `TIME-RULES-COUNT.segment` | a segment, built under `RULES` when `rewrites` had `COUNT` records |
//! | `rewrites` | the versions of files that were written with no change to their times, 8 bytes each |
//!
//! All of it is a cache, so nothing is synced: after a crash, a checksum reveals any damage.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use everfind_fs::file_times::CLOCK_TICK;
use everfind_fs::system;
use everfind_query::{ContentSettings, Meta, RawPath};

use super::files::{create_private_folder, key, private};
use crate::file_version::version_of;

const SEGMENT: &str = "segment";
const DRAFT: &str = "new";
const REWRITES: &str = "rewrites";
/// With more, the index is built anew.
const MAX_REWRITES: u64 = 100_000;

pub struct ContentStore {
    folder: PathBuf,
}

/// A segment's file, as a listing shows it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct SegmentFile {
    pub path: PathBuf,
    pub bytes: u64,
    pub rules_digest: u64,
    /// The rewrites that were noted before any of its files was read.
    pub rewrite_count: u64,
    modified: Option<SystemTime>,
}

impl ContentStore {
    /// The content indexes that go with the indexes of names in `store`.
    pub fn new(store: &Path) -> ContentStore {
        ContentStore { folder: store.join("contents") }
    }

    /// Whether the folder at `scope`, or one above it, has a content index.
    pub fn has_any_around(&self, scope: &RawPath) -> bool {
        scope.to_path().ancestors().any(|root| self.folder_of(&root.into()).exists())
    }

    /// The segments of a root, oldest first. `None` if it has no content index.
    pub fn segments(&self, root: &RawPath) -> Option<Vec<SegmentFile>> {
        segments_in(&self.folder_of(root))
    }

    pub fn bytes(&self, root: &RawPath) -> u64 {
        bytes_in(&self.folder_of(root))
    }

    /// Notes that these files may have been written, though their versions are as they were.
    pub fn note_rewrites<'a>(&self, root: &RawPath, files: impl Iterator<Item = &'a Meta>) {
        let now = system::now();
        // No segment has a version that is younger than a tick.
        let files = files.filter(|it| !(0..CLOCK_TICK).contains(&now.saturating_sub(it.changed)));
        let records: Vec<u8> = files.flat_map(|meta| version_of(meta).to_le_bytes()).collect();
        if records.is_empty() {
            return;
        }
        let noted =
            File::options().append(true).open(self.rewrites_file(root)).and_then(|mut log| {
                log.write_all(&records)?;
                Ok(log.metadata()?.len() / 8)
            });
        match noted {
            Ok(..=MAX_REWRITES) => {}
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            _ => self.remove(root),
        }
    }

    /// The versions that were noted, in order. Without them, no segment can be trusted.
    pub fn rewrites(&self, root: &RawPath) -> Option<Vec<u64>> {
        let bytes = fs::read(self.rewrites_file(root)).ok()?;
        Some(bytes.as_chunks().0.iter().map(|&record| u64::from_le_bytes(record)).collect())
    }

    pub fn rewrite_count(&self, root: &RawPath) -> Option<u64> {
        self.rewrites_file(root).metadata().ok().map(|log| log.len() / 8)
    }

    /// Has rewrites noted from now on, and returns their count. Hold the lock.
    pub fn begin_update(&self, root: &RawPath) -> io::Result<u64> {
        if let Some(count) = self.rewrite_count(root) {
            return Ok(count);
        }
        self.remove(root);
        create_private_folder(&self.folder_of(root))?;
        private().create_new(true).open(self.rewrites_file(root)).map(|_| 0)
    }

    /// Deletes, of all roots, what was built under other rules or exceeds the bound.
    pub fn apply(&self, settings: ContentSettings) {
        let folders = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        for segment in folders.filter_map(|folder| segments_in(&folder.path())).flatten() {
            if segment.rules_digest != settings.rules_digest {
                let _ = fs::remove_file(segment.path);
            }
        }
        self.shrink_others(Path::new(""), settings.max_bytes);
    }

    pub fn mark_used(&self, root: &RawPath) {
        let _ = File::open(self.folder_of(root)).and_then(|it| it.set_modified(SystemTime::now()));
    }

    pub fn remove(&self, root: &RawPath) {
        let _ = fs::remove_dir_all(self.folder_of(root));
    }

    /// `None` while there is another writer, in this process too.
    pub fn try_lock(&self) -> io::Result<Option<File>> {
        create_private_folder(&self.folder)?;
        let file = private().create(true).truncate(false).open(self.folder.join("lock"))?;
        match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            locked => Ok(locked.map(|()| Some(file))?),
        }
    }

    /// Adds a segment. To stay within the bound it deletes the least recently used indexes of other
    /// roots, and says whether that was enough. Hold the lock, and call it on one thread at a time.
    pub fn add(
        &self,
        root: &RawPath,
        ContentSettings { rules_digest, max_bytes }: ContentSettings,
        rewrite_count: u64,
        write: impl FnOnce(&File) -> io::Result<()>,
    ) -> io::Result<bool> {
        let (folder, draft) = (self.folder_of(root), self.folder.join(DRAFT));
        let _ = fs::remove_file(&draft);
        let added = private().create_new(true).open(&draft).and_then(|file| {
            write(&file)?;
            let own = bytes_in(&folder) + file.metadata()?.len();
            let Some(left) = max_bytes.checked_sub(own) else { return Ok(false) };
            self.shrink_others(&folder, left);
            // If the folder was deleted meanwhile, rewrites went unnoted, and this must fail.
            let name =
                format!("{:016x}-{rules_digest:x}-{rewrite_count:x}.{SEGMENT}", system::now());
            fs::rename(&draft, folder.join(name)).map(|()| true)
        });
        let _ = fs::remove_file(&draft);
        added
    }

    fn shrink_others(&self, kept: &Path, max_bytes: u64) {
        let folders = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut others: Vec<_> = folders
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok(), entry.path())))
            .filter(|(_, path)| path != kept && path.is_dir())
            .collect();
        others.sort();
        let mut bytes = 0;
        for (_, folder) in others.iter().rev() {
            bytes += bytes_in(folder);
            if bytes > max_bytes {
                let _ = fs::remove_dir_all(folder);
            }
        }
    }

    fn rewrites_file(&self, root: &RawPath) -> PathBuf {
        self.folder_of(root).join(REWRITES)
    }

    fn folder_of(&self, root: &RawPath) -> PathBuf {
        self.folder.join(key(root))
    }
}

fn segments_in(folder: &Path) -> Option<Vec<SegmentFile>> {
    let describe = |entry: fs::DirEntry| {
        let (path, meta) = (entry.path(), entry.metadata().ok()?);
        let fields = path.file_stem()?.to_str()?.split('-').skip(1);
        let mut numbers = fields.map(|field| u64::from_str_radix(field, 16).unwrap_or(0));
        let [rules_digest, rewrite_count] = [(); 2].map(|()| numbers.next().unwrap_or(0));
        (meta.is_file() && path.extension()? == SEGMENT).then(|| SegmentFile {
            path,
            rules_digest,
            rewrite_count,
            bytes: meta.len(),
            modified: meta.modified().ok(),
        })
    };
    let mut files: Vec<_> = fs::read_dir(folder).ok()?.flatten().filter_map(describe).collect();
    files.sort();
    Some(files)
}

fn bytes_in(folder: &Path) -> u64 {
    segments_in(folder).iter().flatten().map(|file| file.bytes).sum()
}
