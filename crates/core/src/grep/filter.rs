//! Chooses among the files below a scope: by globs, by types and, for ripgrep's choice, by ignore
//! files and hidden names.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use bstr::ByteSlice;
use everfind_query::{Flags, RawPath, Row};
use ignore::Match;
use ignore::overrides::{Override, OverrideBuilder};
use ignore::types::{Types, TypesBuilder};

use super::ignore_files::IgnoreFiles;
use super::request::{GrepRequest, Include};
use crate::error::{Error, Result};

/// The names of the file types, each with its globs, in order. They are ripgrep's.
///
/// ```
/// let types = everfind_core::grep::file_types();
/// assert!(types.contains(&("rust".into(), vec!["*.rs".into()])));
/// ```
pub fn file_types() -> Vec<(String, Vec<String>)> {
    let types = TypesBuilder::new().add_defaults().definitions();
    types.iter().map(|it| (it.name().to_owned(), it.globs().to_vec())).collect()
}

/// The globs and types of a request.
pub struct PathFilter {
    globs: Override,
    types: Types,
    include: Include,
}

impl PathFilter {
    pub fn new(request: &GrepRequest) -> Result<PathFilter> {
        let has_base = request.is_ripgrep() && !request.globs.is_empty();
        let base = has_base.then(std::env::current_dir).and_then(Result::ok);
        let mut globs = OverrideBuilder::new(base.unwrap_or_else(|| ".".into()));
        for glob in &request.globs {
            globs
                .case_insensitive(glob.ignore_case)
                .and_then(|it| it.add(&glob.text))
                .map_err(error)?;
        }
        let mut types = TypesBuilder::new();
        if !request.types.is_empty() || !request.excluded_types.is_empty() {
            types.add_defaults();
        }
        request.types.iter().for_each(|name| _ = types.select(name));
        request.excluded_types.iter().for_each(|name| _ = types.negate(name));
        Ok(PathFilter {
            globs: globs.build().map_err(error)?,
            types: types.build().map_err(error)?,
            include: request.include,
        })
    }

    /// Whether there is neither a glob nor a type.
    pub fn is_empty(&self) -> bool {
        self.globs.is_empty() && self.types.is_empty()
    }

    /// Whether a glob admits paths, which ripgrep then searches even if they are ignored.
    pub fn has_exceptions(&self) -> bool {
        self.globs.num_whitelists() > 0
    }
}

fn error(error: ignore::Error) -> Error {
    match error {
        ignore::Error::UnrecognizedFileType(name) => Error::UnknownFileType(name),
        ignore::Error::Glob { glob, err } => {
            Error::Glob { glob: glob.unwrap_or_default(), cause: err }
        }
        other => Error::Glob { glob: String::new(), cause: other.to_string() },
    }
}

/// What ripgrep's choice needs to know of one scope.
pub struct RipgrepScope {
    /// The scope as the caller wrote it. Globs test paths that start so.
    pub written: RawPath,
    pub rules: Rc<IgnoreFiles>,
    /// The folders below it that hold one of ripgrep's own ignore files.
    pub with_dot_files: HashSet<RawPath>,
    /// The folders below it that git ignores, if anything in them may be searched.
    pub ignored_folders: HashSet<RawPath>,
}

/// Decides on one entry after another, as a walk would: nothing is searched below a folder that is
/// left out. It is quickest if the entries of a folder come together.
pub struct Selector<'a> {
    filter: &'a PathFilter,
    ripgrep: Option<RipgrepScope>,
    /// The path of the last entry's folder, and the folders on the way to it, outermost first.
    folder: Vec<u8>,
    stack: Vec<Folder>,
    buffer: RawPath,
}

#[derive(Clone)]
struct Folder {
    /// The length of its path.
    end: usize,
    is_entered: bool,
    is_git_ignored: bool,
    rules: Option<Rc<IgnoreFiles>>,
}

impl<'a> Selector<'a> {
    pub fn new(filter: &'a PathFilter, ripgrep: Option<RipgrepScope>) -> Selector<'a> {
        Selector {
            filter,
            ripgrep,
            folder: Vec::new(),
            stack: Vec::new(),
            buffer: RawPath::default(),
        }
    }

    /// Whether it has nothing to choose by.
    pub fn admits_all(&self) -> bool {
        self.ripgrep.is_none() && self.filter.is_empty()
    }

    /// Whether the file is searched, or the folder entered.
    pub fn admits(&mut self, row: &Row) -> bool {
        if self.admits_all() {
            return true;
        }
        let path = row.path.as_bytes();
        let start = path.len() - row.relative_path().len();
        let folder = &path[..path.len() - row.path.name().len()];
        if self.folder != folder || self.stack.first().is_none_or(|scope| scope.end != start) {
            self.enter(folder, start);
        }
        self.decide(path, start, row.flags)
    }

    /// `folder` ends with a separator, and its part below the scope begins at `start`.
    fn enter(&mut self, folder: &[u8], start: usize) {
        let shared = self.folder.iter().zip(folder).take_while(|(a, b)| a == b).count();
        self.stack.retain(|it| it.end <= shared);
        if self.stack.first().is_none_or(|scope| scope.end != start) {
            let rules = self.ripgrep.as_ref().map(|scope| scope.rules.clone());
            self.stack =
                vec![Folder { end: start, is_entered: true, is_git_ignored: false, rules }];
        }
        while let Some(outer) = self.stack.last().filter(|it| it.end < folder.len()).cloned() {
            let length = folder[outer.end..].find_byte(RawPath::SEPARATOR).unwrap_or_default();
            let path = &folder[..outer.end + length];
            let scope = self.ripgrep.as_ref();
            let is_git_ignored = scope.is_some_and(|it| it.ignored_folders.contains(path));
            let has_dot_files = scope.is_some_and(|it| it.with_dot_files.contains(path));
            let ignored = if is_git_ignored { Flags::IGNORED } else { Flags::empty() };
            let is_entered = self.decide(path, start, Flags::FOLDER | ignored);
            let rules = outer.rules.filter(|_| is_entered).map(|outer| {
                IgnoreFiles::new(Some(outer), RawPath::from(path).to_path(), has_dot_files)
            });
            self.stack.push(Folder { end: path.len() + 1, is_entered, is_git_ignored, rules });
        }
        folder.clone_into(&mut self.folder);
    }

    /// The order of the rules is ripgrep's. The entry lies in the folder on top of the stack.
    fn decide(&mut self, path: &[u8], start: usize, flags: Flags) -> bool {
        let Some(folder) = self.stack.last().filter(|it| it.is_entered) else { return false };
        let PathFilter { globs, types, include } = self.filter;
        let is_folder = flags.is_folder();
        if !globs.is_empty() {
            self.buffer.0.clear();
            self.buffer.push(self.ripgrep.as_ref().map_or(&[], |scope| scope.written.as_bytes()));
            self.buffer.push(&path[start..]);
            match globs.matched(self.buffer.0.to_path_lossy(), is_folder) {
                Match::Ignore(_) => return false,
                Match::Whitelist(_) if self.ripgrep.is_some() => return true,
                _ => {}
            }
        }
        let name = &path[folder.end..];
        let by_type = || match types.is_empty() {
            true => Match::None,
            false => types.matched(name.to_path_lossy(), is_folder).map(drop),
        };
        let (Some(rules), &Include::Ripgrep { hidden, git_ignored, .. }) = (&folder.rules, include)
        else {
            return !by_type().is_ignore();
        };
        let is_hidden = !hidden && (name.starts_with(b".") || flags.contains(Flags::HIDDEN));
        let path: &Path = &path.to_path_lossy();
        let by_rule = match rules.dot_match(path, is_folder) {
            Match::None if git_ignored => Match::None,
            // The index flags all of `.git`, and all that lies in an ignored folder.
            Match::None if folder.is_git_ignored || name == b".git" => {
                rules.git_match(path, is_folder)
            }
            Match::None if flags.contains(Flags::IGNORED) => Match::Ignore(()),
            // An exception to git's rules also brings back a hidden file.
            Match::None if is_hidden && rules.is_git_exception(path, is_folder) => {
                Match::Whitelist(())
            }
            found => found,
        };
        !by_rule.is_ignore()
            && match by_type() {
                Match::None => by_rule.is_whitelist() || !is_hidden,
                found => found.is_whitelist(),
            }
    }
}
