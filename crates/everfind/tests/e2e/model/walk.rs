//! What a plain walk finds below a scope.

use std::fs::{self, FileType};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::SystemTime;

use super::text::Spelling;

/// Deny rules, each of which names the last components of a path.
pub const DENIABLE: [&str; 4] = ["lib", "*.log", "x1*", "src/*"];

pub struct Entry {
    /// Absolute, with `/`.
    pub path: String,
    pub name: String,
    pub parent: String,
    pub depth: i64,
    pub is_folder: bool,
    /// A folder that holds only denied entries.
    pub only_looks_empty: bool,
    pub size: i64,
    pub modified: i64,
    pub letters: String,
    pub is_ignored: bool,
    pub is_vendored: bool,
    pub content: String,
}

impl Entry {
    /// The stem and the extension.
    pub fn parts(&self) -> (&str, &str) {
        self.name.rsplit_once('.').filter(|_| !self.is_folder).unwrap_or((&self.name, ""))
    }

    pub fn lies_in(&self, folder: &str) -> bool {
        self.path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
    }
}

pub struct Walk(Vec<Entry>);

/// What a folder passes down to its children.
#[derive(Clone, Default)]
struct Above {
    ignore_rules: String,
    is_ignored: bool,
    is_vendored: bool,
}

pub fn slashed(path: &Path) -> String {
    path.to_str().unwrap().replace(MAIN_SEPARATOR, "/")
}

impl Walk {
    pub fn new(root: &Path, scope: &Path, denied: &[&str]) -> Walk {
        let mut walk = Walk(Vec::new());
        walk.enter(root, scope, Above::default(), denied);
        let scope = slashed(scope);
        walk.0.retain(|entry| entry.lies_in(&scope));
        for entry in &mut walk.0 {
            entry.depth = entry.path[scope.len()..].matches('/').count() as i64;
        }
        walk
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Entry> {
        self.0.iter()
    }

    pub fn children(folder: &Path) -> Vec<(PathBuf, FileType)> {
        let listing = fs::read_dir(folder).unwrap().map(Result::unwrap);
        let mut children: Vec<_> =
            listing.map(|child| (child.path(), child.file_type().unwrap())).collect();
        children.sort_by(|a, b| a.0.cmp(&b.0));
        children
    }

    /// Returns the folder's size.
    fn enter(&mut self, folder: &Path, scope: &Path, mut above: Above, denied: &[&str]) -> i64 {
        above.is_ignored &= !scope.starts_with(folder);
        above.ignore_rules += &fs::read_to_string(folder.join(".gitignore")).unwrap_or_default();
        let mut total = 0;
        for (place, kind) in Walk::children(folder) {
            let path = slashed(&place);
            if denied.iter().any(|glob| Spelling::default().ends_path(glob, &path)) {
                continue;
            }
            let (parent, name) = path.rsplit_once('/').unwrap();
            let (metadata, is_folder) = (place.symlink_metadata().unwrap(), kind.is_dir());
            let rules = &above.ignore_rules;
            let here = Above {
                is_ignored: above.is_ignored
                    || name == ".git"
                    || (rules.contains("*.log") && name.ends_with(".log"))
                    || (rules.contains("out/") && name == "out" && is_folder),
                is_vendored: above.is_vendored
                    || folder.join("pyvenv.cfg").exists()
                    || folder.ends_with("node_modules"),
                ignore_rules: rules.clone(),
            };
            let letters = [
                ('R', metadata.permissions().readonly()),
                ('H', name.starts_with('.') && cfg!(unix)),
                ('D', is_folder),
                ('L', kind.is_symlink()),
            ];
            let modified = metadata.modified().unwrap().duration_since(SystemTime::UNIX_EPOCH);
            let entries_before = self.0.len();
            let size = if is_folder {
                self.enter(&place, scope, here.clone(), denied)
            } else {
                metadata.len() as i64
            };
            total += size;
            self.0.push(Entry {
                name: name.to_owned(),
                parent: parent.to_owned(),
                depth: 0,
                is_folder,
                only_looks_empty: is_folder
                    && self.0.len() == entries_before
                    && !Walk::children(&place).is_empty(),
                size,
                modified: modified.unwrap().as_micros() as i64,
                letters: letters.iter().filter(|letter| letter.1).map(|letter| letter.0).collect(),
                is_ignored: here.is_ignored,
                is_vendored: here.is_vendored,
                content: fs::read_to_string(&place).unwrap_or_default(),
                path,
            });
        }
        total
    }
}
