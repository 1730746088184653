//! Terms that read the disk: contents, and created and accessed times.

use std::fs::FileTimes;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::set_times;
use crate::support::{Answer, Runnable, Tree};

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(bytes).collect()
}

/// Searches as an agent does, under the limits of `config.toml`.
fn search_as_tool(tree: &Tree, query: &str) -> Value {
    let request =
        json!({"schemaVersion": 1, "tool": "everything_search", "arguments": {"query": query}});
    let reply = tree.command(["once", "--root", &tree.text("")]).feed(request.to_string()).json();
    reply["structuredContent"].clone()
}

#[test]
fn text_is_found_in_utf8_utf16_and_binary_files() {
    let tree = Tree::new();
    tree.write("a-plain", "one\r\nCafé noir\r\n");
    tree.write("b-bom", "\u{FEFF}cafe\u{301} noir");
    tree.write("c-little", utf16("café noir", u16::to_le_bytes));
    tree.write("d-big", utf16("CAFE NOIR", u16::to_be_bytes));
    tree.write("e-binary", b"\xFF\0\0cafe noir\0\x80");
    tree.write("f-other", "cafe\nnoir");

    let answer = tree.search("content:\"cafe noir\"");
    assert_eq!(answer.paths(), ["a-plain", "b-bom", "c-little", "d-big", "e-binary"]);
    assert!(answer.notes().contains("6 files and passed over 0"), "{answer:?}");
    assert!(answer.is_complete());
    assert_eq!(tree.search("diacritics:content:café").paths(), ["a-plain", "c-little"]);
    assert_eq!(
        tree.search("regex:content:^caf").paths(),
        ["a-plain", "b-bom", "c-little", "d-big", "f-other"]
    );
}

#[test]
fn modifiers_see_the_whole_text_as_in_everything() {
    let tree = Tree::with_files(["empty"]);
    tree.write("long", "Hello World\nsecond foo_bar baz-qux\n");
    tree.write("short", "hello");
    for (query, expected) in [
        ("case:content:Hello", &["long"][..]),
        ("wfn:content:hello", &["short"]),
        ("startwith:content:second", &[]),
        ("ww:content:baz", &["long"]),
        ("ww:content:foo", &[]),
        ("ignorepunc:content:bazqux", &["long"]),
        ("content:world#10:second", &["long"]),
        ("content:hello*", &[]),
        ("wildcards:content:*world*second*", &["long"]),
        ("regex:content:^second", &["long"]),
        (r"regex:content:\Asecond", &[]),
        ("regex:content:(?m)^second", &["long"]),
        (r"regex:content:world\ssecond", &["long"]),
        ("regex:content:\"hello(?! w)\"", &["short"]),
        ("regex:content:^$", &["empty"]),
        ("content:<hello !world>", &["short"]),
        ("content:world|empty", &["empty", "long"]),
        ("!<content:hello !long>", &["empty", "long"]),
    ] {
        assert_eq!(tree.search(query).paths(), expected, "{query}");
    }
}

#[test]
fn a_match_is_found_wherever_it_lies_in_a_long_file() {
    let tree = Tree::new();
    for padding in [65_530, 65_533, 65_536, 200_000] {
        tree.write(format!("lines{padding}"), "x\n".repeat(padding / 2) + "néedle");
        tree.write(format!("line{padding}"), "x".repeat(padding) + "néedle");
    }
    for query in ["content:needle", "regex:content:n.edle", "regex:content:n.(e)dl\\1"] {
        assert_eq!(tree.count(query), 8, "{query}");
    }
}

#[test]
fn look_ahead_on_one_long_line_gets_its_answer() {
    let tree = Tree::new();
    tree.write("both.js", "x".repeat(1 << 20) + "ba");
    tree.write("one.js", "x".repeat(1 << 20) + "a");
    let answer = tree.search("regex:content:(?=.*a)(?=.*b)");
    assert_eq!((answer.paths(), answer.freshness()), (vec!["both.js".into()], "live"));
}

#[test]
fn a_file_too_large_to_hold_is_counted_and_is_neither_a_match_nor_a_miss() {
    let tree = Tree::with_files(["small"]);
    tree.write_sized("large", 65 << 20);
    let answer = tree.search("!endwith:content:x");
    assert_eq!(answer.paths(), ["small"]);
    assert!(answer.notes().contains("1 file and passed over 1"), "{answer:?}");
    assert_eq!(answer.freshness(), "partial");
}

#[cfg(unix)]
#[test]
fn a_link_is_read_where_the_caller_may_read_its_target() {
    let tree = Tree::new();
    tree.write(tree.outside("elsewhere/notes"), "needle");
    tree.write("real", "needle");
    tree.write("denied", "needle");
    tree.symlink("real", "inner-link");
    tree.symlink("denied", "denied-link");
    tree.symlink(tree.outside("elsewhere/notes"), "outer-link");
    tree.symlink(tree.outside("elsewhere"), "folder-link");
    tree.program("mkfifo").arg("pipe").run().success();
    tree.configure("deny = ['denied']");

    let answer = tree.search("content:needle");
    assert_eq!(answer.paths(), ["denied", "denied-link", "inner-link", "outer-link", "real"]);
    assert!(answer.notes().contains("5 files and passed over 2"), "{answer:?}");
    assert!(answer.is_complete());
    assert_eq!(tree.mcp().find("content:needle").sorted_paths(), ["inner-link", "real"]);
}

#[test]
fn a_file_whose_text_cannot_be_read_makes_the_answer_partial_and_is_named() {
    for (name, bytes, query) in [
        ("report.pdf", &b"%PDF-1.7\n\x9c\x01"[..], "!content:Acme"),
        ("report.DOCX", b"PK\x03\x04\x14\0", "content:Acme"),
        ("gbk.txt", b"\xB6\xCB\xBF\xDA=80\n", "content:端口"),
        ("latin.txt", b"caf\xE9", "content:café"),
        ("latin.txt", b"caf\xE9 noir", "content:cafe"),
        ("wide.txt", b"A\0c\0m\0e\0", "content:Acme"),
    ] {
        let tree = Tree::new();
        tree.write(name, bytes);
        let answer = tree.search(query);
        assert_eq!((answer.total(), answer.freshness()), (0, "partial"), "{name} {query}");
        assert!(answer.notes().contains(name), "{answer:?}");
    }
}

#[test]
fn a_file_that_cannot_hold_a_match_leaves_the_answer_complete() {
    let tree = Tree::new();
    tree.write("latin.txt", b"caf\xE9 noir");
    tree.write("long.txt", "端口".repeat(100_000));
    tree.write("program", b"\x7FELF\0\xE9");
    assert!(tree.search("content:absent").is_complete());
    assert!(tree.search("!latin content:é").is_complete());
    assert_eq!(tree.search("content:noir").paths(), ["latin.txt"]);
}

#[test]
fn a_tool_reads_no_more_files_than_its_budget_and_says_so() {
    let tree = Tree::new();
    ["a.rs", "b.rs", "c.md", "d.md"].iter().for_each(|name| tree.write(name, "needle"));
    tree.configure("disk_files = 2\n");

    let cut = Answer::new(search_as_tool(&tree, "content:needle"), tree.root());
    assert_eq!((cut.paths(), cut.freshness()), (vec!["a.rs".into(), "b.rs".into()], "partial"));
    assert!(cut.notes().contains("budget"), "{cut:?}");

    // Files that the index has settled cost nothing.
    let whole = Answer::new(search_as_tool(&tree, "content:needle|ext:rs"), tree.root());
    assert!(whole.total() == 4 && whole.is_complete(), "{whole:?}");
}

#[cfg(unix)]
#[test]
fn a_search_that_runs_out_of_time_is_not_a_clean_zero() {
    let tree = Tree::new();
    tree.write_sized("endless", 1 << 40);
    assert_eq!(tree.count("endless"), 1);
    tree.configure("timeout_seconds = 2\n");

    let answer = search_as_tool(&tree, "content:needle");
    assert_eq!(answer["freshness"], "partial", "{answer}");
    assert!(answer["notes"].to_string().contains("out of time"), "{answer}");
}

#[test]
fn accessed_and_created_times_filter_and_sort() {
    let tree = Tree::with_files(["a", "b", "c"]);
    for (name, years) in [("a", 40), ("b", 50), ("c", 30)] {
        let accessed = SystemTime::UNIX_EPOCH + Duration::from_hours(years * 8766 + 4000);
        set_times(&tree.path(name), FileTimes::new().set_accessed(accessed));
    }
    assert_eq!(tree.search("da:>2005").paths(), ["a", "b"]);
    assert_eq!(tree.search("da:2000|wfn:a").paths(), ["a", "c"]);
    assert_eq!(tree.search("sort:da count:2").paths(), ["b", "a"]);

    let created = tree.search("dc:lastday");
    match tree.path("a").metadata().unwrap().created() {
        Ok(_) => assert_eq!((created.total(), tree.count("dc:<2020")), (3, 0)),
        Err(_) => assert!(created.notes().contains("no created"), "{created:?}"),
    }
}
