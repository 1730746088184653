//! The notes that tell an agent where the rest lies, and what it probably meant.

use serde_json::json;

use crate::support::{Answer, Tree};

fn notes(answer: &Answer) -> String {
    answer.notes().replace('\\', "/")
}

fn project() -> Tree {
    Tree::with_files([
        "api/sessions.py",
        "api/response.js",
        "api/config.yaml",
        "api/v1.txt",
        "test/router.js",
        "test/unit/router/index.js",
        "ui/UserProfile.tsx",
        "ui/main.c",
        "ui/card.ts",
        "requirements.txt",
    ])
}

#[test]
fn project_files_come_first_and_a_cut_page_says_where_the_rest_lies() {
    let vendored = (0..40).map(|n| format!("api/node_modules/m{n}/package.json"));
    let own =
        ["web/node_modules/x/package.json", "api/package.json", "package.json", "package.json.bak"];
    let tree = Tree::with_files(vendored.chain(own.map(String::from)));
    let mut server = tree.mcp();
    let answer = server.search(json!({ "query": "package.json", "limit": 4 })).answer();
    assert_eq!(answer.paths()[..3], ["package.json", "api/package.json", "package.json.bak"]);
    assert_eq!(
        notes(&answer),
        "40 more matches: 40 in dependency folders, 39 in api/node_modules/. Add `project:` to hide those."
    );

    let narrowed = server.find("package.json project:");
    assert_eq!((narrowed.total(), narrowed.notes().as_str()), (3, ""));
}

#[test]
fn a_query_that_finds_nothing_gets_a_repair_that_works() {
    let tree = project();
    let mut server = tree.mcp();
    for (query, repair, row) in [
        ("test router", "path:test path:router", "test/router.js"),
        ("api ext:py", "path:api ext:py", "api/sessions.py"),
        ("user_profile", "ignorepunc:userprofile", "ui/UserProfile.tsx"),
        ("response.js:120", "response.js", "api/response.js"),
        ("api/response.js:120:7", "api/response.js", "api/response.js"),
        ("response.js#L12-L20", "response.js", "api/response.js"),
        ("sessions.py::test_login", "sessions.py", "api/sessions.py"),
        ("lib/response.js", "response.js", "api/response.js"),
        ("folder: router/", "folder: folder:wfn:router", "test/unit/router"),
        ("card.ts, main.c", "card.ts|main.c", "ui/main.c"),
        ("*.ts *.tsx !card", "*.ts|*.tsx !card", "ui/UserProfile.tsx"),
        ("Profile*", "*Profile*", "ui/UserProfile.tsx"),
        ("modified:today sessions", "dm:today sessions", "api/sessions.py"),
        ("*.js -router", "*.js !router !in:router", "api/response.js"),
        ("*.ts* -card", "*.ts* !card", "ui/UserProfile.tsx"),
        ("sessions or card", "sessions OR card", "ui/card.ts"),
        ("./ui/card", "./ui/card*", "ui/card.ts"),
        ("*.c,*.go", "*.c|*.go", "ui/main.c"),
        ("*.{ts}", "*.ts", "ui/card.ts"),
        ("*.[ohcs]", "*.{o,h,c,s}", "ui/main.c"),
        ("*/unit/ ext:js", "*/unit/** ext:js", "test/unit/router/index.js"),
        ("len > 15", "len:>15", "requirements.txt"),
        #[cfg(unix)] // A regex sees the system's own separators.
        ("regex:ui/.*c$", "path:regex:ui/.*c$", "ui/main.c"),
        ("in:tree ext:c", "ext:c", "ui/main.c"),
        ("ext:py,tsx", "ext:py;tsx", "ui/UserProfile.tsx"),
        ("ext:py, tsx", "ext:py;tsx", "ui/UserProfile.tsx"),
        ("file: ext:py; c, tsx !main", "file: ext:py;c;tsx !main", "ui/UserProfile.tsx"),
        ("'sessions.py'", "\"sessions.py\"", "api/sessions.py"),
        ("^sess.*py$", "regex:^sess.*py$", "api/sessions.py"),
    ] {
        let answer = server.find(query);
        assert_eq!((answer.total(), answer.paths().len()), (0, 0), "{query}");
        let note = notes(&answer);
        assert!(
            note.contains(&format!("`{repair}` finds")) && note.contains(row),
            "{query}: {note}"
        );
        assert!(server.find(repair).paths().contains(&row.to_owned()), "{repair}");
    }
}

#[test]
fn a_slip_in_a_search_of_contents_is_named_without_reading_them_again() {
    let note = project().mcp().find("content:login ext:py,js").notes();
    assert!(note.contains("`content:login ext:py;js` may find it"), "{note}");
}

#[test]
fn everythings_reading_gets_notes_on_what_it_takes_for_text() {
    let tree = project();
    tree.write("rgb.rs", "text");
    for (query, meant) in
        [("size:>1 GB", "size:>1GB"), ("router AND js", "router js"), ("./ui/*.ts", "ui/*.ts")]
    {
        let note = tree.search_with(query, &["--dialect", "everything"]).notes();
        assert!(note.contains(&format!("`{meant}`")), "{note}");
    }
    for sound in ["size:>1 rgb", "size:<1kb gb", "len:>1 gb"] {
        assert_eq!(tree.search(sound).notes(), "", "{sound}");
    }
}

#[test]
fn a_function_that_only_everything_has_is_refused_with_what_may_do_instead() {
    let message = project().run(["search", "type:folder"]).error();
    assert!(message.contains("`folder:`") && message.contains("`ext:`"), "{message}");
}

#[test]
fn words_are_looked_for_in_paths_only_below_the_scope() {
    let tree = Tree::with_files(["latest/test/router.js", "latest/src/router.js"]);
    let note = notes(&tree.mcp_in(&["latest"]).find("test router"));
    assert!(note.ends_with("finds 1: test/router.js"), "{note}");
}

#[test]
fn a_typo_gets_near_names_and_something_absent_gets_none() {
    let tree = project();
    let mut server = tree.mcp();
    for (typo, near) in [
        ("sesions.py", "api/sessions.py"),
        ("sesions", "api/sessions.py"),
        ("src/sesions.py:3", "api/sessions.py"),
        ("reponse ext:js", "api/response.js"),
        ("requirments.txt", "requirements.txt"),
        ("requiremants.txt", "requirements.txt"),
        ("routter.js", "test/router.js"),
        ("mian.c", "ui/main.c"),
        ("config.yml", "api/config.yaml"),
    ] {
        let note = notes(&server.find(typo));
        assert!(note.contains("Near names") && note.ends_with(near), "{typo}: {note}");
    }
    for absent in [
        "kubernetes.yaml",
        "v2.txt",
        "main.h",
        "cart.ts",
        "sessions.go",
        "zebra ext:js",
        "main.c ext:js",
        "*.y",
        "-zebra.x ext:go",
    ] {
        assert_eq!(server.find(absent).notes(), "", "{absent}");
    }
}

#[test]
fn negating_a_folder_is_noted_only_when_its_contents_were_kept() {
    let tree = Tree::with_files(["node_modules/x/a.js", "b.js", "c.py"]);
    let mut server = tree.mcp();
    let kept = server.find("*.js !node_modules");
    assert!(kept.total() == 2 && kept.notes().contains("`!in:node_modules`"), "{kept:?}");
    assert_eq!(server.find("*.py !node_modules").notes(), "");
    assert_eq!(server.find("*.js !in:node_modules").paths(), ["b.js"]);
}

#[test]
fn one_note_names_each_negated_folder_whose_contents_were_kept() {
    let tree = Tree::with_files(["node_modules/x/dist/a.js", "dist/b.js", "c.js"]);
    let mut server = tree.mcp();
    for negation in ["!node_modules !build !dist", "!<node_modules|dist>", "!{node_modules,dist}"] {
        let note = server.find(&format!("*.js {negation}")).notes();
        assert!(note.contains(": 2 of") && note.contains("`!in:node_modules !in:dist`"), "{note}");
    }
}

#[test]
fn a_path_from_another_machine_is_offered_its_longest_end_that_is_here() {
    let others = ["hmr.ts", "a/hmr.ts", "server/hmr.ts", "webapp/src/server/hmr.tsx"];
    let tree = Tree::with_files(others.into_iter().chain(["packages/x/src/server/hmr.ts"]));
    for query in ["/ci/build/app/src/server/hmr.ts:412:9", r"C:\ci\src\server\hmr.ts(412,9)"] {
        let note = notes(&tree.search(query));
        assert!(note.ends_with("finds 1: packages/x/src/server/hmr.ts"), "{note}");
    }
}
