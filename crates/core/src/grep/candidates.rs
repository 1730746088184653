//! Lists the files that a request may search, in the order of the answer.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use everfind_content::lines::Binary;
use everfind_query::{
    Anchor, CancelToken, ContentQuery, Field, Filter, Flags, Gap, Page, Pattern, RawPath, Row,
    Scope, Search, Sink, SortKey, Warning,
};

use super::filter::{PathFilter, RipgrepScope, Selector};
use super::ignore_files::{DOT_IGNORE_FILES, IgnoreFiles};
use super::request::{GrepRequest, Include};
use super::scope::{GrepScope, ScopeKind, scopes};
use super::summary::GrepSummary;
use crate::content_index::ignored_or_not;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::files::{Candidate, FileAccess, FileReader};
use crate::instance::Instance;
use crate::request::Request;
use crate::search::PreparedSearch;
use crate::summary::Summary;

/// The files that are tried first, to see whether the globs and types admit any.
const FIRST_TRIED: u64 = 32;
/// A pattern is common if a content index leaves more files for it.
const MAX_UNCOMMON_FILES: u64 = 1000;
/// The files that usually fill a page, for such a pattern.
const FIRST_FILES: u64 = 128;

/// The files to search.
pub struct Candidates {
    pub scopes: Vec<GrepScope>,
    /// Each with the position of its scope.
    pub files: Vec<(usize, Candidate)>,
    pub reader: Arc<FileReader>,
    /// So many files are likely to match that counting takes far longer than a page.
    pub is_common: bool,
    /// There are more files than these, as [`Needs::first_files`] allows.
    pub is_cut: bool,
}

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

impl Candidates {
    /// The files, and the part of the summary that is known before any is read.
    pub fn list(
        instance: &Arc<Instance>,
        request: &GrepRequest,
        needs: Needs,
        cancel: &CancelToken,
    ) -> Result<(Candidates, GrepSummary)> {
        let required = (!needs.all_files).then(|| request.pattern.required_text());
        let policy = instance.policy()?;
        let mut contents = required.and_then(|required| policy.content_query(required));
        if let Some(query) = &mut contents {
            (query.decodes, query.is_ascii) = (request.documents, request.pattern.is_ascii());
            query.skips_binary = request.binary == Binary::Skip;
        }
        let listed = Candidates::list_with(instance, request, needs, contents.clone(), cancel)?;
        let except = listed.0.reader.private_link_targets();
        match contents.filter(|_| !except.is_empty()) {
            // Private links are rare, so list again when there are some.
            Some(query) => {
                let contents = Some(Box::new(ContentQuery { except, ..*query }));
                Candidates::list_with(instance, request, needs, contents, cancel)
            }
            None => Ok(listed),
        }
    }

    fn list_with(
        instance: &Arc<Instance>,
        request: &GrepRequest,
        needs: Needs,
        contents: Option<Box<ContentQuery>>,
        cancel: &CancelToken,
    ) -> Result<(Candidates, GrepSummary)> {
        let (policy, filter) = (instance.policy()?, &PathFilter::new(request)?);
        let context = instance.context(&policy, cancel);
        if context.file_list.is_some() {
            return Err(Error::NoContentsInFileList);
        }
        let scopes = scopes(context, request)?;
        // Only then is the index's order that of the answer, and its total that of the files.
        let is_plain =
            scopes.len() == 1 && request.include == Include::Project && filter.is_empty();
        let first_files = needs.first_files && is_plain && contents.is_some();
        let mut lister = Lister {
            instance,
            context,
            request,
            needs: Needs { first_files, ..needs },
            filter,
            contents,
            summary: GrepSummary::default(),
            is_narrowed: false,
            is_cut: false,
        };
        let (mut rows, mut folders) = (Vec::new(), Vec::new());
        for (at, scope) in scopes.iter().enumerate() {
            let start = rows.len();
            match &scope.kind {
                ScopeKind::Folder => {
                    match lister
                        .list_folder(&scope.written, &mut |row| rows.push((at, row.clone())))
                    {
                        Ok(searched) => folders.extend(searched),
                        Err(error) if request.is_ripgrep() && error.kind() == ErrorKind::Scope => {
                            lister.summary.errors.push(error);
                        }
                        Err(error) => return Err(error),
                    }
                }
                ScopeKind::File { path, .. } => {
                    folders.extend(path.to_path().parent().map(RawPath::from));
                    lister.summary.scopes.push(path.clone());
                    rows.push((at, Row { path: path.clone(), ..Row::default() }));
                }
                ScopeKind::Stream => rows.push((at, Row::default())),
            }
            if needs.sorted {
                rows[start..].sort_by(|(_, a), (_, b)| compare_paths(&a.path, &b.path));
            }
        }
        if !request.is_ripgrep() {
            if scopes.len() > 1 {
                let mut seen = HashSet::new();
                rows.retain(|(_, row)| seen.insert(row.path.clone()));
            }
            if request.include == Include::All {
                rows.sort_by_key(|(_, row)| (row.flags & Flags::OUTSIDE_PROJECT).bits());
            }
        }

        let search = lister.search(&Scope::outermost(folders), Filter::EVERYTHING);
        let mut access = FileAccess::new(context, context.backend(), &search)?;
        rows.retain(|(_, row)| access.responds_for(&row.path));
        // None is a link, so there is nothing to follow.
        let files: Vec<_> = rows.into_iter().map(|(at, row)| (at, Candidate::from(row))).collect();
        let (reader, mut summary) = (access.reader(), lister.summary);
        summary.warnings.extend(access.warnings());
        summary.searched += files.len() as u64;
        let Lister { is_narrowed, is_cut, .. } = lister;
        let is_common = is_cut || (is_narrowed && files.len() as u64 > MAX_UNCOMMON_FILES);
        Ok((Candidates { scopes, files, reader, is_common, is_cut }, summary))
    }
}

/// Component by component, as a walk of sorted folders meets them.
fn compare_paths(a: &RawPath, b: &RawPath) -> Ordering {
    let rank = |&byte: &u8| if byte == RawPath::SEPARATOR { 0 } else { byte };
    let shared = a.0.iter().zip(b.0.iter()).take_while(|(a, b)| a == b).count();
    a.0.get(shared).map(rank).cmp(&b.0.get(shared).map(rank))
}

struct Lister<'a> {
    instance: &'a Arc<Instance>,
    context: Context<'a>,
    request: &'a GrepRequest,
    needs: Needs,
    filter: &'a PathFilter,
    contents: Option<Box<ContentQuery>>,
    summary: GrepSummary,
    /// A content index has ruled files out.
    is_narrowed: bool,
    is_cut: bool,
}

impl Lister<'_> {
    /// Gives the chosen files below one scope to `keep`, and returns the folders that it stands for.
    fn list_folder(&mut self, written: &Path, keep: &mut dyn FnMut(&Row)) -> Result<Vec<RawPath>> {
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
    fn search(&self, scopes: &[Scope], filter: Filter) -> Search {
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
