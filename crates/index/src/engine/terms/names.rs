//! Terms on names and extensions.
//!
//! A name is tested once, however many entries have it, and only if the name tables cannot rule
//! it out. The counts of names and entries decide which of the two is iterated.

use everfind_query::{Anchor, Error, Field, Matcher, Pattern, Scratch, extension};

use super::name_test::NameTest;
use super::postings::{self, SCAN_COST};
use crate::engine::scan;
use crate::engine::set::{Bitmap, EntrySet};
use crate::engine::view::View;
use crate::snapshot::{CharMask, Extensions};
use crate::{Id, bits};

/// Rough costs in nanoseconds, for choosing a strategy.
const SEQUENTIAL_TEST_COST: usize = 8;
const RANDOM_TEST_COST: usize = 30;
const INDEX_LOOKUP_COST: usize = 50_000;
/// A trigram list is worth reading if it has at most this many bytes per candidate entry.
const LIST_BYTES_PER_ENTRY: usize = 2;

pub fn narrow(view: &View, set: &mut EntrySet, matcher: &Matcher) -> Result<(), Error> {
    let test = NameTest::of_name(matcher);
    narrow_added(view, &mut set.added, &test)?;
    let stored = view.index.stored();
    match matcher.plain() {
        // `*.rs` is the commonest query of all, and the extension column has its answer.
        Some((Anchor::Free, [b'.', suffix @ ..], Anchor::Edge))
            if !suffix.contains(&b'.')
                && let Some(wanted) = stored.extensions.find(suffix) =>
        {
            keep_with_extensions(view, &mut set.stored, &[wanted]);
        }
        _ => narrow_stored(view, &mut set.stored, &test)?,
    }
    matcher.check()
}

/// The entries of `set` whose name starts with `text`, ignoring case and accents.
pub fn starting_with(view: &View, set: &EntrySet, text: &str) -> Result<EntrySet, Error> {
    let matcher = Matcher::new(Field::Name, &Pattern::literal(Anchor::Edge, text, Anchor::Free))?;
    let mut set = set.clone();
    narrow(view, &mut set, &matcher).map(|()| set)
}

pub fn narrow_by_stem(view: &View, set: &mut EntrySet, matcher: &Matcher) -> Result<(), Error> {
    let [mut folders, files] = view.by_kind(set.clone());
    narrow(view, &mut folders, matcher)?;
    *set = files;
    let test = NameTest::of_stem(matcher);
    narrow_added(view, &mut set.added, &test)?;
    narrow_stored(view, &mut set.stored, &test)?;
    set.union_with(&folders);
    matcher.check()
}

pub fn narrow_by_extension(
    view: &View,
    set: &mut EntrySet,
    matchers: &[Matcher],
) -> Result<(), Error> {
    let stored = view.index.stored();
    let any_matches = |text: &[u8], scratch: &mut Scratch| {
        matchers.iter().any(|m| m.is_match_or_cancel(text, scratch, view.cancel))
    };
    let test = |scratch: &mut Scratch, id| {
        any_matches(extension(view.index.name(id)).unwrap_or_default(), scratch)
    };

    // The table is folded, so it decides only patterns that ignore case and accents.
    let mut wanted = Vec::new();
    let mut is_exact = !stored.extensions.is_full();
    for matcher in matchers {
        if let Some((Anchor::Edge, needle, Anchor::Edge)) = matcher.plain() {
            wanted.extend(stored.extensions.find(needle));
        } else {
            is_exact = false;
            let char_mask = CharMask::required_by(matcher.required_literals()).0;
            let possible = stored
                .extensions
                .iter()
                .filter(|(_, e)| CharMask::of(e).0 & char_mask == char_mask);
            wanted.extend(possible.map(|(id, _)| id));
        }
    }
    if stored.extensions.is_full() {
        wanted.push(Extensions::UNLISTED);
    }
    if any_matches(b"", &mut Scratch::default()) {
        wanted.push(Extensions::NONE);
    }

    keep_with_extensions(view, &mut set.stored, &wanted);
    if !is_exact {
        scan::retain(&mut set.stored, view.cancel, Scratch::default, test)?;
    }
    let shared = matchers
        .iter()
        .fold(u32::MAX, |all, m| all & CharMask::required_by(m.required_literals()).to_u32());
    keep_with_mask(view, &mut set.added, shared);
    scan::retain(&mut set.added, view.cancel, Scratch::default, test)?;
    set.subtract(&view.only_folders(set));
    view.cancel.check()?;
    matchers.iter().try_for_each(Matcher::check)
}

fn keep_with_extensions(view: &View, bitmap: &mut Bitmap, wanted: &[u16]) {
    let stored = view.index.stored();
    let sketch = wanted.iter().fold(0, |all, &id| all | Extensions::bit(id));
    bitmap.retain_words(stored.extension_sketch(), |present| present & sketch != 0);
    if let &[only] = wanted {
        scan::retain_values(bitmap, stored.extension_ids, move |id| id == only);
    } else {
        let mut is_wanted = vec![0; (1 << u16::BITS) / 64];
        wanted.iter().for_each(|&id| bits::set(&mut is_wanted, id.into()));
        scan::retain_values(bitmap, stored.extension_ids, |id| bits::get(&is_wanted, id.into()));
    }
}

fn keep_with_mask(view: &View, added: &mut Bitmap, char_mask: u32) {
    added.retain(|id| {
        view.index.node(id).is_some_and(|node| node.char_mask & char_mask == char_mask)
    });
}

fn narrow_added(view: &View, added: &mut Bitmap, test: &NameTest) -> Result<(), Error> {
    keep_with_mask(view, added, CharMask::required_by(test.required_literals()).to_u32());
    let index = view.index;
    test.retain(added, view.cancel, |id| {
        index.overlay.added.name((id - index.first_added) as usize)
    })
}

fn narrow_stored(view: &View, bitmap: &mut Bitmap, test: &NameTest) -> Result<(), Error> {
    let (stored, entries) = (view.index.stored(), bitmap.count());
    if entries * RANDOM_TEST_COST > INDEX_LOOKUP_COST {
        let candidates = test.candidates(&stored.names, entries * LIST_BYTES_PER_ENTRY);
        // With so few entries, it is quicker to test each than to list the candidate names.
        if entries < candidates.upper_bound() {
            scan::retain_values(bitmap, stored.name_ids, |name| candidates.contains(name as usize));
        } else {
            let mut names = Bitmap::filled(0..stored.names.len() as Id).empty_like();
            names.fill(candidates.range.start as Id..candidates.range.end as Id, true);
            for (first, block) in names.blocks_mut() {
                block.edit(|words| candidates.narrow(first / 64, words));
            }
            let expected_entries = entries * names.count() / stored.names.len();
            let by_names = names.count() * SEQUENTIAL_TEST_COST
                < entries * SCAN_COST + expected_entries * RANDOM_TEST_COST;
            if by_names && !test.is_decided_by_mask() {
                test.retain_names(&mut names, view.cancel, &stored.names)?;
            }
            postings::retain(stored, bitmap, &names);
            if by_names {
                return Ok(());
            }
        }
        if test.is_decided_by_mask() {
            return Ok(());
        }
    }
    test.retain(bitmap, view.cancel, |id| stored.names.padded(stored.name_ids[id as usize]))
}
