//! `content:` in PDF, Office, OpenDocument and EPUB files.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::Tree;

pub fn fixture(name: &str) -> Vec<u8> {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    fs::read(crates.join("content/tests/documents/fixtures").join(name)).unwrap()
}

fn tree_of(names: &[&str]) -> Tree {
    let tree = Tree::new();
    names.iter().for_each(|name| tree.write(name, fixture(name)));
    tree
}

fn cached_files(tree: &Tree) -> Vec<fs::DirEntry> {
    fs::read_dir(tree.state().join("documents")).into_iter().flatten().flatten().collect()
}

#[test]
fn a_phrase_is_found_in_each_format() {
    let reports = ["report.docx", "report.epub", "report.odt", "report.pdf"];
    let tree = tree_of(&[&reports[..], &["stock.xlsx", "talk.pptx"]].concat());
    for (query, expected) in [
        ("content:\"lighthouse KEEPER\"", &reports[..]),
        ("content:\"hemp rope\"", &["stock.xlsx"]),
        (r"regex:content:^Show\sthe\sbowline", &["talk.pptx"]),
        ("!content:lighthouse", &["stock.xlsx", "talk.pptx"]),
        // Their markup is not their text.
        ("content:xml|content:endobj", &[]),
    ] {
        let answer = tree.search(query);
        assert_eq!(answer.paths(), expected, "{query}");
        assert!(answer.is_complete(), "{answer:?}");
    }
}

#[test]
fn the_tools_read_documents_under_either_contract() {
    let tree = tree_of(&["report.pdf", "talk.pptx"]);
    assert_eq!(tree.mcp().find("content:bowline").paths(), ["talk.pptx"]);

    let mut mew = tree.command(["once"]);
    mew.env("EVERYTHING_MCP_ALLOWED_ROOTS", json!([tree.text("")]).to_string());
    let arguments = json!({ "query": "content:lighthouse ext:pdf", "scope": tree.text("") });
    assert_eq!(
        tree.once(&mut mew, "everything_search", arguments).answer().paths(),
        ["report.pdf"]
    );
}

#[test]
fn a_document_is_known_without_its_extension_and_after_a_change() {
    let tree = Tree::new();
    tree.write("download", fixture("report.docx"));
    assert_eq!(tree.count("content:lighthouse"), 1);
    tree.write("download", fixture("talk.pptx"));
    assert_eq!((tree.count("content:lighthouse"), tree.count("content:bowline")), (0, 1));
}

#[test]
fn a_document_that_cannot_be_read_is_named_and_stops_nothing() {
    let unreadable = [
        ("broken.docx", "damaged"),
        ("broken.pdf", "damaged"),
        ("encrypted.docx", "encrypted"),
        ("encrypted.pdf", "encrypted"),
        ("scanned.pdf", "scan"),
    ];
    let tree = tree_of(&[&unreadable.map(|(name, _)| name)[..], &["report.odt"]].concat());
    tree.write("huge.pdf", "%PDF-1.7\n");
    fs::File::options()
        .write(true)
        .open(tree.path("huge.pdf"))
        .unwrap()
        .set_len(300 << 20)
        .unwrap();
    tree.write("old.hwp", b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\0\0");
    tree.write("old.wps", b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\0\0");
    tree.write("new.hwpx", b"PK\x03\x04\x14\0");
    let others = ["old.hwp", "old.wps", "new.hwpx"].map(|name| (name, "format cannot be read"));

    let answer = tree.search("content:lighthouse");
    assert_eq!((answer.paths(), answer.freshness()), (vec!["report.odt".into()], "partial"));
    let notes = answer.json["notes"].as_array().unwrap();
    for (name, reason) in [&unreadable[..], &others, &[("huge.pdf", "too large")]].concat() {
        let says_why = |note: &str| note.contains(name) && note.contains(reason);
        assert!(notes.iter().any(|note| says_why(note.as_str().unwrap())), "{name}: {notes:?}");
    }
    assert_eq!(tree.count("!content:lighthouse"), 0);
}

#[test]
fn text_with_a_documents_name_is_searched_as_it_is() {
    let tree = Tree::new();
    tree.write("notes.docx", "a needle");
    tree.write("letter.rtf", br"{\rtf1 a needle, caf\'e9}");
    assert_eq!(tree.count("content:needle"), 2);
    assert_eq!(tree.search("letter content:café").freshness(), "partial");
}

#[test]
fn a_private_or_denied_document_is_never_extracted() {
    let tree = tree_of(&["report.pdf", "report.docx"]);
    tree.configure("private = ['*.pdf']\ndeny = ['*.docx']");
    assert_eq!(tree.mcp().find("content:lighthouse").total(), 0);
    assert!(cached_files(&tree).is_empty());
}

#[test]
fn no_search_reaches_the_cache() {
    let tree = tree_of(&["report.pdf"]);
    assert_eq!(tree.count("content:lighthouse"), 1);
    tree.remove("report.pdf");
    let [entry] = &cached_files(&tree)[..] else { panic!("one document was read") };
    assert!(String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).contains("lighthouse"));
    #[cfg(unix)]
    tree.symlink(entry.path(), "link");

    let above = tree.state().parent().unwrap().to_str().unwrap().to_owned();
    assert_eq!(tree.search_with("content:lighthouse", &["--in", &above]).total(), 0);
}
