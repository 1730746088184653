//! Why a request has no answer, and the one place where that is put into words.

use std::path::PathBuf;

use everfind_query::escape::{clipped, list, printable, shown};
use everfind_query::language::QueryError;
use everfind_query::{Error as BackendError, ErrorKind as BackendErrorKind};

/// The result of a call to this library.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request has no answer. Its text names the cause and the way out, and is safe to show.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what its fields are")]
pub enum Error {
    /// The query is malformed.
    #[error("{}", printable(.0.to_string().as_bytes()))]
    Query(#[from] QueryError),
    /// The backend has no answer.
    #[error(transparent)]
    Backend(#[from] BackendError),

    #[error("the scope {} does not exist; {}", shown(.path), similar_folder(.similar))]
    NotFound { path: PathBuf, similar: Option<PathBuf> },
    #[error("the scope {} is a file; give the folder that holds it", shown(.0))]
    NotAFolder(PathBuf),
    #[error("the scope {} cannot be reached: {}", shown(.path), printable(.cause.as_bytes()))]
    Unreachable { path: PathBuf, cause: String },
    #[error("the path is over {0} bytes long")]
    PathTooLong(usize),
    #[error("there are over {0} scopes; give fewer")]
    TooManyScopes(usize),
    #[error("the allowed root {} does not exist", shown(.0))]
    RootNotFound(PathBuf),
    #[error("the allowed root {} is not a folder", shown(.0))]
    RootNotAFolder(PathBuf),
    #[error("the allowed root {} has become a link, which is not followed", shown(.0))]
    RootIsLink(PathBuf),
    #[error("{} has no index of its own; `everfind index list` shows those that do", shown(.0))]
    NoIndex(PathBuf),

    #[error(
        "`content:` reads every file that the other terms leave, so it needs a folder; name the \
         one to search, or add a `path:` term, which a whole-query regex cannot hold"
    )]
    ContentNeedsFolder,
    #[error("under `--root`, contents are searched only with `content:`")]
    ForeignContent,
    #[error("`child:`, `descendant:` and `sibling:` cannot test the contents of files")]
    RelatedContent,
    #[error("results of `content:`, `dc:` or `da:` cannot be sorted by {}; sort by name", clipped(.0.as_bytes()))]
    ForeignSort(String),

    #[error("the pattern is not a valid regex: {}; escape it, or search for it literally", printable(.cause.as_bytes()))]
    Regex { cause: String },
    #[error("the pattern holds a line break, which only a multiline search (-U) can match")]
    RegexNeedsMultiline,
    #[error(
        "the pattern holds a NUL, which matches only if binary files are searched as text (-a)"
    )]
    RegexNeedsText,
    #[error("the glob `{}` is not valid: {}", clipped(.glob.as_bytes()), printable(.cause.as_bytes()))]
    Glob { glob: String, cause: String },
    #[error("`{}` is not a file type; use a glob, or see `everfind grep --type-list`", clipped(.0.as_bytes()))]
    UnknownFileType(String),
    #[error("cannot write the output: {}", printable(.cause.as_bytes()))]
    Output { kind: std::io::ErrorKind, cause: String },

    #[error(
        "the cursor is cut short or altered; pass it just as it was given, or start again from `now`"
    )]
    BadCursor,
    #[error(
        "`{}` is not a cursor, a time or an age; write `now`, `10m`, `2h`, `yesterday` or `2026-07-15T14:30`",
        clipped(.0.as_bytes())
    )]
    NotATime(String),
    #[error("`{}` is in the future; check its date and time zone", clipped(.0.as_bytes()))]
    FutureTime(String),
    #[error("this date is ambiguous, as the month or the day could come first; write `{}` or `{}`", .0[0], .0[1])]
    AmbiguousDate([String; 2]),
    #[error(
        "changes can be followed only in everfind's own index; name a folder, and unset EVERYTHING_MCP_BACKEND"
    )]
    NoJournalToFollow,

    #[error("cannot read {}: {}", shown(.path), printable(.cause.as_bytes()))]
    FileList { path: PathBuf, cause: String },
    #[error("{} has no folder {}", shown(.list), shown(.folder))]
    NotInFileList { list: PathBuf, folder: PathBuf },
    #[error("a file list holds no contents; remove `content:` and `dupe:content`")]
    NoContentsInFileList,
    #[error("a file list does not say how much space its files take; count its sizes by folder")]
    NoUsageInFileList,

    #[error(
        "no folder is allowed yet; ask the user to start the server with `--root DIR`, or to list \
         `roots` in everfind's config.toml"
    )]
    NoRoots,
    #[error(
        "that path is outside the allowed roots; use a folder in {}, or ask the user to allow \
         another",
        list(.roots.iter().map(|root| shown(root)), 5)
    )]
    OutsideRoots { roots: Vec<PathBuf> },
    #[error(
        "the deny rule `{}` covers {}; only the user can lift it, in everfind's config.toml",
        clipped(.rule.as_bytes()), shown(.path)
    )]
    Denied { path: PathBuf, rule: String },
    #[error("device paths are refused; give an ordinary folder")]
    DevicePath,

    #[error("{}{}: {}", shown(.path), at_line(*.line), printable(.cause.as_bytes()))]
    Config { path: PathBuf, line: Option<usize>, cause: String },
    #[error(
        "{} is not read, because agent hosts do not pass on XDG_CONFIG_HOME; move it to {}, or \
         make that a link to it",
        shown(.found), shown(.expected)
    )]
    MisplacedConfig { found: PathBuf, expected: PathBuf },
    #[error(transparent)]
    Variable(BackendError),
    #[error(
        "cannot tell where everfind's files belong, because the home folder is unknown; set \
         EVERFIND_HOME to an absolute folder"
    )]
    NoDataDir,
    #[error(
        "the `private` rules need the user's home folder; call `Builder::home_dir` or \
         `Builder::read_environment`"
    )]
    NoHomeDir,
}

/// The classes of [`Error`] that call for different handling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The query is malformed, or cannot be answered in this way.
    Query,
    /// A folder or file list cannot be searched.
    Scope,
    /// The roots or the deny rules forbid the request.
    Denied,
    /// `config.toml`, a variable or the builder's settings are wrong.
    Configuration,
    /// The backend or a mount is absent, loading or silent.
    Unavailable,
    /// The search was cancelled, or ran out of time.
    Interrupted,
    /// Anything else went wrong.
    Failed,
}

impl Error {
    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        use Error::*;
        match self {
            Query(_) | ContentNeedsFolder | ForeignContent | RelatedContent | ForeignSort(_)
            | NoContentsInFileList | NoUsageInFileList => ErrorKind::Query,
            NotFound { .. }
            | NotAFolder(_)
            | Unreachable { .. }
            | PathTooLong(_)
            | TooManyScopes(_)
            | RootNotFound(_)
            | RootNotAFolder(_)
            | RootIsLink(_)
            | NoIndex(_)
            | FileList { .. }
            | NotInFileList { .. } => ErrorKind::Scope,
            Regex { .. }
            | RegexNeedsMultiline
            | RegexNeedsText
            | Glob { .. }
            | UnknownFileType(_) => ErrorKind::Query,
            BadCursor | NotATime(_) | FutureTime(_) | AmbiguousDate(_) | NoJournalToFollow => {
                ErrorKind::Query
            }
            Output { .. } => ErrorKind::Failed,
            NoRoots | OutsideRoots { .. } | Denied { .. } | DevicePath => ErrorKind::Denied,
            Config { .. } | MisplacedConfig { .. } | Variable(_) | NoDataDir | NoHomeDir => {
                ErrorKind::Configuration
            }
            Backend(error) => match error.kind() {
                BackendErrorKind::Unavailable => ErrorKind::Unavailable,
                BackendErrorKind::Unsupported => ErrorKind::Query,
                BackendErrorKind::Interrupted => ErrorKind::Interrupted,
                _ => ErrorKind::Failed,
            },
        }
    }
}

fn similar_folder(similar: &Option<PathBuf>) -> String {
    match similar {
        Some(similar) => format!("did you mean {}?", shown(similar)),
        None => "check the name, or give a folder above it".to_owned(),
    }
}

fn at_line(line: Option<usize>) -> String {
    line.map(|line| format!(", line {line}")).unwrap_or_default()
}
