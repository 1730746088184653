//! Terms on flags, and the step that all terms on metadata share.

use everfind_query::Flags;

use crate::engine::set::{Bitmap, EntrySet};
use crate::engine::view::View;
use crate::{Id, Meta, bits};

/// Narrows by `test`. `by_column` does that quickly for the snapshot's values, and then the entries
/// that the overlay has patched or added are tested one by one.
pub fn narrow_by_meta(
    view: &View,
    set: &mut EntrySet,
    by_column: impl FnOnce(&mut Bitmap),
    test: impl Fn(&Meta) -> bool,
) {
    let patches = view.index.overlay.patches.iter().filter(|(id, _)| set.stored.contains(**id));
    let verdicts: Vec<(Id, bool)> = patches.map(|(&id, meta)| (id, test(meta))).collect();
    by_column(&mut set.stored);
    verdicts.into_iter().for_each(|(id, verdict)| set.stored.put(id, verdict));
    set.added.retain(|id| test(&view.index.meta(id)));
}

pub fn narrow_by_flags(view: &View, set: &mut EntrySet, flags: Flags) {
    if !flags.is_empty() && !view.index.may_have(flags) {
        *set = set.empty_like();
        return;
    }
    let by_column = |bitmap: &mut Bitmap| {
        for bit in bits::ones_of(flags.bits().into()) {
            bitmap
                .intersect_all(view.index.stored().flag_bitmap(Flags::from_bits_retain(1 << bit)));
        }
    };
    narrow_by_meta(view, set, by_column, |meta| meta.flags.contains(flags));
}

pub fn with_flags(view: &View, candidates: &EntrySet, flags: Flags) -> EntrySet {
    let mut set = candidates.clone();
    narrow_by_flags(view, &mut set, flags);
    set
}

/// The entries of `candidates` that are neither ignored nor vendored.
pub fn in_project(view: &View, candidates: &EntrySet) -> EntrySet {
    let mut project = candidates.clone();
    let by_column = |bitmap: &mut Bitmap| {
        for flag in Flags::OUTSIDE_PROJECT {
            bitmap.subtract_all(view.index.stored().flag_bitmap(flag));
        }
    };
    narrow_by_meta(view, &mut project, by_column, |meta| {
        !meta.flags.intersects(Flags::OUTSIDE_PROJECT)
    });
    project
}
