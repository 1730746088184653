//! `fuzzy:`. Each word is tested once for each name that has enough of its letters. The folders
//! among the matches then give the entries that the word covers from above.

use everfind_query::fuzzy::{Fuzzy, Speller, Word};
use everfind_query::{Error, RawPath};

use super::{names, postings};
use crate::engine::scan;
use crate::engine::set::{Bitmap, EntrySet};
use crate::engine::view::View;
use crate::{Id, bits};

/// With fewer entries than this share of the names, each entry is tested itself.
const NAMES_PER_ENTRY: usize = 4;

pub fn narrow(view: &View, set: &mut EntrySet, fuzzy: &Fuzzy) -> Result<(), Error> {
    let between = view.folder_path.below(view.scope).unwrap_or_default();
    let between: Vec<_> = between.split(|&byte| byte == RawPath::SEPARATOR).collect();
    let (folders, mut own) = (view.folders(), set.empty_like());
    // The rarer a word, the less it leaves for the next.
    let mut words: Vec<_> = fuzzy.words.iter().collect();
    words
        .sort_by_key(|word| word.required_letters().map(|(letters, _)| usize::MAX - letters.len()));
    for word in words {
        if set.is_empty() {
            break;
        }
        let mut fitting = set.clone();
        if fuzzy.words.len() > 1 {
            fitting.union_with(&folders);
        }
        narrow_by_name(view, &mut fitting, word)?;
        let mut covered = match fuzzy.words.len() {
            1 => set.empty_like(),
            _ if between.iter().any(|name| word.matches(name, &mut Speller::default())) => {
                set.clone()
            }
            _ => view.below(&view.only_folders(&fitting)),
        };
        for (folder, name) in split_folders(view, &folders, word, between[between.len() - 1])? {
            let heads = word.head_lengths(name);
            for child in view.index.children(folder).filter(|&child| set.contains(child)) {
                if heads.clone().any(|head| word.ends_in(head, view.index.name(child))) {
                    fitting.put(child, true);
                }
            }
        }
        own.union_with(&fitting);
        covered.union_with(&fitting);
        set.intersect(&covered);
    }
    set.intersect(&own);
    view.cancel.check()
}

fn narrow_by_name(view: &View, set: &mut EntrySet, word: &Word) -> Result<(), Error> {
    let (index, stored) = (view.index, view.index.stored());
    let test = |speller: &mut Speller, id| word.matches(index.name(id), speller);
    scan::retain(&mut set.added, view.cancel, Speller::default, test)?;
    if set.stored.count() * NAMES_PER_ENTRY * 64 < stored.names.len() {
        return scan::retain(&mut set.stored, view.cancel, Speller::default, test);
    }
    let candidates = stored.names.with_letters(word.required_letters());
    if set.stored.count() * NAMES_PER_ENTRY < stored.names.len() {
        let is_candidate = |name| bits::get(&candidates, name as usize);
        scan::retain_values(&mut set.stored, stored.name_ids, is_candidate);
        return scan::retain(&mut set.stored, view.cancel, Speller::default, test);
    }
    let mut names = Bitmap::filled(0..stored.names.len() as Id);
    names.intersect_all(&candidates);
    let test = |speller: &mut Speller, name| word.matches(stored.names.get(name as usize), speller);
    scan::retain(&mut names, view.cancel, Speller::default, test)?;
    postings::retain(stored, &mut set.stored, &names);
    Ok(())
}

/// The folders in whose name the word can begin, each with that name. `top` is that of the view's
/// own folder, if it lies below the scope.
fn split_folders<'a>(
    view: &'a View,
    folders: &EntrySet,
    word: &Word,
    top: &'a [u8],
) -> Result<Vec<(Id, &'a [u8])>, Error> {
    let Some(first) = word.split_prefix() else { return Ok(Vec::new()) };
    let folders = names::starting_with(view, folders, &first.to_string())?;
    let named = folders.iter().map(|folder| (folder, view.index.name(folder)));
    let named = named.chain([(view.folder, top)]);
    Ok(named.filter(|(_, name)| !word.head_lengths(name).is_empty()).collect())
}
