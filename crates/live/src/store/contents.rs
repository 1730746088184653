//! The folder in which content indexes are kept. It holds the `lock` of their one writer, and for
//! each root a folder of `NAME.segment` files that is dated when it was last used.
//!
//! All of it is a cache, so nothing is synced: after a crash, a checksum reveals any damage.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use everfind_fs::system;
use everfind_query::RawPath;

use super::files::{create_private_folder, key, private};

const SEGMENT: &str = "segment";
const DRAFT: &str = "new";

pub struct ContentStore {
    folder: PathBuf,
}

/// A segment's file, as a listing shows it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct SegmentFile {
    pub path: PathBuf,
    pub bytes: u64,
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

    pub fn mark_used(&self, root: &RawPath) {
        let _ = File::open(self.folder_of(root)).and_then(|it| it.set_modified(SystemTime::now()));
    }

    pub fn remove(&self, root: &RawPath) {
        let _ = fs::remove_dir_all(self.folder_of(root));
    }

    /// Waits for any other writer, in this process too.
    pub fn lock(&self) -> io::Result<File> {
        create_private_folder(&self.folder)?;
        let file = private().create(true).truncate(false).open(self.folder.join("lock"))?;
        file.lock()?;
        Ok(file)
    }

    /// Adds a segment. To stay within `max_bytes` it deletes the least recently used indexes of other
    /// roots, and says whether that was enough. Hold the lock, and call it on one thread at a time.
    pub fn add(
        &self,
        root: &RawPath,
        max_bytes: u64,
        write: impl FnOnce(&File) -> io::Result<()>,
    ) -> io::Result<bool> {
        let (folder, draft) = (self.folder_of(root), self.folder.join(DRAFT));
        let _ = fs::remove_file(&draft);
        let added = private().create_new(true).open(&draft).and_then(|file| {
            write(&file)?;
            let own = bytes_in(&folder) + file.metadata()?.len();
            let Some(left) = max_bytes.checked_sub(own) else { return Ok(false) };
            self.shrink_others(&folder, left);
            create_private_folder(&folder)?;
            let name = folder.join(format!("{:016x}.{SEGMENT}", system::now()));
            fs::rename(&draft, name).map(|()| true)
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

    fn folder_of(&self, root: &RawPath) -> PathBuf {
        self.folder.join(key(root))
    }
}

fn segments_in(folder: &Path) -> Option<Vec<SegmentFile>> {
    let describe = |entry: fs::DirEntry| {
        let (path, meta) = (entry.path(), entry.metadata().ok()?);
        (meta.is_file() && path.extension()? == SEGMENT).then(|| SegmentFile {
            path,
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
