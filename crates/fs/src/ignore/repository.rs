//! One working tree: where its repository is, the rules that hold all over it, and what it tracks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use everfind_query::{GitEnvironment, RawPath};
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::config::{Config, Location};
use super::inputs::{Inputs, StatCache};
use super::names::GIT;
use super::patterns::Patterns;
use super::tracked::{Format, Tracked};
use crate::disk;

pub struct Repository {
    /// `core.excludesFile`, then `info/exclude`, which overrules it.
    pub excludes: [Arc<Patterns>; 2],
    /// Its working tree is the user's home folder.
    pub is_home: bool,
    /// Differs whenever anything but the index does.
    pub digest: u64,
    git_dir: PathBuf,
    format: Format,
    /// Read on first use: until a rule matches, it makes no difference what is tracked.
    index: Mutex<Option<GitIndex>>,
}

struct GitIndex {
    tracked: Arc<Tracked>,
    is_damaged: bool,
    inputs: Inputs,
}

impl Repository {
    /// The repository whose working tree starts at `top`, if the `.git` there leads to one.
    pub fn open(
        top: &RawPath,
        environment: &GitEnvironment,
        inputs: &mut Inputs,
    ) -> Option<Repository> {
        let (entry, top) = (top.join(GIT).to_path(), top.to_path());
        let (git_dir, head) = match inputs.read(&entry.join("HEAD")) {
            Some(head) => (entry, head),
            None => {
                let git_dir = follow(&top, inputs.read(&entry)?.strip_prefix(b"gitdir: ")?);
                let head = inputs.read(&git_dir.join("HEAD"))?;
                (git_dir, head)
            }
        };
        let common_dir =
            inputs.read(&git_dir.join("commondir")).map(|path| follow(&git_dir, &path));
        let common_dir = common_dir.as_deref().unwrap_or(&git_dir);
        let location = Location { git_dir: &git_dir, common_dir, head: &head };
        let config = Config::read(&location, environment, inputs);

        let files = [
            config.excludes_file.map(|file| top.join(file)),
            Some(common_dir.join("info").join("exclude")),
        ];
        let excludes = files.map(|file| {
            Patterns::parse(&file.and_then(|file| inputs.read(&file)).unwrap_or_default())
        });
        let home = environment.home.as_ref().and_then(|home| disk::resolve(&home.to_path()).ok());
        let is_home = home.is_some_and(|home| home == top);
        let hash_size = if config.is_sha256 { 32 } else { 20 };
        let format = Format { hash_size, ignores_case: config.ignores_case };

        let switches = [is_home, config.ignores_case, config.is_sha256].map(u8::from);
        let digest = xxh3_64_with_seed(&switches, excludes[0].digest);
        let digest = xxh3_64_with_seed(&excludes[1].digest.to_le_bytes(), digest);
        let digest = xxh3_64_with_seed(git_dir.as_os_str().as_encoded_bytes(), digest);
        Some(Repository { excludes, is_home, digest, git_dir, format, index: Mutex::default() })
    }

    pub fn ignores_case(&self) -> bool {
        self.format.ignores_case
    }

    pub fn tracked(&self) -> Arc<Tracked> {
        self.index.lock().get_or_insert_with(|| self.read_index()).tracked.clone()
    }

    /// Whether its index was needed, and could not be understood.
    pub fn has_damaged_index(&self) -> bool {
        self.index.lock().as_ref().is_some_and(|index| index.is_damaged)
    }

    /// Reads the index again if it is in use and may have changed, and returns the old and the new.
    pub fn refresh_index(
        &self,
        unchanged: &[PathBuf],
        cache: &mut StatCache,
    ) -> Option<[Arc<Tracked>; 2]> {
        let mut index = self.index.lock();
        let index = index.as_mut().filter(|index| index.inputs.have_changed(unchanged, cache))?;
        let old = std::mem::replace(index, self.read_index());
        Some([old.tracked, index.tracked.clone()])
    }

    fn read_index(&self) -> GitIndex {
        let mut inputs = Inputs::default();
        let tracked = Tracked::read(&self.git_dir, self.format, &mut inputs);
        let is_damaged = tracked.is_err();
        GitIndex { tracked: Arc::new(tracked.unwrap_or_default()), is_damaged, inputs }
    }
}

/// The folder that a line in one of git's files names, relative to `base`.
fn follow(base: &Path, line: &[u8]) -> PathBuf {
    base.join(RawPath::from(line.trim_end_with(|end| matches!(end, '\r' | '\n'))).to_path())
}
