//! Replaying the changes onto an earlier listing gives what `find` sees now.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use super::rig::{ROUNDS, Unprivileged, World, added, grid, indexed, shell, unindexed};
use crate::support::{Runnable, Tree};

/// By path, the kind of each entry, with the size and the time unless it is a folder.
type Listing = BTreeMap<PathBuf, String>;

#[test]
fn in_an_added_folder() {
    replay(&indexed(grid(8, 4)), 11);
}

#[test]
fn in_a_folder_that_was_only_asked_about() {
    replay(&unindexed(grid(8, 4)), 12);
}

#[test]
fn past_the_watch_budget() {
    let tree = Tree::with_files(grid(8, 4)).with_env("EVERFIND_WATCHER", "inotify");
    replay(&added(tree.with_env("EVERFIND_MAX_WATCHES", "6")), 13);
}

#[test]
fn while_a_few_marks_move_about() {
    replay(&Unprivileged::with_budget(grid(8, 4), 3).tree, 14);
}

fn replay(tree: &Tree, seed: u64) {
    let mut world = World::new(tree, seed, false);
    let mut past = vec![(tree.cursor(), find(tree))];
    for round in 0..ROUNDS {
        world.disturb(round);
        // From the last look, in pages now and then; and from any look before it.
        let limit = ["7", "100000", "100000"][world.dice.below(3)];
        let (cursor, now) = catch_up(tree, &past[round], limit);
        catch_up(tree, &past[world.dice.below(past.len())], "100000");
        assert_eq!(tree.changes(&cursor).exact(), [""; 0], "these are told twice");
        past.push((cursor, now));
    }
    shell(tree, "chmod -R u+rwx . ../outside");
}

fn catch_up(tree: &Tree, (cursor, then): &(String, Listing), limit: &str) -> (String, Listing) {
    let (mut cursor, mut items) = (cursor.clone(), Vec::new());
    loop {
        let mut page = tree.changes_with(&cursor, &["--limit", limit]);
        eprintln!("{:#?}", page.exact());
        cursor = page.cursor();
        items.append(page.json["items"].as_array_mut().unwrap());
        if page.json["truncated"] == false {
            break;
        }
    }
    let (mut listing, now) = (then.clone(), find(tree));
    items.iter().for_each(|item| apply(item, &mut listing, &now));
    let differing = listing.keys().chain(now.keys()).filter(|it| listing.get(*it) != now.get(*it));
    let differing = Vec::from_iter(differing.map(|it| (it, listing.get(it), now.get(it))));
    assert!(differing.is_empty(), "replayed, and found: {differing:#?}");
    (cursor, now)
}

fn apply(item: &Value, listing: &mut Listing, now: &Listing) {
    let path = PathBuf::from(item["path"].as_str().unwrap());
    let look = |listing: &mut Listing| listing.insert(path.clone(), now[&path].clone());
    let is_possible = match item["kind"].as_str().unwrap() {
        "created" => look(listing).is_none(),
        "modified" => look(listing).is_some(),
        "deleted" => listing.remove(&path).is_some(),
        _ => {
            let from = PathBuf::from(item["from"].as_str().unwrap());
            let moved = Vec::from_iter(listing.extract_if(.., |it, _| it.starts_with(&from)));
            for (old, entry) in &moved {
                let below = old.strip_prefix(&from).unwrap();
                listing.insert(path.join(below).components().collect(), entry.clone());
            }
            !moved.is_empty() && (item["modified"] != true || look(listing).is_some())
        }
    };
    assert!(is_possible, "{item} does not fit the listing");
}

fn find(tree: &Tree) -> Listing {
    let formats = ["-type", "d", "-printf", r"%p\td\n", "-o", "-printf", r"%p\t%y %s %T@\n"];
    let run = tree.program("find").arg(tree.root()).args(["-mindepth", "1"]).args(formats).run();
    let entry = |line: &str| line.split_once('\t').map(|(path, rest)| (path.into(), rest.into()));
    run.success().stdout.lines().filter_map(entry).collect()
}
