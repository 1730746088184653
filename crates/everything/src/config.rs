//! Which Everything to ask, and how.

use std::path::PathBuf;
use std::time::Duration;

use everfind_query::{CancelToken, Error, Row, Search};

/// Sets the flags `IGNORED` and `VENDORED`, which Everything does not know, on rows.
pub type RowClassifier = fn(&mut [Row], &Search, &CancelToken) -> Result<(), Error>;

/// A way to reach Everything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Transport {
    /// Window messages.
    Native,
    /// The SDK's DLL, loaded in a child process so that a hang can be ended.
    Sdk {
        /// The DLL's absolute path.
        dll: PathBuf,
        /// A program that starts by calling `serve_sdk_if_asked`.
        host: PathBuf,
    },
    /// This es.exe, of version 1.1.0.37 or later.
    Es(PathBuf),
}

impl Transport {
    /// The name that status gives it.
    pub fn name(&self) -> &'static str {
        match self {
            Transport::Native => "native-ipc",
            Transport::Sdk { .. } => "sdk-ipc",
            Transport::Es(_) => "es-cli",
        }
    }
}

/// How to find, verify and query Everything.
#[derive(Clone, Debug)]
pub struct EverythingConfig {
    /// How to reach it.
    pub transport: Transport,
    /// The instance's name. Without one: the unnamed instance, or else `1.5a`.
    pub instance: Option<String>,
    /// The user's `%APPDATA%` folder, where es.exe's settings may name an instance.
    pub app_data: Option<PathBuf>,
    /// The programs that may own Everything's window. `None` skips the check.
    pub owners: Option<Vec<PathBuf>>,
    /// How long a query of the index may take.
    pub reply_timeout: Duration,
    /// How long a query may take if it makes Everything read files.
    pub disk_timeout: Duration,
    /// Serves `project:`, `ignored:`, `vendored:` and the order of relevance.
    pub classify: RowClassifier,
}

impl EverythingConfig {
    /// Window messages to a default instance that one of `owners` runs.
    pub fn new(owners: Vec<PathBuf>, classify: RowClassifier) -> EverythingConfig {
        EverythingConfig {
            transport: Transport::Native,
            instance: None,
            app_data: None,
            owners: Some(owners),
            reply_timeout: Duration::from_secs(15),
            disk_timeout: Duration::from_secs(20 * 60),
            classify,
        }
    }
}

/// Set for the es.exe that everfind runs. If that is everfind under another name, it exits with
/// [`NOT_ES_STATUS`], or else it could go on to run itself without end.
pub const REAL_ES_VARIABLE: &str = "EVERFIND_NEEDS_REAL_ES";
/// An exit status that the real es.exe does not have.
pub const NOT_ES_STATUS: u8 = 99;
