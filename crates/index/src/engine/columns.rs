//! Terms on flags and numbers.

use std::ops::RangeInclusive;

use everfind_query::{Error, Flags, Property, utf16_length};

use super::plan::not_indexed;
use super::set::{Part, Set};
use super::view::View;
use super::{emptiness, scan};
use crate::entry::UNKNOWN_SIZE;
use crate::{Id, Meta, bits};

/// Narrows by `test`. `by_column` does that quickly for the snapshot's values, and then the entries
/// that the overlay has patched or added are put right.
fn narrow_by_meta(
    view: &View,
    set: &mut Set,
    by_column: impl FnOnce(&mut Part),
    test: impl Fn(&Meta) -> bool,
) {
    let patches = view.index.overlay.patches.iter().filter(|(id, _)| set.stored.contains(**id));
    let verdicts: Vec<(Id, bool)> = patches.map(|(&id, meta)| (id, test(meta))).collect();
    by_column(&mut set.stored);
    verdicts.into_iter().for_each(|(id, verdict)| set.stored.put(id, verdict));
    set.added.retain(|id| test(&view.index.meta(id)));
}

pub fn narrow_by_flags(view: &View, set: &mut Set, flags: Flags) {
    if !flags.is_empty() && !view.index.may_have(flags) {
        *set = set.emptied();
        return;
    }
    let by_column = |part: &mut Part| {
        for bit in bits::ones_of(flags.bits().into()) {
            part.intersect_all(view.index.stored().plane(Flags::from_bits_retain(1 << bit)));
        }
    };
    narrow_by_meta(view, set, by_column, |meta| meta.flags.contains(flags));
}

pub fn with_flags(view: &View, candidates: &Set, flags: Flags) -> Set {
    let mut set = candidates.clone();
    narrow_by_flags(view, &mut set, flags);
    set
}

/// The entries of `candidates` that are neither ignored nor vendored.
pub fn in_project(view: &View, candidates: &Set) -> Set {
    let mut project = candidates.clone();
    let by_column = |part: &mut Part| {
        for flag in Flags::OUTSIDE_PROJECT {
            part.subtract_all(view.index.stored().plane(flag));
        }
    };
    narrow_by_meta(view, &mut project, by_column, |meta| {
        !meta.flags.intersects(Flags::OUTSIDE_PROJECT)
    });
    project
}

pub fn narrow_by_number(
    view: &View,
    set: &mut Set,
    property: Property,
    range: &RangeInclusive<i64>,
) -> Result<(), Error> {
    let index = view.index;
    let asks_for_none = *range.end() == 0;
    let mut by_children = |counts: fn(bool) -> bool| {
        *set = view.only_folders(set);
        set.subtract(&emptiness::unlisted(view, set));
        if asks_for_none && property == Property::Children {
            emptiness::keep_childless(view, set)?;
        }
        let count = |folder| {
            let (View { index, visible, .. }, folder) = view.inside(folder);
            index
                .children(folder)
                .filter(|&id| visible.contains(id) && counts(index.is_folder(id)))
                .count()
        };
        view.retain(set, || (), |(), id| range.contains(&(count(id) as i64)))
    };
    match property {
        Property::Children => by_children(|_| true)?,
        Property::ChildFiles => by_children(|is_folder| !is_folder)?,
        Property::ChildFolders => by_children(|is_folder| is_folder)?,
        Property::Size => {
            narrow_by_size(view, set, range);
            if asks_for_none {
                emptiness::drop_unmeasured(view, set);
            }
        }
        Property::Modified => {
            let (least, most) = (*range.start().max(&(Meta::UNKNOWN_TIME + 1)), *range.end());
            let test = move |time| (time >= least) & (time <= most);
            let by_column =
                |part: &mut Part| scan::retain_values(part, index.stored().modified, test);
            narrow_by_meta(view, set, by_column, |meta| test(meta.modified));
        }
        Property::NameLength => {
            view.retain(
                set,
                || (),
                |(), id| range.contains(&(utf16_length(index.name(id)) as i64)),
            )?;
        }
        Property::Depth => {
            view.retain(
                set,
                || view.cursor(),
                |cursor, id| range.contains(&cursor.depth(id).into()),
            )?;
        }
        Property::Created | Property::Accessed => return Err(not_indexed()),
    }
    Ok(())
}

fn narrow_by_size(view: &View, set: &mut Set, range: &RangeInclusive<i64>) {
    let stored = view.index.stored();
    let fits = |size: u64| range.contains(&i64::try_from(size).unwrap_or(i64::MAX));
    let by_column = |part: &mut Part| {
        let big =
            stored.big_sizes_in(part.span()).filter(|&(id, size)| part.contains(id) && fits(size));
        let big: Vec<_> = big.collect();
        let (least, most) = (*range.start().max(&0), *range.end().min(&(i64::from(u32::MAX) - 1)));
        if least <= most {
            let (least, width) = (least as u32, (most - least) as u32);
            part.retain_words(stored.largest_sizes(), |largest| largest >= least);
            scan::retain_values(part, stored.sizes, move |size| size.wrapping_sub(least) <= width);
        } else {
            *part = part.emptied();
        }
        big.into_iter().for_each(|(id, _)| part.put(id, true));
        part.subtract_all(stored.plane(UNKNOWN_SIZE));
    };
    let corrected: Vec<Id> =
        view.corrections().keys().copied().filter(|&id| set.contains(id)).collect();
    narrow_by_meta(view, set, by_column, |meta| meta.known_size().is_some_and(fits));
    corrected.into_iter().for_each(|id| set.put(id, fits(view.folder_size(id))));
}
