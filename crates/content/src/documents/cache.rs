//! Keeps outcomes on disk, one file each, named by a hash of the document's bytes.
//!
//! An entry is renamed into place whole and has a checksum, so processes share the folder with no
//! lock. Its modified time is its last use. Every error here is just a miss.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::SystemTime;

use parking_lot::Mutex;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::protocol::{Request, VERSION};
use super::{Limits, Outcome};

/// How the names of entries start, and of those still being written. No other file is removed.
const PREFIX: &str = "text-";

/// The least that a file takes on disk.
const BLOCK: u64 = 4096;

/// Stands for a document's bytes and for all else that its outcome depends on.
#[derive(Clone, Copy)]
pub struct Key(u128);

impl Key {
    /// Reads `request.size` bytes from the start of `file`, and shows each chunk to `inspect`.
    pub fn of(
        request: &Request,
        mut file: &File,
        mut inspect: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<Key> {
        let Limits { unpacked_bytes, memory_bytes, text_bytes, .. } = request.limits;
        let mut hash = Xxh3::new();
        hash.update(VERSION.as_bytes());
        for setting in [request.format as u64, unpacked_bytes, memory_bytes, text_bytes] {
            hash.update(&setting.to_le_bytes());
        }
        file.rewind()?;
        let mut buffer = [0; 64 << 10];
        let mut left = request.size;
        while left > 0 {
            let length = left.min(buffer.len() as u64);
            let chunk = &mut buffer[..length as usize];
            file.read_exact(chunk).map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => io::Error::other("it changed while it was read"),
                _ => error,
            })?;
            hash.update(chunk);
            inspect(chunk)?;
            left -= length;
        }
        Ok(Key(hash.digest128()))
    }

    /// Seeded, so that an entry under another's name is damaged too.
    fn checksum(self, entry: &[u8]) -> [u8; 8] {
        xxh3_64_with_seed(entry, self.0 as u64).to_le_bytes()
    }
}

pub struct Cache {
    folder: PathBuf,
    capacity: u64,
    private: OnceLock<bool>,
    /// How much this process may write before it measures the folder again.
    allowance: Mutex<u64>,
}

impl Cache {
    pub fn new(folder: PathBuf, capacity: u64) -> Cache {
        Cache { folder, capacity, private: OnceLock::new(), allowance: Mutex::new(0) }
    }

    pub fn get(&self, key: Key) -> Option<Outcome> {
        let path = self.path(key)?;
        // Windows sets a time only through a handle that can write.
        let writable = File::options().read(true).write(true).open(&path);
        let file = writable.or_else(|_| File::open(&path)).ok()?;
        let mut bytes = Vec::new();
        (&file).take(self.capacity).read_to_end(&mut bytes).ok()?;
        let (entry, checksum) = bytes.split_last_chunk()?;
        if *checksum != key.checksum(entry) {
            return None;
        }
        file.set_modified(SystemTime::now()).ok();
        postcard::from_bytes(entry).ok()
    }

    pub fn insert(&self, key: Key, outcome: &Outcome) {
        self.try_insert(key, outcome);
    }

    fn try_insert(&self, key: Key, outcome: &Outcome) -> Option<()> {
        let path = self.path(key)?;
        let mut entry = postcard::to_stdvec(outcome).ok()?;
        entry.extend(key.checksum(&entry));
        self.reserve(size_on_disk(entry.len() as u64))?;
        // Only its owner can open a temporary file.
        let mut file = tempfile::Builder::new().prefix(PREFIX).tempfile_in(&self.folder).ok()?;
        file.write_all(&entry).ok()?;
        file.as_file().set_modified(SystemTime::now()).ok();
        file.persist(path).ok().map(drop)
    }

    /// Where the entry belongs, unless the folder cannot be made private.
    fn path(&self, key: Key) -> Option<PathBuf> {
        let private = self.private.get_or_init(|| self.create_folder().is_ok());
        private.then(|| self.folder.join(format!("{PREFIX}{:032x}", key.0)))
    }

    #[cfg(unix)]
    fn create_folder(&self) -> io::Result<()> {
        use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};

        fs::DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let folder = fs::metadata(&self.folder)?;
        if folder.uid() != rustix::process::geteuid().as_raw() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        if folder.mode() & 0o077 != 0 {
            fs::set_permissions(&self.folder, fs::Permissions::from_mode(0o700))?;
        }
        Ok(())
    }

    /// The folder inherits its access list, which is private inside the user's profile.
    #[cfg(not(unix))]
    fn create_folder(&self) -> io::Result<()> {
        fs::create_dir_all(&self.folder)
    }

    /// Makes room for `size` bytes, and for more, so that the folder is seldom listed.
    fn reserve(&self, size: u64) -> Option<()> {
        let mut allowance = self.allowance.lock();
        if *allowance < size {
            let room = size.max(self.capacity / 16);
            self.shrink_to(self.capacity.checked_sub(room)?).ok()?;
            *allowance = room;
        }
        *allowance -= size;
        Some(())
    }

    /// Removes the entries that were used longest ago.
    fn shrink_to(&self, target: u64) -> io::Result<()> {
        let mut entries: Vec<_> = fs::read_dir(&self.folder)?
            .flatten()
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()))
            .filter_map(|entry| {
                let metadata = entry.metadata().ok()?;
                Some((metadata.modified().ok()?, size_on_disk(metadata.len()), entry.file_name()))
            })
            .collect();
        entries.sort_unstable();
        let mut total = 0;
        for (_, size, name) in entries.iter().rev() {
            total = size.saturating_add(total);
            if total > target {
                fs::remove_file(self.folder.join(name)).ok();
            }
        }
        Ok(())
    }
}

fn size_on_disk(length: u64) -> u64 {
    length.next_multiple_of(BLOCK)
}
