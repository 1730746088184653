//! Users of fd and find put the folders after the pattern, as in `search pdf .`.

use std::path::{Component, Path};

use everfind_core::escape::clipped;

use super::args::{QueryArgs, ScopeArgs};

/// Moves the query's last words to the scope, if they are spelled as paths and name folders. Returns
/// the first of them.
pub fn take(query: &mut QueryArgs, scope: &mut ScopeArgs) -> Option<String> {
    // The first word is the pattern, unless flags say what to find.
    take_after(usize::from(!query.filters.choose_files()), query, scope)
}

/// The same for a command that usually has no pattern.
pub fn take_all(query: &mut QueryArgs, scope: &mut ScopeArgs) {
    take_after(0, query, scope);
}

fn take_after(kept: usize, query: &mut QueryArgs, scope: &mut ScopeArgs) -> Option<String> {
    if !scope.is_default() {
        return None;
    }
    let words = &mut query.query;
    let folders = words.iter().rev().take_while(|word| is_folder_path(word)).count();
    let start = (words.len() - folders).max(kept);
    if start >= words.len() || words[..start].last().is_some_and(|word| needs_operand(word)) {
        return None;
    }
    let taken = words.split_off(start);
    // To fd, this pattern matches every name.
    if words[..] == ["."] {
        words.clear();
    }
    scope.scopes.extend(taken.iter().map(Into::into));
    taken.into_iter().next()
}

/// For a search that found nothing: the note on a last word that could be meant as a folder.
pub fn note(query: &QueryArgs, scope: &ScopeArgs) -> Option<String> {
    let is_after_pattern = query.query.len() > 1 || query.filters.choose_files();
    let word = query.query.last().filter(|_| is_after_pattern && scope.is_default())?;
    let (path, shown) = (Path::new(word), clipped(word.as_bytes()));
    if path.is_dir() {
        return Some(format!(
            "`{shown}` was read as part of the query. To look in that folder, write `--in {shown}`."
        ));
    }
    let is_glob = word.contains(['*', '?', '[', '{']);
    (is_spelled_as_path(path) && !is_glob && !path.exists())
        .then(|| format!("There is no folder `{shown}`, so that was read as part of the query."))
}

fn is_folder_path(word: &str) -> bool {
    is_spelled_as_path(Path::new(word)) && Path::new(word).is_dir()
}

fn is_spelled_as_path(path: &Path) -> bool {
    path.is_absolute()
        || matches!(path.components().next(), Some(Component::CurDir | Component::ParentDir))
}

fn needs_operand(word: &str) -> bool {
    word.ends_with(['|', '!', '<', '(']) || matches!(word, "OR" | "AND" | "NOT")
}
