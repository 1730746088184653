//! Scopes that lie in one another, so that each entry is found once.

use std::io::ErrorKind;
use std::path::Path;

use everfind_fs::mounts;
use everfind_fs::skipped::is_skipped;
use everfind_query::{PathRule, RawPath, Rules, Scope};

/// The scopes less those that a search of another reaches.
pub fn outermost(scopes: Vec<Scope>, exclude: &Rules) -> Vec<Scope> {
    Scope::drop_nested(scopes, |inner, outer| {
        let (root, mounts) = (outer, mounts::current());
        let (inner, outer) = (inner.to_path(), outer.to_path());
        let mut way = inner.ancestors().take_while(|at| at.starts_with(&outer) && *at != outer);
        let mut above = inner.ancestors().skip(1).take_while(|at| at.starts_with(&outer));
        exclusion(exclude, &inner, Some(&outer)).is_some()
            || way.any(|folder| is_skipped(&mounts, root, &folder.into()))
            || above.any(is_unlistable)
    })
}

/// The rule that keeps a search of `root` from reaching `path`. None applies to the root itself.
pub fn exclusion<'a>(rules: &'a Rules, path: &Path, root: Option<&Path>) -> Option<&'a PathRule> {
    let below_root = path.ancestors().take_while(|above| Some(*above) != root);
    below_root.map(RawPath::from).find_map(|at| rules.matching(at.as_bytes(), at.name()))
}

/// Whether this user may not list a folder. A mount that may hang is not asked.
pub fn is_unlistable(folder: &Path) -> bool {
    mounts::remote_mount(folder).is_none()
        && folder.read_dir().is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}
