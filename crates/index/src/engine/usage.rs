//! `du`: the space that each child of a scope takes.
//!
//! A subtree is one range of ids, so this is one pass over one column. Only the entries that have
//! changed, or that have other names, are looked at one by one.

use everfind_query::{
    Error, Flags, Group, Identity, Measure, Micros, RawPath, Row, SearchSummary, Sink,
};
use hashbrown::{HashMap, HashSet};

use super::aggregate::child_of_scope;
use super::view::{Matches, View};
use crate::{Id, Meta};

const BLOCK_BYTES: u64 = 512;

/// Sends a row for each child of the scope, and returns their number and the scope's own group.
pub fn answer(
    all: &[Matches],
    measure: Measure,
    sink: &mut dyn Sink,
) -> Result<SearchSummary, Error> {
    let views = all.iter().map(|matches| &*matches.view);
    let Some(key) = views.clone().next().map(|view| view.scope.clone()) else {
        return Ok(SearchSummary::default());
    };
    let (tops, mounts): (Vec<_>, Vec<_>) = views.partition(|view| view.folder_path == *view.scope);
    let (mut rows, mut scope) = (Vec::new(), Group { key, count: 0, bytes: 0 });
    for view in tops.into_iter().chain(mounts) {
        view.cancel.check()?;
        let (children, mut total) = sum(view, measure);
        if view.folder_path == *view.scope {
            total = total.saturating_add(bytes(&view.index.meta(view.folder), measure));
            rows.extend(children.into_iter().map(|(id, bytes)| row(view, id, bytes)));
        } else {
            add_mount(&mut rows, child_of_scope(view.folder_path.as_bytes(), view.scope), total);
        }
        scope.count += view.visible.count() as u64;
        scope.bytes = scope.bytes.saturating_add(total);
    }
    let _ = rows.iter().try_for_each(|row| sink.row(row));
    Ok(SearchSummary { total: rows.len() as u64, groups: vec![scope], ..SearchSummary::default() })
}

fn row(view: &View, id: Id, bytes: u64) -> Row {
    let (path, meta) = (view.folder_path.join(view.index.name(id)), view.index.meta(id));
    let (size, modified) = (Some(bytes), meta.known_time());
    Row { path, flags: meta.flags, depth: 1, size, modified, ..Row::default() }
}

/// The folder above an unplugged drive may have gone with it.
fn add_mount(rows: &mut Vec<Row>, child: &[u8], bytes: u64) {
    let at = rows.iter().position(|row| row.path.as_bytes() == child).unwrap_or_else(|| {
        rows.push(Row {
            path: RawPath::from(child),
            flags: Flags::FOLDER,
            depth: 1,
            ..Row::default()
        });
        rows.len() - 1
    });
    rows[at].size = Some(rows[at].size.unwrap_or_default().saturating_add(bytes));
}

fn bytes(meta: &Meta, measure: Measure) -> u64 {
    match measure {
        // An index in format 1 has no blocks, and that of an unplugged drive cannot get them.
        Measure::Allocated if meta.changed == Meta::UNKNOWN_TIME && meta.blocks == 0 => {
            bytes(meta, Measure::Apparent)
        }
        Measure::Allocated => u64::from(meta.blocks) * BLOCK_BYTES,
        Measure::Apparent if meta.flags.is_folder() => 0,
        Measure::Apparent => meta.size,
    }
}

/// The bytes of each child of the view's folder, and of them all. A file with several names counts
/// once in each child that has one, and once in the total.
fn sum(view: &View, measure: Measure) -> (Vec<(Id, u64)>, u64) {
    let (index, stored) = (view.index, view.index.stored());
    let mut owners = Owners::new(view);
    let mut sums = vec![0_u64; owners.children.len()];

    let mut plain = view.visible.empty_like();
    plain.stored.clone_from(&view.visible.stored);
    plain.stored.subtract_all(&index.overlay.patched);
    plain.stored.subtract_all(stored.inodes.linked);
    let rest = view.visible.without(&plain);
    let has_blocks = !stored.inodes.blocks.is_empty();
    if measure == Measure::Apparent || !has_blocks {
        plain.stored.subtract_all(stored.flag_bitmap(Flags::FOLDER));
    }
    let mut run = 0;
    plain.stored.iter().for_each(|id| {
        while owners.runs[run].0 <= id {
            run += 1;
        }
        let sum = &mut sums[owners.runs[run].1];
        *sum = sum.saturating_add(match measure {
            Measure::Allocated if has_blocks => u64::from(stored.inodes.blocks(id)) * BLOCK_BYTES,
            _ => stored.size(id),
        });
    });

    let mut total = sums.iter().copied().fold(0, u64::saturating_add);
    let (mut in_child, mut in_total) = (HashSet::new(), HashSet::new());
    for id in rest.iter() {
        let meta = index.meta(id);
        let (owner, bytes) = (owners.of(view, id, &meta), bytes(&meta, measure));
        let file = linked_file(&meta);
        if file.is_none_or(|file| in_child.insert((file, owner))) {
            sums[owner] = sums[owner].saturating_add(bytes);
        }
        if file.is_none_or(|file| in_total.insert(file)) {
            total = total.saturating_add(bytes);
        }
    }
    (owners.children.into_iter().zip(sums).collect(), total)
}

/// What all names of a file share, if it has several. Its identity alone is too short to be unique.
fn linked_file(meta: &Meta) -> Option<(Identity, u64, Micros)> {
    (meta.has_other_names && meta.identity != Identity::UNKNOWN).then_some((
        meta.identity,
        meta.size,
        meta.modified,
    ))
}

/// Finds the child that is or holds an entry, as a position in `children`.
struct Owners {
    children: Vec<Id>,
    /// For the snapshot: where each run of ids with one owner ends, ascending.
    runs: Vec<(Id, usize)>,
    /// For the overlay: the children, and the folders that were met so far.
    added: HashMap<Id, usize>,
}

impl Owners {
    fn new(view: &View) -> Owners {
        let index = view.index;
        let children = index.children(view.folder).filter(|&id| view.visible.contains(id));
        let mut owners =
            Owners { children: children.collect(), runs: Vec::new(), added: HashMap::new() };
        for (owner, &id) in owners.children.iter().enumerate() {
            if id < index.first_added {
                let below = index.stored().tree.descendants(id);
                owners.runs.push((id + 1, owner));
                owners.runs.extend((!below.is_empty()).then_some((below.end, owner)));
            } else {
                owners.added.insert(id, owner);
            }
        }
        owners.runs.sort_unstable();
        owners
    }

    /// The ids must come in ascending order, in which a folder precedes what it holds.
    fn of(&mut self, view: &View, id: Id, meta: &Meta) -> usize {
        let known = |id: Id| match id < view.index.first_added {
            true => Some(self.runs[self.runs.partition_point(|&(end, _)| end <= id)].1),
            false => self.added.get(&id).copied(),
        };
        let owner = known(id).or_else(|| known(view.index.parent(id)));
        let owner = owner.expect("the folder of a visible entry is visible");
        if id >= view.index.first_added && meta.flags.is_folder() {
            self.added.insert(id, owner);
        }
        owner
    }
}
