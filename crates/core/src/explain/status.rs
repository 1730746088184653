//! The state of the indexes, and each problem with its remedy.

use everfind_daemon::DaemonInfo;
use everfind_live::RootStatus;
use everfind_query::escape::{clipped, printable, shown};
use everfind_query::{Gap, RawPath, Warning};

use crate::backends::{Backends, IndexStatus};
use crate::context::Context;
use crate::error::Result;
use crate::scope::links;
use crate::summary::describe;

/// The state of all of a user's indexes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Status {
    /// The daemon, if one runs and answers.
    pub daemon: Option<DaemonInfo>,
    /// The added folders and the cached ones, in path order.
    pub roots: Vec<RootStatus>,
    /// Watches on single folders that are in use: fanotify marks and inotify watches.
    pub watches_used: usize,
    /// The fanotify marks among them.
    pub fanotify_marks: usize,
    /// Watches that may be used.
    pub watch_budget: usize,
    /// What is wrong, each with its remedy, as sentences that are safe to show.
    pub notes: Vec<String>,
}

/// An index that has just been built.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IndexReport {
    /// Its folder, resolved.
    pub path: RawPath,
    /// The files and folders in it.
    pub entries: Option<u64>,
    /// What it leaves out, as sentences that are safe to show.
    pub notes: Vec<String>,
}

/// A broken `config.toml` leaves no `context`, and is one of the notes.
pub fn status(backends: &Backends, context: Result<Context>) -> Result<Status> {
    let IndexStatus { daemon, daemon_error, live } = backends.index.status()?;
    let mut notes = Vec::from_iter(context.as_ref().err().map(ToString::to_string));
    if let Some(error) = daemon_error {
        notes.push(format!(
            "The daemon cannot be used, so each query checks the disk itself, which is slower: {}. \
             Its log is {}.",
            printable(error.to_string().as_bytes()),
            shown(&backends.index.state.log_file())
        ));
    }
    if let Some(daemon) = daemon.as_ref().filter(|it| it.version != env!("CARGO_PKG_VERSION")) {
        let version = printable(daemon.version.as_bytes());
        notes.push(format!("The daemon is release {version}; upgrade this program too."));
    }
    for root in &live.roots {
        let name = clipped(root.path.as_bytes());
        notes.extend(root.save_error.iter().map(|error| format!("{name}: {error}")));
        notes.extend(warnings(root, &live.roots));
        if root.warnings.contains(&Warning::Absent(root.path.clone())) {
            notes.push(format!("If {name} is gone for good, run `everfind index remove` on it."));
        } else if root.watcher.contains("notify") {
            notes.extend(unwatched(root, &live));
        }
    }
    notes.extend(context.iter().flat_map(|&it| links::notes_on_added(it, &live.roots, None)));
    let everfind_live::Status { roots, watches_used, fanotify_marks, watch_budget, .. } = live;
    Ok(Status { daemon, roots, watches_used, fanotify_marks, watch_budget, notes })
}

pub fn index_report(context: Context, path: &RawPath) -> Result<IndexReport> {
    let roots = context.backends.index.status()?.live.roots;
    let root = roots.iter().find(|root| root.path == *path);
    let mut notes = root.map(|root| warnings(root, &roots)).unwrap_or_default();
    notes.extend(links::notes_on_added(context, &roots, Some(path)));
    Ok(IndexReport { path: path.clone(), entries: root.map(|root| root.entries), notes })
}

/// The root's warnings, less what does not hold for this process's searches.
fn warnings(root: &RootStatus, all: &[RootStatus]) -> Vec<String> {
    let is_added = |path: &mut RawPath| all.iter().any(|root| root.added && root.path == *path);
    let is_readable = |folder: &&RawPath| {
        everfind_fs::mounts::remote_mount(&folder.to_path()).is_none()
            && everfind_fs::disk::can_list(folder)
    };
    let mut warnings = root.warnings.clone();
    warnings.retain_mut(|warning| match warning {
        // Such a folder is searched after all if it was added by itself.
        Warning::Gap { kind: Gap::Excluded | Gap::Skipped, count, examples } => {
            *count = count.saturating_sub(examples.extract_if(.., is_added).count() as u64);
            *count > 0
        }
        Warning::Gap { kind: Gap::Unreadable, examples, .. } => {
            if let Some(folder) = examples.iter().find(is_readable) {
                *warning = Warning::NowReadable(folder.clone());
            }
            true
        }
        _ => true,
    });
    describe(&warnings)
}

/// A sentence for each reason why folders of this root have no watch.
fn unwatched(root: &RootStatus, live: &everfind_live::Status) -> impl Iterator<Item = String> {
    let shorten = "Their paths are too long to watch; move them up, or `exclude` them.".to_owned();
    let reasons = [(over_budget(root), raise_budget(live)), (root.too_deep_folders, shorten)];
    reasons.into_iter().filter(|(count, _)| *count > 0).map(|(count, remedy)| {
        let (folders, are) = if count == 1 { ("folder", "is") } else { ("folders", "are") };
        let name = clipped(root.path.as_bytes());
        format!(
            "{count} {folders} in {name} {are} not watched, so a change there can take a few \
             minutes to show. {remedy}"
        )
    })
}

fn over_budget(root: &RootStatus) -> u64 {
    root.unwatched_folders.saturating_sub(root.too_deep_folders)
}

/// What it takes to watch every folder of every root.
fn raise_budget(live: &everfind_live::Status) -> String {
    let watched = live.roots.iter().filter(|root| root.watcher.contains("notify"));
    let needed = live.watches_used + watched.map(over_budget).sum::<u64>() as usize;
    // everfind takes at most half of the limit.
    let limit = (4 * needed).next_power_of_two().max(1 << 19);
    let raise = format!("run `sudo sysctl fs.inotify.max_user_watches={limit}`");
    let unset = "unset EVERFIND_MAX_WATCHES and run `everfind daemon stop`";
    let is_capped = live.watch_budget < live.system_watch_budget.min(needed);
    match (is_capped, live.system_watch_budget < needed) {
        (true, true) => format!("To watch them all, {raise}; then {unset}."),
        (true, false) => {
            format!("To watch them all, {unset}; fs.inotify.max_user_watches is high enough.")
        }
        (false, _) => format!("To watch them all, {raise}."),
    }
}
