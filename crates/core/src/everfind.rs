//! The library's entry point.

use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use everfind_query::{CancelToken, Measure, Page, RawPath, Sink};

use crate::backends::BackendStatus;
use crate::changes::{self, Changes, ChangesRequest, Follow};
use crate::content_index;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::explain::{self, IndexReport, PathDiagnosis, Status};
use crate::grep::{self, Format, GrepRequest, GrepSummary, Matches};
use crate::instance::Instance;
use crate::paths::{self, PlaceKind};
use crate::policy::Policy;
use crate::request::Request;
use crate::scope;
use crate::search::{DiskUsage, PreparedSearch, Results};
use crate::summary::Summary;

/// Searches files. Make one with [`Everfind::builder`] or [`Everfind::from_env`], and keep it.
///
/// Clones share their connections and indexes, and any number of threads may use them at once.
#[derive(Clone)]
pub struct Everfind(pub(crate) Arc<Instance>);

impl Everfind {
    /// Starts a search. A bad query or scope fails here, before any entry.
    ///
    /// ```
    /// # use everfind_core::{Everfind, Request, SortKey};
    /// # let (data, folder) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # std::fs::write(folder.path().join("small.log"), "x")?;
    /// # std::fs::write(folder.path().join("large.log"), "xxxx")?;
    /// # let everfind = Everfind::builder().data_dir(data.path()).build()?;
    /// let largest = Request::new("ext:log").scope(folder.path()).sort(SortKey::Size).limit(1);
    /// let mut results = everfind.search(largest)?;
    /// assert!(results.next().unwrap()?.path.ends_with("large.log"));
    /// assert_eq!(results.summary()?.total, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn search(&self, request: impl Into<Request>) -> Result<Results> {
        Results::start(self.prepare(request, &CancelToken::default())?)
    }

    /// Counts the matches, and returns no rows.
    ///
    /// ```
    /// # use everfind_core::{Everfind, Grouping, Request};
    /// # let (data, folder) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # for name in ["a.rs", "b.rs", "c.md"] { std::fs::write(folder.path().join(name), "")?; }
    /// # let everfind = Everfind::builder().data_dir(data.path()).build()?;
    /// let by_type = Request::new("file:").scope(folder.path()).group_by(Grouping::Extension);
    /// let summary = everfind.count(by_type)?;
    /// assert_eq!((summary.total, summary.groups[0].count), (3, 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn count(&self, request: impl Into<Request>) -> Result<Summary> {
        let request = Request { page: Page::NONE, ..request.into() };
        self.prepare(request, &CancelToken::default())?.run(&mut Vec::new())
    }

    /// Resolves a request, to be [run](PreparedSearch::run) on the caller's thread. Unlike
    /// [`search`](Everfind::search), that allocates nothing for each row, reports the progress of a
    /// first index, and can be given a deadline or be cancelled from another thread.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use everfind_core::{CancelToken, Everfind, Request, Row};
    /// # let (data, folder) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # std::fs::write(folder.path().join("plan.md"), "TODO")?;
    /// # let everfind = Everfind::builder().data_dir(data.path()).build()?;
    /// let cancel = CancelToken::default().within(Duration::from_secs(60));
    /// let search = everfind.prepare(Request::new("content:todo").scope(folder.path()), &cancel)?;
    /// let mut rows: Vec<Row> = Vec::new();
    /// search.run(&mut rows)?;
    /// assert_eq!(rows[0].path.name(), b"plan.md");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn prepare(
        &self,
        request: impl Into<Request>,
        cancel: &CancelToken,
    ) -> Result<PreparedSearch> {
        PreparedSearch::new(self.0.clone(), request.into(), cancel)
    }

    /// Starts a search for lines. A bad pattern or scope fails here, before any file is read.
    ///
    /// ```
    /// # use everfind_core::{Everfind, grep::GrepRequest};
    /// # let (data, folder) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # std::fs::write(folder.path().join("main.rs"), "// Start.\nfn main() {}\n")?;
    /// # let everfind = Everfind::builder().data_dir(data.path()).build()?;
    /// let mut matches = everfind.grep(GrepRequest::new(r"fn \w+").scope(folder.path()))?;
    /// for file in &mut matches {
    ///     let file = file?;
    ///     assert_eq!((file.lines[0].number, &file.lines[0].text[..]), (2, &b"fn main() {}"[..]));
    /// }
    /// assert_eq!(matches.summary()?.lines, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn grep(&self, request: impl Into<GrepRequest>) -> Result<Matches> {
        self.grep_until(request, &CancelToken::default())
    }

    /// The same as [`grep`](Everfind::grep), until it is cancelled or its deadline passes. Past the
    /// deadline, what was found stands and the answer is partial.
    pub fn grep_until(
        &self,
        request: impl Into<GrepRequest>,
        cancel: &CancelToken,
    ) -> Result<Matches> {
        Matches::start(&self.0, request.into(), cancel)
    }

    /// Searches for lines, and writes them to `output` as ripgrep would, in bounded memory. The
    /// format takes the place of the request's report and page, and the summary counts only files.
    ///
    /// ```
    /// # use everfind_core::{CancelToken, Everfind, grep::{Format, GrepRequest}};
    /// # let (data, folder) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # std::fs::write(folder.path().join("plan.md"), "# Plan\nTODO: all\n")?;
    /// # let everfind = Everfind::builder().data_dir(data.path()).build()?;
    /// let (mut format, mut output) = (Format::default(), Vec::new());
    /// format.line_numbers = true;
    /// let request = GrepRequest::new("TODO").scope(folder.path());
    /// everfind.grep_to(request, &format, &mut output, &CancelToken::default())?;
    /// assert_eq!(output, b"2:TODO: all\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn grep_to(
        &self,
        request: impl Into<GrepRequest>,
        format: &Format,
        output: &mut dyn Write,
        cancel: &CancelToken,
    ) -> Result<GrepSummary> {
        grep::print(&self.0, request.into(), format, output, cancel)
    }

    /// Says what was created, modified, deleted or renamed. See [`changes`](crate::changes).
    pub fn changes(&self, request: ChangesRequest) -> Result<Changes> {
        self.changes_until(request, &CancelToken::default(), &mut Vec::new())
    }

    /// The same as [`changes`](Everfind::changes), until it is cancelled or its deadline passes.
    /// `progress` hears how many entries a first index has found so far.
    pub fn changes_until(
        &self,
        request: ChangesRequest,
        cancel: &CancelToken,
        progress: &mut dyn Sink,
    ) -> Result<Changes> {
        changes::changes(&self.0, &request, false, cancel, progress)
    }

    /// Gives the changes as they come, until it is cancelled.
    ///
    /// ```
    /// # use everfind_core::{CancelToken, Everfind, changes::{ChangesRequest, Since}};
    /// # let (data, folder) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// let everfind = Everfind::builder().data_dir(data.path()).watch(true).build()?;
    /// let request = ChangesRequest::since(Since::Now).scope(folder.path()).query("ext:rs");
    /// let mut answers = everfind.follow(request, &CancelToken::default());
    /// assert!(answers.next().unwrap()?.items.is_empty());
    ///
    /// std::fs::write(folder.path().join("main.rs"), "fn main() {}")?;
    /// assert_eq!(answers.next().unwrap()?.items[0].path.name(), b"main.rs");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn follow(&self, request: ChangesRequest, cancel: &CancelToken) -> Follow {
        Follow::new(self.0.clone(), request, cancel.clone())
    }

    /// Measures a folder and each of its children, from the index. With `fresh`, unwatched folders
    /// are checked first. `progress` hears how far a first index has come.
    ///
    /// ```
    /// # use everfind_core::{CancelToken, Everfind, Measure};
    /// # let (data, folder) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # std::fs::write(folder.path().join("small.log"), "x")?;
    /// # std::fs::write(folder.path().join("large.log"), "xxxx")?;
    /// # let everfind = Everfind::builder().data_dir(data.path()).build()?;
    /// let (progress, cancel) = (&mut Vec::new(), &CancelToken::default());
    /// let usage = everfind.disk_usage(folder.path(), Measure::Apparent, false, progress, cancel)?;
    /// assert_eq!((usage.bytes, usage.children[0].path.name()), (5, &b"large.log"[..]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn disk_usage(
        &self,
        folder: impl Into<PathBuf>,
        measure: Measure,
        fresh: bool,
        progress: &mut dyn Sink,
        cancel: &CancelToken,
    ) -> Result<DiskUsage> {
        let request = Request { fresh, ..Request::default() }.scope(folder);
        DiskUsage::measure(self.prepare(request, cancel)?, measure, progress)
    }

    /// Says whether searches can find `path`, and if not, why.
    ///
    /// ```
    /// # use everfind_core::{CancelToken, Everfind, PathState};
    /// # let (data, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// let everfind =
    ///     Everfind::builder().data_dir(data.path()).home_dir(home.path()).roots(["~"]).build()?;
    /// let diagnosis = everfind.diagnose("~/.ssh/id_rsa", &CancelToken::default())?;
    /// assert_eq!(diagnosis.state, PathState::Denied);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn diagnose(&self, path: impl AsRef<Path>, cancel: &CancelToken) -> Result<PathDiagnosis> {
        self.0.call(cancel, |context| explain::diagnose(context, path.as_ref()))
    }

    /// Describes every index and what is wrong with it. It starts no daemon. The indexes are shared
    /// by all of a user's programs, so this is not for showing to a restricted caller.
    pub fn status(&self) -> Result<Status> {
        let (policy, cancel) = (self.0.policy(), CancelToken::default());
        let context = policy.as_ref().map(|policy| self.0.context(policy, &cancel));
        explain::status(&self.0.backends, context.map_err(Error::clone))
    }

    /// Says who answers: our index, or a running Everything.
    pub fn backend_status(&self, cancel: &CancelToken) -> BackendStatus {
        self.0.backends.describe(cancel)
    }

    /// The rules and limits in force, with `config.toml` as it is now.
    pub fn policy(&self) -> Result<Arc<Policy>> {
        self.0.policy()
    }

    /// Where `config.toml` is read from. It need not exist.
    pub fn config_file(&self) -> PathBuf {
        self.0.dirs.config_file()
    }

    /// The folders that the caller may search, resolved, and why any of them cannot be searched
    /// now. `None` if any folder may be.
    pub fn roots(&self, cancel: &CancelToken) -> Result<Option<(Vec<PathBuf>, Vec<Error>)>> {
        self.0.call(cancel, |Context { resolver, .. }| {
            let errors = || {
                let roots = resolver.searchable_roots().unwrap_or_else(|none| vec![Err(none)]);
                let error = |root: Result<paths::Place>| match root {
                    Ok(root) if root.kind == PlaceKind::Missing => {
                        Some(Error::RootNotFound(root.path))
                    }
                    root => root.err(),
                };
                roots.into_iter().filter_map(error).collect()
            };
            Ok(resolver.policy.roots.is_some().then(|| (resolver.root_paths(), errors())))
        })
    }

    /// The existing folder that `folder` names, with its links resolved, if the caller may search it.
    pub fn resolve_folder(&self, folder: impl AsRef<Path>) -> Result<PathBuf> {
        self.0.call(&CancelToken::default(), |context| {
            Ok(scope::named(context.resolver, &[folder.as_ref().into()])?[0].path.to_path())
        })
    }

    /// Indexes a folder and makes it part of the default scope. Returns when its index is saved.
    /// `progress` hears how many entries have been found so far.
    pub fn add_index(
        &self,
        folder: impl AsRef<Path>,
        progress: &mut dyn Sink,
    ) -> Result<IndexReport> {
        self.build_index(folder.as_ref(), false, progress)
    }

    /// Builds the content index of a folder now, for its ignored and vendored files too. Returns when
    /// that is saved. A search of contents has the same done in the background.
    pub fn index_contents(&self, folder: impl AsRef<Path>) -> Result<IndexReport> {
        let root = RawPath::from(self.resolve_folder(folder)?.as_path());
        self.0.call(&CancelToken::default(), |context| {
            let all = content_index::ignored_or_not();
            let mut search = context.search(&[scope::scope_at(root.clone())], all);
            search.wait_limits = search.wait_limits.fresh(None);
            let has_room = content_index::update(context, &search, true)?;
            let mut report = explain::index_report(context, &root)?;
            report.notes.extend(content_index::note(&root, has_room));
            Ok(report)
        })
    }

    /// Indexes a folder again from nothing. Returns when its index is saved.
    pub fn rebuild_index(
        &self,
        folder: impl AsRef<Path>,
        progress: &mut dyn Sink,
    ) -> Result<IndexReport> {
        self.build_index(folder.as_ref(), true, progress)
    }

    /// Deletes a folder's index, takes it out of the default scope, and returns its resolved path.
    pub fn remove_index(&self, folder: impl AsRef<Path>) -> Result<PathBuf> {
        let written = self.0.environment.expand(folder.as_ref());
        let written = PathBuf::from_iter(&path::absolute(&written).unwrap_or(written));
        // A folder is often removed because it is gone, or has become a link.
        let folder = match self.added_folders().contains(&written) {
            true => written,
            false => self.resolve_folder(folder).unwrap_or_else(|_| paths::resolved(&written)),
        };
        match self.0.backends.index.remove(&folder.as_path().into())? {
            true => Ok(folder),
            false => Err(Error::NoIndex(folder)),
        }
    }

    /// The folders that were [added](Everfind::add_index), in path order.
    pub fn added_folders(&self) -> Vec<PathBuf> {
        self.0.backends.index.added_roots().iter().map(RawPath::to_path).collect()
    }

    /// Saves what was indexed in this process, and stops its threads. Dropping the last clone does
    /// the same. The daemon goes on running.
    pub fn close(&self) {
        self.0.backends.index.close();
    }

    fn build_index(
        &self,
        folder: &Path,
        rebuild: bool,
        progress: &mut dyn Sink,
    ) -> Result<IndexReport> {
        let root = RawPath::from(self.resolve_folder(folder)?.as_path());
        self.0.call(&CancelToken::default(), |context| {
            let excluded = &context.resolver.policy.config.exclude;
            context.backends.index.build(&root, excluded, rebuild, progress)?;
            explain::index_report(context, &root)
        })
    }
}
