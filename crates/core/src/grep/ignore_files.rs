//! The ignore files that ripgrep reads, as far as the index's flag for git's rules does not say all.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// ripgrep's own ignore files. Any rule of the first overrules those of the second.
pub const DOT_IGNORE_FILES: [&str; 2] = [".rgignore", ".ignore"];

/// The rules in force in one folder.
pub struct IgnoreFiles {
    outer: Option<Rc<IgnoreFiles>>,
    folder: PathBuf,
    /// For each of [`DOT_IGNORE_FILES`], those here and above, innermost first.
    dot: [Vec<Rc<Gitignore>>; 2],
    /// Seldom needed, so read on demand. `None` outside any repository.
    git: OnceCell<Option<Vec<Rc<Gitignore>>>>,
}

impl IgnoreFiles {
    /// The rules in `folder`, with those of all folders above it.
    pub fn at(folder: &Path, reads_dot_files: bool) -> Rc<IgnoreFiles> {
        let outer = folder.parent().map(|parent| IgnoreFiles::at(parent, reads_dot_files));
        IgnoreFiles::new(outer, folder.into(), reads_dot_files)
    }

    /// The rules in `folder`, given those of its parent.
    pub fn new(
        outer: Option<Rc<IgnoreFiles>>,
        folder: PathBuf,
        reads_dot_files: bool,
    ) -> Rc<IgnoreFiles> {
        let dot = [0, 1].map(|kind| {
            let own = reads_dot_files.then(|| read(&folder, DOT_IGNORE_FILES[kind])).flatten();
            own.into_iter().chain(outer.iter().flat_map(|it| it.dot[kind].clone())).collect()
        });
        Rc::new(IgnoreFiles { outer, folder, dot, git: OnceCell::new() })
    }

    /// Whether some rule of ripgrep's own files brings back what git may ignore.
    pub fn has_dot_exceptions(&self) -> bool {
        self.dot.iter().flatten().any(|rules| rules.num_whitelists() > 0)
    }

    /// What ripgrep's own files say of an entry of this folder.
    pub fn dot_match(&self, path: &Path, is_folder: bool) -> Match<()> {
        first_match(self.dot.iter().flatten(), path, is_folder)
    }

    /// What git's files say of it, whatever they say of the folders above.
    pub fn git_match(&self, path: &Path, is_folder: bool) -> Match<()> {
        first_match(self.git().iter().flatten(), path, is_folder)
    }

    fn git(&self) -> &Option<Vec<Rc<Gitignore>>> {
        self.git.get_or_init(|| {
            let outer = match self.folder.join(".git").exists() {
                true => Vec::from_iter(read(&self.folder, ".git/info/exclude")),
                false => self.outer.as_ref()?.git().clone()?,
            };
            Some(read(&self.folder, ".gitignore").into_iter().chain(outer).collect())
        })
    }
}

fn first_match<'a>(
    rules: impl Iterator<Item = &'a Rc<Gitignore>>,
    path: &Path,
    is_folder: bool,
) -> Match<()> {
    let mut matches = rules.map(|rules| rules.matched(path, is_folder).map(drop));
    matches.find(|found| !found.is_none()).unwrap_or(Match::None)
}

/// A malformed line is passed over, as git does.
fn read(folder: &Path, name: &str) -> Option<Rc<Gitignore>> {
    // Opening a pipe would block.
    let file = Some(folder.join(name)).filter(|file| file.is_file())?;
    let mut builder = GitignoreBuilder::new(folder);
    builder.add(file);
    builder.build().ok().map(Rc::new)
}
