//! Asks the index for the files below one folder that a request chooses.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use everfind_query::{
    Anchor, ContentQuery, Field, Filter, Flags, Gap, Page, Pattern, RawPath, Row, Scope, Search,
    Sink, SortKey, Warning,
};

use super::filter::{PathFilter, RipgrepScope, Selector};
use super::ignore_files::{DOT_IGNORE_FILES, IgnoreFiles};
use super::request::{GrepRequest, Include};
use super::summary::GrepSummary;
use crate::content_index::ignored_or_not;
use crate::context::Context;
use crate::error::Result;
use crate::instance::Instance;
use crate::request::Request;
use crate::search::PreparedSearch;
use crate::summary::Summary;

/// The files that are tried first, to see whether the globs and types admit any.
const FIRST_TRIED: u64 = 32;
/// A pattern is common if a content index leaves more files for it.
pub const MAX_UNCOMMON_FILES: u64 = 1000;
/// The files that usually fill a page, for such a pattern.
const FIRST_FILES: u64 = 128;

/// What the listing must provide besides the files.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// Current sizes and modified times.
    pub details: bool,
    /// ripgrep's order of paths within each scope, in place of the index's.
    pub sorted: bool,
    /// The files that cannot match too.
    pub all_files: bool,
    /// For a common pattern, the first few files will do.
    pub first_files: bool,
}

/// Lists one folder after another, and gathers what is to be said of them all.
pub struct Lister<'a> {
    pub instance: &'a Arc<Instance>,
    pub context: Context<'a>,
    pub request: &'a GrepRequest,
    pub needs: Needs,
    pub filter: &'a PathFilter,
    pub contents: Option<Box<ContentQuery>>,
    pub summary: GrepSummary,
    /// A content index has ruled files out.
    pub is_narrowed: bool,
    pub is_cut: bool,
}

impl Lister<'_> {
    /// Gives the chosen files below one scope to `keep`, and returns the folders that it stands for.
    pub fn list_folder(
        &mut self,
        written: &Path,
        keep: &mut dyn FnMut(&Row),
    ) -> Result<Vec<RawPath>> {
        let mut files = Request::new(&self.request.query).sort(SortKey::Path);
        files.conditions = vec![!Filter::Flags(Flags::FOLDER), !Filter::Flags(Flags::LINK)];
        files.check_wait = self.check_wait();
        files.fresh = true;
        files.details = self.needs.details;
        match written.as_os_str().is_empty() {
            false => files.scopes.push(written.into()),
            true if self.request.is_ripgrep() => files.scopes.push(".".into()),
            true => {}
        }
        let (ignored, vendored) = (Filter::Flags(Flags::IGNORED), Filter::Flags(Flags::VENDORED));
        let (mut ripgrep, mut unwanted) = (None, Vec::new());
        match self.request.include {
            Include::All => files.conditions.push(ignored_or_not()),
            Include::Project => unwanted = vec![ignored, vendored],
            Include::Ripgrep { git_ignored, .. } => {
                let (scope, needs_ignored) = self.ripgrep_scope(&files.scopes[0], written)?;
                ripgrep = Some(scope);
                match needs_ignored {
                    true => files.conditions.extend((!git_ignored).then(ignored_or_not)),
                    false => unwanted.push(ignored),
                }
            }
        }
        let mut selector = Selector::new(self.filter, ripgrep);
        let without = |unwanted: &[Filter]| {
            let mut files = files.clone();
            files.conditions.extend(unwanted.iter().map(|filter| !filter.clone()));
            files
        };
        let mut has_kept = false;
        let mut list = |unwanted: &[Filter]| {
            let files = Request { contents: self.contents.clone(), ..without(unwanted) };
            self.run_listing(files, &mut |row| {
                if selector.admits(row) {
                    has_kept = true;
                    keep(row)
                }
                ControlFlow::Continue(())
            })
        };
        let mut found = list(&unwanted)?;
        let is_project = self.request.include == Include::Project;
        let is_named_and_empty =
            found.total + found.ruled_out == 0 && !written.as_os_str().is_empty();
        // Whoever names a vendored folder wants it searched.
        if is_project && is_named_and_empty && self.is_vendored(&found)? {
            unwanted.pop();
            found = list(&unwanted)?;
        }
        self.is_narrowed |= found.ruled_out > 0;
        self.is_cut |= found.next_offset.is_some();
        if selector.admits_all() {
            self.summary.searched += found.ruled_out;
        } else if found.ruled_out > 0 && !has_kept {
            self.summary.searched += u64::from(self.admits_any(without(&unwanted), &mut selector)?);
        }
        if is_project {
            self.count_left_out(files, unwanted)?;
        }
        Ok(self.take_summary(found, &mut selector))
    }

    /// Gives all of `files` to `each`, or the first ones if those will do.
    fn run_listing(
        &self,
        files: Request,
        each: &mut dyn FnMut(&Row) -> ControlFlow<()>,
    ) -> Result<Summary> {
        if self.needs.first_files {
            let (page, mut rows) = (Page { offset: 0, limit: Some(FIRST_FILES) }, Vec::new());
            let first = Request { page, ..files.clone() };
            let search = PreparedSearch::new(self.instance.clone(), first, self.context.cancel())?;
            let found = search.run(&mut rows)?;
            let is_common = found.ruled_out > 0 && found.total > MAX_UNCOMMON_FILES;
            if is_common || found.next_offset.is_none() {
                let _ = rows.iter().try_for_each(each);
                return Ok(found);
            }
        }
        self.run(files, each)
    }

    /// Whether one of `files` would have been searched, had no content index ruled it out.
    fn admits_any(&self, files: Request, selector: &mut Selector) -> Result<bool> {
        let mut is_admitted = false;
        for limit in [Some(FIRST_TRIED), None] {
            let files = Request { page: Page { offset: 0, limit }, ..just_checked(files.clone()) };
            let found = self.run(files, &mut |row| {
                is_admitted |= selector.admits(row);
                if is_admitted { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            if is_admitted || found.next_offset.is_none() {
                break;
            }
        }
        Ok(is_admitted)
    }

    fn run(
        &self,
        request: Request,
        each: &mut dyn FnMut(&Row) -> ControlFlow<()>,
    ) -> Result<Summary> {
        let search = PreparedSearch::new(self.instance.clone(), request, self.context.cancel())?;
        search.run(&mut EachRow(each))
    }

    /// A search of names that the request's query has no part in.
    pub fn search(&self, scopes: &[Scope], filter: Filter) -> Search {
        let mut search = self.context.search(scopes, filter);
        search.wait_limits = search.wait_limits.fresh(self.check_wait());
        // The listing of the files waits for a first index, and says if that was not enough.
        search.wait_limits.indexing = self.context.cancel().remaining().map(|left| left / 8);
        search
    }

    /// Half of the time that is left stays for reading.
    fn check_wait(&self) -> Option<Duration> {
        self.context.cancel().remaining().map(|left| left / 2)
    }

    fn rows(&self, scopes: &[Scope], filter: Filter) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.context.backend().search(
            &self.search(scopes, filter),
            self.context.cancel(),
            &mut rows,
        )?;
        Ok(rows)
    }

    /// Whether all that lies in the scopes of `found` is vendored.
    fn is_vendored(&self, found: &Summary) -> Result<bool> {
        let scopes = Scope::outermost(found.scopes.clone());
        let others =
            Search { page: Page::NONE, ..self.search(&scopes, !Filter::Flags(Flags::VENDORED)) };
        Ok(self.context.backend().search(&others, self.context.cancel(), &mut Vec::new())?.total
            == 0)
    }

    /// What ripgrep's choice needs to know of a folder, and whether it may choose what git ignores.
    fn ripgrep_scope(&self, folder: &Path, written: &Path) -> Result<(RipgrepScope, bool)> {
        let Include::Ripgrep { hidden, git_ignored, dot_ignored } = self.request.include else {
            unreachable!("only ripgrep's choice asks")
        };
        let scopes = crate::scope::named(self.context.resolver, &[folder.into()])?;
        let rules = IgnoreFiles::at(&scopes[0].path.to_path(), !dot_ignored);
        let named =
            |name| Filter::Text(Field::Name, Pattern::literal(Anchor::Edge, name, Anchor::Edge));
        let dot_files = match dot_ignored {
            true => Vec::new(),
            false => self.rows(&scopes, Filter::Any(DOT_IGNORE_FILES.map(named).into()))?,
        };
        let with_dot_files: HashSet<RawPath> =
            dot_files.iter().map(|file| file.path.split().0.into()).collect();
        let has_exceptions =
            |folder: &RawPath| IgnoreFiles::new(None, folder.to_path(), true).has_dot_exceptions();
        let needs_ignored = git_ignored
            || hidden
            || self.filter.has_exceptions()
            || rules.has_dot_exceptions()
            || with_dot_files.iter().any(has_exceptions);
        let ignored_folders = match needs_ignored && !git_ignored {
            true => self.rows(&scopes, Filter::Flags(Flags::FOLDER | Flags::IGNORED))?,
            false => Vec::new(),
        };
        let ignored_folders = ignored_folders.into_iter().map(|row| row.path).collect();
        Ok((
            RipgrepScope { written: written.into(), rules, with_dot_files, ignored_folders },
            needs_ignored,
        ))
    }

    /// Counts those of `files` that match one of the `unwanted` filters.
    fn count_left_out(&mut self, mut files: Request, unwanted: Vec<Filter>) -> Result<()> {
        let git = Pattern::literal(Anchor::Component, ".git", Anchor::Component);
        files.conditions.extend([Filter::Any(unwanted), !Filter::Text(Field::RelativePath, git)]);
        files = just_checked(files);
        let (mut all, mut vendored) = (0, 0);
        // Without globs and types the index can count alone, as facets, if it leaves out a row.
        if self.filter.is_empty() {
            (files.page.limit, files.facets) = (Some(1), true);
        }
        let mut selector = Selector::new(self.filter, None);
        let found = self.run(files, &mut |row| {
            if selector.admits(row) {
                all += 1;
                vendored += u64::from(row.flags.contains(Flags::VENDORED));
            }
            ControlFlow::Continue(())
        })?;
        if self.filter.is_empty() {
            (all, vendored) = (found.total, found.facets.map_or(vendored, |it| it.vendored));
        }
        self.summary.left_out.ignored += all - vendored;
        self.summary.left_out.vendored += vendored;
        Ok(())
    }

    fn take_summary(&mut self, found: Summary, selector: &mut Selector) -> Vec<RawPath> {
        let summary = &mut self.summary;
        summary.freshness = summary.freshness.max(found.freshness);
        let advice = found.notes.into_iter().skip(crate::summary::describe(&found.warnings).len());
        for note in advice {
            summary.notes.extend((!summary.notes.contains(&note)).then_some(note));
        }
        for mut warning in found.warnings {
            // A folder that would not have been entered is not missed.
            if let Warning::Gap { kind: Gap::Unreadable, count, examples } = &mut warning {
                let named = examples.len();
                examples.retain(|path| selector.admits(&folder_row(path, &found.scopes)));
                *count -= (named - examples.len()) as u64;
                if *count == 0 {
                    continue;
                }
            }
            summary.warnings.extend((!summary.warnings.contains(&warning)).then_some(warning));
        }
        summary.scopes.extend_from_slice(&found.scopes);
        found.scopes
    }
}

/// The same request after the listing has checked its scope.
fn just_checked(files: Request) -> Request {
    Request { details: false, fresh: false, check_wait: Some(Duration::ZERO), ..files }
}

fn folder_row(path: &RawPath, scopes: &[RawPath]) -> Row {
    let relative = scopes.iter().find_map(|scope| path.below(scope)).unwrap_or(path.name());
    let depth = relative.split(|&byte| byte == RawPath::SEPARATOR).count() as u32;
    Row { path: path.clone(), flags: Flags::FOLDER, depth, ..Row::default() }
}

struct EachRow<'a>(&'a mut dyn FnMut(&Row) -> ControlFlow<()>);

impl Sink for EachRow<'_> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        self.0(row)
    }
}
