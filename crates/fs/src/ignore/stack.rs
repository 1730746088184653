//! The rules in force in one folder. They follow from its parent's and from a few names in it.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use everfind_query::{Flags, RawPath};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::inputs::read_lines;
use super::names::{GIT, with_slashes};
use super::patterns::{Candidate, Patterns};
use super::repositories::Repositories;
use super::repository::Repository;
use super::tracked::{PathKey, Tracked};
use crate::disk::Opener;

const GITIGNORE: &[u8] = b".gitignore";
pub const VENDOR_TAGS: [&[u8]; 2] = [b"pyvenv.cfg", b"CACHEDIR.TAG"];
const NODE_MODULES: &[u8] = b"node_modules";

/// Classifies the entries directly in one folder.
#[derive(Clone)]
pub struct IgnoreStack {
    repositories: Arc<Repositories>,
    /// The length of the scope's path. Neither the scope nor a folder above it counts as ignored.
    scope_length: usize,
    is_vendored: bool,
    ignored: Ignored,
    /// `None` outside any repository, where no rules apply.
    worktree: Option<Worktree>,
    digest: u64,
}

/// What is ignored in a folder because of the folder itself.
#[derive(Clone, Copy, PartialEq)]
enum Ignored {
    Nothing,
    /// A rule matches it or a folder above, but it holds tracked files.
    Untracked,
    All,
    /// It is part of `.git`, where no working tree can start.
    GitDir,
}

#[derive(Clone)]
struct Worktree {
    repository: Arc<Repository>,
    /// Kept here so that threads do not contend for the repository's lock.
    tracked: OnceLock<Arc<Tracked>>,
    folder: PathKey,
    /// Innermost first.
    layers: Option<Arc<Layer>>,
    /// The length of the path of a folder that would have been ignored, were it not the scope or
    /// above it. From there up, patterns such as `*` do not apply, or they would ignore it after all.
    exempt_length: usize,
}

struct Layer {
    patterns: Arc<Patterns>,
    /// The length of the path of the folder that the patterns are relative to.
    base: usize,
    outer: Option<Arc<Layer>>,
}

/// Whether the classification of a folder's contents depends on its holding this name.
pub fn is_ignore_input(name: &[u8]) -> bool {
    name == GIT || name == GITIGNORE || VENDOR_TAGS.contains(&name)
}

impl IgnoreStack {
    /// The stack above the top of the filesystem, for a walk that leads to `scope` and below it.
    pub fn new(repositories: &Arc<Repositories>, scope: &RawPath) -> IgnoreStack {
        IgnoreStack {
            repositories: repositories.clone(),
            scope_length: scope.0.len(),
            is_vendored: false,
            ignored: Ignored::Nothing,
            worktree: None,
            digest: 0,
        }
    }

    /// The stack in the parent of `folder`, which is `scope` or lies below it, read from the disk.
    pub fn above(
        repositories: &Arc<Repositories>,
        scope: &RawPath,
        folder: &RawPath,
    ) -> IgnoreStack {
        let folder = folder.to_path();
        let above: Vec<&Path> = folder.ancestors().skip(1).collect();
        let top = IgnoreStack::new(repositories, scope);
        above.into_iter().rfold(top, |stack, folder| stack.enter_on_disk(folder))
    }

    /// As [`IgnoreStack::enter`], for a folder that is in no index.
    pub fn enter_on_disk(&self, folder: &Path) -> IgnoreStack {
        let folder = RawPath::from(folder);
        self.enter(&folder, &folder, |name| exists(&folder, name))
    }

    /// The stack inside `folder`, given this one in its parent. `holds` says whether it has an entry
    /// of some name. Its files are read beneath `root`, following no link.
    pub fn enter(
        &self,
        root: &RawPath,
        folder: &RawPath,
        holds: impl Fn(&[u8]) -> bool,
    ) -> IgnoreStack {
        let name = folder.name();
        let ignored = self.ignored_in(folder.as_bytes(), name, true);
        let mut inner = IgnoreStack { ignored, ..self.clone() };
        inner.is_vendored |= name == NODE_MODULES || VENDOR_TAGS.into_iter().any(&holds);
        if let Some(worktree) = &mut inner.worktree {
            worktree.folder = worktree.key_of(name);
        }
        if matches!(ignored, Ignored::All | Ignored::GitDir) && folder.0.len() <= self.scope_length
        {
            inner.ignored = Ignored::Nothing;
            inner.exempt(folder.0.len() - 1);
        }
        if inner.admits_repository()
            && holds(GIT)
            && let Some(repository) = self.repositories.at(folder)
        {
            inner.start_worktree(folder, repository);
        }
        if inner.ignored == Ignored::Nothing && inner.worktree.is_some() && holds(GITIGNORE) {
            let path = RawPath::from(folder.below(root).unwrap_or_default()).join(GITIGNORE);
            let file = Opener::default().open(&root.to_path(), path.as_bytes());
            inner.push(folder, Patterns::parse(&file.map(read_lines).unwrap_or_default()));
        }
        if (inner.ignored, inner.is_vendored) != (self.ignored, self.is_vendored) {
            let state = inner.ignored as u64 * 2 + u64::from(inner.is_vendored);
            inner.add_to_digest(folder.0.len(), state);
        }
        inner
    }

    /// This stack, which is that inside `scope`, without the patterns such as `scope/*` if those
    /// leave none of its `entries`: names, each with whether it is a folder. The top of a working
    /// tree keeps all its rules.
    #[must_use]
    pub fn for_scope<Name: AsRef<[u8]>>(
        mut self,
        scope: &RawPath,
        entries: impl IntoIterator<Item = (Name, bool)>,
    ) -> IgnoreStack {
        let is_below_top = self.worktree.as_ref().is_some_and(|it| it.folder != PathKey::default());
        let is_ignored = |(name, is_folder): (Name, bool)| {
            let name = name.as_ref();
            self.flags_of(scope.join(name).as_bytes(), name, is_folder).contains(Flags::IGNORED)
        };
        if is_below_top && entries.into_iter().all(is_ignored) {
            self.ignored = Ignored::Nothing;
            self.exempt(scope.0.len());
        }
        self
    }

    /// `IGNORED` and `VENDORED`, as they apply to the entry at the absolute `path`, which ends in
    /// `name`.
    #[inline]
    pub fn flags_of(&self, path: &[u8], name: &[u8], is_folder: bool) -> Flags {
        let mut flags = if self.is_vendored { Flags::VENDORED } else { Flags::empty() };
        let is_ignored = match self.ignored_in(path, name, is_folder) {
            Ignored::Nothing | Ignored::Untracked => false,
            Ignored::All => {
                !(is_folder && self.is_in_home_repository() && self.is_top(path.into()))
            }
            Ignored::GitDir => true,
        };
        flags.set(Flags::IGNORED, is_ignored);
        flags
    }

    /// Whether git tracks the file called `name` here, or anything in the folder of that name.
    pub fn is_tracked(&self, name: &[u8], is_folder: bool) -> bool {
        self.worktree.as_ref().is_some_and(|worktree| worktree.tracks(name, is_folder))
    }

    /// Whether a folder called `name` here, and all in it, would be classified as anywhere else.
    pub fn is_neutral_for(&self, name: &[u8]) -> bool {
        !self.is_vendored
            && self.ignored == Ignored::Nothing
            && self.worktree.is_none()
            && name != GIT
            && name != NODE_MODULES
    }

    /// Differs whenever the rules do. It does not cover what is tracked below the folder.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// What would be ignored inside an entry of this folder.
    fn ignored_in(&self, path: &[u8], name: &[u8], is_folder: bool) -> Ignored {
        match (self.ignored, &self.worktree) {
            _ if name == GIT => Ignored::GitDir,
            (Ignored::All | Ignored::GitDir, _) | (_, None) => self.ignored,
            (Ignored::Nothing, Some(it)) if !it.rules_ignore(path, name, is_folder) => self.ignored,
            (_, Some(worktree)) if worktree.tracks(name, is_folder) => Ignored::Untracked,
            (_, Some(_)) => Ignored::All,
        }
    }

    /// A repository in an ignored folder is ignored with it. But one at the home folder, which
    /// usually ignores everything, hides no other.
    fn admits_repository(&self) -> bool {
        match self.ignored {
            Ignored::Nothing | Ignored::Untracked => true,
            Ignored::All => self.is_in_home_repository(),
            Ignored::GitDir => false,
        }
    }

    fn is_in_home_repository(&self) -> bool {
        self.worktree.as_ref().is_some_and(|worktree| worktree.repository.is_home)
    }

    fn is_top(&self, folder: RawPath) -> bool {
        exists(&folder, GIT) && self.repositories.at(&folder).is_some()
    }

    /// Each repository has its own rules, whatever the one around it says.
    fn start_worktree(&mut self, top: &RawPath, repository: Arc<Repository>) {
        let excludes = repository.excludes.clone();
        self.add_to_digest(top.0.len(), repository.digest);
        self.ignored = Ignored::Nothing;
        self.worktree = Some(Worktree {
            repository,
            tracked: OnceLock::new(),
            folder: PathKey::default(),
            layers: None,
            exempt_length: 0,
        });
        excludes.into_iter().for_each(|patterns| self.push(top, patterns));
    }

    fn push(&mut self, folder: &RawPath, patterns: Arc<Patterns>) {
        let base = folder.0.len();
        self.add_to_digest(base, patterns.digest);
        if let Some(worktree) = self.worktree.as_mut().filter(|_| !patterns.is_empty()) {
            worktree.layers =
                Some(Arc::new(Layer { patterns, base, outer: worktree.layers.take() }));
        }
    }

    fn exempt(&mut self, length: usize) {
        self.add_to_digest(length, u64::MAX);
        self.worktree.iter_mut().for_each(|worktree| worktree.exempt_length = length);
    }

    fn add_to_digest(&mut self, length: usize, value: u64) {
        let seed = self.digest.wrapping_add(length as u64);
        self.digest = xxh3_64_with_seed(&value.to_le_bytes(), seed);
    }
}

impl Worktree {
    fn key_of(&self, name: &[u8]) -> PathKey {
        self.folder.join(name, self.repository.ignores_case())
    }

    fn tracks(&self, name: &[u8], is_folder: bool) -> bool {
        self.tracked
            .get_or_init(|| self.repository.tracked())
            .contains(self.key_of(name), is_folder)
    }

    fn rules_ignore(&self, path: &[u8], name: &[u8], is_folder: bool) -> bool {
        let (path, ignores_case) = (with_slashes(path), self.repository.ignores_case());
        let mut layers = std::iter::successors(self.layers.as_deref(), |it| it.outer.as_deref());
        let verdict = layers.find_map(|layer| {
            let path = &path[layer.base..];
            let path = path.strip_prefix(b"/").unwrap_or(path);
            let entry =
                Candidate { path, name_start: path.len() - name.len(), is_folder, ignores_case };
            layer.patterns.ignores(entry, layer.base <= self.exempt_length)
        });
        verdict == Some(true)
    }
}

impl Drop for Layer {
    /// Unlinks in a loop, as a chain can be as long as a tree is deep.
    fn drop(&mut self) {
        while let Some(mut outer) = self.outer.take().and_then(Arc::into_inner) {
            self.outer = outer.outer.take();
        }
    }
}

fn exists(folder: &RawPath, name: &[u8]) -> bool {
    folder.join(name).to_path().symlink_metadata().is_ok()
}
