//! Hidden entries leave no trace: every reply equals that for a tree that never held them.
//!
//! The one exception is that a folder which holds only hidden entries is not called empty.

use std::cell::Cell;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use regex::Regex;
use serde_json::{Value, json};

use crate::support::{Mcp, Tree};

const FOLDERS: [&str; 7] = ["src", "lib", "node_modules", "build", ".ssh", "secret", "keys"];
const FILES: [&str; 7] =
    ["main.py", "sessions.py", "notes.md", "id.pem", "sesions.pem", "secret", ".netrc"];
const SETTINGS: &str = "deny = ['secret', '*.pem', 'lib/keys']\nexclude = ['build']";

#[rustfmt::skip]
const TERMS: [&str; 29] = [
    "", "main", "sesions", "sessions.pem", "secrte", "id", "*.pem", "ext:py", "file:", "folder:", "!src",
    "!secret", "src main", "path:keys", "in:.ssh", "child:id.pem", "child:main.py", "descendant:*.pem",
    "sibling:secret", "childcount:1", "childfilecount:>1", "childfoldercount:0", "size:>3",
    "dupe:", "sizedupe:", "outermost:", "project:", "content:xx", "count:2",
];

fn is_visible(path: &str) -> bool {
    let is_denied =
        |name: &str| [".ssh", ".netrc", "secret"].contains(&name) || name.ends_with(".pem");
    path.starts_with("proj")
        && !path.starts_with("proj-old")
        && !path.split('/').any(is_denied)
        && !format!("{path}/").contains("/lib/keys/")
}

fn path() -> impl Strategy<Value = String> + Clone {
    let top = select(vec!["proj", "proj", "proj", "proj-old"]);
    let folders = prop::collection::vec(select(FOLDERS.to_vec()), 0..3);
    (top, folders, select(FILES.to_vec()))
        .prop_map(|(top, folders, file)| [&[top], &folders[..], &[file]].concat().join("/"))
}

fn call() -> impl Strategy<Value = (&'static str, Value)> {
    let query =
        prop::collection::vec(select(TERMS.to_vec()), 1..3).prop_map(|terms| terms.join(" "));
    let scope = prop::option::weighted(
        0.3,
        path().prop_map(|path| path.rsplit_once('/').unwrap().0.to_owned()),
    );
    let sort = select(vec!["relevance", "name", "size"]);
    let lines = (
        (select(vec!["x", "xxx", r"y\|xx", "x(", "y"]), prop::option::weighted(0.3, query.clone())),
        prop_oneof![2 => scope.clone(), 1 => path().prop_map(Some)],
        prop::option::weighted(0.3, select(vec!["*.pem", "!src", "**/keys/*", "secret"])),
        (select(vec!["content", "files_with_matches", "count"]), select(vec!["project", "all"])),
        (1..6, 0..2),
    );
    prop_oneof![
        3 => lines.prop_map(|((pattern, query), scope, glob, (mode, include), (limit, offset))| {
            ("everything_grep", json!({
                "pattern": pattern, "query": query, "scope": scope, "glob": glob, "output_mode": mode,
                "include": include, "limit": limit, "offset": offset,
            }))
        }),
        4 => (query.clone(), scope.clone(), sort, 1..6).prop_map(|(query, scope, sort, limit)| {
            ("everything_search", json!({ "query": query, "scope": scope, "sort": sort, "limit": limit }))
        }),
        2 => (query, scope, select(vec!["folder", "extension"])).prop_map(|(query, scope, by)| {
            ("everything_count", json!({ "query": query, "scope": scope, "by": by }))
        }),
        1 => prop::option::weighted(0.9, path()).prop_map(|path| ("everything_status", json!({ "path": path }))),
    ]
}

/// Makes the entries on the way to each file that `keep` holds for.
fn plant(tree: &Tree, files: &[(String, usize)], keep: fn(&str) -> bool) {
    for (file, size) in files {
        let folders = file.match_indices('/').map(|(at, _)| &file[..at]);
        // A name can be a file in one path and a folder in another; the first wins.
        if folders.clone().any(|folder| tree.path(folder).is_file()) || tree.path(file).is_dir() {
            folders
                .take_while(|folder| keep(folder) && !tree.path(folder).is_file())
                .for_each(|f| tree.mkdir(f));
            continue;
        }
        folders.filter(|folder| keep(folder)).for_each(|folder| tree.mkdir(folder));
        if keep(file) {
            tree.write(file, "x".repeat(*size));
        }
    }
}

/// The folders below `folder` that hold nothing at all, and that the settings do not hide.
fn empty_folders(tree: &Tree, folder: &str) -> Vec<String> {
    if !is_visible(folder) || folder.ends_with("/build") {
        return Vec::new();
    }
    let Ok(entries) = tree.path(folder).read_dir() else { return Vec::new() };
    let names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
    if names.is_empty() && folder != "proj" {
        return vec![folder.to_owned()];
    }
    names
        .iter()
        .flat_map(|name| empty_folders(tree, &format!("{folder}/{}", name.display())))
        .collect()
}

/// The reply, less what differs between any two trees: their place and their times.
fn comparable(server: &mut Mcp, tree: &Tree, (tool, arguments): &(&str, Value)) -> String {
    let reply = server.call(tool, arguments.clone()).json.to_string();
    let place = json!(tree.outside("")).to_string();
    static TIMES: LazyLock<Regex> = LazyLock::new(|| Regex::new("[0-9-]{10}T[0-9:.]+").unwrap());
    TIMES.replace_all(&reply.replace(place.trim_matches('"'), ""), "").into_owned()
}

#[test]
#[cfg_attr(windows, ignore = "Wine takes minutes over its two thousand calls")]
fn every_reply_equals_that_for_a_tree_of_the_visible_entries_alone() {
    let files = || prop::collection::vec((path(), 0..5_usize), 0..30);
    let case = (files(), files(), prop::collection::vec(call(), 50));
    let config =
        Config { cases: 12, failure_persistence: None, max_shrink_iters: 0, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let with_names = Cell::new(0);
    let outcome = runner.run(&case, |(first, later, calls)| {
        let (whole, visible) = (Tree::with_files(["proj/"]), Tree::with_files(["proj/"]));
        whole.configure(SETTINGS);
        visible.configure(SETTINGS);
        let (mut of_whole, mut of_visible) = (whole.mcp_in(&["proj"]), visible.mcp_in(&["proj"]));
        // The first files are indexed from above the root, and the later ones arrive as changes.
        for (files, is_first) in [(first, true), (later, false)] {
            plant(&whole, &files, |_| true);
            plant(&visible, &files, is_visible);
            if is_first || !cfg!(target_os = "linux") {
                whole.run(["index", "rebuild", "."]).success();
                visible.run(["index", "rebuild", "."]).success();
            }
            whole.mkdir("proj/void");
            visible.mkdir("proj/void");
            let mut empty = empty_folders(&whole, "proj");
            empty.sort();
            let listed = of_whole.search(json!({ "query": "empty:", "limit": 100 })).answer();
            prop_assert_eq!(listed.sorted_paths(), empty);
            for call in &calls {
                let replies = (
                    comparable(&mut of_whole, &whole, call),
                    comparable(&mut of_visible, &visible, call),
                );
                with_names.update(|count| count + u32::from(replies.0.contains("untrusted")));
                prop_assert_eq!(replies.0, replies.1, "{:?}", call);
            }
        }
        Ok(())
    });
    if let Err(proptest::test_runner::TestError::Fail(reason, (first, later, _))) = &outcome {
        panic!("{reason}\nfirst: {first:?}\nlater: {later:?}");
    }
    outcome.unwrap();
    assert!(with_names.get() > 100, "too few replies listed anything: {with_names:?}");
}
