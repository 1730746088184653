//! A path means the same wherever the searched folder happens to lie.

use crate::support::{Answer, Runnable, Tree};

const APP: &str = "src/latest-app";

fn app() -> Tree {
    let files = ["docs/conf.py", "src/app.py", "tests/test_app.py", "pkg/cmd/a/src/deep/x.go"];
    Tree::with_files(files.map(|file| format!("{APP}/{file}")))
}

/// The sorted matches in `scope`, of a command that runs in `here`.
#[track_caller]
fn search_from(tree: &Tree, here: &str, scope: &str, query: &[&str]) -> Vec<String> {
    let mut command = tree.command(["search", "--json", "--in", &tree.text(scope)]);
    let run = command.args(query).current_dir(tree.path(here)).run();
    Answer::new(run.json(), &tree.path(scope)).sorted_paths()
}

#[test]
fn a_relative_path_term_sees_nothing_above_the_scope() {
    let tree = app();
    for (query, expected) in [
        ("src/**/*.py", &["src/app.py"][..]),
        ("*/src/*.py", &["src/app.py"]),
        ("*/docs", &[]),
        ("ext:py !in:src", &["docs/conf.py", "tests/test_app.py"]),
        ("ext:py !path:test", &["docs/conf.py", "src/app.py"]),
        ("ext:py !src/", &["docs/conf.py", "tests/test_app.py"]),
        ("ext:py path:regex:^src", &["src/app.py"]),
        ("ext:py path:regex:test", &["tests/test_app.py"]),
        #[cfg(unix)] // A regex sees the system's own separators.
        ("ext:py path:regex:.*/src/.*", &["src/app.py"]),
        ("wfn:src/app.py", &["src/app.py"]),
        ("filename:src/app", &["src/app.py"]),
        ("ext:py -in:src -path:conf", &["tests/test_app.py"]),
        ("pkg/cmd/*/", &["pkg/cmd/a"]),
        ("file: !**/cmd/ !*.py", &[]),
        ("ext:py /latest-app/", &["docs/conf.py", "src/app.py", "tests/test_app.py"]),
    ] {
        assert_eq!(search_from(&tree, "", APP, &[query]), expected, "{query}");
    }
    assert_eq!(search_from(&tree, "", APP, &["--match-path", "test .py"]), ["tests/test_app.py"]);
    assert_eq!(search_from(&tree, "", APP, &["--dialect", "everything", "src/**/*.py"]).len(), 3);
}

#[test]
fn dots_start_at_the_current_folder_if_it_is_in_scope_and_otherwise_at_the_scope() {
    let tree = app();
    let docs = &format!("{APP}/docs");
    for (here, query, expected) in [
        ("", "./src/**/*.py", &["src/app.py"][..]),
        ("", r"file: .\src\**", &["src/app.py"]),
        (APP, "./src", &["src", "src/app.py"]),
        (APP, "file: in:./src", &["src/app.py"]),
        (APP, "./src//./app.py", &["src/app.py"]),
        (docs, "./*.py", &["docs/conf.py"]),
        (docs, "parent:.", &["docs/conf.py"]),
        (docs, "../src/*.py", &["src/app.py"]),
        (docs, "ext:go ancestor:..", &["pkg/cmd/a/src/deep/x.go"]),
        ("", "docs/../tests/*", &["tests/test_app.py"]),
    ] {
        assert_eq!(search_from(&tree, here, APP, &[query]), expected, "{query} in {here}");
    }
    let outside = tree.search_with("../other/*", &["--in", APP]);
    assert!(outside.notes().contains("`../other/` is outside the scope"), "{outside:?}");
    assert!(tree.run(["search", "*/../x"]).error().contains("cannot follow a wildcard"));
}

#[cfg(unix)]
#[test]
fn a_path_through_a_link_means_the_place_that_it_leads_to() {
    let tree = Tree::with_files(["real/src/a.rs", "real/b.rs", "other/src/c.rs"]);
    tree.symlink("real", "alias");
    let mut server = tree.mcp();
    for start in ["alias", "./alias", &tree.text("alias")] {
        for form in ["@/src/*.rs", "@/**/a.rs", "@/src/ ext:rs", "in:@/src", "path:@ a.rs"] {
            let query = form.replace('@', start);
            assert_eq!(server.find(&query).paths(), ["real/src/a.rs"], "{query}");
        }
    }
    assert_eq!(server.find(&format!("file: parent:{}", tree.text("alias"))).paths(), ["real/b.rs"]);
}

#[cfg(unix)]
#[test]
fn a_link_tells_a_tool_nothing_of_a_place_that_it_may_not_see() {
    let tree = Tree::with_files(["root/.ssh/id.rs", "root/src/a.rs", "private/b.rs"]);
    tree.symlink("src", "root/.gnupg");
    let targets = ["../private", "../private/b.rs", "../absent", "..", ".ssh", ".ssh/absent"];
    let mut server = tree.mcp_in(&["root"]);
    let answers = targets.map(|target| {
        tree.symlink(target, "root/link");
        let answer = server.find("link/**/b*.rs|link/id.rs");
        tree.remove("root/link");
        (answer.total(), answer.notes())
    });
    let (outside, denied) = answers.split_at(4);
    for alike in [outside, denied] {
        assert!(alike.iter().all(|it| it.0 == 0 && *it == alike[0]), "{alike:#?}");
    }
    let mut through = |name: &str| server.find(&format!("in:{name}")).json;
    assert_eq!(through(".gnupg"), through("absent"));
}
