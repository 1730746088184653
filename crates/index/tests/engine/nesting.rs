//! A tree whose parts are in several indexes, and folders that only look empty.

use std::path::MAIN_SEPARATOR_STR;

use everfind_index::{Index, Meta, ROOT, Subtree, evaluate};
use everfind_query::language::{Context, Options, parse};
use everfind_query::{
    Anchor, CancelToken, Field, Filter, Flags, PathRule, Pattern, RawPath, Row, Search,
};

fn path(text: &str) -> RawPath {
    text.replace('/', MAIN_SEPARATOR_STR).as_bytes().into()
}

/// An entry with no flags is a file of one byte; any other is a folder.
fn index(root: &str, entries: &[(&str, Flags)]) -> Index {
    let mut index = Index::new(path(root));
    for &(entry, flags) in entries {
        let entry = path(entry);
        let (parent, name) = entry.split();
        let flags = if flags.is_empty() { flags } else { flags | Flags::FOLDER };
        let meta = Meta { flags, size: flags.is_empty().into(), ..Meta::default() };
        index.add(index.find(parent).unwrap(), [(name, meta)]);
    }
    index
}

fn search(query: &str) -> Search {
    let context = Context::new(None);
    let query = parse(query, &Options::default()).unwrap().resolve(&context).unwrap();
    let denied = vec![PathRule::parse("secret", &context).unwrap()];
    Search { filter: query.filter, outermost: query.outermost, denied, ..Search::default() }
}

/// The matches below the first index's root, sorted and joined by spaces.
fn found(indexes: &[Index], search: &Search) -> String {
    let scope = indexes[0].root();
    let sources: Vec<_> =
        indexes.iter().map(|index| Subtree { index, folder: ROOT, scope }).collect();
    let mut rows = Vec::<Row>::new();
    evaluate(search, &sources, &CancelToken::default(), &mut rows).unwrap();
    let relative = |row: &Row| String::from_utf8_lossy(row.relative_path()).replace('\\', "/");
    let mut paths: Vec<_> = rows.iter().map(relative).collect();
    paths.sort();
    paths.join(" ")
}

const FILE: Flags = Flags::empty();

#[test]
fn mounts_in_a_scope_are_part_of_one_tree() {
    let indexes = [
        index("/top", &[("lib", Flags::FOLDER), ("lib/nas", Flags::REMOTE), ("x", FILE)]),
        index("/top/lib/nas", &[("lib", FILE), ("cloud", Flags::REMOTE)]),
        index("/top/lib/nas/cloud", &[("deep", FILE), ("secret", FILE)]),
    ];
    for (query, expected) in [
        ("outermost: lib", "lib"),
        ("outermost: nas|deep", "lib/nas"),
        ("child:cloud", "lib/nas"),
        ("child:deep", "lib/nas/cloud"),
        ("descendant:deep", "lib lib/nas lib/nas/cloud"),
        ("descendant:secret", ""),
        ("childcount:2", "lib/nas"),
        ("folder: size:2", "lib lib/nas"),
        ("empty:|size:0", ""),
    ] {
        assert_eq!(found(&indexes, &search(query)), expected, "{query}");
    }
    for (start, text, expected) in [
        (Anchor::Free, "top", ""),
        (Anchor::Edge, "cloud/", ""),
        (Anchor::Edge, "lib/nas/cloud/", "lib/nas/cloud/deep"),
    ] {
        let filter = Filter::Text(Field::RelativePath, Pattern::literal(start, text, Anchor::Free));
        assert_eq!(found(&indexes, &Search { filter, ..search("") }), expected, "{text}");
    }
}

#[test]
fn only_a_folder_that_is_known_to_hold_nothing_is_empty() {
    let entries = [
        ("void", Flags::FOLDER),
        ("a", Flags::FOLDER),
        ("a/keys", Flags::FOLDER),
        ("a/keys/secret", FILE),
        ("b", Flags::FOLDER),
        ("b/target", Flags::EXCLUDED),
        ("c", Flags::FOLDER),
        ("c/locked", Flags::UNREADABLE),
        ("proc", Flags::SKIPPED),
        ("nas", Flags::REMOTE),
    ];
    let indexes = [index("/top", &entries)];
    for query in ["empty:", "childcount:0", "childcount:<1", "size:0", "size:empty"] {
        assert_eq!(found(&indexes, &search(query)), "void", "{query}");
    }
}
