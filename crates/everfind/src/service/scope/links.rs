//! Links that lead out of the folders that are searched. The index lists them, and enters none.
//!
//! Such a link widens only the command line's default scope, and only to where the user stands.
//! The others are named, so that an empty answer does not pass for one about the linked folders.

use std::env;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use everfind_query::{Backend, Filter, Flags, Page, RawPath, Rules, Scope, Search, WaitLimits};
use everfind_query::{CancelToken, Row, Sort, SortKey};

use super::{Scopes, scope};
use crate::backends::{Saved, Status};
use crate::escape::shown;
use crate::place::{self, Kind, Place};
use crate::service::Service;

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

impl Service {
    /// The targets of those links in the added folders that lead to the current folder, or above it.
    pub(super) fn linked_to_here(&self, added: &[Scope], scopes: &Scopes) -> Vec<Scope> {
        let here = env::current_dir().ok().map(|here| place::resolved(dunce::simplified(&here)));
        let is_beyond = |here: &PathBuf| !is_inside(here, added) && here.parent().is_some();
        let Some(here) = here.filter(is_beyond) else { return Vec::new() };
        let mut targets = Vec::from_iter(way_to(&here, added, scopes));
        if targets.is_empty() {
            let mut search = search_for_links(added, scopes);
            // A link that was just made counts, even where no watcher reports it.
            search.wait_limits =
                WaitLimits { indexing: Some(SCOPE_TIME / 2), checking: BRIEF_WAIT };
            let links = self.links_out(&self.backends, &search, SCOPE_TIME, scopes);
            targets.extend(links.into_iter().filter_map(|link| link.target));
        }
        targets.retain(|target| place::lies_in(&here, target));
        targets.iter().map(|target| scope(target.as_path().into())).collect()
    }

    /// The notes for an empty answer, on the linked folders in `searched` that it does not cover.
    pub(in crate::service) fn notes_on_links(
        &self,
        searched: &[Scope],
        cancel: &CancelToken,
    ) -> Vec<String> {
        // Everything_Mew's contract says when there are notes, and a list's links are elsewhere.
        if self.is_mew() || self.list.is_some() {
            return Vec::new();
        }
        let Ok(settings) = self.settings() else { return Vec::new() };
        let scopes = &self.scopes(&settings, cancel);
        let mut search = search_for_links(searched, scopes);
        let mut links = self.links_out(&self.backends, &search, NOTE_TIME, scopes);
        if links.is_empty() {
            search.filter = Filter::Flags(Flags::LINK | Flags::VENDORED);
            search.page.limit = Some(MAX_VENDORED_LINKS);
            links = self.links_out(&self.backends, &search, NOTE_TIME, scopes);
            links.retain(|link| link.target.is_some());
        }
        notes(&links, self.policy.is_for_tools())
    }

    /// The same for the added folders, or only for the one that holds `folder`. Starts no daemon.
    pub fn notes_on_added_links(&self, status: &Status, folder: Option<&RawPath>) -> Vec<String> {
        let (Ok(settings), cancel) = (self.settings(), &CancelToken::default()) else {
            return Vec::new();
        };
        let scopes = &self.scopes(&settings, cancel);
        let added = scopes.added(self.backends.added_roots());
        let is_loaded = |at: &Scope| {
            status.index.roots.iter().any(|root| root.loaded && at.path.below(&root.path).is_some())
        };
        let mut links = Vec::new();
        for at in added.iter().filter(|at| folder.is_none_or(|it| it.below(&at.path).is_some())) {
            let backend: &dyn Backend =
                if is_loaded(at) { &self.backends } else { &Saved(&self.backends) };
            let search = search_for_links(std::slice::from_ref(at), scopes);
            links.extend(self.links_out(backend, &search, NOTE_TIME, scopes));
        }
        links.retain(|link| link.target.as_ref().is_some_and(|to| !is_inside(to, &added)));
        notes(&links, false)
    }

    /// Those of the links that `search` finds which may lead to a folder outside its scopes.
    fn links_out(
        &self,
        backend: &dyn Backend,
        search: &Search,
        time: Duration,
        scopes: &Scopes,
    ) -> Vec<Link> {
        let (mut rows, cancel) = (Vec::new(), &scopes.cancel.within(time));
        // Everything would read every entry's attributes from the disk.
        if !search.scopes.is_empty()
            && self.backends.everything_answers(search, cancel) == Ok(false)
        {
            // The answer itself reports whatever is wrong with the backend.
            let _ = backend.search(search, cancel, &mut rows);
        }
        let scopes = &Scopes { cancel: &scopes.cancel.within(FOLLOW_TIME), ..*scopes };
        let mounts = everfind_fs::mounts::remote_mounts();
        let in_time = rows.iter().take_while(|_| scopes.cancel.check().is_ok());
        let follow = |row: &Row| {
            let is_remote = mounts.iter().any(|mount| row.path.below(mount).is_some());
            follow(row.path.to_path(), is_remote, &search.scopes, scopes)
        };
        in_time.filter_map(follow).collect()
    }
}

fn search_for_links(searched: &[Scope], scopes: &Scopes) -> Search {
    Search {
        scopes: searched.to_vec(),
        denied: scopes.settings.denied.clone(),
        excluded: scopes.settings.excluded.clone(),
        filter: Filter::All(vec![Filter::Flags(Flags::LINK), !Filter::Flags(Flags::VENDORED)]),
        sort: Sort { key: SortKey::Relevance, descending: false },
        page: Page { offset: 0, limit: Some(MAX_LINKS) },
        wait_limits: WaitLimits { indexing: Some(BRIEF_WAIT), checking: Duration::ZERO },
        ..Search::default()
    }
}

/// The link at `path`, if it may lead to a folder that a search of `searched` does not reach.
fn follow(path: PathBuf, is_remote: bool, searched: &[Scope], scopes: &Scopes) -> Option<Link> {
    let found = if is_remote {
        scopes.resolve(&path).ok()?
    } else {
        // Most links stay inside. If their way leaves through another link, that one is found.
        if is_inside(&written_target(&path)?, searched) {
            return None;
        }
        place::locate(&path, &scopes.settings.deny)
    };
    if !scopes.is_allowed(&found.path) {
        return Some(Link { path, target: None });
    }
    // What lies on a mount that may hang is taken for a folder, unasked.
    let is_folder = matches!(found.kind, Kind::Folder | Kind::Remote(_));
    // A link to a folder above, such as Wine's `z:` to `/`, was not made to keep files behind it.
    let leads_up = place::lies_in(&path, &found.path);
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
fn way_to(here: &Path, added: &[Scope], scopes: &Scopes) -> Option<PathBuf> {
    let typed = PathBuf::from(env::var_os("PWD")?);
    if !typed.is_absolute() || typed == here {
        return None;
    }
    let locate = |path| place::locate(path, &Rules::default());
    let way: Vec<Place> = typed.ancestors().map(locate).collect();
    let last_inside = way.iter().position(|step| is_inside(&step.path, added))?;
    let mut behind = way[..last_inside].iter().rev().map(|step| &step.path);
    let target = behind
        .find(|at| place::lies_in(here, at) && !place::lies_in(&way[last_inside].path, at))?;
    (way[0].path == here && scopes.refuse_if_denied(target).is_ok()).then(|| target.clone())
}

fn is_inside(path: &Path, folders: &[Scope]) -> bool {
    let path = RawPath::from(path);
    folders.iter().any(|folder| path.below(&folder.path).is_some())
}

fn notes(links: &[Link], is_for_tools: bool) -> Vec<String> {
    let named =
        |link: &Link| Some(format!("{} -> {}", shown(&link.path), shown(link.target.as_ref()?)));
    let folders: Vec<_> = links.iter().filter_map(named).collect();
    let closed: Vec<_> = links.iter().filter(|link| link.target.is_none()).collect();
    let remedy = match is_for_tools {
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
