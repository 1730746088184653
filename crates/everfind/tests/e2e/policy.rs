//! What an agent may see under `--root` and `config.toml`, and what it is told about the rest.

use serde_json::json;

use crate::support::{Mcp, Tree};

fn state(server: &mut Mcp, path: &str) -> String {
    let reply = server.call("everything_status", json!({ "path": path }));
    let state = reply.payload()["path"]["state"].as_str().unwrap_or_else(|| panic!("{reply:?}"));
    assert!(reply.text().contains(&format!("state: {state}")));
    state.to_owned()
}

#[test]
fn a_root_is_compared_by_whole_components() {
    let tree = Tree::with_files(["proj/a.txt", "proj-old/b.txt"]);
    let mut server = tree.mcp_in(&["proj"]);
    assert_eq!(server.find("").paths(), ["proj/a.txt"]);
    assert_eq!(server.find(&format!("{}|txt", tree.text("proj-old"))).paths(), ["proj/a.txt"]);
    let mut refusal =
        |scope: &str| server.search(json!({ "scope": tree.path("").join(scope) })).error("denied");
    let message = refusal("proj-old");
    assert!(message.contains(&tree.text("proj")));
    for scope in ["proj/../proj-old", "proj/..", "absent", "proj-old/absent", "proj-old/b.txt"] {
        assert_eq!(refusal(scope), message, "{scope}");
    }
}

#[test]
fn a_detour_through_a_hidden_place_says_nothing_about_it() {
    let tree = Tree::with_files(["proj/a.txt", "proj/.ssh/real/", "outside/real/"]);
    let mut server = tree.mcp_in(&["proj"]);
    for detour in ["outside/*/../../proj", "proj/.ssh/*/../.."] {
        let mut via = |name| {
            server.search(json!({ "scope": tree.path("").join(detour.replace('*', name)) })).json
        };
        assert_eq!(via("real"), via("absent"));
    }
}

#[test]
fn no_scope_means_all_roots_each_once_and_an_absent_one_is_named() {
    let tree = Tree::with_files(["a/1.txt", "a/in/2.txt", "b/in/3.txt", "c/4.txt"]);
    let mut server = tree.mcp_in(&["a/in", "a", "b", "gone"]);
    let answer = server.find("*.txt");
    assert_eq!(answer.sorted_paths(), ["a/1.txt", "a/in/2.txt", "b/in/3.txt"]);
    assert!(
        answer.freshness() == "partial" && answer.notes().contains(&tree.text("gone")),
        "{answer:?}"
    );
    assert_eq!(
        server.search(json!({ "scope": "in" })).answer().sorted_paths(),
        ["a/in/2.txt", "b/in/3.txt"]
    );

    tree.write("gone/5.txt", "");
    assert_eq!(server.find("5.txt").paths(), ["gone/5.txt"]);
}

#[cfg(unix)]
#[test]
fn nothing_beyond_a_link_out_of_the_root_is_shown() {
    let tree = Tree::with_files(["proj/"]);
    tree.write("outside/secret.txt", "password");
    tree.symlink("../outside", "proj/out");
    tree.symlink("../outside/secret.txt", "proj/file.txt");
    tree.symlink("../absent", "proj/dangling");
    let mut server = tree.mcp_in(&["proj"]);
    assert_eq!(server.find("").sorted_paths(), ["proj/dangling", "proj/file.txt", "proj/out"]);
    assert_eq!(server.find("content:password").total(), 0);

    let mut refusal = |scope| server.search(json!({ "scope": tree.text(scope) })).error("denied");
    assert_eq!(refusal("proj/out"), refusal("proj/dangling"));
    assert_eq!(refusal("proj/out"), refusal("proj/out/absent"));
    assert_eq!(state(&mut server, &tree.text("proj/out")), "present");
    assert_eq!(state(&mut server, &tree.text("proj/out/secret.txt")), "behind_link");
    assert_eq!(state(&mut server, &tree.text("proj/dangling/secret.txt")), "behind_link");
}

#[cfg(unix)]
#[test]
fn a_root_may_be_a_link_but_cannot_be_moved_by_one_later() {
    let tree = Tree::with_files(["proj/a.txt", "outside/secret.txt"]);
    tree.symlink("proj", "alias");
    let mut server = tree.mcp_in(&["alias"]);
    assert_eq!(
        server.search(json!({ "scope": tree.text("alias") })).answer().paths(),
        ["proj/a.txt"]
    );
    assert_eq!(state(&mut server, &tree.text("alias/a.txt")), "present");

    tree.remove("alias");
    tree.symlink("outside", "alias");
    assert_eq!(server.find("").paths(), ["proj/a.txt"]);
    tree.remove("proj");
    tree.symlink("outside", "proj");
    assert!(server.search(json!({})).error("query_failed").contains("link"));
}

#[cfg(unix)]
#[test]
fn links_in_circles_end_and_each_file_appears_once() {
    let tree = Tree::with_files(["a/file.txt"]);
    tree.symlink("..", "a/up");
    tree.symlink("two", "one");
    tree.symlink("one", "two");
    let mut server = tree.mcp();
    assert_eq!(server.find("").sorted_paths(), ["a", "a/file.txt", "a/up", "one", "two"]);
    assert_eq!(
        server.search(json!({ "query": "*.txt", "scope": "a/up/a/up" })).answer().paths(),
        ["a/file.txt"]
    );
    assert!(server.search(json!({ "scope": "one" })).error("query_failed").contains("circle"));
}

#[test]
fn key_stores_are_absent_for_agents_but_not_for_their_owner() {
    let tree = Tree::with_files([".ssh/id_rsa", "x/.gnupg/key", ".config/gcloud/token", "a.pem"]);
    let mut server = tree.mcp();
    assert_eq!(server.find("file:").paths(), ["a.pem"]);
    assert!(server.search(json!({ "scope": ".ssh" })).error("denied").contains("`.ssh`"));
    assert!(server.call("everything_status", json!({})).text().contains("deny: .ssh, .gnupg"));
    assert_eq!(tree.count("file:"), 4);

    tree.configure("deny = ['*.pem', '!.ssh']");
    assert_eq!(server.find("file:").paths(), [".ssh/id_rsa"]);
    tree.configure("deny = ['!*']");
    assert_eq!(server.find("file:").total(), 4);
}

#[cfg(unix)]
#[test]
fn a_key_store_that_is_a_link_is_denied_where_it_really_lies() {
    let tree = Tree::with_files(["dotfiles/ssh/id_rsa", "dotfiles/netrc", "dotfiles/vimrc"]);
    tree.symlink(tree.path("dotfiles/ssh"), tree.home().join(".ssh"));
    tree.symlink(tree.path("dotfiles/netrc"), tree.home().join(".netrc"));
    let mut server = tree.mcp();
    assert_eq!(server.find("file:").paths(), ["dotfiles/vimrc"]);
    tree.configure("deny = ['!.netrc']");
    assert_eq!(server.find("file:").sorted_paths(), ["dotfiles/netrc", "dotfiles/vimrc"]);
}

#[cfg(unix)]
#[test]
fn a_deny_rule_that_is_written_through_a_link_covers_the_real_place() {
    let tree = Tree::with_files(["data/hr/pay.csv", "data/hr/plan.md"]);
    tree.symlink("data", "alias");
    tree.configure(format!("deny = ['{}/*.csv']", tree.text("alias/hr")));
    assert_eq!(tree.mcp().find("in:hr").paths(), ["data/hr/plan.md"]);
}

#[test]
#[cfg_attr(windows, ignore = "Wine can take over a minute to resolve the roots")]
fn many_faulty_roots_do_not_burst_a_reply() {
    let roots: Vec<_> = (0..300).map(|n| format!("{n}{}", "-file".repeat(20))).collect();
    let tree = Tree::with_files(&roots);
    let mut server = tree.mcp_in(&roots.iter().map(String::as_str).chain([""]).collect::<Vec<_>>());
    for tool in ["everything_search", "everything_count", "everything_status"] {
        let reply = server.call(tool, json!({}));
        assert!(
            reply.json.to_string().len() < 12_000 && reply.text().contains("more left out"),
            "{reply:?}"
        );
    }
}

#[test]
fn status_says_why_a_file_is_missing() {
    let tree = Tree::with_files(["proj/a.txt", "proj/.ssh/id", "proj/build/out.o", "other/b.txt"]);
    tree.configure("exclude = ['build']");
    let mut server = tree.mcp_in(&["proj"]);
    for (path, expected) in [
        ("proj", "present"),
        ("proj/a.txt", "present"),
        ("proj/b.txt", "missing"),
        ("proj/build/out.o", "excluded"),
        ("proj/.ssh/id", "denied"),
        ("proj/.ssh/absent", "denied"),
        ("other/b.txt", "outside"),
        ("other/absent", "outside"),
    ] {
        assert_eq!(state(&mut server, &tree.text(path)), expected, "{path}");
    }
    assert_eq!(state(&mut server, "a.txt"), "present");
    assert!(server.find("out.o").notes().contains("excluded"));
}

#[test]
fn status_does_not_name_the_other_folders_of_the_shared_index() {
    let tree = Tree::with_files(["proj/a.txt", "private/b.txt"]);
    let mut server = tree.mcp_in(&["proj"]);
    assert_eq!(server.find("").total(), 1);
    let before = server.call("everything_status", json!({})).json;
    tree.run(["index", "add", "private"]).success();
    assert_eq!(server.call("everything_status", json!({})).json, before);
    assert_eq!(before["structuredContent"]["allowedRoots"], json!([tree.text("proj")]));
}

#[test]
fn a_file_that_no_index_holds_yet_is_told_from_one_that_is_present() {
    let tree = Tree::with_files(["a.txt"]);
    let state = || tree.run(["status", "a.txt", "--json"]).json()["path"]["state"].clone();
    assert_eq!(state(), "not_indexed");
    assert_eq!(tree.count("a"), 1);
    assert_eq!(state(), "present");
}

#[test]
fn status_tells_a_cached_file_from_one_in_the_default_scope() {
    let tree = Tree::with_files(["added/a.txt", "cached/b.txt"]);
    tree.run(["index", "add", "added"]).success();
    tree.run(["search", "--in", "cached"]).success();
    assert!(tree.run(["status", "added/a.txt"]).stdout.contains("searches find it"));
    assert!(tree.run(["status", "cached/b.txt"]).stdout.contains("outside the default scope"));
}

#[test]
fn an_endless_path_or_list_of_scopes_is_refused_at_once() {
    let tree = Tree::new();
    let scopes = std::iter::repeat_n("--in=.", 1001);
    assert!(tree.run(["count"].into_iter().chain(scopes)).error().contains("over 1000 scopes"));
    let reply = tree.mcp().search(json!({ "scope": "a/".repeat(20_000) }));
    assert!(reply.error("query_failed").contains("bytes long"));
}
