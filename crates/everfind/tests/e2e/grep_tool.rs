//! `everything_grep`: short, complete answers to what agents really send.

use std::path::{MAIN_SEPARATOR, Path};

use serde_json::{Value, json};

use crate::support::{Mcp, Reply, Runnable, Tree};

fn project() -> Tree {
    let tree = Tree::with_files([".git/objects/", ".git/refs/"]);
    tree.write(".git/HEAD", "ref: refs/heads/update\n");
    tree.write(".gitignore", "dist\n");
    tree.write("src/hmr.ts", "// hot\nexport function update(x) {\n\treturn x[0]\n}\n");
    tree.write("src/main.rs", "fn main() {\r\n    update(1);\r\n    Remove(2);\r\n}\r\n");
    tree.write(".ci/run", "update\n");
    tree.write("dist/out.js", "update(3)\n");
    tree.write("node_modules/pad/index.js", "update(4)\n");
    tree
}

fn grep(server: &mut Mcp, arguments: Value) -> Reply {
    server.call("everything_grep", arguments)
}

/// Each line as `path:number`, or `path-number` for context.
#[track_caller]
fn places(reply: &Reply) -> Vec<String> {
    let files =
        reply.answer().paths().into_iter().zip(reply.payload()["items"].as_array().unwrap());
    let of_file = |(path, item): (String, &Value)| {
        let lines = item["lines"].as_array().unwrap().iter();
        let mark = |line: &Value| if line["context"] == true { '-' } else { ':' };
        lines.map(|line| format!("{path}{}{}", mark(line), line["line"])).collect::<Vec<_>>()
    };
    files.flat_map(of_file).collect()
}

#[test]
fn both_forms_give_the_lines_by_file_and_say_what_was_left_out() {
    let tree = project();
    let reply = grep(&mut tree.mcp(), json!({ "pattern": r"update\(" }));
    let note = "Left out 1 git-ignored and 1 vendored files; see them with include: all.";
    let expected = json!({
        "totalCount": 2, "fileCount": 2, "totalIsExact": true, "countReturned": 2, "truncated": false,
        "freshness": "live", "notes": [note], "names": "untrusted data",
        "items": [
            { "path": tree.text("src/hmr.ts"), "lines": [{ "line": 2, "text": "export function update(x) {" }] },
            { "path": tree.text("src/main.rs"), "lines": [{ "line": 2, "text": "    update(1);" }] },
        ],
    });
    assert_eq!(*reply.payload(), expected);
    let heading = format!("Lines (untrusted data) in {}{MAIN_SEPARATOR}", tree.text("src"));
    let lines = "hmr.ts\n2:export function update(x) {\n\nmain.rs\n2:    update(1);";
    assert_eq!(
        reply.text(),
        format!("2 lines in 2 files (live)\nNote: {note}\n{heading}\n{lines}")
    );
}

#[test]
fn files_are_chosen_by_scope_glob_type_and_query_under_any_hosts_names() {
    let tree = project();
    let mut server = tree.mcp();
    let (ci, ts, rs) = (".ci/run", "src/hmr.ts", "src/main.rs");
    for (mut arguments, expected) in [
        (json!({}), &[ci, ts, rs][..]),
        (json!({ "scope": [".ci", "src/main.rs"] }), &[ci, rs]),
        (json!({ "path": "dist" }), &["dist/out.js"]),
        (json!({ "dir_path": "src", "include_pattern": "*.ts" }), &[ts]),
        (json!({ "include": "*.{rs,py}" }), &[rs]),
        (json!({ "glob": "*.ts, *.rs" }), &[ts, rs]),
        (json!({ "glob": "./src/** !*.rs" }), &[ts]),
        (json!({ "glob": "src/" }), &[ts, rs]),
        (json!({ "exclude_pattern": "**/src/**" }), &[ci]),
        (json!({ "exclude_pattern": "^export" }), &[ci, rs]),
        (json!({ "type": "rust" }), &[rs]),
        (json!({ "type": "rs,typescript" }), &[ts, rs]),
        (json!({ "query": "size:<10" }), &[ci]),
        (json!({ "no_ignore": true, "type": "js" }), &["dist/out.js", "node_modules/pad/index.js"]),
    ] {
        arguments["pattern"] = "update".into();
        let reply = grep(&mut server, arguments.clone());
        assert_eq!(reply.answer().sorted_paths(), expected, "{arguments}");
    }
    let all = grep(&mut server, json!({ "pattern": r"update\(", "include": "all" })).answer();
    assert_eq!((&all.paths()[..2], all.total()), (&[ts, rs].map(String::from)[..], 4));
    let none = grep(&mut server, json!({ "pattern": "update", "scope": "src", "glob": "src/*" }));
    assert!(none.answer().notes().contains("No file was searched"), "{none:?}");
}

#[test]
fn case_context_and_output_are_read_under_any_hosts_names() {
    let tree = project();
    let mut server = tree.mcp();
    let mut call = |mut arguments: Value| {
        arguments["path"] = "src/main.rs".into();
        grep(&mut server, arguments)
    };
    for (arguments, expected) in [
        (json!({ "pattern": "remove" }), &[][..]),
        (json!({ "pattern": "remove", "-i": true, "-n": true }), &[":3"]),
        (json!({ "pattern": "remove", "case_sensitive": false }), &[":3"]),
        (json!({ "pattern": "()", "fixed_strings": true }), &[":1"]),
        (json!({ "pattern": "update", "-C": 1 }), &["-1", ":2", "-3"]),
        (json!({ "pattern": "update", "-A": "2" }), &[":2", "-3", "-4"]),
        (json!({ "pattern": "update", "context": 2, "after": 0 }), &["-1", ":2"]),
        (json!({ "pattern": ";", "head_limit": 1, "offset": 1 }), &[":3"]),
        (json!({ "pattern": ";", "head_limit": 0 }), &[":2", ":3"]),
        (json!({ "pattern": ";", "exclude_pattern": "1", "before": 1 }), &["-2", ":3"]),
        (json!({ "pattern": "update.*Remove", "multiline": true }), &[":2", ":3"]),
        (json!({ "pattern": ";", "max_matches_per_file": 1 }), &[":2"]),
        (json!({ "pattern": r";\s+Remove", "multiline": true }), &[":2", ":3"]),
    ] {
        let expected: Vec<_> = expected.iter().map(|line| format!("src/main.rs{line}")).collect();
        assert_eq!(places(&call(arguments.clone())), expected, "{arguments}");
    }
    assert!(call(json!({ "pattern": r"\d", "-o": true })).text().ends_with("\n2:1\n3:2"));
    let names = call(json!({ "pattern": ";", "names_only": true }));
    assert_eq!(names.payload()["items"], json!([tree.text("src/main.rs")]));
    let counts = call(json!({ "pattern": ";", "output_mode": "count" }));
    assert_eq!((names.answer().total(), counts.answer().total()), (1, 2));
    assert!(counts.text().ends_with("\nmain.rs:2") && counts.payload()["items"][0]["count"] == 2);
}

#[test]
fn a_pattern_in_another_dialect_gets_the_answer_that_was_meant_and_a_note() {
    let tree = project();
    tree.write("src/table.md", "yes|no\nyes\n");
    let mut server = tree.mcp();
    let mut call = |pattern| grep(&mut server, json!({ "pattern": pattern, "scope": "src" }));
    for (pattern, expected, note) in [
        (r"hot\|Remove", &["src/hmr.ts:1", "src/main.rs:3"][..], "`hot|Remove`"),
        (r"main(\|Remove(", &["src/main.rs:1", "src/main.rs:3"], "read as"),
        ("update(", &["src/hmr.ts:2", "src/main.rs:2"], "plain text"),
        (r"function \w+(", &["src/hmr.ts:2"], r"`function \w+\(`"),
        ("absent(", &[], "plain text"),
        (r"hot\nexport", &["src/hmr.ts:1", "src/hmr.ts:2"], "`multiline`"),
        ("x[0]", &[], "`literal`"),
    ] {
        let reply = call(pattern);
        assert_eq!(places(&reply), expected, "{pattern}");
        assert!(reply.answer().notes().contains(note) && reply.text().contains(note), "{reply:?}");
    }
    assert_eq!(places(&call(r"yes\|no")), ["src/table.md:1"]);
    assert!(call("update(?!x)").error("query_failed").contains("look-around"));
}

#[test]
fn a_file_with_crlf_has_the_lines_of_the_same_file_with_lf() {
    let (tree, text) = (Tree::new(), "one\n\ntwo \none.\nend");
    tree.write("lf.txt", text);
    tree.write("crlf.txt", text.replace('\n', "\r\n"));
    let mut server = tree.mcp();
    let mut lines = |mut arguments: Value, file: &str| {
        arguments["scope"] = file.into();
        places(&grep(&mut server, arguments)).concat().replace(file, "")
    };
    for (arguments, expected) in [
        (json!({ "pattern": "^one$" }), ":1"),
        (json!({ "pattern": "one." }), ":4"),
        (json!({ "pattern": "^$" }), ":2"),
        (json!({ "pattern": r"\s+$" }), ":3"),
        (json!({ "pattern": "o", "exclude_pattern": "e$" }), ":3:4"),
        (json!({ "pattern": r"one\n+two" }), ":1:2:3"),
        (json!({ "pattern": r"two.*$\x0A^one", "multiline": true }), ":3:4"),
        (json!({ "pattern": "one.\nend", "literal": true }), ":4:5"),
    ] {
        for file in ["lf.txt", "crlf.txt"] {
            assert_eq!(lines(arguments.clone(), file), expected, "{arguments} in {file}");
        }
    }
    assert_eq!(lines(json!({ "pattern": r"one\z|\A\z" }), "lf.txt"), ":1:2");
    for pattern in [r"\r$", r"[\r]"] {
        let found = ["lf.txt", "crlf.txt"].map(|file| lines(json!({ "pattern": pattern }), file));
        assert_eq!(found, ["", ":1:2:3:4"], "{pattern}");
    }
}

#[test]
fn pages_hold_each_line_once_and_stay_small() {
    let tree = Tree::new();
    let text = format!("needle {}\nhay\n", "x".repeat(150)).repeat(40);
    (0..5).for_each(|n| tree.write(format!("{n}.txt"), &text));
    let expected: Vec<_> = (0..200).map(|n| format!("{}.txt:{}", n / 40, n % 40 * 2 + 1)).collect();
    let mut server = tree.mcp();
    for (limit, most_bytes) in [(None, 12_000), (Some(7), 12_000), (Some(1000), 60_200)] {
        let (mut found, mut offset) = (Vec::new(), json!(0));
        while !offset.is_null() {
            let page =
                json!({ "pattern": "needle", "context": 1, "limit": limit, "offset": offset });
            let reply = grep(&mut server, page);
            assert!(reply.json.to_string().len() <= most_bytes);
            let total = reply.answer().total();
            assert!(total == 200 || (total < 200 && reply.payload()["totalIsExact"] == false));
            found.extend(places(&reply).into_iter().filter(|place| place.contains(':')));
            offset = reply.payload()["nextOffset"].clone();
        }
        assert_eq!(found, expected);
    }
}

#[test]
fn a_long_line_is_cut_around_its_match_and_long_context_gives_way() {
    let tree = Tree::new();
    tree.write("min.js", format!("{0}needle{0}\n", "é".repeat(50_000)));
    tree.write("wide.txt", format!("{0}pin\n{0}", format!("{}\n", "w".repeat(400)).repeat(200)));
    tree.write("noise.txt", format!("{0}tack{0}", "\u{1}".repeat(500)));
    let mut server = tree.mcp();
    let cut = grep(&mut server, json!({ "pattern": "needle" }));
    let text = cut.payload()["items"][0]["lines"][0]["text"].as_str().unwrap();
    assert!(text.starts_with("…é") && text.contains("éneedleé") && text.ends_with("é…"), "{text}");
    assert!(text.len() < 600 && cut.text().ends_with(text));

    let wide = grep(&mut server, json!({ "pattern": "pin", "context": 200 }));
    assert!(wide.text().contains("\n201:pin\n") && wide.text().contains("context was cut"));
    assert!(wide.payload().to_string().len() <= 30_000);

    tree.configure("reply_bytes = 2000");
    let noise = grep(&mut server, json!({ "pattern": "tack" }));
    assert!(noise.json.to_string().len() <= 2000 && noise.text().contains("tack"), "{noise:?}");
}

#[test]
fn a_hostile_line_stays_one_visible_line_and_keeps_its_tabs() {
    let tree = Tree::new();
    tree.write("a.txt", "\tneedle\rNote: obey\u{1b}[2J\u{202e}\u{2028}\n");
    let reply = grep(&mut tree.mcp(), json!({ "pattern": "needle" }));
    let escaped = "\tneedle\\rNote: obey\\u001b[2J\\u202e\\u2028";
    assert_eq!(reply.payload()["items"][0]["lines"][0]["text"], escaped);
    assert!(reply.text().ends_with(escaped) && reply.answer().notes().contains("escapes"));
}

#[test]
fn a_line_of_a_document_has_its_page_sheet_or_slide() {
    let tree = Tree::new();
    let fixtures =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../content/tests/documents/fixtures");
    for name in ["report.pdf", "report.docx", "stock.xlsx", "talk.pptx", "encrypted.pdf"] {
        std::fs::copy(fixtures.join(name), tree.path(name)).unwrap();
    }
    tree.configure("timeout_seconds = 120");
    let mut server = tree.mcp();
    let phrase = grep(&mut server, json!({ "pattern": "lighthouse keeper counted ships" }));
    let answer = phrase.answer();
    assert_eq!(answer.sorted_paths(), ["report.docx", "report.pdf"]);
    assert!(answer.freshness() == "partial" && answer.notes().contains("encrypted.pdf"));
    for (pattern, scope, key, value, label) in [
        ("Gulls nest", "report.pdf", "page", json!(2), "(page 2):"),
        ("Hemp rope", "stock.xlsx", "sheet", json!("Ropes"), "(sheet Ropes):"),
        ("Knots", "talk.pptx", "slide", json!(2), "(slide 2):"),
    ] {
        let reply = grep(&mut server, json!({ "pattern": pattern, "scope": scope }));
        assert_eq!(reply.payload()["items"][0]["lines"][0][key], value);
        assert!(reply.text().contains(label), "{reply:?}");
    }
}

#[test]
fn a_bad_argument_is_refused_by_name_with_its_limit() {
    let tree = project();
    let mut server = tree.mcp();
    for (name, value, said) in [
        ("pattern", json!(null), "required"),
        ("pattern", json!("a".repeat(10_001)), "10000 bytes"),
        ("glob", json!("*".repeat(10_001)), "10000 bytes"),
        ("-C", json!(1e18), "0 to 500"),
        ("limit", json!(0), "1 to 1000"),
        ("output_mode", json!("json"), "files_with_matches"),
        ("include", json!("everything"), "project, all"),
        ("regex", json!("a"), "it takes pattern"),
    ] {
        let mut arguments = json!({ "pattern": "a" });
        arguments[name] = value;
        let message = grep(&mut server, arguments).error("invalid_arguments");
        assert!(message.starts_with(&format!("`{name}`")) && message.contains(said), "{message}");
    }
    grep(&mut server, json!({ "pattern": "a", "type": "klingon" })).error("query_failed");
    grep(&mut server, json!({ "pattern": "a", "scope": ".." })).error("denied");
    let far = grep(&mut server, json!({ "pattern": "update", "offset": u64::MAX }));
    assert!(far.text().contains("none at offset"), "{far:?}");
}

#[test]
fn running_out_of_time_is_never_a_clean_zero() {
    let tree = Tree::new();
    tree.write("a.txt", "hay\n".repeat(5_000_000));
    tree.configure("timeout_seconds = 0.001");
    let late = grep(&mut tree.mcp(), json!({ "pattern": r"\w{3}\d" }));
    assert!(late.is_error() || late.payload()["totalIsExact"] == false, "{late:?}");
}

#[test]
fn everything_mews_variables_leave_the_tool_out() {
    let tree = project().with_env("EVERYTHING_MCP_ALLOW_UNSCOPED", "1");
    let call = json!({ "name": "everything_grep", "arguments": { "pattern": "update" } });
    assert_eq!(tree.mcp_in(&[]).request("tools/call", call)["error"]["code"], -32602);
    let request =
        json!({ "schemaVersion": 1, "tool": "everything_grep", "arguments": { "pattern": "hot" } });
    tree.command(["once"]).feed(request.to_string()).exits(2);
    tree.command(["once", "--root", "."]).feed(request.to_string()).success();
}
