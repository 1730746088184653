//! Decides when a running Everything answers in place of our index, and by which transport.

use std::path::{Path, PathBuf};
use std::time::Duration;

use everfind_everything::{Connection, Everything, EverythingConfig, EverythingStatus, Transport};
use everfind_query::{CancelToken, Error, ErrorKind, EverythingError, Search};
use parking_lot::Mutex;

use crate::environment::Environment;
use crate::profile::EverythingOptions;

const BACKEND: &str = "EVERYTHING_MCP_BACKEND";
const VERIFY_OWNER: &str = "EVERYTHING_MCP_VERIFY_IPC_OWNER";
const SDK_DLL: &str = "EVERYTHING_SDK_DLL";
const ES_EXE: &str = "EVERYTHING_ES_EXE";

/// Where its installers put Everything, below the folders of programs. Only an administrator can
/// write there, so what runs from there is trusted without being named.
const INSTALLED_AS: [&str; 4] = [
    r"Everything\Everything.exe",
    r"Everything\Everything64.exe",
    r"Everything 1.5a\Everything.exe",
    r"Everything 1.5a\Everything64.exe",
];

/// The ways to Everything that the environment allows.
pub struct Transports {
    /// To be tried in turn, or why the choice cannot be served. None means our index.
    ways: Result<Vec<Everything>, Error>,
    /// Our index answers where Everything does not.
    falls_back: bool,
    waits_for_database: bool,
    variables: Variables,
    /// Why the latest search was kept from a running Everything, if for its owner.
    distrust: Mutex<Option<Error>>,
}

/// Who answers, and the state of Everything.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BackendStatus {
    /// `index`, the name of a transport to Everything, or `none`.
    pub name: &'static str,
    /// Whether Everything is on this machine.
    pub is_everything_installed: bool,
    /// Whether es.exe is.
    pub has_es: bool,
    /// What Everything says of itself, if it runs and was asked.
    pub everything: Option<EverythingStatus>,
    /// What is wrong with Everything, where that matters, as a sentence that is safe to show.
    pub note: Option<String>,
    /// The variable that keeps any backend from answering.
    pub error: Option<crate::error::Error>,
}

impl BackendStatus {
    pub(super) fn misconfigured(error: Error) -> BackendStatus {
        let (note, error) = (error.to_string(), crate::error::Error::Variable(error));
        BackendStatus { name: "none", note: Some(note), error: Some(error), ..Default::default() }
    }
}

impl Transports {
    /// Fails on a variable that cannot be read. Touches nothing but the environment.
    pub fn new(
        environment: &Environment,
        options: &EverythingOptions,
    ) -> Result<Transports, Error> {
        let variables = Variables(environment.clone());
        let invalid = |name: &str, value: &str, expected: &str| Error::InvalidVariable {
            name: name.into(),
            value: value.into(),
            expected: expected.into(),
        };
        let name = variables.text(BACKEND).map(|name| name.to_lowercase());
        let sdk = || {
            Some(Transport::Sdk {
                dll: variables.path(SDK_DLL)?,
                host: environment.program.as_ref()?.path().ok()?,
            })
        };
        let needs = |variable: &str| Error::TransportNotFound(variable.into());
        let transports = match name.as_deref().unwrap_or("auto") {
            "index" => Ok(Vec::new()),
            "auto" if !cfg!(windows) => Ok(Vec::new()),
            "native" | "sdk" | "es" if !cfg!(windows) => Err(Error::EverythingNeedsWindows),
            "auto" => {
                // Starting es.exe takes longer than a search of our index, so it must be asked for.
                let es =
                    if options.finds_es { variables.es_program() } else { variables.path(ES_EXE) };
                Ok([Some(Transport::Native), sdk(), es.map(Transport::Es)]
                    .into_iter()
                    .flatten()
                    .collect())
            }
            "native" => Ok(vec![Transport::Native]),
            "sdk" => sdk().map(|sdk| vec![sdk]).ok_or_else(|| needs(SDK_DLL)),
            "es" => variables
                .es_program()
                .map(|es| vec![Transport::Es(es)])
                .ok_or_else(|| needs(ES_EXE)),
            other => return Err(invalid(BACKEND, other, "auto, native, sdk, es or index")),
        };
        let verifies = match variables.text(VERIFY_OWNER).as_deref() {
            None | Some("1") => true,
            Some("0") => false,
            Some(other) => return Err(invalid(VERIFY_OWNER, other, "0 or 1")),
        };
        let way = |transport: Transport| {
            let usual =
                EverythingConfig::new(variables.owners(), everfind_fs::ignore::classify_rows);
            let verifies =
                verifies && (transport == Transport::Native || options.verifies_every_transport);
            Everything::new(EverythingConfig {
                transport,
                instance: variables.text("EVERYTHING_INSTANCE"),
                app_data: environment.variable("APPDATA").map(PathBuf::from),
                owners: usual.owners.filter(|_| verifies),
                disk_timeout: if options.waits { usual.disk_timeout } else { usual.reply_timeout },
                ..usual
            })
        };
        let ways = transports.map(|transports| transports.into_iter().map(way).collect());
        let falls_back = options.falls_back_to_index && name.is_none_or(|name| name == "auto");
        let (waits_for_database, distrust) = (options.waits, Mutex::default());
        Ok(Transports { ways, falls_back, waits_for_database, variables, distrust })
    }

    /// The Everything that is to answer `search`; `None` leaves it to our index.
    pub fn connection_for(
        &self,
        search: &Search,
        cancel: &CancelToken,
    ) -> Result<Option<Connection<'_>>, Error> {
        // Only Everything has a whole of its own to search.
        let falls_back = self.falls_back && !search.scopes.is_empty();
        let wait = search.wait_limits.indexing.filter(|_| !falls_back && self.waits_for_database);
        let found = self.connect(wait.unwrap_or_default(), cancel);
        *self.distrust.lock() = found.as_ref().err().filter(|it| is_untrusted(it)).cloned();
        let found = match found {
            Ok(found) => found,
            Err(error) if falls_back && error.kind() == ErrorKind::Unavailable => None,
            Err(error) => return Err(error),
        };
        let Some((_, connection)) = found else { return Ok(None) };
        for scope in search.scopes.iter().filter(|_| falls_back) {
            if !connection.status().loaded || !connection.covers(&scope.path, cancel)? {
                return Ok(None);
            }
        }
        Ok(Some(connection))
    }

    /// What to tell the user if our index has just stood in for an Everything that is not trusted,
    /// as a portable copy is not.
    pub fn note_on_distrust(&self) -> Option<String> {
        let distrust = self.distrust.lock();
        distrust.as_ref().map(|cause| format!("everfind's own index answered, because {cause}."))
    }

    /// Whether a search with no scope is Everything's to answer, if only with an error.
    pub fn takes_unscoped(&self) -> bool {
        match self.connect(Duration::ZERO, &CancelToken::default()) {
            Ok(found) => found.is_some(),
            Err(_) => !self.falls_back,
        }
    }

    pub fn allows_index(&self) -> bool {
        self.falls_back || self.ways.as_ref().is_ok_and(Vec::is_empty)
    }

    pub fn describe(&self, cancel: &CancelToken) -> BackendStatus {
        let otherwise = if self.falls_back { "index" } else { "none" };
        let (name, everything, note) = match self.connect(Duration::ZERO, cancel) {
            Ok(None) => ("index", None, None),
            Ok(Some((name, connection))) => {
                let status = connection.status().clone();
                let loading =
                    (!status.loaded).then(|| "Everything is still loading its database".into());
                (
                    if status.loaded || !self.falls_back { name } else { "index" },
                    Some(status),
                    loading,
                )
            }
            Err(Error::Everything(EverythingError::NotRunning)) if self.falls_back => {
                ("index", None, None)
            }
            Err(reason) => (otherwise, None, Some(reason.to_string())),
        };
        let is_everything_installed = everything.is_some()
            || (cfg!(windows) && self.variables.owners().iter().any(|exe| exe.is_file()));
        let has_es = cfg!(windows) && self.variables.es_program().is_some_and(|es| es.is_file());
        BackendStatus { name, is_everything_installed, has_es, everything, note, error: None }
    }

    /// The first transport that finds Everything, and its name.
    fn connect(
        &self,
        wait: Duration,
        cancel: &CancelToken,
    ) -> Result<Option<(&'static str, Connection<'_>)>, Error> {
        let ways = self.ways.as_ref().map_err(Error::clone)?;
        let mut last_error = Error::from(EverythingError::NotRunning);
        for (tried, way) in ways.iter().enumerate() {
            match way.connect(wait, cancel) {
                Ok(connection) => return Ok(Some((way.config().transport.name(), connection))),
                Err(Error::Everything(EverythingError::NotRunning)) => {}
                // A broken DLL leaves es.exe to try, but a window that fails us would fail them all.
                Err(broken) if tried > 0 && is_unavailable(&broken) => last_error = broken,
                Err(reason) => return Err(reason),
            }
        }
        if ways.is_empty() { Ok(None) } else { Err(last_error) }
    }
}

fn is_untrusted(error: &Error) -> bool {
    matches!(error, Error::Everything(EverythingError::Untrusted { .. }))
}

/// Whether another transport may be tried. None may go to a window that is not trusted.
fn is_unavailable(error: &Error) -> bool {
    error.kind() == ErrorKind::Unavailable && !is_untrusted(error)
}

/// Reads the variables that say where Everything is.
struct Variables(Environment);

impl Variables {
    /// The programs that may own Everything's window.
    fn owners(&self) -> Vec<PathBuf> {
        self.path("EVERYTHING_EXE")
            .map_or_else(|| self.installed(&INSTALLED_AS).collect(), |named| vec![named])
    }

    fn es_program(&self) -> Option<PathBuf> {
        self.path(ES_EXE).or_else(|| {
            let folders = self.0.variable("PATH").unwrap_or_default();
            // A relative entry would run whatever the folder being searched has under that name.
            let on_path = std::env::split_paths(&folders).filter(|folder| folder.is_absolute());
            on_path
                .map(|folder| folder.join("es.exe"))
                .chain(self.installed(&[r"Everything\es.exe"]))
                .find(|es| es.is_file() && !self.is_everfind(es))
        })
    }

    /// Whether `file` is a link to everfind or a copy of it, which is many times as large as the
    /// real es.exe. Another release of everfind says what it is when it is run.
    fn is_everfind(&self, file: &Path) -> bool {
        let size = |file: &Path| Some(file.metadata().ok()?.len());
        let program = self.0.program.as_ref().and_then(|program| program.path().ok());
        program.is_some_and(|program| size(&program) == size(file))
    }

    fn installed(&self, names: &[&str]) -> impl Iterator<Item = PathBuf> {
        let folders = [
            self.path("ProgramFiles").or_else(|| Some(r"C:\Program Files".into())),
            self.path("ProgramFiles(x86)"),
        ];
        folders
            .into_iter()
            .flatten()
            .flat_map(move |folder| names.iter().map(move |name| folder.join(name)))
    }

    /// `set NAME="…"` keeps the quotes in the value.
    fn text(&self, name: &str) -> Option<String> {
        let value = self.0.variable(name)?.to_string_lossy().trim().trim_matches('"').to_owned();
        Some(value).filter(|value| !value.is_empty())
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        self.text(name).map(PathBuf::from)
    }
}
