//! Answers what changed in some scopes, from the journals of the roots that hold them.

mod own_times;
mod query;
mod roots;

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use everfind_fs::file_times::CLOCK_LAG;
use everfind_fs::system;
use everfind_index::Index;
use everfind_query::{
    CancelToken, Error, Filter, Flags, Micros, Page, RawPath, Search, Sink, Warning,
};

use self::query::MAX_PATHS;
pub use self::query::{History, HistoryQuery, Moment};
use crate::coverage::level::CheckLevel;
use crate::journal::{Follower, Net, Since};
use crate::registry::Registry;
use crate::root::Root;
use crate::router::{Part, Router};
use crate::search;
use crate::sync::barrier::SyncRequest;

/// A follower asks again after this long, which keeps the verifier going round unwatched folders.
const LONGEST_WAIT: Duration = Duration::from_secs(5 * 60);
/// And after this long where there is no watcher.
const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// Lets the steps of one action gather, such as those of an atomic save.
const SETTLING_TIME: Duration = Duration::from_millis(50);

pub fn run(
    registry: &Registry,
    query: &HistoryQuery,
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<History, Error> {
    let search = &query.search;
    let request = SyncRequest {
        level: CheckLevel::Metadata,
        tests_emptiness: false,
        ..search::sync_request(search, cancel)
    };
    let mut router = Router::new(registry, search);
    router.preferred = roots::with_history(registry, query)?;
    let parts = router.sync_scopes(&search.scopes, search, &request, sink)?;
    let nothing = Search { filter: Filter::NOTHING, page: Page::NONE, ..search.clone() };
    let mut history = History {
        summary: search::answer(&nothing, &parts, &mut |_| {}, cancel, &mut Vec::new())?,
        until: query.until.clone().unwrap_or_else(|| Moment::at(system::now())),
        differences: Vec::new(),
        is_whole: true,
    };
    let (follower, mut must_poll) = (Arc::new(Follower::default()), false);
    for part in &parts {
        let Some(root) = router.root_of(part) else {
            history.is_whole = false;
            continue;
        };
        root.wait_for_journal(&request, sink)?;
        let folder = RawPath::from(part.scope.below(root.path()).unwrap_or_default());
        if let Some(journal) = root.journal().lock().as_mut().filter(|_| query.waits) {
            journal.follow(folder.clone(), &follower);
        }
        read(root, &folder, part, query, cancel, &mut history)?;
        wait_for_clock_tick(root, &folder);
        must_poll |= root.is_polled();
    }
    // While the indexes are held, each commit copies them.
    drop(parts);
    if query.waits && history.differences.is_empty() {
        let limit = if must_poll || !history.is_whole { POLL_INTERVAL } else { LONGEST_WAIT };
        follower.wait(limit, cancel)?;
        thread::sleep(SETTLING_TIME);
    }
    Ok(history)
}

/// Adds what changed in `folder`, which is relative to the root.
fn read(
    root: &Root,
    folder: &RawPath,
    part: &Part,
    query: &HistoryQuery,
    cancel: &CancelToken,
    history: &mut History,
) -> Result<(), Error> {
    let scope = root.path().join(folder.as_bytes());
    let mut journal = root.journal().lock();
    let until = history.until.position(root.path()).or_else(|| {
        let position = journal.as_mut()?.take_position();
        history.until.add(root.path(), position);
        Some(position)
    });
    let Some(since) = &query.since else {
        // The cursor is of no use without a journal, and the answer must say so now.
        let lack = journal.is_none().then_some(Warning::Indexing(scope));
        history.is_whole &= lack.is_none();
        lack.into_iter().for_each(|warning| history.summary.add_once(warning));
        return Ok(());
    };
    let (position, start) = (since.position(root.path()), journal.as_ref().map(|it| it.start()));
    let reader =
        journal.as_mut().map(|it| it.reader(position.unwrap_or(since.time).min(since.time)));
    drop(journal);

    let before = query.before.unwrap_or(Micros::MAX);
    let net = |since| Net::read(reader.as_ref()?, folder, since, until?, before);
    let exact = position.and_then(|position| net(Since::Position(position)));
    let gap = match start {
        _ if exact.is_some() => None,
        None => Some(Warning::Indexing(scope.clone())),
        Some(_) if since.time == Moment::FIRST => None,
        Some(start) if start > since.time => Some(Warning::JournalBegins(scope.clone(), start)),
        Some(_) => since.is_cursor.then(|| Warning::ForeignCursor(scope.clone())),
    };
    let (mut net, is_intact) = exact.or_else(|| net(Since::Time(since.time))).unwrap_or_default();
    let index = &part.synced.index;
    if let Some(gap) = gap.or((!is_intact).then_some(Warning::JournalDamaged(scope))) {
        history.is_whole = false;
        history.summary.add_once(gap);
        own_times::add(&mut net, index, folder, since.time, !root.is_remote(), cancel);
        net.0.retain(|_, difference| difference.time < before);
    }
    cancel.check()?;
    if history.differences.len() + net.0.len() > MAX_PATHS {
        return Err(Error::TooManyChanges(MAX_PATHS));
    }
    let is_scope_ignored = is_ignored(&root.index(), folder) && !is_ignored(index, folder);
    for (path, mut difference) in net.0 {
        // What is ignored may have changed since, and for this search may be read in another way.
        let now =
            difference.after.and_then(|_| index.find(path.as_bytes())).map(|id| index.flags(id));
        for meta in difference.before.iter_mut().chain(&mut difference.after) {
            let then = if is_scope_ignored { meta.flags - Flags::IGNORED } else { meta.flags };
            meta.flags = (meta.flags - Flags::OUTSIDE_PROJECT)
                | (now.unwrap_or(then) & Flags::OUTSIDE_PROJECT);
        }
        history.differences.push((root.path().join(path.as_bytes()), difference));
    }
    Ok(())
}

fn is_ignored(index: &Index, folder: &RawPath) -> bool {
    index.find(folder.as_bytes()).is_some_and(|id| index.flags(id).contains(Flags::IGNORED))
}

/// Where only a file's times tell of a write, one in the same tick of the clock as the last would be
/// missed. So the caller gets no cursor before that tick is over.
fn wait_for_clock_tick(root: &Root, folder: &RawPath) {
    let latest: Option<Micros> = root.journal().lock().as_ref().map(|journal| journal.latest());
    let left = latest.map_or(0, |time| (time + CLOCK_LAG - system::now()).clamp(0, CLOCK_LAG));
    if left > 0 && !root.has_timely_events(folder) {
        thread::sleep(Duration::from_micros(left.cast_unsigned()));
    }
}
