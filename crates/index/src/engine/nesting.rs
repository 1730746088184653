//! Subtrees that lie inside other subtrees, as a remote mount does. Together they are one tree.

use std::cmp::Reverse;
use std::sync::Arc;

use everfind_query::{CancelToken, Error, PathRule, RawPath};

use super::view::{Matches, Subtree, View};
use super::visible;
use crate::ROOT;

/// A view of each subtree, which knows the views that are mounted in it.
pub fn views<'a>(
    subtrees: &[Subtree<'a>],
    denied: &[PathRule],
    cancel: &'a CancelToken,
) -> Result<Vec<Arc<View<'a>>>, Error> {
    let views = subtrees.iter().map(|&subtree| visible::view(subtree, denied, cancel));
    let mut views = views.collect::<Result<Vec<_>, _>>()?;
    views.sort_by_key(|view| Reverse(view.folder_path.0.len()));
    let (mut linked, mut mounts) = (Vec::new(), Vec::<Arc<View>>::new());
    for mut view in views {
        mounts.retain(|mount| {
            let inside = mount.folder_path.below(view.index.root());
            let point = inside.and_then(|rest| view.index.find(rest));
            let is_here = |&id: &_| mount.scope == view.scope && view.visible.contains(id);
            let Some(point) = point.filter(is_here) else { return true };
            view.mounts.push((point, mount.clone()));
            false
        });
        let view = Arc::new(view);
        if view.folder_path != *view.scope {
            mounts.push(view.clone());
        }
        linked.push(view);
    }
    Ok(linked)
}

/// `outermost:`: drops the matches that lie in a matching folder of any subtree.
pub fn keep_outermost(all: &mut [Matches]) {
    let is_covered =
        |inner: &Matches| all.iter().any(|outer| covers(outer, &inner.view.folder_path));
    let covered: Vec<_> = all.iter().map(is_covered).collect();
    for (Matches { view, set }, is_covered) in all.iter_mut().zip(covered) {
        if is_covered {
            *set = set.empty_like();
        } else {
            set.subtract(&view.below(&view.only_folders(set)));
        }
    }
}

/// Whether `folder`, or a folder above it, is among the matches.
fn covers(Matches { view, set }: &Matches, folder: &RawPath) -> bool {
    let inside = folder.below(&view.folder_path).and_then(|_| folder.below(view.index.root()));
    let names = inside.unwrap_or_default().split(|&byte| byte == RawPath::SEPARATOR);
    let mut ancestors = names.scan(ROOT, |id, name| {
        *id = view.index.child(*id, name)?;
        Some(*id)
    });
    ancestors.any(|id| set.contains(id))
}
