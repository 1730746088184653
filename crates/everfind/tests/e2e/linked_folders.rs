//! Links to folders outside the scope: the one where the user stands is searched, the rest named.

use serde_json::json;

use crate::support::{Run, Runnable, Tree};

/// `me` is added, and `me/work/code` leads to `disk/code`.
fn linked() -> Tree {
    let tree = Tree::with_files(["me/work/a.txt", "disk/code/app/main.rs", "disk/code/lib/lib.rs"]);
    tree.run(["index", "add", "me"]).success();
    tree.symlink("../../disk/code", "me/work/code");
    tree
}

fn run_in(tree: &Tree, folder: &str, arguments: &[&str]) -> Run {
    tree.command(arguments).current_dir(tree.path(folder)).env("PWD", tree.path(folder)).run()
}

#[test]
fn the_target_of_a_link_that_leads_to_the_current_folder_is_in_the_default_scope() {
    let tree = linked();
    let all = ["me/work/a.txt", "disk/code/lib/lib.rs", "disk/code/app/main.rs"];
    for folder in ["me/work/code", "me/work/code/app", "disk/code/app"] {
        let found = run_in(&tree, folder, &["search", "ext:rs;txt"]).success();
        assert_eq!(found.lines(), all.map(|path| tree.text(path)), "in {folder}");
    }
    run_in(&tree, "disk", &["search", "ext:rs"]).exits(1);
}

#[test]
fn a_link_to_a_folder_above_itself_widens_nothing() {
    let tree = linked();
    tree.write("elsewhere/stray.rs", "");
    tree.symlink("/", "me/z:");
    tree.symlink("..", "me/up");
    for folder in ["elsewhere", "me/up"] {
        run_in(&tree, folder, &["search", "stray"]).exits(1);
    }
}

#[test]
fn linked_folders_that_were_not_searched_are_named_until_they_are_added() {
    let tree = linked();
    tree.symlink("work", "me/inside");
    tree.symlink("../disk/code/app/main.rs", "me/file");
    tree.symlink("../nowhere", "me/dangling");
    let note = format!("{} -> {}. ", tree.text("me/work/code"), tree.text("disk/code"));
    let commands: [&[&str]; 4] =
        [&["search", "main.rs"], &["count", "main.rs"], &["index", "add", "."], &["status"]];
    let said = |command| {
        let run = run_in(&tree, "me", command);
        run.stdout + &run.stderr
    };
    for text in commands.map(said) {
        assert!(
            text.contains(&format!("searched: {note}")) && text.contains("index add"),
            "{text}"
        );
    }
    assert!(said(&["status", "work/code/app/main.rs"]).contains("index add"));
    assert!(said(&["status", "work/code"]).contains("index add"));
    assert!(!said(&["search", "a.txt"]).contains(&note));

    tree.run(["index", "rebuild", "me"]).success();
    tree.run(["daemon", "stop"]).success();
    let status = tree.status();
    assert!(status["daemon"]["pid"].is_null() && status["notes"].to_string().contains(&note));

    tree.run(["index", "add", "me/work/code"]).success();
    assert!(said(&["status"]).contains("All is well"));
    assert_eq!(said(&["search", "absent"]), "");
}

#[test]
fn links_among_dependencies_do_not_crowd_out_the_one_that_matters() {
    let tree = linked();
    tree.mkdir("me/node_modules");
    (0..2500).for_each(|n| tree.symlink("../../disk", format!("me/node_modules/{n}")));
    let notes = tree.search_with("main.rs", &["--in", "me"]).notes();
    assert!(notes.contains("work/code") && !notes.contains("node_modules"), "{notes}");
}

#[test]
fn a_tool_is_told_of_a_link_out_of_its_roots_and_nothing_of_what_lies_there() {
    let tree = linked();
    let mut command = tree.command(["once", "--root", &tree.text("me")]);
    command.current_dir(tree.path("disk/code")).env("PWD", tree.path("me/work/code"));
    let arguments = json!({ "query": "main.rs" });
    let to_folder = tree.once(&mut command, "everything_search", arguments).answer();
    assert_eq!(to_folder.total(), 0);
    assert!(to_folder.notes().contains("me/work/code") && !to_folder.notes().contains("disk"));

    let mut server = tree.mcp_in(&["me"]);
    tree.remove("disk/code");
    assert_eq!(server.find("main.rs").notes(), to_folder.notes());
    tree.write("disk/code", "");
    assert_eq!(server.find("main.rs").notes(), to_folder.notes());
}

#[test]
fn a_scope_written_through_a_link_is_the_place_that_it_leads_to() {
    let tree = linked();
    let found = tree.search_with("ext:rs", &["--in", "me/work/code/app"]);
    assert_eq!(found.paths(), ["disk/code/app/main.rs"]);
    let mut server = tree.mcp();
    let beside = server.search(json!({ "query": "main.rs", "scope": "me" })).answer();
    assert!(beside.notes().contains("disk/code. To search one, give it as `scope`"), "{beside:?}");
}

#[test]
fn links_are_followed_and_named_with_no_daemon_too() {
    let tree = linked().with_env("EVERFIND_NO_DAEMON", "1");
    run_in(&tree, "disk/code/app", &["search", "main.rs"]).success();
    assert!(run_in(&tree, "me", &["search", "main.rs"]).exits(1).stderr.contains("work/code"));
}
