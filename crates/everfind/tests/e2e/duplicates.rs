//! `dupe:content`.

use std::collections::BTreeMap;
use std::fs;

use serde_json::json;

use crate::support::Tree;

#[test]
fn equal_files_come_in_groups_with_the_bytes_to_be_freed() {
    let tree = Tree::new();
    for (name, text) in
        [("a", "same"), ("b", "else"), ("c/d", "same"), ("e", "else"), ("f", "same")]
    {
        tree.write(name, text);
    }
    tree.write("lone", "lone");
    tree.write("large", "0123456789");
    tree.write("large copy", "0123456789");
    let answer = tree.search("dupe:content");
    assert_eq!(answer.paths(), ["large", "large copy", "b", "e", "a", "c/d", "f"]);
    assert_eq!(answer.json["reclaimableBytes"], 22);
    assert_eq!(answer.json["groups"][2], json!({ "count": 3, "size": 4, "reclaimableBytes": 8 }));

    let page = tree.search_with("dupe:content", &["--offset", "3", "-n", "2"]);
    assert_eq!((page.paths(), page.total()), (vec!["e".into(), "a".into()], 7));
    assert_eq!([0, 1].map(|at| &page.json["groups"][at]["reclaimableBytes"]), [4, 8]);

    assert_eq!(tree.search("!dupe:content").paths(), ["lone"]);
    assert_eq!(tree.search("dupe:content content:else").paths(), ["b", "e"]);
    assert_eq!(tree.count("dupe:content !copy"), 5, "only matches are compared");
    assert_eq!(tree.count("dupe:name;content"), 0);

    let run = tree.run(["search", "dupe:content"]);
    assert_eq!(run.lines().len(), 7, "a pipe gets only paths");
    assert!(run.stderr.contains("3 groups of equal files") && run.stderr.contains("22 B"));
    let long = tree.run(["search", "dupe:content", "-l"]).stdout;
    assert!(long.contains("\n\n3 files of 4 B, 8 B to be freed\n"), "{long}");
}

#[test]
fn hard_links_are_one_file() {
    let tree = Tree::new();
    tree.write("a", vec![1; 9000]);
    fs::hard_link(tree.path("a"), tree.path("b")).unwrap();
    #[cfg(unix)]
    tree.symlink("a", "link");
    assert_eq!(tree.count("dupe:content"), 0);
    tree.write("copy", vec![1; 9000]);
    let answer = tree.search("dupe:content");
    assert_eq!(answer.paths(), ["a", "b", "copy"]);
    assert_eq!(answer.json["reclaimableBytes"], 9000);
}

#[test]
fn one_differing_byte_anywhere_parts_two_files() {
    let (tree, mut rng) = (Tree::new(), fastrand::Rng::with_seed(19));
    let mut by_bytes = BTreeMap::<Vec<u8>, Vec<String>>::new();
    for name in (100..180).map(|number| number.to_string()) {
        let size = rng.choice([0, 1, 4096, 4097, 300_000]).unwrap();
        let mut bytes = vec![0; size];
        let at = rng.choice([0, 4095, 4096, 262_144, size.max(1) - 1]).unwrap();
        bytes.get_mut(at).into_iter().for_each(|byte| *byte = rng.u8(..3));
        tree.write(&name, &bytes);
        by_bytes.entry(bytes).or_default().push(name);
    }
    let answer = tree.search("dupe:content");
    let mut paths = answer.paths().into_iter();
    let counts = answer.json["groups"].as_array().unwrap().iter().map(|it| it["count"].as_u64());
    let mut found: Vec<Vec<_>> =
        counts.map(|count| paths.by_ref().take(count.unwrap() as usize).collect()).collect();
    let mut expected: Vec<_> = by_bytes.into_values().filter(|names| names.len() > 1).collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

#[test]
fn an_agent_cannot_test_a_guess_against_a_private_file() {
    let tree = Tree::new();
    for name in [".env", "guess", "guess again"] {
        tree.write(name, "KEY=dummy");
    }
    assert_eq!(tree.count("dupe:content"), 3);
    let mut mcp = tree.mcp();
    let reply = mcp.search(json!({ "query": "dupe:content" }));
    assert_eq!(reply.answer().paths(), ["guess", "guess again"]);
    assert!(reply.text().contains("2 equal files of 9 B:\n\tguess\n"), "{}", reply.text());
    assert_eq!(mcp.find("!dupe:content").total(), 0);
}

#[test]
fn only_files_of_equal_size_are_opened() {
    let tree = Tree::new();
    tree.write(".env", "KEY=dummy");
    tree.write("other", "short");
    let is_tried = || tree.search_with("dupe:content", &["--hide-denied"]).notes().contains(".env");
    assert!(!is_tried());
    tree.write("other", "same size");
    assert!(is_tried());
}
