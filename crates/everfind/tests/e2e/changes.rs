//! `everfind changes`, `everything_changes` and `rc:`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Changes, Mcp, Tree};

const NONE: [&str; 0] = [];

fn ask(server: &mut Mcp, tree: &Tree, arguments: Value) -> Changes {
    Changes::new(server.call("everything_changes", arguments).answer().json, tree.root())
}

fn many(folder: &str, count: usize) -> impl Iterator<Item = String> {
    (0..count).map(move |number| format!("{folder}/{number:03}.txt"))
}

#[test]
fn each_path_has_its_net_change_in_one_answer_and_not_in_the_next() {
    let tree = Tree::with_files(["kept", "edited", "gone", "old", "lib/a", "lib/deep/b"]);
    let start = tree.changes("now");
    assert_eq!(start.exact(), NONE);

    tree.write("new/file", "");
    tree.write("edited", "text");
    tree.remove("gone");
    tree.rename("old", "middle");
    tree.rename("middle", "young");
    tree.rename("lib", "src");
    tree.write("temporary", "");
    tree.search("temporary");
    tree.remove("temporary");

    let changes = tree.changes(&start.cursor());
    let expected = [
        "renamed lib src",
        "renamed old young",
        "modified edited",
        "deleted gone",
        "created new",
        "created new/file",
    ];
    assert_eq!(changes.exact(), expected);
    assert_eq!(tree.changes(&changes.cursor()).exact(), NONE);
    assert_eq!(tree.changes(&start.cursor()).exact(), expected);
}

#[test]
fn an_atomic_save_is_one_modification() {
    let tree = Tree::with_files(["code.rs", "vim.rs"]);
    let cursor = tree.cursor();
    tree.write(".code.rs.tmp", "new");
    tree.rename("vim.rs", "vim.rs~");
    tree.search("");
    tree.rename(".code.rs.tmp", "code.rs");
    tree.write("vim.rs", "new");
    tree.remove("vim.rs~");
    assert_eq!(tree.changes(&cursor).exact(), ["modified code.rs", "modified vim.rs"]);
}

#[test]
#[cfg(unix)]
fn a_rewrite_that_keeps_the_size_and_the_time_is_a_change_even_with_no_daemon() {
    let tree = Tree::new();
    let rewrite = |text| {
        tree.write("file", text);
        tree.set_modified("file", "2020-01-01T00:00:00Z");
    };
    rewrite("one");
    tree.run(["index", "add", "."]).success();
    let mut cursor = tree.cursor();
    for (text, stops) in [("two", false), ("six", false), ("ten", true)] {
        if stops {
            tree.run(["daemon", "stop"]).success();
        }
        rewrite(text);
        let changes = tree.changes(&cursor);
        assert_eq!(changes.exact(), ["modified file"]);
        cursor = changes.cursor();
    }
}

#[test]
fn a_query_and_kinds_choose_the_changes_by_what_was_or_is() {
    let tree = Tree::with_files(["a.rs", "b.rs", "c.md", "web/d.rs"]);
    tree.write_sized("big.iso", 5_000_000);
    let cursor = tree.cursor();
    tree.rename("a.rs", "a.bak");
    tree.remove("b.rs");
    tree.remove("big.iso");
    tree.write("c.md", "needle");
    tree.write("web/node_modules/e.rs", "hay");
    let chosen = |arguments: &[&str]| tree.changes_with(&cursor, arguments).exact();

    assert_eq!(chosen(&["ext:rs project:"]), ["renamed a.rs a.bak", "deleted b.rs"]);
    assert_eq!(chosen(&["size:>1mb"]), ["deleted big.iso"]);
    assert_eq!(chosen(&["content:needle"]), ["modified c.md"]);
    assert_eq!(chosen(&["--kind", "deleted"]), ["deleted b.rs", "deleted big.iso"]);
    assert_eq!(chosen(&["--in", "web", "file:"]), ["created web/node_modules/e.rs"]);
}

#[test]
fn a_file_that_was_moved_and_written_is_of_both_kinds() {
    let tree = Tree::with_files(["a"]);
    let cursor = tree.cursor();
    tree.rename("a", "b");
    tree.write("b", "more");
    let items = tree.changes_with(&cursor, &["--kind", "modified"]).exact();
    // Where a filesystem keeps no birth times, a changed file might be a new one in the old inode.
    let has_birth = tree.path("b").metadata().unwrap().created().is_ok() && cfg!(unix);
    assert!(items == ["renamed a b"] || !has_birth, "{items:?}");
}

#[test]
fn a_file_that_was_not_read_matches_neither_a_content_term_nor_its_negation() {
    let tree = Tree::with_files([".env", "gone", "grown", "plain"]);
    let mut server = tree.mcp();
    let cursor = ask(&mut server, &tree, json!({ "since": "now" })).cursor();
    tree.write(".env", "DUMMY=1");
    tree.write("grown", "DUMMY, and much more text");
    tree.write("plain", "other");
    tree.remove("gone");
    let changes =
        ask(&mut server, &tree, json!({ "since": cursor, "query": "size:<10 !content:DUMMY" }));
    assert_eq!(changes.items(), ["modified plain"]);
}

#[test]
fn a_scope_that_was_deleted_lists_its_entries_and_a_misspelled_one_is_an_error() {
    let tree = Tree::with_files(["web/dist/a", "other"]);
    let cursor = tree.cursor();
    tree.remove("web");
    tree.remove("other");
    let changes = tree.changes_with(&cursor, &["--in", "web/dist"]);
    assert_eq!(changes.exact(), ["deleted web/dist/a"]);
    assert!(changes.notes().contains("does not exist now"));
    assert!(
        tree.run(["changes", "--since", &cursor, "--in", "wbe"]).error().contains("does not exist")
    );
}

#[test]
fn a_deleted_tree_is_summed_up_for_a_reader_and_complete_for_a_program() {
    let tree = Tree::with_files(many("build", 40));
    let cursor = tree.cursor();
    tree.remove("build");

    assert_eq!(tree.changes(&cursor).exact().len(), 41);
    let print = |flags: &[&str]| tree.run([&["changes", "--since", &cursor], flags].concat());
    let text = print(&[]).success().stdout;
    assert!(text.lines().count() == 1 && text.contains("(with 40 entries)"), "{text}");
    assert_eq!(print(&["--all"]).lines().len(), 41);
    assert_eq!(print(&["-0"]).stdout.matches('\0').count(), 41);
    let summed = ask(&mut tree.mcp(), &tree, json!({ "since": cursor }));
    assert_eq!(summed.exact(), ["deleted build"]);
    assert_eq!(summed.json["items"][0]["entries"], 40);
}

#[test]
fn a_cut_answer_goes_on_from_the_cut_whatever_changes_meanwhile() {
    let tree = Tree::with_files(["out/"]);
    let mut server = tree.mcp();
    let mut cursor = ask(&mut server, &tree, json!({ "since": "now" })).cursor();
    many("out", 25).for_each(|name| tree.write(name, ""));

    let mut seen = Vec::new();
    loop {
        let page = ask(&mut server, &tree, json!({ "since": cursor, "limit": 10 }));
        if seen.is_empty() {
            tree.remove("out/000.txt");
            tree.remove("out/020.txt");
        }
        seen.extend(page.exact());
        cursor = page.cursor();
        if page.json["truncated"] == false {
            break;
        }
    }
    let mut expected = Vec::from_iter(many("created out", 25));
    expected.extend(["deleted out/000.txt".into(), "deleted out/020.txt".into()]);
    assert_eq!(seen, expected);
}

#[test]
fn missing_history_is_a_reset_with_what_the_files_times_tell() {
    let (tree, other) = (Tree::new(), Tree::new());
    let foreign = other.cursor();
    tree.write("before.txt", "");
    let paths =
        |items: Vec<String>| items.iter().map(|it| it.ends_with(" before.txt")).collect::<Vec<_>>();

    assert_eq!(paths(tree.changes("10m").after_reset("goes back only to")), [true]);
    assert_eq!(paths(tree.changes(&foreign).after_reset("goes back only to")), [true]);
    tree.changes(&other.cursor()).after_reset("not from the present index");

    tree.write("list.efu", "Filename,Size,Date Modified\n/a/new.txt,1,133591104000000000\n");
    let run = tree.run(["changes", "--json", "--since", "2020-01-01", "--file-list", "list.efu"]);
    let listed = Changes::new(run.success().json(), tree.root());
    assert_eq!(listed.after_reset("have none"), ["modified /a/new.txt"]);
}

#[test]
fn a_time_after_the_journal_began_is_answered_from_it() {
    let tree = Tree::with_files(["early", "late"]);
    tree.cursor();
    tree.remove("early");
    tree.cursor();
    let time = jiff::Timestamp::now().to_string();
    tree.remove("late");
    let items = tree.changes(&time).exact();
    assert!(items.ends_with(&["deleted late".into()]), "{items:?}");
    // Without events, the time of a deletion is an estimate.
    assert!(items.len() == 1 || !cfg!(target_os = "linux"), "{items:?}");
}

#[test]
fn a_start_that_cannot_be_read_is_an_error_that_says_what_can() {
    let tree = Tree::new();
    let cursor = tree.cursor();
    let message = |since: &str| tree.run(["changes", "--since", since]).error();
    assert!(message(&cursor[..cursor.len() - 2]).contains("cursor"));
    assert!(message(&cursor.replace("ef1-", "ef1-00")).contains("cursor"));
    assert!(message("soonish").contains("10m"));
    assert!(message("2999-01-01").contains("future"));
    assert!(message("01/02/2024").contains("2024-02-01"));
    tree.mcp().call("everything_changes", json!({ "since": "ef1-zz" })).error("invalid_arguments");
    for age in ["90s", "10m", "2h", "1d", "1 week", "2 hours ago", "today", "yesterday"] {
        tree.changes(age);
    }
}

#[test]
fn a_tool_learns_nothing_of_a_denied_path() {
    let tree = Tree::with_files(["open/in.txt", "vault/out.txt", "vault/secret.txt"]);
    tree.configure("deny = ['vault']");
    let mut server = tree.mcp();
    let start = ask(&mut server, &tree, json!({ "since": "now" })).cursor();
    tree.rename("open/in.txt", "vault/secret-in.txt");
    tree.rename("vault/out.txt", "open/free.txt");
    many("vault/secret", 300).for_each(|name| tree.write(name, ""));

    let changes = ask(&mut server, &tree, json!({ "since": start }));
    assert_eq!(changes.exact(), ["created open/free.txt", "deleted open/in.txt"]);
    let reply = changes.json.to_string();
    assert!(!reply.contains("vault") && !reply.contains("secret"), "{reply}");

    // Nor does a folder's deletion count what was denied in it.
    many("open/sub", 20).chain(many("open/sub/vault", 5)).for_each(|name| tree.write(name, ""));
    let cursor = ask(&mut server, &tree, json!({ "since": "now" })).cursor();
    tree.remove("open/sub");
    assert_eq!(ask(&mut server, &tree, json!({ "since": cursor })).json["items"][0]["entries"], 20);
}

#[test]
fn a_move_across_the_edge_of_the_scope_is_a_creation_or_a_deletion() {
    let tree = Tree::with_files(["app/leaves", "other/comes"]);
    tree.run(["index", "add", "."]).success();
    let mut server = tree.mcp_in(&["app"]);
    let cursor = ask(&mut server, &tree, json!({ "since": "now" })).cursor();
    tree.rename("app/leaves", "other/left");
    tree.rename("other/comes", "app/came");
    let changes = ask(&mut server, &tree, json!({ "since": cursor }));
    assert_eq!(changes.exact(), ["created app/came", "deleted app/leaves"]);
}

#[test]
fn what_becomes_excluded_was_not_deleted() {
    let tree = Tree::with_files(["cache/a", "cache/b", "src/c"]);
    let cursor = tree.cursor();
    tree.configure("exclude = ['cache']");
    let changes = tree.changes(&cursor);
    assert_eq!(changes.items(), NONE);
    assert!(changes.notes().contains("not listed as deleted"), "{}", changes.json);
}

#[test]
fn follow_prints_each_change_as_it_comes() {
    let tree = Tree::with_files(["a.txt"]);
    let mut command = tree.command(["changes", "--follow", "--json", "--since", &tree.cursor()]);
    let mut child = command.arg("ext:txt").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut next = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();

    tree.write("unwanted.log", "");
    tree.rename("a.txt", "b.txt");
    let renamed = next();
    assert_eq!(
        (&renamed["kind"], &renamed["from"]),
        (&json!("renamed"), &json!(tree.text("a.txt")))
    );
    tree.remove("b.txt");
    assert_eq!(next()["kind"], "deleted");
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(tree.changes(renamed["cursor"].as_str().unwrap()).exact(), ["deleted b.txt"]);
}

#[test]
fn rc_finds_what_arrived_with_an_old_date() {
    let tree = Tree::with_files(["still.txt"]);
    tree.cursor();
    let time = jiff::Timestamp::now();
    tree.write("unpacked.txt", "");
    tree.set_modified("unpacked.txt", "2001-01-01T00:00:00Z");
    assert_eq!(tree.search(&format!("file: rc:>={time:.6}")).paths(), ["unpacked.txt"]);
    assert_eq!(tree.search(&format!("file: dm:>={time:.6}")).paths(), NONE);
}

#[test]
#[cfg(unix)]
fn a_hostile_name_stays_on_its_line() {
    let tree = Tree::new();
    let cursor = tree.run(["changes", "--since", "now"]).success().stdout;
    tree.write("a\ndeleted \u{1b}[2Jb", "");
    let text = tree.run(["changes", "--since", &cursor]).success().stdout;
    assert!(text.lines().count() == 1 && !text.contains('\u{1b}'), "{text:?}");
    let reply = tree.mcp().call("everything_changes", json!({ "since": cursor }));
    assert!(reply.text().ends_with(r"created a\ndeleted \u001b[2Jb"), "{}", reply.text());
}

/// The daemon was killed, so the saved index lacks the changes that the journal has.
#[test]
#[cfg(unix)]
fn an_index_of_format_2_with_a_journal_and_a_cursor_of_format_1_opens_whole() {
    let store = concat!(env!("CARGO_MANIFEST_DIR"), "/../live/tests/fixtures/store-2-unplugged");
    let tree = Tree::new();
    for file in std::fs::read_dir(store).unwrap().map(Result::unwrap) {
        let copy = tree.state().join("index").join(file.file_name());
        tree.write(copy, std::fs::read(file.path()).unwrap());
    }
    let scope = ["--in", "/media/fixture"];
    let files = tree.search_with("file: size:<5kb", &scope).paths().join(" ");
    assert_eq!(files.replace("/media/fixture/", ""), "photos/beach.jpg photos/new.jpg renamed.txt");
    let changes = tree.changes_with("ef1-a0f3f7e093f9b106010185b9d4fa021a0088943de3", &scope);
    let items = changes.items().join(", ").replace("/media/fixture/", "");
    assert_eq!(items, "renamed old.txt renamed.txt, deleted gone.txt, created photos/new.jpg");
    assert_eq!(changes.json["reset"], false);
}
