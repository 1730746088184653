//! When Everything answers, against the stand-in from the tests of `everfind-everything`.
//!
//! The stand-in lists files that are not on the disk, which shows who has answered.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{EVERFIND, Reply, Runnable, Tree};

const BACKEND: &str = "EVERYTHING_MCP_BACKEND";
const FROM_EVERYTHING: [&str; 3] = ["a, b.txt", "sub/-c.rs", "보고서🎉.hwp"];

fn built(name: &str) -> PathBuf {
    let path = Path::new(EVERFIND).with_file_name("examples").join(name);
    assert!(path.exists(), "{name} is missing: run `cargo test --workspace`");
    path
}

/// Everything's window for one tree. It closes with its input.
struct StandIn {
    process: Child,
    log: BufReader<ChildStdout>,
}

impl StandIn {
    /// Stops it, and gives the queries that it got.
    fn queries(&mut self) -> String {
        drop(self.process.stdin.take());
        (&mut self.log)
            .lines()
            .map(Result::unwrap)
            .filter(|line| line.starts_with("query"))
            .collect()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn instance(tree: &Tree) -> String {
    tree.root().parent().unwrap().file_name().unwrap().to_str().unwrap().to_owned()
}

fn with_everything(mode: &str) -> (Tree, StandIn) {
    let tree = Tree::with_files(["disk.txt", "unindexed/disk.txt"]);
    let (instance, program) = (instance(&tree), built("stand_in.exe"));
    let mut command = tree.program(&program);
    command.args(["everything", &instance, mode]).env("STAND_IN_FOLDER", tree.root());
    let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(process.stdout.take().unwrap());
    log.read_line(&mut String::new()).unwrap();
    let tree = tree.with_env(BACKEND, "auto").with_env("EVERYTHING_INSTANCE", instance);
    (tree.with_env("EVERYTHING_EXE", program), StandIn { process, log })
}

#[track_caller]
fn under_mew(tree: &Tree, tool: &str, arguments: Value) -> Reply {
    let roots = json!([tree.root()]).to_string();
    tree.once(tree.command(["once"]).env("EVERYTHING_MCP_ALLOWED_ROOTS", roots), tool, arguments)
}

#[test]
fn everything_answers_where_it_covers_the_scope_and_our_index_elsewhere() {
    let (tree, _everything) = with_everything("well");
    let answer = tree.search("t");
    assert_eq!(answer.sorted_paths(), FROM_EVERYTHING);
    assert_eq!(answer.freshness(), "recent");
    let status = tree.status();
    assert_eq!(
        (&status["backend"], &status["daemon"]["pid"]),
        (&json!("native-ipc"), &Value::Null)
    );

    let elsewhere = tree.search_with("t", &["--in", "unindexed"]);
    assert_eq!(elsewhere.paths(), ["unindexed/disk.txt"]);
}

#[test]
fn a_backend_can_be_forced() {
    let (tree, _everything) = with_everything("well");
    let tree = tree.with_env(BACKEND, "index");
    assert_eq!(tree.count("disk"), 2);

    let tree = tree.with_env(BACKEND, "es").with_env("EVERYTHING_ES_EXE", built("stand_in.exe"));
    assert_eq!(tree.search("t").sorted_paths(), FROM_EVERYTHING);
    assert_eq!(tree.status()["backend"], "es-cli");

    let dll = tree.outside(&format!("{}.dll", instance(&tree)));
    std::fs::copy(built("stand_in_sdk.dll"), &dll).unwrap();
    let tree = tree.with_env(BACKEND, "sdk").with_env("EVERYTHING_SDK_DLL", dll);
    let tree =
        tree.with_env("EVERYTHING_INSTANCE", "").with_env("EVERYTHING_MCP_VERIFY_IPC_OWNER", "0");
    assert_eq!(tree.search("t").sorted_paths(), FROM_EVERYTHING);
    assert_eq!(tree.status()["backend"], "sdk-ipc");
}

#[test]
fn an_everything_that_is_not_trusted_gets_no_query_and_our_index_answers() {
    let (tree, mut everything) = with_everything("well");
    let tree = tree.with_env("EVERYTHING_EXE", "");
    let answer = tree.search("disk");
    assert!(answer.total() == 2 && answer.notes().contains("stand_in.exe"), "{}", answer.json);
    assert_eq!(tree.status()["backend"], "index");
    let tree = tree.with_env(BACKEND, "native");
    assert!(tree.run(["search", "t"]).error().contains("stand_in.exe"));
    assert_eq!(tree.status()["backend"], "none");
    assert_eq!(everything.queries(), "");
}

#[test]
fn while_everything_loads_our_index_answers_except_under_mew() {
    let (tree, _everything) = with_everything("loading");
    let arguments = json!({ "query": "disk", "scope": tree.root() });
    assert!(
        under_mew(&tree, "everything_search", arguments)
            .error("backend_unavailable")
            .contains("loading")
    );
    assert_eq!(tree.count("disk"), 2);
}

#[test]
fn under_mew_status_describes_everything_and_a_stopped_one_is_unavailable() {
    let (tree, mut everything) = with_everything("well");
    let status = under_mew(&tree, "everything_status", json!({}));
    let expected = json!({
        "backend": "native-ipc", "everythingInstalled": true, "everythingRunning": true,
        "httpAvailable": false, "dbLoaded": true, "version": "1.5.0.1418", "targetMachine": "x64",
        "fastSorts": ["name", "size"], "notes": [],
    });
    expected
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(key, value)| assert_eq!(&status.payload()[key], value));

    everything.queries();
    drop(everything);

    let status = under_mew(&tree, "everything_status", json!({}));
    assert_eq!((status.is_error(), &status.payload()["backend"]), (false, &json!("none")));
    let arguments = json!({ "query": "disk", "scope": tree.root() });
    under_mew(&tree, "everything_count", arguments).error("backend_unavailable");
    assert_eq!(tree.status()["daemon"]["pid"], Value::Null);
}

#[test]
fn content_goes_to_everything_except_under_root() {
    let (tree, mut everything) = with_everything("well");
    tree.write("a, b.txt", "the needle");
    assert_eq!(tree.mcp().find("content:needle").paths(), ["a, b.txt"]);
    assert!(tree.mcp().search(json!({ "query": "ansicontent:needle" })).is_error());
    assert_eq!(tree.search("content:hay").total(), 3);

    let queries = everything.queries();
    assert!(queries.contains(r#"content:"hay""#) && !queries.contains("needle"), "{queries}");
}

#[test]
fn everything_is_told_to_leave_private_files_unread() {
    let (tree, mut everything) = with_everything("well");
    assert_eq!(tree.search_with("content:hay", &["--hide-denied"]).total(), 3);
    let queries = everything.queries();
    assert!(queries.contains("hay") && queries.contains(".npmrc"), "{queries}");
}

#[test]
fn projects_and_relevance_come_from_the_disk() {
    let (tree, _everything) = with_everything("well");
    tree.write(tree.outside(".git/HEAD"), "");
    tree.write(".gitignore", "*.txt\n");
    assert_eq!(tree.search("ignored:").paths(), ["a, b.txt"]);
    assert_eq!(tree.mcp().find("").paths(), ["보고서🎉.hwp", "sub/-c.rs", "a, b.txt"]);
    let groups = tree.command(["count", "--by", "extension"]).run().success();
    assert!(groups.stdout.contains("hwp"));
}
