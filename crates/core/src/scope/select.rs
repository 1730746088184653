//! Selects the scopes of a request: those that it names, or else the default of whoever asks.

use everfind_query::escape::{clipped, list};
use everfind_query::{Filter, Scope};

use super::named::{added, named, named_or, scope_at};
use super::nesting::outermost;
use super::{content_guard, links, unplugged};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::paths;
use crate::profile::DefaultScope;
use crate::request::Request;

/// Where a request is answered, and what to say of that.
#[derive(Default)]
pub struct Selection {
    /// Empty means all that the backend has.
    pub scopes: Vec<Scope>,
    /// The condition that keeps the search out of their subfolders, and the note that says so.
    pub guard: Option<(Filter, String)>,
    /// Why some roots are not among the scopes.
    pub skipped: Vec<Error>,
    /// Keeps an empty answer from passing for one about the whole disk.
    pub note_if_empty: Option<String>,
}

pub fn select(context: Context, request: &Request) -> Result<Selection> {
    let resolver = context.resolver;
    let guarded = content_guard::folders(resolver, request)?;
    let typed = guarded.as_ref().unwrap_or(&request.scopes);
    if context.file_list.is_some() {
        Ok(Selection::default())
    } else if !typed.is_empty() {
        let scopes = match request.keeps_missing_scopes {
            true => named_or(resolver, typed, |missing| vec![scope_at(missing)]),
            false => unplugged::named_or_saved(context, typed),
        }?;
        let guard =
            guarded.and_then(|_| content_guard::top_level_only(&scopes, resolver.environment));
        Ok(Selection { scopes, guard, ..Selection::default() })
    } else if resolver.policy.roots.is_some() {
        all_roots(context)
    } else {
        default_scope(context)
    }
}

fn all_roots(context: Context) -> Result<Selection> {
    let (mut scopes, mut skipped) = (Vec::new(), Vec::new());
    for root in context.resolver.searchable_roots()? {
        match root {
            Ok(root) => scopes.push(scope_at(root.path.as_path())),
            Err(error) => skipped.push(error),
        }
    }
    if scopes.is_empty() {
        return Err(skipped.swap_remove(0));
    }
    let scopes = outermost(scopes, &context.resolver.policy.exclude);
    Ok(Selection { scopes, skipped, ..Selection::default() })
}

fn default_scope(context: Context) -> Result<Selection> {
    let Context { resolver, backends, .. } = context;
    let mut selection = Selection::default();
    match &context.profile.default_scope {
        DefaultScope::Everywhere(_) if backends.everything_runs() => {}
        DefaultScope::Everywhere(folders) if !folders.is_empty() => {
            selection.scopes = named(resolver, folders)?;
            let folders = first_few(&selection.scopes);
            let note = format!("Searched only {folders}; name a folder to look elsewhere.");
            selection.note_if_empty = Some(note);
        }
        default => match added(resolver, backends.index.added_roots()) {
            none if none.is_empty() => selection.scopes = named(resolver, &[".".into()])?,
            mut scopes => {
                scopes.extend(links::leading_here(context, &scopes));
                selection.scopes = outermost(scopes, &resolver.policy.exclude);
                if matches!(default, DefaultScope::Added) {
                    selection.note_if_empty = note_on_current_folder(&selection.scopes);
                }
            }
        },
    }
    Ok(selection)
}

/// Whoever stands outside the added folders may expect to search where they are.
fn note_on_current_folder(scopes: &[Scope]) -> Option<String> {
    (!links::is_inside(&paths::current_folder()?, scopes)).then(|| {
        let folders = first_few(scopes);
        format!("Searched only {folders}; to search the current folder, write `--in .`.")
    })
}

fn first_few(scopes: &[Scope]) -> String {
    list(scopes.iter().map(|scope| clipped(scope.path.as_bytes())), 3)
}
