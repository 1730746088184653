//! Terms that read the disk: contents, and created and accessed times.

use std::fs::{File, FileTimes};
use std::io::Write;
use std::time::{Duration, SystemTime};

use encoding_rs::{EUC_KR, GBK, ISO_2022_JP, SHIFT_JIS, WINDOWS_1252};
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
fn a_pattern_that_spans_lines_is_searched_in_a_file_of_any_size() {
    let tree = Tree::with_files(["small"]);
    tree.write_sized("large", 65 << 20);
    File::options().append(true).open(tree.path("large")).unwrap().write_all(b"some\nlog").unwrap();
    let answer = tree.search(r"regex:content:some\slog");
    assert_eq!((answer.paths(), answer.freshness()), (vec!["large".into()], "live"));

    // A back-reference needs all of the text at once.
    let answer = tree.search(r"!regex:content:(x)\s\1");
    assert_eq!((answer.paths(), answer.freshness()), (vec!["small".into()], "partial"));
    assert!(answer.notes().contains("1 file and passed over 1"), "{answer:?}");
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
fn text_in_a_legacy_encoding_is_found() {
    let tree = Tree::new();
    let texts = [
        ("gbk", GBK, "服务器的端口设置在这个配置文件里，请不要修改。", "端口"),
        ("sjis", SHIFT_JIS, "これは会議の記録です。予算について話し合いました。", "会議"),
        ("korean", EUC_KR, "이것은 프로젝트 예산에 관한 회의 기록입니다.", "예산"),
        ("latin", WINDOWS_1252, "Le café est fermé à côté de la gare.", "CAFE"),
        ("jis", ISO_2022_JP, "ポートの番号", "番号"),
    ];
    for (name, encoding, text, _) in texts {
        tree.write(name, encoding.encode(text).0);
        // The first byte outside ASCII is the last of a block.
        tree.write(format!("{name}-late"), encoding.encode(&("x\n".repeat(65_535) + " " + text)).0);
    }
    for (name, _, _, word) in texts {
        let answer = tree.search(&format!("startwith:{name} content:{word}"));
        assert_eq!(answer.paths(), [name.to_owned(), format!("{name}-late")], "{answer:?}");
    }
}

#[test]
fn utf8_with_a_few_bad_bytes_stays_utf8() {
    let tree = Tree::new();
    tree.write("few", ["端口是八十".as_bytes(), b" \xE9\n"].concat());
    tree.write("many", ["端口".as_bytes(), &b" caf\xE9\n".repeat(300)].concat());
    assert_eq!(tree.search("content:端口").paths(), ["few", "many"]);
}

#[test]
fn a_wrong_guess_at_the_encoding_is_never_a_clean_miss() {
    let wide = |text: &str, bytes| utf16(text, bytes)[2..].to_vec();
    let mut files = vec![
        (b"caf\xE9\0".to_vec(), "café"),
        (wide("Müller Acme\n", u16::to_le_bytes), "Acme"),
        (wide("端口是 Acme", u16::to_be_bytes), "Acme"),
        (wide("端口", u16::to_le_bytes), "端口"),
        (wide("Отчёт", u16::to_le_bytes), "отчет"),
        (b"\xFF\xFE\0\0A\0\0\0c\0\0\0".to_vec(), "Ac"),
    ];
    for (encoding, words) in [
        (GBK, &["端口", "目录", "中"][..]),
        (SHIFT_JIS, &["会議", "表"]),
        (EUC_KR, &["예산", "한"]),
        (WINDOWS_1252, &["café", "naïve", "£5"]),
    ] {
        files.extend(words.iter().map(|word| (encoding.encode(word).0.into_owned(), *word)));
    }
    let tree = Tree::new();
    for (bytes, word) in files {
        tree.write("short.txt", bytes);
        let answer = tree.search(&format!("content:{word}"));
        let is_named = answer.freshness() == "partial" && answer.notes().contains("short.txt");
        assert!(answer.total() == 1 || is_named, "{word}: {answer:?}");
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
