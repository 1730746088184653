//! Lists the files that a request may search, in the order of the answer.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::sync::Arc;

use everfind_content::lines::Binary;
use everfind_query::{CancelToken, ContentQuery, Filter, Flags, RawPath, Row, Scope};

use super::filter::PathFilter;
use super::lister::{Lister, MAX_UNCOMMON_FILES, Needs};
use super::request::{GrepRequest, Include};
use super::scope::{GrepScope, ScopeKind, scopes};
use super::summary::GrepSummary;
use crate::error::{Error, ErrorKind, Result};
use crate::files::{Candidate, FileAccess, FileReader};
use crate::instance::Instance;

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
