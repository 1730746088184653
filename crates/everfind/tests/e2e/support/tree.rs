//! A temporary folder with a private everfind to search it.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::SystemTime;

use serde_json::Value;
use tempfile::TempDir;

use super::{Answer, Run, Runnable};

/// The binary under test.
pub const EVERFIND: &str = env!("CARGO_BIN_EXE_everfind");

/// Variables that start with these would let the developer's own settings into a test.
const PERSONAL: [&str; 12] = [
    "EVERFIND_",
    "EVERYTHING_",
    "XDG_",
    "CLAUDE_",
    "CODEX_",
    "GEMINI_",
    "OPENCODE_",
    "WSL_DISTRO_NAME",
    "SSH_CONNECTION",
    "NO_COLOR",
    "CLICOLOR",
    "LS_COLORS",
];

/// Owns three sibling folders: the one to search, a `HOME` and an `EVERFIND_HOME`. Commands run in
/// the first, in UTC. Dropping it stops its daemon.
pub struct Tree {
    base: PathBuf,
    root: PathBuf,
    environment: Vec<(OsString, OsString)>,
    _temporary: TempDir,
}

impl Tree {
    /// An empty tree.
    pub fn new() -> Tree {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        // Random letters in the name would now and then match a query on paths.
        let nanos = SystemTime::UNIX_EPOCH.elapsed().unwrap().subsec_nanos();
        let count = COUNT.fetch_add(1, Ordering::Relaxed);
        let name = format!("ef{}{count}{nanos}", std::process::id());
        let temporary = tempfile::Builder::new().prefix(&name).rand_bytes(0).tempdir().unwrap();
        let resolved = temporary.path().canonicalize().unwrap();
        let base = PathBuf::from(resolved.to_str().unwrap().trim_start_matches(r"\\?\"));
        for folder in ["tree", "home", "state"] {
            fs::create_dir(base.join(folder)).unwrap();
        }
        Tree { root: base.join("tree"), base, environment: Vec::new(), _temporary: temporary }
    }

    /// A tree of these empty files. A name that ends in `/` is a folder.
    pub fn with_files(names: impl IntoIterator<Item = impl AsRef<str>>) -> Tree {
        let tree = Tree::new();
        for name in names {
            match name.as_ref().strip_suffix('/') {
                Some(folder) => tree.mkdir(folder),
                None => tree.write(name.as_ref(), ""),
            }
        }
        tree
    }

    /// Sets a variable for every command of this tree.
    pub fn with_env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Tree {
        self.environment.push((name.as_ref().into(), value.as_ref().into()));
        self
    }

    /// The folder to search.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The absolute path of `relative`, with this platform's separators.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative).components().collect()
    }

    /// The same as text, for arguments and JSON.
    pub fn text(&self, relative: impl AsRef<Path>) -> String {
        self.path(relative).into_os_string().into_string().unwrap()
    }

    /// A temporary path beside the tree, so in no answer.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.base.join(name).components().collect()
    }

    /// The private `HOME`.
    pub fn home(&self) -> PathBuf {
        self.outside("home")
    }

    /// The private `EVERFIND_HOME`.
    pub fn state(&self) -> PathBuf {
        self.outside("state")
    }

    /// Writes a file, and the folders above it. An absolute path is taken as it is.
    pub fn write(&self, relative: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Writes a sparse file of that many bytes.
    pub fn write_sized(&self, relative: impl AsRef<Path>, size: u64) {
        self.write(&relative, "");
        self.open(relative).set_len(size).unwrap();
    }

    /// Sets a file's modified time to an instant such as `2024-05-01T12:00:00Z`.
    pub fn set_modified(&self, relative: impl AsRef<Path>, instant: &str) {
        let instant: jiff::Timestamp = instant.parse().unwrap();
        self.open(relative).set_modified(instant.try_into().unwrap()).unwrap();
    }

    fn open(&self, relative: impl AsRef<Path>) -> fs::File {
        fs::File::options().write(true).open(self.path(relative)).unwrap()
    }

    /// Makes a folder, and those above it.
    pub fn mkdir(&self, relative: impl AsRef<Path>) {
        fs::create_dir_all(self.path(relative)).unwrap();
    }

    /// Renames or moves an entry.
    pub fn rename(&self, from: impl AsRef<Path>, to: impl AsRef<Path>) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    /// Deletes a file, or a folder with all that it holds.
    pub fn remove(&self, relative: impl AsRef<Path>) {
        let path = self.path(relative);
        if path.symlink_metadata().unwrap().is_dir() {
            fs::remove_dir_all(path).unwrap();
        } else {
            fs::remove_file(path).unwrap();
        }
    }

    /// Makes `link` a symbolic link that holds `target`, as written.
    #[cfg(unix)]
    pub fn symlink(&self, target: impl AsRef<Path>, link: impl AsRef<Path>) {
        std::os::unix::fs::symlink(target, self.path(link)).unwrap();
    }

    /// Writes `config.toml`.
    pub fn configure(&self, toml: impl AsRef<[u8]>) {
        self.write(self.state().join("config.toml"), toml);
    }

    /// Any program, in this tree's folder and environment.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            if PERSONAL.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.env("HOME", self.home()).env("EVERFIND_HOME", self.state()).env("TZ", "UTC");
        if cfg!(windows) {
            command.env("USERPROFILE", self.home());
            command.env("APPDATA", self.outside("home/AppData/Roaming"));
            command.env("LOCALAPPDATA", self.outside("home/AppData/Local"));
        }
        if !cfg!(target_os = "linux") {
            // Events come late there, and the developer's own Everything may be running.
            command.env("EVERFIND_WATCHER", "poll").env("EVERYTHING_MCP_BACKEND", "index");
        }
        command.envs(self.environment.iter().cloned());
        // Some tests delete or rename the root.
        command.current_dir(if self.root.is_dir() { &self.root } else { &self.base });
        command.stdin(Stdio::null());
        command
    }

    /// An everfind command, to be adjusted and then [run](Runnable).
    pub fn command(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = self.program(EVERFIND);
        command.args(arguments);
        command
    }

    /// Runs everfind to its end.
    pub fn run(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
        self.command(arguments).run()
    }

    /// Searches the whole tree.
    #[track_caller]
    pub fn search(&self, query: &str) -> Answer {
        self.search_with(query, &[])
    }

    /// Searches with more flags. The scope is the whole tree, unless they hold `--in`.
    #[track_caller]
    pub fn search_with(&self, query: &str, flags: &[&str]) -> Answer {
        let run = self.query("search", query, flags);
        assert!(matches!(run.code, Some(0 | 1)), "the search failed: {run:?}");
        Answer::new(run.json(), &self.root)
    }

    /// Counts in the whole tree.
    #[track_caller]
    pub fn count(&self, query: &str) -> u64 {
        self.query("count", query, &[]).success().json()["count"].as_u64().unwrap()
    }

    /// What `status --json` prints.
    #[track_caller]
    pub fn status(&self) -> Value {
        self.run(["status", "--json"]).success().json()
    }

    fn query(&self, verb: &str, query: &str, flags: &[&str]) -> Run {
        let mut command = self.command([verb, "--json"]);
        if !flags.contains(&"--in") {
            command.arg("--in").arg(&self.root);
        }
        command.args(flags).args(["--", query]).run()
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        let _ = self.command(["daemon", "stop"]).output();
    }
}
