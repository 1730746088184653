//! Decides when a running Everything answers in place of our index, and by which transport.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use everfind_everything::{Connection, Everything, EverythingConfig, EverythingStatus, Transport};
use everfind_query::{CancelToken, Error, ErrorKind, EverythingError, Search};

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

/// The environment's choice of backend.
pub struct Choice {
    /// The transports to try in turn, or why the choice cannot be served. None means our index.
    ways: Result<Vec<Everything>, Error>,
    /// Our index answers where Everything does not.
    falls_back: bool,
    /// Everything_Mew does not wait for a database.
    is_mew: bool,
}

/// What status says about Everything.
#[derive(Debug)]
pub struct Report {
    /// Who would answer: `index`, a transport's name, or `none`.
    pub backend: &'static str,
    pub is_installed: bool,
    pub has_es: bool,
    /// If it runs and was asked.
    pub status: Option<EverythingStatus>,
    /// What is wrong with it, where that matters.
    pub trouble: Option<String>,
}

impl Report {
    pub(super) fn unusable(fault: &str) -> Report {
        let trouble = Some(fault.to_owned());
        Report { backend: "none", is_installed: false, has_es: false, status: None, trouble }
    }
}

impl Choice {
    /// Fails on a variable that cannot be read. Touches nothing but the environment.
    pub fn from_environment(is_mew: bool) -> Result<Choice, String> {
        let name = text(BACKEND).map(|name| name.to_lowercase());
        let sdk = || Some(Transport::Sdk { dll: path(SDK_DLL)?, host: env::current_exe().ok()? });
        let needs = |variable: &str| {
            Error::Unavailable(format!(
                "{BACKEND} asks for a file that was not found; set {variable} to its path"
            ))
        };
        let transports = match name.as_deref().unwrap_or("auto") {
            "index" => Ok(Vec::new()),
            "auto" if !cfg!(windows) => Ok(Vec::new()),
            "native" | "sdk" | "es" if !cfg!(windows) => {
                Err(Error::Unavailable(format!("Everything runs only on Windows; unset {BACKEND}")))
            }
            "auto" => {
                // Starting es.exe takes longer than a search of our index, so it must be asked for.
                let es = if is_mew { es_program() } else { path(ES_EXE) };
                Ok([Some(Transport::Native), sdk(), es.map(Transport::Es)]
                    .into_iter()
                    .flatten()
                    .collect())
            }
            "native" => Ok(vec![Transport::Native]),
            "sdk" => sdk().map(|sdk| vec![sdk]).ok_or_else(|| needs(SDK_DLL)),
            "es" => es_program().map(|es| vec![Transport::Es(es)]).ok_or_else(|| needs(ES_EXE)),
            other => {
                return Err(format!(
                    "{BACKEND} is `{other}`; set it to auto, native, sdk, es or index"
                ));
            }
        };
        let verifies = match text(VERIFY_OWNER).as_deref() {
            None | Some("1") => true,
            Some("0") => false,
            Some(other) => return Err(format!("{VERIFY_OWNER} is `{other}`; set it to 0 or 1")),
        };
        let way = |transport: Transport| {
            let usual = EverythingConfig::new(owners(), everfind_fs::ignore::classify_rows);
            // Everything_Mew checks only for its own transport, and its users may rely on that.
            let verifies = verifies && (transport == Transport::Native || !is_mew);
            Everything::new(EverythingConfig {
                transport,
                instance: text("EVERYTHING_INSTANCE"),
                app_data: env::var_os("APPDATA").map(PathBuf::from),
                owners: usual.owners.filter(|_| verifies),
                disk_timeout: if is_mew { usual.reply_timeout } else { usual.disk_timeout },
                ..usual
            })
        };
        let ways = transports.map(|transports| transports.into_iter().map(way).collect());
        Ok(Choice { ways, falls_back: !is_mew && name.is_none_or(|name| name == "auto"), is_mew })
    }

    /// The Everything that is to answer `search`; `None` leaves it to our index.
    pub fn route(
        &self,
        search: &Search,
        cancel: &CancelToken,
    ) -> Result<Option<Connection<'_>>, Error> {
        // Only Everything has a whole of its own to search.
        let falls_back = self.falls_back && !search.scopes.is_empty();
        let wait_limits = search.wait_limits.indexing.filter(|_| !falls_back && !self.is_mew);
        let found = match self.connect(wait_limits.unwrap_or_default(), cancel) {
            Ok(found) => found,
            Err(error) if falls_back && is_unavailable(&error) => None,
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

    /// Whether a search with no scope is Everything's to answer, if only with an error.
    pub fn takes_unscoped(&self) -> bool {
        match self.connect(Duration::ZERO, &CancelToken::default()) {
            Ok(found) => found.is_some(),
            Err(error) if is_untrusted(&error) => true,
            Err(_) => !self.falls_back,
        }
    }

    pub fn report(&self, cancel: &CancelToken) -> Report {
        let otherwise = if self.falls_back { "index" } else { "none" };
        let (backend, status, trouble) = match self.connect(Duration::ZERO, cancel) {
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
            Err(error) if is_untrusted(&error) => ("none", None, Some(error.to_string())),
            Err(reason) => (otherwise, None, Some(reason.to_string())),
        };
        let is_installed =
            status.is_some() || (cfg!(windows) && owners().iter().any(|exe| exe.is_file()));
        let has_es = cfg!(windows) && es_program().is_some_and(|es| es.is_file());
        Report { backend, is_installed, has_es, status, trouble }
    }

    /// The first transport that finds Everything, and its name.
    fn connect(
        &self,
        wait_limits: Duration,
        cancel: &CancelToken,
    ) -> Result<Option<(&'static str, Connection<'_>)>, Error> {
        let ways = self.ways.as_ref().map_err(Error::clone)?;
        let mut failure = Error::from(EverythingError::NotRunning);
        for (tried, way) in ways.iter().enumerate() {
            match way.connect(wait_limits, cancel) {
                Ok(connection) => return Ok(Some((way.config().transport.name(), connection))),
                Err(Error::Everything(EverythingError::NotRunning)) => {}
                // A broken DLL leaves es.exe to try, but a window that fails us would fail them all.
                Err(broken) if tried > 0 && is_unavailable(&broken) => failure = broken,
                Err(reason) => return Err(reason),
            }
        }
        if ways.is_empty() { Ok(None) } else { Err(failure) }
    }
}

fn is_untrusted(error: &Error) -> bool {
    matches!(error, Error::Everything(EverythingError::Untrusted { .. }))
}

/// Whether another backend may answer instead. An impostor is always reported.
fn is_unavailable(error: &Error) -> bool {
    error.kind() == ErrorKind::Unavailable && !is_untrusted(error)
}

/// The programs that may own Everything's window.
fn owners() -> Vec<PathBuf> {
    path("EVERYTHING_EXE").map_or_else(|| installed(&INSTALLED_AS).collect(), |named| vec![named])
}

fn es_program() -> Option<PathBuf> {
    path(ES_EXE).or_else(|| {
        let folders = env::var_os("PATH").unwrap_or_default();
        // A relative entry would run whatever the folder being searched has under that name.
        let on_path = env::split_paths(&folders).filter(|folder| folder.is_absolute());
        on_path
            .map(|folder| folder.join("es.exe"))
            .chain(installed(&[r"Everything\es.exe"]))
            .find(|es| es.is_file())
    })
}

fn installed(names: &[&str]) -> impl Iterator<Item = PathBuf> {
    let folders = [
        path("ProgramFiles").or_else(|| Some(r"C:\Program Files".into())),
        path("ProgramFiles(x86)"),
    ];
    folders
        .into_iter()
        .flatten()
        .flat_map(move |folder| names.iter().map(move |name| folder.join(name)))
}

/// `set NAME="…"` keeps the quotes in the value.
fn text(name: &str) -> Option<String> {
    let value = env::var_os(name)?.to_string_lossy().trim().trim_matches('"').to_owned();
    Some(value).filter(|value| !value.is_empty())
}

fn path(name: &str) -> Option<PathBuf> {
    text(name).map(PathBuf::from)
}
