//! `config.toml` as people save it reads like the clean one, or the message names line and cause.

use serde_json::{Value, json};

use crate::support::{Mcp, Tree};

const CLEAN: &str = include_str!("../fixtures/config.toml");

fn home() -> Tree {
    let tree = Tree::new();
    for name in [
        "code/a.txt",
        "code/a.pem",
        "code/.ssh/id",
        "code/.kube/b",
        "code/build/c",
        "notes/d",
        "notes/e",
        "f",
    ] {
        tree.write(tree.home().join(name), "");
    }
    tree
}

fn effect(server: &mut Mcp) -> Value {
    server.search(json!({ "query": "file:", "sort": "name" })).json
}

#[test]
fn the_first_releases_file_keeps_its_meaning() {
    let tree = home();
    tree.configure(CLEAN);
    let payload = &effect(&mut tree.mcp_in(&[]))["structuredContent"];
    let items =
        ["home/code/a.txt", "home/code/.kube/b", "home/notes/d"].map(|name| tree.outside(name));
    assert_eq!((&payload["totalCount"], &payload["items"]), (&json!(4), &json!(items)));
}

#[test]
fn other_ways_to_save_it_read_the_same_without_a_restart() {
    let tree = home();
    let mut server = tree.mcp_in(&[]);
    server.search(json!({})).error("denied");
    tree.configure(CLEAN);
    let clean = effect(&mut server);
    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for variant in [
        format!("\u{feff}{CLEAN}").into_bytes(),
        utf16,
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN
            .replace("roots", "Roots")
            .replace("deny", "DENY")
            .replace("max_limit", "max-limit")
            .into(),
        CLEAN.replace("max_limit = 3", "maxLimit = '3'").into(),
        CLEAN.replace(r#"["build"]"#, "'build/'").into(),
        CLEAN.replace(r#"["build"]"#, r"['code\build\**']").into(),
        CLEAN.replace(r#""*.pem""#, r#"" **/*.PEM ", """#).into(),
        CLEAN.replace("~/code", "~/code/").into(),
    ] {
        tree.configure(&variant);
        assert_eq!(effect(&mut server), clean, "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn brackets_and_spaces_that_belong_to_a_name_are_read_as_such() {
    let tree =
        Tree::with_files(["app/[id]/a", "[slug].tsx", "Films [2020]/b", "Tax 1.pdf", "d", "s.tsx"]);
    tree.configure("deny = ['app/[id]', '[slug].tsx', 'Films [2020]', 'Tax *.pdf']");
    assert_eq!(tree.mcp().find("file:").sorted_paths(), ["d", "s.tsx"]);
}

#[test]
fn what_could_be_misread_is_refused_with_its_line_and_cause() {
    let tree = home();
    let mut server = tree.mcp();
    let many = format!("deny = [{}]", "'a',".repeat(1001));
    for (line, cause) in [
        (&br#"roots = ["C:\Users\me"]"#[..], "single quotes"),
        (br#"deny = ["C:\temp\new"]"#, "single quotes"),
        ("deny = [“a”]".as_bytes(), "curly"),
        (b"deny = ['caf\xe9']", "UTF-8"),
        (b"deny = 'a, b'", "one entry or several"),
        (b"deny = ['*.pem, *.key']", "several globs"),
        (b"deny = ['$HOME/private']", "not expanded"),
        (b"deny = ['./../private']", "match nothing"),
        (b"deny = ['/srv//private']", "match nothing"),
        (b"deny = ['a/./private']", "match nothing"),
        (b"deny = ['file:///srv/private']", "match nothing"),
        (b"deny = ['*.[pP]em']", "plain text"),
        (b"deny = ['id_[rd]sa']", "plain text"),
        (b"deny = ['[st]ecret']", "plain text"),
        (b"deny = ['*.[!x]em']", "plain text"),
        (b"deny = ['*.pem,*.key']", "several globs"),
        (b"deny = ['*.pem|*.key']", "several globs"),
        (b"deny = ['*.pem *.key']", "several globs"),
        (br"deny = ['%USERPROFILE%\private']", "not expanded"),
        ("deny\u{a0}= []".as_bytes(), "no-break"),
        (b"deny = [1]", "holds paths"),
        (b"deny = ['!a']", "lifts only"),
        (b"deny = ['*.{pem,key}']", "braces"),
        (b"deny: a", "a line reads like"),
        (b"denny = ['a']", "not a setting"),
        (b"[deny]", "not a section"),
        (b"EXCLUDE = []", "twice"),
        (b"roots = ['code']", "not absolute"),
        (b"max_limit = 2.5", "whole number"),
        (b"timeout_seconds = '1,5'", "number from"),
        (many.as_bytes(), "over 1000"),
    ] {
        tree.configure([b"# Mine\nexclude = []\n", line].concat());
        let message = server.search(json!({})).error("configuration_error");
        assert!(message.contains("config.toml, line 3: ") && message.contains(cause), "{message}");
    }
    assert!(tree.run(["search", "a"]).error().contains("line 3"));
    let status = server.call("everything_status", json!({}));
    assert!(!status.is_error() && status.text().contains("line 3"));

    tree.configure("#".repeat(2 << 20));
    assert!(server.search(json!({})).error("configuration_error").contains("1 MiB"));
}
