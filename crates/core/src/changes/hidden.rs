//! Tells changes of the disk from entries that only left or entered the index: those that became
//! unreadable or excluded or ceased to be, and those that a mount covers or shows.

use std::collections::{HashMap, HashSet};

use everfind_live::{Difference, HIDING, History, Marks};
use everfind_query::{Flags, Meta, Micros, RawPath, Scope, Warning};

/// Drops what only left or entered the index, and the scopes themselves, and warns of it.
pub fn drop_hidden(history: &mut History, scopes: &[Scope], since: Micros) {
    let has = |side: Option<Meta>, flags| side.is_some_and(|meta| meta.flags.intersects(flags));
    let hiding = history.differences.iter().filter_map(|(path, it)| Some((path, it.after?)));
    let hiding = hiding.filter(|(_, now)| now.flags.intersects(HIDING) && now.identity.is_unique());
    let hiding: HashMap<_, _> =
        hiding.map(|(path, now)| (now.identity, (path, now.flags))).collect();
    // The old paths of what was renamed, and is hidden under its new name.
    let mut moved = HashMap::new();
    let [mut hidden, mut revealed, mut mounts] = [(); 3].map(|()| HashSet::new());
    for (path, Difference { before, after, marks, .. }) in &history.differences {
        let set = match (has(*before, HIDING), has(*after, HIDING)) {
            _ if marks.contains(Marks::MOUNT) => &mut mounts,
            (false, true) if before.is_some() => &mut hidden,
            (true, false) if after.is_some() => &mut revealed,
            (false, false) if after.is_none() => {
                if let Some(&(new, flags)) = before.and_then(|was| hiding.get(&was.identity)) {
                    let is_excluded = flags.contains(Flags::EXCLUDED);
                    moved.insert(path.clone(), is_excluded);
                    hidden.insert(if is_excluded { path } else { new }.clone());
                }
                continue;
            }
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
                // The rename itself is listed, unless the new name is excluded.
                moved.get(path) == Some(&true)
                    || path.ancestors().skip(1).any(|it| moved.contains_key(it))
                    || (is_compared && (lies_in(&hidden) || lies_in(&mounts)))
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
