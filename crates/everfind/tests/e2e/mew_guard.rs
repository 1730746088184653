//! Everything_Mew's broad-query guard, branch by branch.

use serde_json::{Value, json};

use crate::support::Tree;

/// Asserts which queries the guard lets through, with a scope or with none.
#[track_caller]
fn judge(scoped: bool, passed: &[&str], refused: &[&str]) {
    let tree = Tree::with_files(["main.rs"]).with_env("EVERYTHING_MCP_ALLOW_UNSCOPED", "1");
    let mut server = tree.mcp_in(&[]);
    let mut is_refused = |query: &str| {
        let mut arguments = json!({ "query": query.replace("TREE", &tree.text("")) });
        if scoped {
            arguments["scope"] = tree.text("").into();
        }
        server.call("everything_count", arguments).payload()["tooBroad"] == true
    };
    let wrongly_refused: Vec<_> = passed.iter().filter(|query| is_refused(query)).collect();
    let wrongly_passed: Vec<_> = refused.iter().filter(|query| !is_refused(query)).collect();
    assert_eq!((wrongly_refused, wrongly_passed), (vec![], vec![]));
}

#[test]
fn every_branch_and_alternative_needs_something_to_match() {
    judge(
        true,
        &[
            "todo",
            "*.rs",
            "a|b",
            "a !b",
            "a !<b|c>",
            "<a !b>|c",
            "file:a",
            "!!a",
            "size:<1kb",
            r#""a ""b""#,
        ],
        &[
            "",
            " ",
            "*",
            "**",
            "*.*",
            "file:",
            "folder: *",
            "ext:",
            "!target",
            "a|*",
            "a b|!c",
            "!<a b>",
            "<>",
        ],
    );
}

#[test]
fn no_path_term_may_be_a_whole_drive_or_share() {
    judge(
        true,
        &[r"a C:\app", r"a !C:\", r"a path:\\server\share\app"],
        &[
            r"a C:\",
            "a path:c:",
            r#"a "D:\""#,
            r"a parent:C:\",
            r"a \\server\share\",
            r"a C:\app\..",
            r"a|C:\",
        ],
    );
}

#[test]
fn a_regex_needs_a_separate_narrowing_term() {
    judge(
        true,
        &["regex:^a ext:rs", "regex:^a size:>1", "!regex:^a path:src", "regex:^a TREE"],
        &[
            "regex:^a",
            "a !regex:^a",
            "regex:^a *.rs",
            "regex:^a wildcards:a*",
            "path:regex:a",
            "regex:a !ext:rs",
            "regex:a ext:rs|b",
        ],
    );
}

#[test]
fn reading_the_disk_needs_a_scope_and_a_separate_narrowing_term() {
    judge(
        true,
        &["content:fixme ext:rs", "!content:a dm:today", "utf16content:a ext:rs", "dc:today"],
        &[
            "content:fixme",
            "content:fixme *.rs",
            "a !content:b",
            "<content:a ext:rs>|content:b",
            "CON-TENT:a b",
            "?content:a b",
            "content*:a",
            "ansicontent:a b",
            "adsutf8:a b",
            "from-disk:size:>1",
            "wildcards:content:a*",
        ],
    );
    judge(false, &[], &["content:fixme ext:rs", "content:fixme path:src"]);
}

#[test]
fn without_a_scope_a_branch_must_be_narrowed_by_more_than_extensions() {
    judge(
        false,
        &[
            "main ext:rs",
            "size:>1mb",
            "dm:today",
            "path:src",
            "wildcards:*.rs",
            "TREE",
            "a|b ext:rs",
        ],
        &[
            "main",
            "*.rs",
            "wfn:main.rs",
            "ext:rs",
            "ext:rs ext:py",
            "ext:rs !main",
            "main ext:rs|b",
            "main path:*",
        ],
    );
}

#[test]
fn malformed_and_oversized_queries_are_refused() {
    let (tokens, branches) = (|count| "a ".repeat(count), |count| "a|b ".repeat(count));
    judge(
        true,
        &[&tokens(256), &branches(7), "<ext:rs size:>1>", "ext:<rs|py>", "path:<a b>"],
        &[&tokens(257), &branches(8), "a|", "<a", "a >", "\"a", "regex:( ext:rs"],
    );
}

#[test]
fn a_relative_scope_or_a_whole_drive_is_refused() {
    let tree = Tree::with_files(["src/"]).with_env("EVERYTHING_MCP_ALLOW_UNSCOPED", "1");
    let mut server = tree.mcp_in(&[]);
    for scope in ["src", ".", "~", "file:///tmp", "/", "/tmp/..", r"C:\", "d:", r"\\server\share"] {
        let reply = server.call("everything_count", json!({ "query": "a", "scope": scope }));
        let payload = reply.payload();
        assert_eq!(
            (&payload["count"], &payload["tooBroad"]),
            (&Value::Null, &json!(true)),
            "{scope}"
        );
    }
}

#[test]
fn a_function_that_takes_no_value_is_something_to_match_but_does_not_narrow() {
    judge(
        true,
        &["audio:", "doc:", "empty:", "dupe:", "sizedupe:", "pic:|video:", "folder:empty:"],
        &[
            "file:",
            "folder:",
            "ext:",
            "size:",
            "path:",
            "!audio:",
            "audio: regex:a",
            "doc: content:a",
        ],
    );
    judge(false, &["audio: size:>1mb", "dupe: ext:jpg"], &["audio:", "empty:"]);
}
