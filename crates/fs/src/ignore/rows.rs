//! Classifies rows that came from another index than ours, by the same rules.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use everfind_query::{CancelToken, Error, RawPath, Row, Search};

use super::repositories::Repositories;
use super::stack::{IgnoreStack, VENDOR_TAGS};

/// Sets the flags `IGNORED` and `VENDORED` on the rows of a search. Each folder above one is looked
/// into once.
pub fn classify_rows(rows: &mut [Row], search: &Search, cancel: &CancelToken) -> Result<(), Error> {
    let repositories = Repositories::new((*search.git).clone());
    let in_scope = |scope: &RawPath| {
        let path = scope.to_path();
        let entries = fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            (entry.file_name().into_encoded_bytes(), is_folder)
        });
        let stack = IgnoreStack::above(&repositories, scope, scope).enter_on_disk(&path);
        (path, stack.for_scope(scope, entries))
    };
    let known = search.scopes.iter().map(|scope| in_scope(&scope.path)).collect();
    let top = IgnoreStack::new(&repositories, &RawPath::default());
    classify_with(rows, &top, known, cancel, IgnoreStack::enter_on_disk)
}

/// The same for all the rows of a tree that is elsewhere, by their names alone.
pub fn classify_listed_rows(rows: &mut [Row], cancel: &CancelToken) -> Result<(), Error> {
    let tags = rows.iter().filter(|row| VENDOR_TAGS.contains(&row.path.name()));
    let tags: HashSet<RawPath> = tags.map(|row| row.path.clone()).collect();
    let top = IgnoreStack::new(&Repositories::new(Default::default()), &RawPath::default());
    classify_with(rows, &top, HashMap::new(), cancel, |stack, folder| {
        let folder = RawPath::from(folder);
        stack.enter(&folder, &folder, |name| tags.contains(&folder.join(name)))
    })
}

fn classify_with(
    rows: &mut [Row],
    top: &IgnoreStack,
    mut known: HashMap<PathBuf, IgnoreStack>,
    cancel: &CancelToken,
    enter: impl Fn(&IgnoreStack, &Path) -> IgnoreStack,
) -> Result<(), Error> {
    for siblings in rows.chunk_by_mut(|a, b| a.path.split().0 == b.path.split().0) {
        let path = siblings[0].path.to_path();
        let new: Vec<&Path> =
            path.ancestors().skip(1).take_while(|at| !known.contains_key(*at)).collect();
        let mut stack = path.ancestors().nth(new.len() + 1).map_or(top, |at| &known[at]).clone();
        for folder in new.into_iter().rev() {
            cancel.check()?;
            stack = enter(&stack, folder);
            known.insert(folder.to_owned(), stack.clone());
        }
        for row in siblings {
            row.flags |=
                stack.flags_of(row.path.as_bytes(), row.path.name(), row.flags.is_folder());
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use everfind_query::{Flags, Scope};

    use super::*;

    #[test]
    fn rows_get_the_flags_that_the_index_would_give_them() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        fs::create_dir(root.join(".git")).unwrap();
        fs::write(root.join(".git/HEAD"), "ref: refs/heads/main\n").unwrap();
        fs::write(root.join(".gitignore"), "*.log\nout/\n").unwrap();
        let expected = [
            ("src/a.rs", Flags::empty()),
            ("src/a.log", Flags::IGNORED),
            ("out/deep/a.rs", Flags::IGNORED),
            ("web/node_modules/a.js", Flags::VENDORED),
        ];
        let row = |path: &str| {
            let path: PathBuf = root.join(path).components().collect();
            Row { path: RawPath::from(path.as_path()), ..Row::default() }
        };
        let mut rows = expected.map(|(path, _)| row(path));

        classify_rows(&mut rows, &Search::default(), &CancelToken::default()).unwrap();

        assert_eq!(rows.map(|row| row.flags), expected.map(|(_, flags)| flags));

        let scopes = vec![Scope { path: row("out").path, identity: None }];
        let mut rows = ["out/deep/a.rs", "out/a.log"].map(row);
        classify_rows(&mut rows, &Search { scopes, ..Search::default() }, &CancelToken::default())
            .unwrap();
        assert_eq!(rows.map(|row| row.flags), [Flags::empty(), Flags::IGNORED]);
    }
}
