//! Keeps the differences that the caller may see, and that are changes of the disk.
//!
//! This comes before renames are paired, so a move into a denied place is a deletion.

use std::collections::{HashMap, HashSet};

use everfind_live::{Difference, History, Marks};
use everfind_query::{Flags, Meta, Micros, RawPath, Rules, Scope, Warning};

/// An entry with one of these has nothing below it in the index, whatever the disk holds.
const HIDING: Flags =
    Flags::UNREADABLE.union(Flags::EXCLUDED).union(Flags::SKIPPED).union(Flags::REMOTE);

/// Drops the denied paths.
pub fn drop_denied(differences: &mut Vec<(RawPath, Difference)>, deny: &Rules) {
    if deny.is_empty() {
        return;
    }
    let mut folders = HashMap::<RawPath, bool>::new();
    differences.retain(|(path, _)| {
        let (folder, name) = path.split();
        let is_in_denied = folders.get(folder).copied().unwrap_or_else(|| {
            let is_denied = deny.covering(&folder.into()).is_some();
            folders.insert(folder.into(), is_denied);
            is_denied
        });
        !is_in_denied && deny.matching(path.as_bytes(), name).is_none()
    });
}

/// Drops what only left or entered the index, and the scopes themselves, and warns of it.
pub fn drop_hidden(history: &mut History, scopes: &[Scope], since: Micros) {
    let has = |side: Option<Meta>, flags| side.is_some_and(|meta| meta.flags.intersects(flags));
    let excluded = history.differences.iter().filter(|(_, it)| has(it.after, Flags::EXCLUDED));
    let excluded: HashSet<_> = excluded.filter_map(|(_, it)| Some(it.after?.identity)).collect();
    let [mut hidden, mut renamed, mut revealed, mut mounts] = [(); 4].map(|()| HashSet::new());
    for (path, Difference { before, after, marks, .. }) in &history.differences {
        let is_renamed =
            |meta: Meta| meta.identity.is_unique() && excluded.contains(&meta.identity);
        let set = match (has(*before, HIDING), has(*after, HIDING)) {
            _ if marks.contains(Marks::MOUNT) => &mut mounts,
            (false, true) if before.is_some() => &mut hidden,
            (true, false) if after.is_some() => &mut revealed,
            (false, false) if after.is_none() && before.is_some_and(is_renamed) => &mut renamed,
            _ => continue,
        };
        set.insert(path.clone());
    }

    history.differences.retain(|(path, Difference { before, after, marks, .. })| {
        let lies_in =
            |set: &HashSet<RawPath>| !set.is_empty() && path.ancestors().any(|it| set.contains(it));
        // What an event reported there did happen.
        let is_compared = marks.contains(Marks::APPROXIMATE);
        let is_spurious = match (before, after) {
            (_, None) => {
                lies_in(&renamed) || (is_compared && (lies_in(&hidden) || lies_in(&mounts)))
            }
            (None, Some(now)) if now.changed < since && lies_in(&revealed) => is_compared,
            _ => is_compared && lies_in(&mounts),
        };
        !is_spurious
            && !has(*before, Flags::EXCLUDED)
            && !has(*after, Flags::EXCLUDED)
            && !scopes.iter().any(|scope| scope.path.below(path).is_some())
    });

    history.is_whole &= revealed.is_empty() && mounts.is_empty();
    hidden.extend(renamed);
    let warnings = [(hidden, Warning::Hidden as fn(_, _) -> _), (revealed, Warning::Revealed)];
    for (paths, warning) in warnings.into_iter().filter(|(paths, _)| !paths.is_empty()) {
        let count = paths.len() as u64;
        history.summary.warnings.insert(0, warning(count, first_few(paths)));
    }
    first_few(mounts).into_iter().for_each(|point| history.summary.add(Warning::Remounted(point)));
}

fn first_few(paths: HashSet<RawPath>) -> Vec<RawPath> {
    let mut paths = Vec::from_iter(paths);
    paths.sort_unstable();
    paths.truncate(3);
    paths
}
