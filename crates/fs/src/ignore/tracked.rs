//! The paths in git's index, as hashes: eight bytes for a file, and sixteen for a folder.
//!
//! The file is streamed here, and not read by `gix-index`, which holds every entry in memory and
//! puts no bound on how far the compressed paths of version 4 expand. The format is described in
//! `gitformat-index(5)`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Take};
use std::path::Path;

use bstr::ByteSlice;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::inputs::Inputs;

const MAX_INDEX_SIZE: u64 = 1 << 30;
/// Files and folders together.
const MAX_PATHS: usize = 8_000_000;
const MAX_PATH_SIZE: usize = 32 << 10;
const MAX_LINK_EXTENSION_SIZE: u64 = 16 << 20;

/// An entry's times, device, inode, mode, owner and size.
const STAT_SIZE: usize = 40;
const MODE_OFFSET: usize = 24;
const EXTENDED_FLAG: u8 = 0x40;
/// The file types of a folder left out of a sparse checkout, and of a submodule.
const FOLDER_TYPES: [u32; 2] = [0o04, 0o16];

/// The hash of a path below the top of a working tree. The default is the top's.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PathKey(u64);

impl PathKey {
    pub fn join(self, name: &[u8], ignores_case: bool) -> PathKey {
        let mut buffer = [0; 256];
        PathKey(name.chunks(buffer.len()).fold(self.0, |seed, chunk| {
            if !ignores_case {
                return xxh3_64_with_seed(chunk, seed);
            }
            let folded = &mut buffer[..chunk.len()];
            folded.copy_from_slice(chunk);
            folded.make_ascii_lowercase();
            xxh3_64_with_seed(folded, seed)
        }))
    }
}

/// The tracked files, and the folders that hold them.
#[derive(Default)]
pub struct Tracked {
    files: Vec<PathKey>,
    /// Each with the sum of the keys of all below it, so two versions show where they differ.
    folders: Vec<(PathKey, u64)>,
}

/// How an index is to be read.
#[derive(Clone, Copy)]
pub struct Format {
    pub hash_size: usize,
    pub ignores_case: bool,
}

impl Tracked {
    /// Reads the index in `git_dir`. A repository that has none yet tracks nothing.
    pub fn read(git_dir: &Path, format: Format, inputs: &mut Inputs) -> io::Result<Tracked> {
        let Some(file) = inputs.open(&git_dir.join("index")) else { return Ok(Tracked::default()) };
        let mut builder = Builder { ignores_case: format.ignores_case, ..Builder::default() };
        let mut index = IndexFile::new(file, format)?;
        index.read_entries(&[], &mut builder)?;
        if let Some(link) = index.find_link()? {
            let (hash, bitmaps) = link.split_at_checked(format.hash_size).ok_or_else(damaged)?;
            if hash.iter().any(|&byte| byte != 0) {
                let hash: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
                let shared = inputs.open(&git_dir.join(format!("sharedindex.{hash}")));
                let mut shared = IndexFile::new(shared.ok_or_else(damaged)?, format)?;
                shared.read_entries(&deleted_entries(bitmaps)?, &mut builder)?;
            }
        }
        Ok(builder.finish())
    }

    /// Whether the file is tracked, or the folder is a submodule or holds a tracked file.
    pub fn contains(&self, path: PathKey, is_folder: bool) -> bool {
        if is_folder {
            self.digest(path).is_some()
        } else {
            self.files.binary_search(&path).is_ok()
        }
    }

    /// Differs whenever the tracked paths below the folder do.
    pub fn digest(&self, folder: PathKey) -> Option<u64> {
        let position = self.folders.binary_search_by_key(&folder, |&(key, _)| key).ok()?;
        Some(self.folders[position].1)
    }
}

fn damaged() -> io::Error {
    io::ErrorKind::InvalidData.into()
}

fn require(condition: bool) -> io::Result<()> {
    condition.then_some(()).ok_or_else(damaged)
}

/// The positions in the shared index that a split index has removed, ascending.
fn deleted_entries(bitmaps: &[u8]) -> io::Result<Vec<u32>> {
    let mut deleted = Vec::new();
    if !bitmaps.is_empty() {
        let (bitmap, _) = gix_bitmap::ewah::decode(bitmaps).map_err(|_| damaged())?;
        let add = |position| (position < MAX_PATHS).then(|| deleted.push(position as u32));
        bitmap.for_each_set_bit(add).ok_or_else(damaged)?;
    }
    Ok(deleted)
}

struct IndexFile {
    /// Ends before the checksum.
    reader: Take<BufReader<File>>,
    hash_size: usize,
}

impl IndexFile {
    fn new(file: File, Format { hash_size, .. }: Format) -> io::Result<IndexFile> {
        let size = file.metadata()?.len();
        require(size <= MAX_INDEX_SIZE)?;
        let reader = BufReader::with_capacity(64 << 10, file);
        Ok(IndexFile { reader: reader.take(size.saturating_sub(hash_size as u64)), hash_size })
    }

    fn read_entries(&mut self, deleted: &[u32], builder: &mut Builder) -> io::Result<()> {
        require(&self.bytes()? == b"DIRC")?;
        let (version, count) = (self.number()?, self.number()?);
        require((2..=4).contains(&version) && count as usize <= MAX_PATHS)?;
        let mut fixed = vec![0; STAT_SIZE + self.hash_size + 2];
        let mut path = Vec::new();
        for position in 0..count {
            self.reader.read_exact(&mut fixed)?;
            let more_flags = if fixed[fixed.len() - 2] & EXTENDED_FLAG == 0 { 0 } else { 2 };
            self.skip(more_flags)?;
            let dropped = if version == 4 { self.varint()? } else { path.len() };
            path.truncate(path.len().checked_sub(dropped).ok_or_else(damaged)?);
            let room = (MAX_PATH_SIZE - path.len()) as u64;
            self.reader.by_ref().take(room).read_until(0, &mut path)?;
            require(path.pop() == Some(0))?;
            if version < 4 {
                self.skip(7 - (fixed.len() + more_flags + path.len()) % 8)?;
            }
            // In a split index, an entry with no path stands for one of the shared index.
            if !path.is_empty() && deleted.binary_search(&position).is_err() {
                let file_type = u32::from(fixed[MODE_OFFSET + 2] >> 4);
                builder.add(&path, FOLDER_TYPES.contains(&file_type))?;
            }
        }
        Ok(())
    }

    /// The extension that ties a split index to its shared one.
    fn find_link(&mut self) -> io::Result<Option<Vec<u8>>> {
        while self.reader.limit() > 0 {
            let (name, size) = (self.bytes::<4>()?, u64::from(self.number()?));
            require(name[0].is_ascii_alphabetic() && size <= self.reader.limit())?;
            if &name == b"link" {
                require(size <= MAX_LINK_EXTENSION_SIZE)?;
                let mut link = vec![0; size as usize];
                self.reader.read_exact(&mut link)?;
                return Ok(Some(link));
            }
            self.reader.get_mut().seek_relative(size as i64)?;
            self.reader.set_limit(self.reader.limit() - size);
        }
        Ok(None)
    }

    fn bytes<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.reader.read_exact(&mut bytes).map(|()| bytes)
    }

    fn number(&mut self) -> io::Result<u32> {
        self.bytes().map(u32::from_be_bytes)
    }

    /// Skips fewer than eight bytes.
    fn skip(&mut self, count: usize) -> io::Result<()> {
        self.reader.read_exact(&mut [0; 8][..count])
    }

    fn varint(&mut self) -> io::Result<usize> {
        let mut value = 0;
        loop {
            let [byte] = self.bytes()?;
            value |= usize::from(byte & 0x7F);
            if byte & 0x80 == 0 {
                return Ok(value);
            }
            require(value < MAX_PATH_SIZE)?;
            value = (value + 1) << 7;
        }
    }
}

/// Paths come sorted, so each folder is hashed once.
#[derive(Default)]
struct Builder {
    tracked: Tracked,
    ignores_case: bool,
    /// The folder of the last path, with a slash after each name.
    folder: Vec<u8>,
    /// The folders on the way there, without the top.
    open: Vec<OpenFolder>,
    top_sum: u64,
}

struct OpenFolder {
    /// Where its name starts in [`Builder::folder`].
    start: usize,
    key: PathKey,
    sum: u64,
}

impl Builder {
    fn add(&mut self, path: &[u8], is_folder: bool) -> io::Result<()> {
        while !path.starts_with(&self.folder) {
            self.close_folder();
        }
        let (folders, file) = match &path[self.folder.len()..] {
            rest if is_folder => (rest, None),
            rest => {
                rest.rsplit_once_str("/").map_or((&b""[..], Some(rest)), |it| (it.0, Some(it.1)))
            }
        };
        for name in folders.split(|&byte| byte == b'/').filter(|name| !name.is_empty()) {
            let key = self.key_of(name);
            self.open.push(OpenFolder { start: self.folder.len(), key, sum: key.0 });
            self.folder.extend(name.iter().chain(b"/"));
        }
        // A file with a conflict has several entries.
        let key = file.map(|name| self.key_of(name));
        if let Some(key) = key.filter(|key| self.tracked.files.last() != Some(key)) {
            self.tracked.files.push(key);
            self.add_to_sum(key.0);
        }
        require(self.tracked.files.len() + self.tracked.folders.len() <= MAX_PATHS)
    }

    fn key_of(&self, name: &[u8]) -> PathKey {
        let folder = self.open.last().map(|folder| folder.key).unwrap_or_default();
        folder.join(name, self.ignores_case)
    }

    fn add_to_sum(&mut self, more: u64) {
        let sum = self.open.last_mut().map_or(&mut self.top_sum, |folder| &mut folder.sum);
        *sum = sum.wrapping_add(more);
    }

    fn close_folder(&mut self) {
        if let Some(OpenFolder { start, key, sum }) = self.open.pop() {
            self.folder.truncate(start);
            self.tracked.folders.push((key, sum));
            self.add_to_sum(sum);
        }
    }

    fn finish(mut self) -> Tracked {
        while !self.open.is_empty() {
            self.close_folder();
        }
        let Tracked { mut files, mut folders } = self.tracked;
        folders.push((PathKey::default(), self.top_sum));
        files.sort_unstable();
        folders.sort_unstable();
        // A folder comes twice if both parts of a split index hold it.
        folders.dedup_by(|later, kept| {
            let is_same = later.0 == kept.0;
            kept.1 = kept.1.wrapping_add(if is_same { later.1 } else { 0 });
            is_same
        });
        files.shrink_to_fit();
        folders.shrink_to_fit();
        Tracked { files, folders }
    }
}
