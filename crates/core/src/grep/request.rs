//! What a caller asks of a search for lines.

use std::path::PathBuf;
use std::time::Duration;

use everfind_content::lines::{Binary, Pattern};

/// A search for lines. By default it gives every matching line of the project's files.
///
/// The methods set the usual fields, and a `&str` converts into a request for that regex.
///
/// ```
/// use everfind_core::grep::GrepRequest;
///
/// let mut request = GrepRequest::new(r"fn \w+").scope("src").file_type("rust").context(2);
/// request.pattern.word = true;
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GrepRequest {
    /// What a line must match.
    pub pattern: Pattern,
    /// Lines to give before each match.
    pub before_context: usize,
    /// Lines to give after it.
    pub after_context: usize,
    /// Folders to look below, and files to search whatever else the request says of files. Empty
    /// means the default scope.
    pub scopes: Vec<PathBuf>,
    /// Which paths below the scope are searched. Where several match, the last counts.
    pub globs: Vec<Glob>,
    /// Only files of these [types](super::file_types) are searched.
    pub types: Vec<String>,
    /// Files of these types are not.
    pub excluded_types: Vec<String>,
    /// Only the files that match this, in the query language, are searched.
    pub query: String,
    /// Whether ignored, vendored and hidden files are searched.
    pub include: Include,
    /// The text of PDF and Office files is searched, and legacy encodings are decoded.
    pub documents: bool,
    /// How binary files are treated.
    pub binary: Binary,
    /// What is wanted of each file.
    pub report: Report,
    /// Matching lines to skip; files, unless [`Report::Lines`] is wanted.
    ///
    /// A search with a `limit` remembers how many lines match in each file. The same search with
    /// an offset reads only the files of its page, and those that are new or have changed.
    pub offset: u64,
    /// How many of them to give; `None` for all the rest.
    pub limit: Option<u64>,
    /// Once the page is full and one more match is known, the search ends if it has run this long.
    /// It ends at once if a content index shows that over a thousand files may match. With `None`,
    /// the totals are exact.
    pub counting_time: Option<Duration>,
    /// Longer lines are cut around their first match.
    pub max_line_bytes: Option<usize>,
    /// Only so many lines of each file match.
    pub max_count: Option<u64>,
}

/// A glob in `.gitignore`'s syntax that admits paths, or with a leading `!` leaves them out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Glob {
    /// The glob.
    pub text: String,
    /// Letter case need not agree.
    pub ignore_case: bool,
}

impl<T: Into<String>> From<T> for Glob {
    fn from(text: T) -> Glob {
        Glob { text: text.into(), ignore_case: false }
    }
}

/// Which files below a scope are searched. Links are not followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Include {
    /// Those that are neither ignored nor vendored, hidden ones too.
    #[default]
    Project,
    /// All, with the project's first.
    All,
    /// Those that ripgrep searches, and those that git tracks in spite of its ignore rules.
    ///
    /// As for ripgrep, globs start at the current folder, which is the default scope; a scope that
    /// fails is [reported](super::GrepSummary::errors) and stops nothing; and unless the caller is
    /// restricted, a scope may be a pipe, or `-` for standard input.
    Ripgrep {
        /// Hidden files too (`--hidden`).
        hidden: bool,
        /// What git ignores too (`--no-ignore-vcs`).
        git_ignored: bool,
        /// What `.ignore` and `.rgignore` name too (`--no-ignore-dot`).
        dot_ignored: bool,
    },
}

/// What is wanted of each matching file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Report {
    /// Its matching lines, and their number.
    #[default]
    Lines,
    /// Only their number.
    Counts,
    /// Only its path. Reading stops at the first match, so its count is 1.
    Files,
}

impl GrepRequest {
    /// A request for the lines that match a regular expression, in ripgrep's dialect.
    pub fn new(regex: impl Into<String>) -> GrepRequest {
        GrepRequest { pattern: Pattern::new(regex), ..GrepRequest::default() }
    }

    /// Adds a folder to look below, or a file.
    #[must_use]
    pub fn scope(mut self, path: impl Into<PathBuf>) -> GrepRequest {
        self.scopes.push(path.into());
        self
    }

    /// Adds a glob, such as `*.rs` or `!tests`.
    #[must_use]
    pub fn glob(mut self, glob: impl Into<Glob>) -> GrepRequest {
        self.globs.push(glob.into());
        self
    }

    /// Adds a type of file, such as `rust`.
    #[must_use]
    pub fn file_type(mut self, name: impl Into<String>) -> GrepRequest {
        self.types.push(name.into());
        self
    }

    /// Searches only the files that match a query, such as `dm:today`.
    #[must_use]
    pub fn query(self, query: impl Into<String>) -> GrepRequest {
        GrepRequest { query: query.into(), ..self }
    }

    /// Gives so many lines before and after each match.
    #[must_use]
    pub fn context(self, lines: usize) -> GrepRequest {
        GrepRequest { before_context: lines, after_context: lines, ..self }
    }

    /// Gives at most so many matching lines. The totals still count all.
    #[must_use]
    pub fn limit(self, lines: u64) -> GrepRequest {
        GrepRequest { limit: Some(lines), ..self }
    }

    /// Skips so many matching lines.
    #[must_use]
    pub fn offset(self, lines: u64) -> GrepRequest {
        GrepRequest { offset: lines, ..self }
    }

    pub(super) fn is_ripgrep(&self) -> bool {
        matches!(self.include, Include::Ripgrep { .. })
    }
}

impl From<&str> for GrepRequest {
    fn from(regex: &str) -> GrepRequest {
        GrepRequest::new(regex)
    }
}

impl From<String> for GrepRequest {
    fn from(regex: String) -> GrepRequest {
        GrepRequest::new(regex)
    }
}
