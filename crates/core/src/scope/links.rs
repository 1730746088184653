//! Links that lead out of the folders that are searched. The index lists them, and enters none.
//!
//! Such a link widens only the command line's default scope, and only to where the user stands.
//! The others are named, so that an empty answer does not pass for one about the linked folders.

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use everfind_live::RootStatus;
use everfind_query::escape::shown;
use everfind_query::{Backend, Filter, Flags, Page, RawPath, Row, Rules, Scope, Search};
use everfind_query::{Sort, SortKey, WaitLimits};

use super::named::{added, scope_at};
use crate::backends::Route;
use crate::context::Context;
use crate::paths::{self, Place, PlaceKind};
use crate::policy::Resolver;

/// So many links are looked at: a project's own first, then the shallowest.
const MAX_LINKS: u64 = 2000;
/// The same among dependencies, whose links rarely matter and come in tens of thousands.
const MAX_VENDORED_LINKS: u64 = 100;
const MAX_NAMED: usize = 3;
/// The longest that a note may wait for the index. Only a search with no daemon comes near it.
const NOTE_TIME: Duration = Duration::from_secs(1);
/// The longest that following the links may take, as those on a network mount are slow.
const FOLLOW_TIME: Duration = Duration::from_millis(500);
/// How long to wait for changes that are known of, or for a check of unwatched folders.
const BRIEF_WAIT: Duration = Duration::from_millis(100);
/// The longest that finding the default scope may take, as while a large index is loaded.
const SCOPE_TIME: Duration = Duration::from_secs(2);

/// A link, and where it leads.
struct Link {
    path: PathBuf,
    /// `None` if the caller may not know. Nothing then tells a folder from a file, or from nothing.
    target: Option<PathBuf>,
}

/// The targets of those links in the added folders that lead to the current folder, or above it.
pub fn leading_here(context: Context, added: &[Scope]) -> Vec<Scope> {
    let is_beyond = |here: &PathBuf| !is_inside(here, added) && here.parent().is_some();
    let Some(here) = paths::current_folder().filter(is_beyond) else { return Vec::new() };
    let mut targets = Vec::from_iter(way_to(&here, added, context.resolver));
    if targets.is_empty() {
        let mut search = search_for_links(added, context);
        // A link that was just made counts, even where no watcher reports it.
        search.wait_limits = WaitLimits {
            indexing: Some(SCOPE_TIME / 2),
            checking: BRIEF_WAIT,
            ..WaitLimits::default()
        };
        let links = links_out(context, &search, SCOPE_TIME, false);
        targets.extend(links.into_iter().filter_map(|link| link.target));
    }
    targets.retain(|target| paths::lies_in(&here, target));
    targets.iter().map(|target| scope_at(target.as_path())).collect()
}

/// The notes on the linked folders in `searched` that an empty answer does not cover.
pub fn notes_on_empty_answer(context: Context, searched: &[Scope]) -> Vec<String> {
    let mut search = search_for_links(searched, context);
    let mut links = links_out(context, &search, NOTE_TIME, false);
    if links.is_empty() {
        search.filter = Filter::Flags(Flags::LINK | Flags::VENDORED);
        search.page.limit = Some(MAX_VENDORED_LINKS);
        links = links_out(context, &search, NOTE_TIME, false);
        links.retain(|link| link.target.is_some());
    }
    notes(&links, context.resolver.policy.roots.is_some())
}

/// The same for the added folders, or only for the one that holds `folder`. Starts no daemon.
pub fn notes_on_added(
    context: Context,
    roots: &[RootStatus],
    folder: Option<&RawPath>,
) -> Vec<String> {
    let added = added(context.resolver, context.backends.index.added_roots());
    let mut links = Vec::new();
    for at in added.iter().filter(|at| folder.is_none_or(|it| it.below(&at.path).is_some())) {
        let is_loaded = roots.iter().any(|root| root.loaded && at.path.below(&root.path).is_some());
        let search = search_for_links(std::slice::from_ref(at), context);
        links.extend(links_out(context, &search, NOTE_TIME, !is_loaded));
    }
    links.retain(|link| link.target.as_ref().is_some_and(|to| !is_inside(to, &added)));
    notes(&links, false)
}

/// Those of the links that `search` finds which may lead to a folder outside its scopes.
fn links_out(context: Context, search: &Search, time: Duration, as_saved: bool) -> Vec<Link> {
    let (mut rows, cancel) = (Vec::new(), &context.cancel().within(time));
    // Everything would read every entry's attributes from the disk.
    if !search.scopes.is_empty()
        && let Ok(Route::Index(index)) = context.backends.route(search, cancel)
    {
        // The answer itself reports whatever is wrong with the backend.
        let _ = match as_saved {
            true => index.search_saved(search, cancel, &mut rows),
            false => index.search(search, cancel, &mut rows),
        };
    }
    let cancel = &context.cancel().within(FOLLOW_TIME);
    let mounts = everfind_fs::mounts::remote_mounts();
    let follow = |row: &Row| {
        let is_remote = mounts.iter().any(|mount| row.path.below(mount).is_some());
        follow(row.path.to_path(), is_remote, &search.scopes, context.until(cancel).resolver)
    };
    rows.iter().take_while(|_| cancel.check().is_ok()).filter_map(follow).collect()
}

fn search_for_links(searched: &[Scope], context: Context) -> Search {
    let filter = Filter::All(vec![Filter::Flags(Flags::LINK), !Filter::Flags(Flags::VENDORED)]);
    Search {
        sort: Sort { key: SortKey::Relevance, descending: false },
        page: Page { offset: 0, limit: Some(MAX_LINKS) },
        wait_limits: WaitLimits::unchecked(BRIEF_WAIT),
        ..context.search(searched, filter)
    }
}

/// The link at `path`, if it may lead to a folder that a search of `searched` does not reach.
fn follow(path: PathBuf, is_remote: bool, searched: &[Scope], resolver: Resolver) -> Option<Link> {
    let found = if is_remote {
        resolver.resolve(&path).ok()?
    } else {
        // Most links stay inside. If their way leaves through another link, that one is found.
        if is_inside(&written_target(&path)?, searched) {
            return None;
        }
        paths::locate(&path, &resolver.policy.deny)
    };
    if !resolver.is_in_roots(&found.path) {
        return Some(Link { path, target: None });
    }
    // What lies on a mount that may hang is taken for a folder, unasked.
    let is_folder = matches!(found.kind, PlaceKind::Folder | PlaceKind::Remote(_));
    // A link to a folder above, such as Wine's `z:` to `/`, was not made to keep files behind it.
    let leads_up = paths::lies_in(&path, &found.path);
    (is_folder && !leads_up && !is_inside(&found.path, searched))
        .then_some(Link { path, target: Some(found.path) })
}

/// Where a link would lead if there were no other links on the way.
fn written_target(link: &Path) -> Option<PathBuf> {
    let mut target = link.parent()?.to_owned();
    for part in dunce::simplified(&link.read_link().ok()?).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = target.pop(),
            _ => target.push(part),
        }
    }
    Some(target)
}

/// The target of the link through which the shell came to `here` from an added folder. Unlike the
/// index, `PWD` also knows of links in excluded folders, and of links behind links.
fn way_to(here: &Path, added: &[Scope], resolver: Resolver) -> Option<PathBuf> {
    let typed = PathBuf::from(resolver.environment.variable("PWD")?);
    if !typed.is_absolute() || typed == here {
        return None;
    }
    let locate = |path| paths::locate(path, &Rules::default());
    let way: Vec<Place> = typed.ancestors().map(locate).collect();
    let last_inside = way.iter().position(|step| is_inside(&step.path, added))?;
    let mut behind = way[..last_inside].iter().rev().map(|step| &step.path);
    let target = behind
        .find(|at| paths::lies_in(here, at) && !paths::lies_in(&way[last_inside].path, at))?;
    (way[0].path == here && resolver.check_not_denied(target).is_ok()).then(|| target.clone())
}

pub(super) fn is_inside(path: &Path, folders: &[Scope]) -> bool {
    let path = RawPath::from(path);
    folders.iter().any(|folder| path.below(&folder.path).is_some())
}

fn notes(links: &[Link], has_roots: bool) -> Vec<String> {
    let named =
        |link: &Link| Some(format!("{} -> {}", shown(&link.path), shown(link.target.as_ref()?)));
    let folders: Vec<_> = links.iter().filter_map(named).collect();
    let closed: Vec<_> = links.iter().filter(|link| link.target.is_none()).collect();
    let remedy = match has_roots {
        true => "give it as `scope`",
        false => "give it to `--in`, or run `everfind index add` on it",
    };
    let mut notes = Vec::new();
    if !folders.is_empty() {
        let folders = first_few(folders);
        notes.push(format!("Linked folders are not searched: {folders}. To search one, {remedy}."));
    }
    if !closed.is_empty() {
        let links = first_few(closed.iter().map(|link| shown(&link.path)).collect());
        notes.push(format!(
            "Links that lead out of the allowed roots are not followed: {links}. Only the user \
             can allow one, with another `--root`."
        ));
    }
    notes
}

/// It gives no number, since not every link may have been looked at.
fn first_few(names: Vec<String>) -> String {
    match names.split_at_checked(MAX_NAMED) {
        Some((first, [_, ..])) => format!("{} and others", first.join(", ")),
        _ => names.join(", "),
    }
}
