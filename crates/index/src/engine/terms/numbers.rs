//! Terms on sizes, dates, lengths, depths and counts of children.

use std::ops::RangeInclusive;

use everfind_query::{Error, Property, utf16_length};

use super::emptiness;
use super::flags::narrow_by_meta;
use crate::engine::scan;
use crate::engine::set::{Bitmap, EntrySet};
use crate::engine::view::View;
use crate::entry::UNKNOWN_SIZE;
use crate::{Id, Meta};

pub fn narrow_by_number(
    view: &View,
    set: &mut EntrySet,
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
            let (min, max) = (*range.start().max(&(Meta::UNKNOWN_TIME + 1)), *range.end());
            let test = move |time| (time >= min) & (time <= max);
            let by_column =
                |bitmap: &mut Bitmap| scan::retain_values(bitmap, index.stored().modified, test);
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
        Property::RecentChange => {
            let mut changed = set.empty_like();
            for (id, time) in index.change_times.as_ref().ok_or(Error::NoJournal)? {
                changed.put(*id, range.contains(time));
            }
            set.intersect(&changed);
        }
        Property::Created | Property::Accessed => return Err(Error::NotIndexed),
    }
    Ok(())
}

fn narrow_by_size(view: &View, set: &mut EntrySet, range: &RangeInclusive<i64>) {
    let stored = view.index.stored();
    let fits = |size: u64| range.contains(&i64::try_from(size).unwrap_or(i64::MAX));
    let by_column = |bitmap: &mut Bitmap| {
        let big = stored
            .big_sizes_in(bitmap.span())
            .filter(|&(id, size)| bitmap.contains(id) && fits(size));
        let big: Vec<_> = big.collect();
        let (min, max) = (*range.start().max(&0), *range.end().min(&(i64::from(u32::MAX) - 1)));
        if min <= max {
            let (min, width) = (min as u32, (max - min) as u32);
            bitmap.retain_words(stored.largest_sizes(), |largest| largest >= min);
            scan::retain_values(bitmap, stored.sizes, move |size| size.wrapping_sub(min) <= width);
        } else {
            *bitmap = bitmap.empty_like();
        }
        big.into_iter().for_each(|(id, _)| bitmap.put(id, true));
        bitmap.subtract_all(stored.flag_bitmap(UNKNOWN_SIZE));
    };
    let corrected: Vec<Id> =
        view.corrections().keys().copied().filter(|&id| set.contains(id)).collect();
    narrow_by_meta(view, set, by_column, |meta| meta.known_size().is_some_and(fits));
    corrected.into_iter().for_each(|id| set.put(id, fits(view.folder_size(id))));
}
