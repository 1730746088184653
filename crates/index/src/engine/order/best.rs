//! Spares most matches of a broad query their ranking, which reads each one's name and path.

use everfind_query::{Error, Property, Ranking, Search, SortKey};

use super::top_k;
use crate::engine::set::EntrySet;
use crate::engine::terms::{flags, names, numbers};
use crate::engine::view::View;

/// With up to this many matches for each row that is wanted, all are ranked.
const MAX_UNPRUNED: usize = 16;

/// A subset of `matches` that includes the first `wanted`: the smallest of the ranking's leading
/// tiers that fills the page, and the picked entries, which may come from any.
pub fn candidates(
    view: &View,
    matches: &EntrySet,
    (search, ranking): (&Search, &Ranking),
    wanted: usize,
) -> Result<EntrySet, Error> {
    let mut first = matches.clone();
    // Below a mount, a hidden folder may lie above the whole view.
    if search.sort.descending
        || !ranking.has_tiers()
        || view.folder_path != *view.scope
        || matches.count() <= wanted.saturating_mul(MAX_UNPRUNED)
    {
        return Ok(first);
    }
    let mut picked = matches.empty_like();
    for pick in &search.activity.picks {
        let id = pick.path.below(view.index.root()).and_then(|path| view.index.find(path));
        id.into_iter().filter(|&id| matches.contains(id)).for_each(|id| picked.put(id, true));
    }
    first.subtract(&picked);
    narrow(view, &mut first, ranking, wanted)?;
    first.union_with(&picked);
    Ok(first)
}

fn narrow(view: &View, set: &mut EntrySet, ranking: &Ranking, wanted: usize) -> Result<(), Error> {
    let keep = |set: &mut EntrySet, tier: EntrySet| {
        let is_enough = tier.count() >= wanted;
        if is_enough {
            *set = tier;
        }
        is_enough
    };
    if !keep(set, flags::in_project(view, set))
        || !keep(set, set.without(&in_hidden_folders(view)?))
    {
        return Ok(());
    }
    if let Some(prefix) = ranking.first_prefix() {
        let mut tier = names::starting_with(view, set, prefix)?;
        view.retain(&mut tier, || (), |(), id| ranking.has_first_prefix(view.index.name(id)))?;
        keep(set, tier);
    } else if let Some(latest) = ranking.by_time_until() {
        let [_, mut files] = view.by_kind(set.without(&names::starting_with(view, set, ".")?));
        numbers::narrow_by_number(view, &mut files, Property::Modified, &(1000..=latest))?;
        if let Some(newest) = top_k::first_by_column(view, &files, &SortKey::Modified, wanted, true)
        {
            let mut times: Vec<_> = newest.iter().map(|id| view.index.modified(id)).collect();
            let last = times.len().saturating_sub(wanted);
            let oldest = *times.select_nth_unstable(last).1;
            // A rank does not tell apart the times within one millisecond.
            let times = oldest - oldest % 1000..=latest;
            numbers::narrow_by_number(view, &mut files, Property::Modified, &times)?;
        }
        keep(set, files);
    }
    Ok(())
}

fn in_hidden_folders(view: &View) -> Result<EntrySet, Error> {
    let folders = view.folders();
    let mut hidden = names::starting_with(view, &folders, ".")?;
    for name in Ranking::DATA_FOLDERS {
        let id = view.index.child(view.folder, name).filter(|&id| folders.contains(id));
        id.into_iter().for_each(|id| hidden.put(id, true));
    }
    Ok(view.below(&hidden))
}
