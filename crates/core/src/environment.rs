//! What the library knows of the process that it runs in: only what the builder was told.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use everfind_daemon::{DaemonEnvironment, Program};
use everfind_query::GitEnvironment;
use everfind_query::language::Context;

use crate::paths;

/// The user's home folder, the everfind program, and perhaps the environment variables.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// What `~` stands for.
    pub home: Option<PathBuf>,
    /// What is run as the daemon, and for work that may have to be abandoned.
    pub program: Option<Program>,
    pub reads_variables: bool,
}

impl Environment {
    /// A variable of this process, if the caller asked for them to be read.
    pub fn variable(&self, name: &str) -> Option<OsString> {
        self.reads_variables.then(|| std::env::var_os(name)).flatten()
    }

    /// What the daemon inherits.
    pub fn for_daemon(&self) -> DaemonEnvironment {
        DaemonEnvironment::capture(|name| self.variable_or_home(name))
    }

    /// Where git's configuration is.
    pub fn git(&self) -> GitEnvironment {
        everfind_fs::ignore::git_environment(|name| self.variable_or_home(name))
    }

    /// What a query or a glob is resolved in. Its `~/` is spelled as scopes are, with links resolved.
    pub fn language(&self, text: &str) -> Context {
        Context::new(self.home.as_deref().filter(|_| text.contains('~')).map(paths::resolved))
    }

    fn variable_or_home(&self, name: &str) -> Option<OsString> {
        let home = || self.home.clone().filter(|_| name == "HOME").map(PathBuf::into_os_string);
        if self.reads_variables { self.variable(name) } else { home() }
    }

    /// Reads `~`, `~/…` and `file://` URIs as the paths that they stand for.
    pub fn expand(&self, typed: &Path) -> PathBuf {
        let from_uri = || {
            let uri = typed.to_str().filter(|text| {
                text.get(..6).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:/"))
            })?;
            // In a path, these two start neither a query nor a fragment.
            url::Url::parse(&uri.replace('?', "%3F").replace('#', "%23")).ok()?.to_file_path().ok()
        };
        let from_home = || Some(self.home.as_ref()?.join(typed.strip_prefix("~").ok()?));
        from_uri().or_else(from_home).unwrap_or_else(|| typed.to_owned())
    }
}
