//! Scopes that lie in one another, so that each entry is found once.

use std::cell::LazyCell;
use std::io::ErrorKind;
use std::path::Path;

use everfind_query::{PathRule, RawPath, Rules, Scope};

use super::Scopes;

impl Scopes<'_> {
    /// The scopes less those that a search of another reaches.
    pub(super) fn merged(&self, mut scopes: Vec<Scope>) -> Vec<Scope> {
        let excluded = LazyCell::new(|| Rules::new(&self.settings.excluded).unwrap_or_default());
        let is_cut_off = |inner: &RawPath, outer: &RawPath| {
            let (inner, outer) = (inner.to_path(), outer.to_path());
            let mut above = inner.ancestors().skip(1).take_while(|at| at.starts_with(&outer));
            exclusion(&excluded, &inner, Some(&outer)).is_some() || above.any(is_unlistable)
        };
        scopes.sort_by_cached_key(|scope| scope.path.to_path());
        let mut kept = Vec::<Scope>::new();
        for scope in scopes {
            let outer = kept.iter().rfind(|outer| scope.path.below(&outer.path).is_some());
            if outer.is_none_or(|outer| is_cut_off(&scope.path, &outer.path)) {
                kept.push(scope);
            }
        }
        kept
    }
}

/// The rule that keeps a search of `root` from reaching `path`. None applies to the root itself.
pub fn exclusion<'a>(rules: &'a Rules, path: &Path, root: Option<&Path>) -> Option<&'a PathRule> {
    let below_root = path.ancestors().take_while(|above| Some(*above) != root);
    below_root.map(RawPath::from).find_map(|at| rules.matching(at.as_bytes(), at.name()))
}

fn is_unlistable(folder: &Path) -> bool {
    everfind_fs::mounts::remote_mount(folder).is_none()
        && folder.read_dir().is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}
