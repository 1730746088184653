//! Adds the files of a search to a content index.
//!
//! Segments are never merged. Small ones, and those whose files have mostly changed, are deleted,
//! and the files that were still current in them are read again with the new ones.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use everfind_content::documents::{Extractor, Limits};
use everfind_fs::system;
use everfind_index::{Id, Index, ROOT, Selection, Subtree, evaluate_with};
use everfind_query::{
    CancelToken, Error, Evaluator, Filter, Flags, Page, RawPath, Search, SearchSummary,
};

use super::build::Build;
use super::index::{ContentIndex, costs};
use super::mapping::Mapping;
use super::request::ContentUpdate;
use super::segments::OpenSegment;
use crate::store::contents::ContentStore;
use crate::sync::shared::Context;

/// A segment whose files cost more to read is kept, however small it is beside an update.
const MAX_ABSORBED_COST: u64 = 32 << 20;
/// After an update in the background, the next waits so many times as long as that took.
const REST_FACTOR: u32 = 10;
const MAX_REST: Duration = Duration::from_secs(60);
const LOCK_INTERVAL: Duration = Duration::from_millis(20);

/// One root's part of a [`ContentUpdate`].
pub struct Updater {
    pub request: ContentUpdate,
    pub context: Arc<Context>,
    pub contents: Arc<ContentIndex>,
    pub index: Arc<Index>,
    /// The folder to look below, and the scope that it is a part of.
    pub folder: Id,
    pub scope: RawPath,
}

impl Updater {
    /// Runs it on a thread of its own, unless one is running for the root.
    pub fn start(self) -> Result<(), Error> {
        let contents = self.contents.clone();
        if std::mem::replace(&mut contents.state.lock().is_updating, true) {
            return Ok(());
        }
        let work = move || {
            system::lower_priority();
            let is_first = self.contents.state.lock().mapping.segments.files() == 0;
            let began = Instant::now();
            let outcome = catch_unwind(AssertUnwindSafe(|| self.run(&self.contents.closed)));
            let rest = match outcome.unwrap_or(Err(Error::ThreadPanicked)) {
                Ok(_) if is_first => Duration::ZERO,
                Ok(_) | Err(Error::Cancelled) => MAX_REST.min(began.elapsed() * REST_FACTOR),
                Err(error) => {
                    tracing::warn!("{error}");
                    MAX_REST
                }
            };
            let mut state = self.contents.state.lock();
            (state.is_updating, state.rests_until) = (false, Some(Instant::now() + rest));
        };
        let spawned = std::thread::Builder::new().name("contents".into()).spawn(work);
        spawned.map(drop).map_err(|error| {
            contents.state.lock().is_updating = false;
            Error::Thread(error.to_string())
        })
    }

    /// Returns when the files are saved, and says whether there was room for all.
    pub fn run(&self, cancel: &CancelToken) -> Result<bool, Error> {
        let Updater { request, context, contents, index, .. } = self;
        let (store, write_error) = (&context.contents, |cause| context.store.write_error(&cause));
        let _lock = loop {
            match store.try_lock().map_err(write_error)? {
                Some(lock) => break lock,
                None => cancel.check().map(|()| std::thread::sleep(LOCK_INTERVAL))?,
            }
        };
        // Even with no room, since that deletes the segments which the settings no longer allow.
        let files = self.choose_files(store, cancel)?;
        if request.settings.max_bytes == 0 {
            return Ok(false);
        }
        let rewrite_count = store.begin_update(index.root()).map_err(write_error)?;
        let extractor = |(program, cache): &(PathBuf, PathBuf)| {
            Extractor::new(program.clone(), Some(cache.clone()), Limits::default())
        };
        let build = Build {
            request,
            index,
            contents,
            context,
            forbidden: Evaluator::new(&request.forbidden)?,
            extractor: context
                .documents
                .as_ref()
                .filter(|_| request.extracts_documents)
                .map(extractor),
            rewrite_count,
            cancel,
        };
        let built = build.run(&files);
        drop((build, files));

        let mut state = contents.current(store, index.root(), request.settings);
        if let Ok(built) = &built {
            // The keys of versions that are long gone must not pile up.
            if state.declined.len() > index.entries() {
                state.declined = Arc::default();
            }
            state.has_declined_documents |=
                !request.extracts_documents && !built.declined.is_empty();
            Arc::make_mut(&mut state.declined).extend(&built.declined);
            state.mapping = Mapping::new(state.mapping.segments.clone());
        }
        drop(state);
        system::release_memory();
        built.map(|built| built.has_room)
    }

    /// The files to read, the project's first. The segments that they replace are deleted now, so
    /// that the disk never holds both.
    fn choose_files(&self, store: &ContentStore, cancel: &CancelToken) -> Result<Vec<Id>, Error> {
        let Updater { request, contents, index, .. } = self;
        let state = contents.current(store, index.root(), request.settings);
        // A separate mapping of the whole root, so as not to block searches.
        let (mut mapping, declined) =
            (Mapping::new(state.mapping.segments.clone()), state.declined.clone());
        drop(state);
        // Whoever asks for an index wants a file tried again that could not be read.
        let declined = if request.is_awaited { Arc::default() } else { declined };
        let all = Search { filter: !Filter::Flags(Flags::FOLDER), ..Search::default() };
        let whole = Subtree { index, folder: ROOT, scope: index.root() };
        select(&all, whole, cancel, &mut |all| mapping.extend(index, &all, &declined))?;

        let mut files = Vec::new();
        let part = Subtree { index, folder: self.folder, scope: &self.scope };
        select(&request.search, part, cancel, &mut |wanted| {
            files = wanted.ids_except(&[&mapping.indexed, &mapping.declined]);
        })?;

        let cost_of = |ids: &[Id]| costs(index, ids).fold(0, u64::saturating_add);
        let with_files = |segment: &'_ OpenSegment| {
            let current: Vec<Id> =
                segment.numbers.clone().filter_map(|it| mapping.entry(it)).collect();
            (cost_of(&current), current)
        };
        let mut segments: Vec<_> = mapping.segments.iter().map(|it| (it, with_files(it))).collect();
        segments.sort_by_key(|(_, (cost, _))| *cost);
        let mut gathered = cost_of(&files);
        for (segment, (cost, current)) in segments {
            let is_small = cost <= MAX_ABSORBED_COST && cost / 2 <= gathered;
            let is_outdated = current.len() * 3 < segment.numbers.len() * 2;
            if (is_small || is_outdated) && fs::remove_file(&segment.file.path).is_ok() {
                gathered = gathered.saturating_add(cost);
                files.extend(current);
            }
        }
        files.sort_by_cached_key(|&id| ((index.flags(id) & Flags::OUTSIDE_PROJECT).bits(), id));
        Ok(files)
    }
}

/// Shows `each` what a search matches.
fn select(
    search: &Search,
    subtree: Subtree,
    cancel: &CancelToken,
    each: &mut dyn FnMut(Selection),
) -> Result<SearchSummary, Error> {
    let search = Search { page: Page::NONE, ..search.clone() };
    evaluate_with(&search, &[subtree], each, cancel, &mut Vec::new())
}
