//! Terms on paths. No paths are stored: names pick folders, and a folder is a range.

use bstr::ByteSlice;
use everfind_query::{Anchor, Error, Field, Matcher, Pattern, RawPath, Scratch};

use super::names;
use crate::engine::set::EntrySet;
use crate::engine::view::View;

/// Up to this many entries, testing each path is quicker than searching the folder names.
const MAX_DIRECT_TESTS: usize = 256;

pub fn narrow(
    view: &View,
    set: &mut EntrySet,
    field: Field,
    matcher: &Matcher,
) -> Result<(), Error> {
    let skipped = if field == Field::RelativePath { view.relative_start() } else { 0 };
    let needs = matcher.required_literals();
    if set.count() > MAX_DIRECT_TESTS {
        if let Some((start, needle, Anchor::Free)) = matcher.plain()
            && let Some(last) = needs.literals.last()
            && needle.strip_suffix(b"/").unwrap_or(needle).ends_with(last)
        {
            let is_one_name = start == Anchor::Free && needle == last;
            return narrow_by_component(
                view,
                set,
                skipped,
                last,
                (!is_one_name).then_some(matcher),
            );
        }
        for literal in &needs.in_name {
            names::narrow(view, set, &containing(literal)?)?;
        }
        for literal in needs.literals.iter().filter(|literal| !needs.in_name.contains(literal)) {
            if literal.len() > 1 && set.count() > MAX_DIRECT_TESTS {
                narrow_by_component(view, set, skipped, literal, None)?;
            }
        }
    }
    test_each(view, set, skipped, matcher, b"")?;
    matcher.check()
}

fn containing(literal: &[u8]) -> Result<Matcher, Error> {
    let pattern = Pattern::literal(Anchor::Free, &literal.to_str_lossy(), Anchor::Free);
    Ok(Matcher::new(Field::Name, &pattern)?)
}

/// Keeps the entries whose path contains a text that ends within a name holding `literal`, or with
/// the separator after it. `whole` matches that text; without it, the text is `literal` itself.
/// The first `skipped` bytes of a path do not count.
fn narrow_by_component(
    view: &View,
    set: &mut EntrySet,
    skipped: usize,
    literal: &[u8],
    whole: Option<&Matcher>,
) -> Result<(), Error> {
    let in_name = containing(literal)?;
    let above = [view.folder_path.as_bytes(), &[RawPath::SEPARATOR]].concat();
    if whole.unwrap_or(&in_name).is_match(&above[skipped..], &mut Scratch::default()) {
        return Ok(());
    }
    let mut matching = view.folders();
    matching.union_with(set);
    names::narrow(view, &mut matching, &in_name)?;
    let mut folders = view.only_folders(&matching);
    if let Some(whole) = whole {
        matching.intersect(set);
        test_each(view, &mut matching, skipped, whole, b"")?;
        test_each(view, &mut folders, skipped, whole, &[RawPath::SEPARATOR])?;
    }
    matching.union_with(&view.below(&folders));
    set.intersect(&matching);
    Ok(())
}

/// Keeps the entries whose path matches, less its first `skipped` bytes and with `tail` appended.
fn test_each(
    view: &View,
    set: &mut EntrySet,
    skipped: usize,
    matcher: &Matcher,
    tail: &[u8],
) -> Result<(), Error> {
    let state = || (view.cursor(), Scratch::default(), Vec::new());
    view.retain(set, state, |(cursor, scratch, text), id| {
        cursor.path(id)[skipped..].clone_into(text);
        text.extend_from_slice(tail);
        matcher.is_match_or_cancel(text, scratch, view.cancel)
    })
}
