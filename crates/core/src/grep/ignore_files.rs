//! The ignore files that ripgrep reads, as far as the index's flag for git's rules does not say all.

use std::cell::{LazyCell, OnceCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bstr::ByteSlice;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// ripgrep's own ignore files. Any rule of the first overrules those of the second.
pub const DOT_IGNORE_FILES: [&str; 2] = [".rgignore", ".ignore"];

const MAX_FILE_BYTES: u64 = 16 << 20;

/// The rules in force in one folder.
pub struct IgnoreFiles {
    outer: Option<Rc<IgnoreFiles>>,
    folder: PathBuf,
    /// For each of [`DOT_IGNORE_FILES`], those here and above, innermost first.
    dot: [Vec<Rc<Gitignore>>; 2],
    /// Seldom needed, so read on demand. `None` outside any repository.
    git: OnceCell<Option<Vec<Rc<GitFile>>>>,
}

/// One of git's ignore files. Compiling it takes far longer than reading it.
struct GitFile {
    has_exceptions: bool,
    rules: LazyCell<Gitignore, Box<dyn FnOnce() -> Gitignore>>,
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
            let own = own.map(|text| Rc::new(compile(&folder, &text)));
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
        first_match(self.dot.iter().flatten().map(|rules| &**rules), path, is_folder)
    }

    /// What git's files say of it, whatever they say of the folders above.
    pub fn git_match(&self, path: &Path, is_folder: bool) -> Match<()> {
        first_match(self.git().iter().flatten().map(|file| &*file.rules), path, is_folder)
    }

    /// Whether a `!` rule of git's names an entry that git does not ignore.
    pub fn is_git_exception(&self, path: &Path, is_folder: bool) -> bool {
        let files = self.git().iter().flatten().filter(|file| file.has_exceptions);
        first_match(files.map(|file| &*file.rules), path, is_folder).is_whitelist()
    }

    fn git(&self) -> &Option<Vec<Rc<GitFile>>> {
        self.git.get_or_init(|| {
            let outer = match self.folder.join(".git").exists() {
                true => Vec::from_iter(GitFile::read(&self.folder, ".git/info/exclude")),
                false => self.outer.as_ref()?.git().clone()?,
            };
            Some(GitFile::read(&self.folder, ".gitignore").into_iter().chain(outer).collect())
        })
    }
}

impl GitFile {
    fn read(folder: &Path, name: &str) -> Option<Rc<GitFile>> {
        let (text, folder) = (read(folder, name)?, folder.to_owned());
        Some(Rc::new(GitFile {
            has_exceptions: text.lines().any(|line| line.starts_with(b"!")),
            rules: LazyCell::new(Box::new(move || compile(&folder, &text))),
        }))
    }
}

fn first_match<'a>(
    rules: impl Iterator<Item = &'a Gitignore>,
    path: &Path,
    is_folder: bool,
) -> Match<()> {
    let mut matches = rules.map(|rules| rules.matched(path, is_folder).map(drop));
    matches.find(|found| !found.is_none()).unwrap_or(Match::None)
}

fn read(folder: &Path, name: &str) -> Option<Vec<u8>> {
    let file = folder.join(name);
    // Opening a pipe would block.
    file.metadata().ok().filter(|it| it.is_file() && it.len() <= MAX_FILE_BYTES)?;
    let text = std::fs::read(file).ok()?;
    Some(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text).to_vec())
}

/// A malformed line is passed over, as git does.
fn compile(folder: &Path, text: &[u8]) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    text.lines().for_each(|line| _ = builder.add_line(None, &line.to_str_lossy()));
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
