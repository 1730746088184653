//! Sets up an [`Everfind`].

use std::path::PathBuf;
use std::sync::Arc;

use everfind_daemon::Program;

use crate::backends::{Backends, FileList};
use crate::config::Dirs;
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::everfind::Everfind;
use crate::instance::Instance;
use crate::policy::{Access, Root, Roots};
use crate::profile::Profile;

impl Everfind {
    /// A builder that knows nothing yet. Tell it where everfind's files belong, with
    /// [`data_dir`](Builder::data_dir), [`home_dir`](Builder::home_dir) or
    /// [`read_environment`](Builder::read_environment).
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Searches in this process, with the settings and saved indexes of the user's own everfind.
    pub fn from_env() -> Result<Everfind> {
        Everfind::builder().read_environment().build()
    }
}

/// Sets up an [`Everfind`]. By default it may search any folder, and indexes in this process.
///
/// ```
/// use everfind_core::{Everfind, Profile};
///
/// # let home = tempfile::tempdir()?;
/// // For an agent: one folder, no secrets, bounded calls, and the daemon of the installed program.
/// let everfind = Everfind::builder()
///     .home_dir(home.path())
///     .program("/usr/local/bin/everfind")
///     .roots(["~/code"])
///     .profile(Profile::agent())
///     .build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Builder {
    environment: Environment,
    data_dir: Option<PathBuf>,
    in_process: bool,
    watch: bool,
    roots: Option<Vec<PathBuf>>,
    configured_roots: bool,
    restrict: bool,
    profile: Profile,
    file_list: Option<(PathBuf, Vec<PathBuf>)>,
}

impl Builder {
    /// Reads the home folder and the variables that the everfind program reads: `EVERFIND_*`,
    /// `EVERYTHING_*` and git's. Without this, no variable counts.
    pub fn read_environment(mut self) -> Builder {
        self.environment.reads_variables = true;
        self.environment.home = self.environment.home.or_else(std::env::home_dir);
        self
    }

    /// The user's home folder: what `~` stands for, and where everfind's files usually are.
    pub fn home_dir(mut self, folder: impl Into<PathBuf>) -> Builder {
        self.environment.home = Some(folder.into());
        self
    }

    /// One folder for `config.toml`, the saved indexes and the daemon's socket, in place of the
    /// usual ones.
    pub fn data_dir(self, folder: impl Into<PathBuf>) -> Builder {
        Builder { data_dir: Some(folder.into()), ..self }
    }

    /// The path of the everfind program. With it, searches go through the user's daemon, which is
    /// started if need be, and work that may hang is done in a child process.
    pub fn program(mut self, path: impl Into<PathBuf>) -> Builder {
        self.environment.program = Some(Program::at(path.into()));
        self
    }

    /// For the everfind program itself, which an upgrade may replace while it runs.
    #[doc(hidden)]
    pub fn this_program(mut self) -> Builder {
        self.environment.program = Some(Program::current_exe());
        self
    }

    /// Indexes in this process, even though there is a [program](Builder::program).
    pub fn in_process(self, yes: bool) -> Builder {
        Builder { in_process: yes, ..self }
    }

    /// Has an index in this process watch the disk, which suits a host that lives long. Otherwise
    /// each search checks its scope first.
    pub fn watch(self, yes: bool) -> Builder {
        Builder { watch: yes, ..self }
    }

    /// Applies the `deny` and `private` rules, as for an agent.
    pub fn restrict(self, yes: bool) -> Builder {
        Builder { restrict: yes, ..self }
    }

    /// Confines the caller to these folders, which are also its default scope, and
    /// [restricts](Builder::restrict) it. With none, every search is refused.
    pub fn roots(self, folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Builder {
        Builder { roots: Some(folders.into_iter().map(Into::into).collect()), ..self }
    }

    /// The same for the `roots` of `config.toml`, as it is at each call.
    pub fn configured_roots(self) -> Builder {
        Builder { configured_roots: true, ..self }
    }

    /// The defaults and manners for this kind of caller.
    pub fn profile(self, profile: Profile) -> Builder {
        Builder { profile, ..self }
    }

    /// Searches an Everything file list in place of the disk: these of its folders, spelled as it
    /// spells them, or with none, all of it.
    pub fn file_list(self, list: impl Into<PathBuf>, folders: Vec<PathBuf>) -> Builder {
        Builder { file_list: Some((list.into(), folders)), ..self }
    }

    /// Finishes. Apart from a file list, and on Windows the move of an earlier release's folder,
    /// nothing is read or started until the first call.
    pub fn build(self) -> Result<Everfind> {
        let Builder { environment, profile, .. } = self;
        let dirs = Dirs::new(self.data_dir, &environment)?;
        let roots = match self.roots {
            Some(roots) => Roots::Given(Root::list(&roots, &environment)),
            None if self.configured_roots => Roots::Configured,
            None => Roots::Anywhere,
        };
        let is_restricted = self.restrict || !matches!(roots, Roots::Anywhere);
        // The rules for the home folder would quietly cover nothing.
        if is_restricted && environment.home.is_none() && !environment.reads_variables {
            return Err(Error::NoHomeDir);
        }
        let file_list = self.file_list.map(|(list, folders)| FileList::open(&list, &folders));
        Ok(Everfind(Arc::new(Instance {
            file_list: file_list.transpose()?,
            backends: Backends::new(
                &dirs.state,
                &environment,
                &profile.everything,
                self.in_process,
                self.watch,
            ),
            access: Access { roots, is_restricted, denies_key_stores: profile.denies_key_stores },
            environment,
            dirs,
            profile,
            config: Default::default(),
            counts: Default::default(),
            policy: Default::default(),
        })))
    }
}
