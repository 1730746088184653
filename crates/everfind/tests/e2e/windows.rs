//! Windows' spellings of a path, and the daemon on its pipe.

use serde_json::{Value, json};

use crate::support::Tree;

#[test]
fn a_scope_may_have_either_slash_and_any_letter_case() {
    let tree = Tree::with_files(["App/Src/main.rs", "App-old/main.rs"]);
    let scope = tree.text("App");
    let spellings = [scope.replace('\\', "/"), scope.to_uppercase(), scope.to_lowercase() + "\\"];
    let mut server = tree.mcp_in(&["app"]);
    for scope in &spellings {
        assert_eq!(tree.search_with("main", &["--in", scope]).paths(), ["App/Src/main.rs"]);
        let answer = server.search(json!({ "query": "src/main", "scope": scope })).answer();
        assert_eq!(answer.paths(), ["App/Src/main.rs"]);
    }
    assert_eq!(tree.status()["roots"].as_array().unwrap().len(), 1);
}

#[test]
fn the_tools_refuse_devices_and_foreign_shares() {
    let tree = Tree::with_files(["a"]);
    let (root, mut server) = (tree.text(""), tree.mcp());
    for scope in [format!(r"\\?\{root}"), format!("//./{root}"), r"\\server.invalid\share\a".into()]
    {
        server.search(json!({ "query": "a", "scope": scope })).error("denied");
    }
}

#[test]
fn no_other_spelling_gets_past_a_deny_rule() {
    let tree = Tree::with_files([".ssh/id"]);
    let mut server = tree.mcp();
    for name in [".SSH", ".ssh.", ".ssh "] {
        let scope = format!(r"{}\{name}", tree.text(""));
        server.search(json!({ "query": "id", "scope": scope })).error("denied");
    }
}

#[test]
fn a_scope_of_over_260_characters_is_searched() {
    let folder = format!("{0}/{0}", "n".repeat(200));
    let tree = Tree::new();
    tree.write(format!("{folder}/f.txt"), "needle");
    let arguments = json!({ "query": "content:needle", "scope": tree.text(&folder) });
    assert_eq!(tree.mcp().search(arguments).answer().paths(), [format!("{folder}/f.txt")]);
}

#[test]
fn the_daemon_follows_changes_and_a_small_scope_is_live() {
    let tree = Tree::with_files(["a"]).with_env("EVERFIND_WATCHER", "auto");
    assert_eq!(tree.count(""), 1);
    let status = tree.status();
    assert_eq!(status["roots"][0]["watcher"], "ReadDirectoryChangesW");

    tree.write("b", "");
    let answer = tree.search("");
    assert_eq!((answer.total(), answer.freshness()), (2, "live"));
    assert_eq!(tree.status()["daemon"]["pid"], status["daemon"]["pid"]);

    tree.run(["daemon", "stop"]).success();
    assert_eq!(tree.status()["daemon"]["pid"], Value::Null);
}

#[test]
fn many_rows_come_whole_through_the_pipe() {
    let tree = Tree::with_files((0..1200).map(|number| format!("{number:0>150}")));
    assert_eq!(tree.run(["search"]).success().lines().len(), 1200);
    assert!(tree.status()["daemon"]["pid"].is_u64());
}
