//! Terms on names and extensions.
//!
//! A name is tested once, however many entries bear it, and only if the name tables cannot rule
//! it out. Which way leads from names to entries depends on how many there are of each.

use everfind_query::{Anchor, Error, Matcher, Scratch, extension};

use super::bearers::{self, LOOK_UP};
use super::name_test::NameTest;
use super::scan;
use super::set::{Part, Set};
use super::view::View;
use crate::snapshot::{Extensions, Letters};
use crate::{Id, bits};

/// Rough costs in nanoseconds, for choosing between two ways.
const TEST_IN_ORDER: usize = 8;
const TEST_AT_RANDOM: usize = 30;
const CONSULT_TABLES: usize = 50_000;
/// A trigram list repays reading if it has at most this many bytes for each entry in question.
const LIST_BYTES_AN_ENTRY: usize = 2;

pub fn narrow(view: &View, set: &mut Set, matcher: &Matcher) -> Result<(), Error> {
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

pub fn narrow_by_stem(view: &View, set: &mut Set, matcher: &Matcher) -> Result<(), Error> {
    let [mut folders, files] = view.by_kind(set.clone());
    narrow(view, &mut folders, matcher)?;
    *set = files;
    let test = NameTest::of_stem(matcher);
    narrow_added(view, &mut set.added, &test)?;
    narrow_stored(view, &mut set.stored, &test)?;
    set.unite(&folders);
    matcher.check()
}

pub fn narrow_by_extension(view: &View, set: &mut Set, matchers: &[Matcher]) -> Result<(), Error> {
    let stored = view.index.stored();
    let any_matches = |text: &[u8], scratch: &mut Scratch| {
        matchers.iter().any(|m| m.is_match_or_stop(text, scratch, view.cancel))
    };
    let test = |scratch: &mut Scratch, id| {
        any_matches(extension(view.index.name(id)).unwrap_or_default(), scratch)
    };

    // The table is folded, so it settles only patterns that ignore case and accents.
    let mut wanted = Vec::new();
    let mut is_settled = !stored.extensions.is_full();
    for matcher in matchers {
        if let Some((Anchor::Edge, needle, Anchor::Edge)) = matcher.plain() {
            wanted.extend(stored.extensions.find(needle));
        } else {
            is_settled = false;
            let letters = Letters::needed_by(matcher.needs()).0;
            let possible =
                stored.extensions.iter().filter(|(_, e)| Letters::of(e).0 & letters == letters);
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
    if !is_settled {
        scan::retain(&mut set.stored, view.cancel, Scratch::default, test)?;
    }
    let shared =
        matchers.iter().fold(u32::MAX, |all, m| all & Letters::needed_by(m.needs()).short());
    keep_with_letters(view, &mut set.added, shared);
    scan::retain(&mut set.added, view.cancel, Scratch::default, test)?;
    set.subtract(&view.only_folders(set));
    view.cancel.check()?;
    matchers.iter().try_for_each(Matcher::check)
}

fn keep_with_extensions(view: &View, part: &mut Part, wanted: &[u16]) {
    let stored = view.index.stored();
    let sketch = wanted.iter().fold(0, |all, &id| all | Extensions::bit(id));
    part.retain_words(stored.extension_sketch(), |present| present & sketch != 0);
    if let &[only] = wanted {
        scan::retain_values(part, stored.extension_ids, move |id| id == only);
    } else {
        let mut is_wanted = vec![0; (1 << u16::BITS) / 64];
        wanted.iter().for_each(|&id| bits::set(&mut is_wanted, id.into()));
        scan::retain_values(part, stored.extension_ids, |id| bits::get(&is_wanted, id.into()));
    }
}

fn keep_with_letters(view: &View, added: &mut Part, letters: u32) {
    added.retain(|id| view.index.node(id).is_some_and(|node| node.letters & letters == letters));
}

fn narrow_added(view: &View, added: &mut Part, test: &NameTest) -> Result<(), Error> {
    keep_with_letters(view, added, Letters::needed_by(test.needs()).short());
    let index = view.index;
    test.retain(added, view.cancel, |id| {
        index.overlay.added.name((id - index.first_added) as usize)
    })
}

fn narrow_stored(view: &View, part: &mut Part, test: &NameTest) -> Result<(), Error> {
    let (stored, entries) = (view.index.stored(), part.count());
    if entries * TEST_AT_RANDOM > CONSULT_TABLES {
        let shortlist = test.shortlist(&stored.names, entries * LIST_BYTES_AN_ENTRY);
        // With so few entries, it is quicker to ask about each than to list the names.
        if entries < shortlist.breadth() {
            scan::retain_values(part, stored.name_ids, |name| shortlist.contains(name as usize));
        } else {
            let mut names = Part::filled(0..stored.names.len() as Id).emptied();
            names.fill(shortlist.range.start as Id..shortlist.range.end as Id, true);
            for (first, block) in names.blocks_mut() {
                block.edit(|words| shortlist.narrow(first / 64, words));
            }
            let likely_bearers = entries * names.count() / stored.names.len();
            let by_names =
                names.count() * TEST_IN_ORDER < entries * LOOK_UP + likely_bearers * TEST_AT_RANDOM;
            if by_names && !test.is_proved_by_letters() {
                test.retain_names(&mut names, view.cancel, &stored.names)?;
            }
            bearers::keep(stored, part, &names);
            if by_names {
                return Ok(());
            }
        }
        if test.is_proved_by_letters() {
            return Ok(());
        }
    }
    test.retain(part, view.cancel, |id| stored.names.padded(stored.name_ids[id as usize]))
}
