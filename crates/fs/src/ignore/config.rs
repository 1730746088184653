//! Reads the few settings that decide what git ignores.
//!
//! `gix-config` parses each file. Includes are followed here, because every file that was tried
//! must be recorded as an input, and read within limits.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use everfind_query::{GitEnvironment, RawPath};
use gix_config::parse::{EventRef, Events};
use gix_glob::wildmatch::Mode;

use super::inputs::Inputs;
use super::names::with_slashes;
use crate::disk;

/// The keys that are taken from the environment too.
pub const OVERRIDABLE: [&str; 3] = ["core.excludesfile", "core.ignorecase", "include.path"];
/// As in git.
const MAX_INCLUDE_DEPTH: usize = 10;
/// Includes followed for one repository. Files that include each other multiply.
const MAX_INCLUDES: usize = 100;
/// Remotes that a `hasconfig:` condition is tested on.
const MAX_REMOTES: usize = 100;

#[derive(Default)]
pub struct Config {
    /// Relative to the top of the working tree, unless it is absolute.
    pub excludes_file: Option<PathBuf>,
    pub ignores_case: bool,
    pub is_sha256: bool,
    has_worktree_config: bool,
    remote_urls: Vec<Vec<u8>>,
    has_remote_condition: bool,
}

/// A repository whose configuration is to be read.
pub struct Location<'a> {
    pub git_dir: &'a Path,
    /// The folder that all its worktrees share.
    pub common_dir: &'a Path,
    /// The text of `HEAD`.
    pub head: &'a [u8],
}

impl Config {
    pub fn read(location: &Location, environment: &GitEnvironment, inputs: &mut Inputs) -> Config {
        let mut read = |remote_urls| {
            let config = Config::default();
            Loader { location, environment, inputs, remote_urls, includes: 0, config }.load()
        };
        // A condition on remotes also sees those that are named after it.
        let first = read(Vec::new());
        if first.has_remote_condition { read(first.remote_urls) } else { first }
    }
}

pub fn is_true(value: &[u8]) -> bool {
    gix_config::Boolean::try_from(value.as_bstr()).is_ok_and(|boolean| boolean.0)
}

struct Loader<'a> {
    location: &'a Location<'a>,
    environment: &'a GitEnvironment,
    inputs: &'a mut Inputs,
    remote_urls: Vec<Vec<u8>>,
    includes: usize,
    config: Config,
}

/// One `name = value` line.
struct Setting<'a> {
    /// `section.name` in lower case.
    key: &'a str,
    subsection: Option<&'a [u8]>,
    value: &'a [u8],
}

impl Loader<'_> {
    fn load(mut self) -> Config {
        let environment = self.environment;
        self.config.excludes_file = environment.excludes_file.as_ref().map(RawPath::to_path);
        environment.config_files.iter().for_each(|file| self.load_file(&file.to_path(), 0));
        // Only the repository's own file can turn these on.
        (self.config.is_sha256, self.config.has_worktree_config) = (false, false);
        self.load_file(&self.location.common_dir.join("config"), 0);
        if self.config.has_worktree_config {
            self.load_file(&self.location.git_dir.join("config.worktree"), 0);
        }
        for (key, value) in &environment.overrides {
            self.apply(
                Setting { key, subsection: None, value: value.as_bytes() },
                Path::new(""),
                0,
            );
        }
        self.config
    }

    /// A file that git would refuse sets nothing.
    fn load_file(&mut self, file: &Path, depth: usize) {
        let Some(text) = self.inputs.read(file) else { return };
        let Ok(events) = Events::from_bytes(&text, None) else { return };
        let (mut section, mut subsection) = (&b""[..], None);
        let (mut key, mut raw, mut has_value) = (String::new(), Vec::new(), false);
        for event in events.iter() {
            match event {
                EventRef::SectionHeader { name, subsection_name, .. } => {
                    (section, subsection) = (name.as_bytes(), subsection_name.map(|it| &**it));
                }
                EventRef::SectionValueName(name) => {
                    key = format!("{}.{name}", section.as_bstr()).to_ascii_lowercase();
                    has_value = false;
                }
                EventRef::KeyValueSeparator => has_value = true,
                EventRef::ValueNotDone(part) => raw.extend_from_slice(part),
                EventRef::Value(part) | EventRef::ValueDone(part) => {
                    raw.extend_from_slice(part);
                    let value = gix_config::value::normalize(raw.as_bstr());
                    let value = if has_value { value.as_bytes() } else { b"true" };
                    self.apply(Setting { key: &key, subsection, value }, file, depth);
                    raw.clear();
                }
                _ => {}
            }
        }
    }

    fn apply(&mut self, Setting { key, subsection, value }: Setting, file: &Path, depth: usize) {
        match (key, subsection) {
            ("core.excludesfile", None) => self.config.excludes_file = self.expand(value),
            ("core.ignorecase", None) => self.config.ignores_case = is_true(value),
            ("extensions.objectformat", None) => self.config.is_sha256 = value == b"sha256",
            ("extensions.worktreeconfig", None) => self.config.has_worktree_config = is_true(value),
            ("remote.url", Some(_)) if self.config.remote_urls.len() < MAX_REMOTES => {
                self.config.remote_urls.push(value.to_vec());
            }
            ("include.path", None) => self.include(value, file, depth),
            ("includeif.path", Some(condition)) if self.holds(condition, file) => {
                self.include(value, file, depth);
            }
            _ => {}
        }
    }

    fn include(&mut self, path: &[u8], from: &Path, depth: usize) {
        if depth < MAX_INCLUDE_DEPTH
            && self.includes < MAX_INCLUDES
            && let Some(path) = self.expand(path).map(|path| from.with_file_name(path))
            && path.is_absolute()
        {
            self.includes += 1;
            self.load_file(&path, depth + 1);
        }
    }

    /// A path with its leading `~` replaced; `None` if it is empty.
    fn expand(&self, path: &[u8]) -> Option<PathBuf> {
        let path = match path.strip_prefix(b"~/") {
            Some(rest) => self.environment.home.as_ref()?.join(rest),
            None => path.into(),
        };
        (!path.0.is_empty()).then(|| path.to_path())
    }

    /// Whether the condition of an `includeIf` in `file` holds.
    fn holds(&mut self, condition: &[u8], file: &Path) -> bool {
        let exact = Mode::NO_MATCH_SLASH_LITERAL;
        match condition.split_once_str(":") {
            Some((b"gitdir", pattern)) => self.is_git_dir(pattern, file, exact),
            Some((b"gitdir/i", pattern)) => {
                self.is_git_dir(pattern, file, exact | Mode::IGNORE_CASE)
            }
            Some((b"onbranch", pattern)) => {
                let name = self.location.head.strip_prefix(b"ref:").map(<[u8]>::trim_ascii);
                let branch = name.and_then(|name| name.strip_prefix(b"refs/heads/"));
                branch.is_some_and(|branch| matches(&with_all_below(pattern), branch, exact))
            }
            Some((b"hasconfig", rest)) => {
                rest.strip_prefix(b"remote.*.url:").is_some_and(|pattern| {
                    self.config.has_remote_condition = true;
                    self.remote_urls.iter().any(|url| matches(pattern, url, exact))
                })
            }
            _ => false,
        }
    }

    fn is_git_dir(&self, pattern: &[u8], file: &Path, mode: Mode) -> bool {
        let spell = |path: &Path| with_slashes(path.as_os_str().as_encoded_bytes()).into_owned();
        let resolved = |path: &Path| disk::resolve(path).unwrap_or_else(|_| path.to_owned());
        let pattern = with_all_below(pattern);
        let (folder, rest) = match (&pattern[..], &self.environment.home) {
            ([b'~', b'/', rest @ ..], Some(home)) => (Some(resolved(&home.to_path())), rest),
            ([b'.', b'/', rest @ ..], _) => (resolved(file).parent().map(Path::to_owned), rest),
            (whole, _) => (None, whole),
        };
        let git_dir = self.location.git_dir;
        [&resolved(git_dir), git_dir].into_iter().any(|git_dir| match &folder {
            Some(folder) => {
                git_dir.strip_prefix(folder).is_ok_and(|below| matches(rest, &spell(below), mode))
            }
            None if rest.to_path_lossy().has_root() => matches(rest, &spell(git_dir), mode),
            None => matches(&[b"**/", rest].concat(), &spell(git_dir), mode),
        })
    }
}

/// A pattern that ends in a slash stands for all below that folder.
fn with_all_below(pattern: &[u8]) -> Vec<u8> {
    [pattern, if pattern.ends_with(b"/") { b"**" } else { b"" }].concat()
}

fn matches(pattern: &[u8], text: &[u8], mode: Mode) -> bool {
    super::patterns::has_bounded_cost(pattern)
        && gix_glob::wildmatch(pattern.into(), text.into(), mode)
}
