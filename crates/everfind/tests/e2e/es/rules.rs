//! What the recorded runs do not show: scopes, odd arguments and names, and the program's own name.

use std::process::Command;

use super::recorded;
use crate::support::{EVERFIND, Run, Runnable, Tree};

pub fn es(tree: &Tree, arguments: &[&str]) -> Run {
    tree.command(["es", "-cp", "65001"]).args(arguments).run()
}

/// The lines printed, with `/` for each separator, and without the tree's own path.
#[track_caller]
pub fn lines(tree: &Tree, arguments: &[&str]) -> Vec<String> {
    let root = format!("{}{}", tree.text(""), std::path::MAIN_SEPARATOR);
    let text = es(tree, arguments).success().stdout.replace(&root, "").replace('\\', "/");
    text.lines().map(str::to_owned).collect()
}

/// A command for this program under the name `es`, in a folder of its own.
fn named_es(tree: &Tree) -> Command {
    let path = tree.outside(&format!("bin/es{}", std::env::consts::EXE_SUFFIX));
    tree.mkdir(tree.outside("bin"));
    // Unlike a symbolic link, this is the name that its daemon is started under too.
    if !path.exists() && std::fs::hard_link(EVERFIND, &path).is_err() {
        std::fs::copy(EVERFIND, &path).unwrap();
    }
    tree.program(path)
}

#[test]
fn counts_pages_and_further_keys_combine() {
    let tree = recorded::tree();
    let cases: &[(&[&str], &[&str])] = &[
        (&["-o", "2", "-n", "2", "ext:txt"], &[]),
        (&["-n", "-1", "-o", "0x3", "ext:rs"], &["src/util/string_util.rs"]),
        (&["-get-result-count", "-n", "3", "-o", "1", "-max-results", "1", "ext:txt"], &["3"]),
        (&["-get-total-size", "-n", "2", "-sort", "size", "ext:rs"], &["2022"]),
        (&["-get-total-size", "nothing-here"], &["0"]),
        (&["-no-result-error", "-o", "99", "ext:rs"], &[]),
        (&["-sort-sizedescending", "-n", "1", "ext:rs"], &["src/util/string_util.rs"]),
        (
            &["-sort", "ext;size", "-n", "2", "-footer", "ext:rs;txt"],
            &["src/util/string_util.rs", "src/main.rs", "2 items 5.25 KB"],
        ),
        (&["-sort", "size;dm", "-o", "1", "size:=500"], &["docs/README.md"]),
        (&["-footer", "nothing-here"], &["0 items"]),
        (&["-r", "^lib", "|", "-r", "^Main", "-i"], &["src/lib.rs", "src/Main.java"]),
        (&["-suffix", "port", "ext:txt;md"], &["report.txt"]),
        (&["-no-punc", "string-util"], &["src/util/string_util.rs"]),
        (&["-search", "report ext:md"], &["docs/reports.md"]),
        (&["report ext:md"], &[]),
        (&["-abc"], &[]),
        (&["-r", r"^l[^\\]*\.rs$"], &["src/lib.rs"]),
        (&["-r", r"src\\lib"], &["src/lib.rs"]),
        (&["-path", "", "lib"], &[]),
        (&["/CSV", "lib"], &[]),
        (&["-footer", "/ad", "report"], &["docs/report.d", "1 item"]),
        (
            &["-Sort-Full-Path-Descending", "-n", "3", "ext:rs"],
            &["src/util/string_util.rs", "src/util/deep/domain.rs", "src/main.rs"],
        ),
        #[cfg(unix)]
        (&["/albums"], &[]),
        (
            &["/a-D", "--SIZE", "-nodigitgrouping", "-size-leading-zero", "-size-width=6", "lib"],
            &["001023 src/lib.rs"],
        ),
        (
            &["-name", "-ext", "-attributes", "-name-width", "4", "-ext-width", "9", ".hidden"],
            &[".hidden hidden HA"],
        ),
        (&["-no-format", "-dm", "-size", "-no-filename", "lib"], &["133607529300000000  1023"]),
        (
            &["-efu", "-ext", "-attributes", "-remove-columns", "dm", "lib"],
            &["Filename,Size,Attributes,Extension", "\"src/lib.rs\",1023,32,\"rs\""],
        ),
        (&["-hide-empty-search-results"], &[]),
        (&["-instance", "1.5a", "-version", "-bogus"], &["1.1.0.37"]),
    ];
    for (arguments, expected) in cases {
        assert_eq!(lines(&tree, arguments), *expected, "{arguments:?}");
    }
}

#[test]
fn the_scope_is_the_added_folders_and_a_path_narrows_it() {
    let tree = Tree::with_files(["a/src/x.rs", "a/src-old/x.rs", "b/x.rs", "c/x.rs"]);
    assert_eq!(lines(&tree, &["-get-result-count", "x.rs"]), ["4"]);
    for folder in ["a", "b"] {
        tree.run(["index", "add", folder]).success();
    }
    let tree = tree.with_env("PART", "src");
    let cases: &[(&[&str], &[&str])] = &[
        (&[], &["a/src/x.rs", "a/src-old/x.rs", "b/x.rs"]),
        (&["-path", "."], &["a/src/x.rs", "a/src-old/x.rs", "b/x.rs"]),
        (&["-path", r"b\..\a/%PART%/"], &["a/src/x.rs"]),
        (&["-path", "a/SRC"], &["a/src/x.rs"]),
        (&["-path", "a", "-parent", "a/src-old"], &["a/src-old/x.rs"]),
        (&["-path", "a", "-path", "b"], &[]),
        (&["-path", "missing"], &[]),
        (&["-path", "c"], &["c/x.rs"]),
    ];
    for (arguments, expected) in cases {
        assert_eq!(
            lines(&tree, &[arguments, &["-s", "x.rs"][..]].concat()),
            *expected,
            "{arguments:?}"
        );
    }
    for folder in ["c", "missing", "b/x.rs"] {
        es(&tree, &["-get-folder-size", folder]).exits(9);
    }
}

#[test]
fn what_cannot_be_honoured_is_an_error_that_names_it() {
    let tree = Tree::with_files(["a.txt"]);
    for switch in [
        "-exit",
        "-reindex",
        "-save-settings",
        "-get-run-count",
        "-run-count",
        "-sort-date-run",
        "-artist",
    ] {
        let run = es(&tree, &[switch, "a.txt"]).exits(6);
        assert!(run.stderr.starts_with(&format!("Error 6: {switch} is not supported")), "{run:?}");
    }
    for arguments in [
        ["-sort", "run-count"],
        ["-cp", "4295032297"],
        ["-columns", "md5"],
        ["-cp", "12"],
        ["-name-width", "-1"],
    ] {
        assert!(es(&tree, &arguments).exits(4).stderr.starts_with("Error 4: "));
    }
    assert!(es(&tree, &["runcount:>1"]).exits(7).stderr.contains("runcount:"));

    let bad_regex = es(&tree, &["-r", "(", "|", "a.txt", "-name"]).success();
    assert_eq!(bad_regex.lines(), ["a.txt"]);
    assert!(bad_regex.stderr.contains("not valid"));
}

#[test]
fn a_bad_query_leaves_an_earlier_export_as_it_was() {
    let tree = Tree::with_files(["a.txt"]);
    tree.write("list.txt", "earlier");
    es(&tree, &["-export-txt", "list.txt", "size:abc", "-redirect-stderr", "errors"]).exits(7);
    assert_eq!(std::fs::read_to_string(tree.path("list.txt")).unwrap(), "earlier");
    assert!(
        std::fs::read_to_string(tree.path("errors")).unwrap().starts_with("Error 7: `size:abc`")
    );
}

#[test]
fn a_pipe_gets_the_code_page_that_is_asked_for() {
    let tree = Tree::with_files(["é日.txt"]);
    assert_eq!(
        es(&tree, &["-cp", "1252", "-name", "-nul"]).success().bytes,
        b"\xE9?.txt\0".as_slice()
    );
}

#[cfg(unix)]
#[test]
fn paths_regexes_and_names_stay_text() {
    let tree = Tree::with_files(["x\" | \"y*/in", "app/src/a\" b", "two\nlines\x1b"]);
    tree.run(["index", "add", "."]).success();
    assert_eq!(
        lines(&tree, &["-path", ".", "-path", "x\" | \"y*", "-parent", "X\" | \"Y*", "-name"]),
        ["in"]
    );
    assert_eq!(lines(&tree, &["-r", "a\" b", "-name"]), ["a\" b"]);
    assert_eq!(lines(&tree, &["/app/src/", "-csv", "-name"]), ["Name", "\"a\"\" b\""]);
    assert_eq!(lines(&tree, &["/app", "/ad", "-name"]), ["app", "src"]);
    es(&tree, &["\"open", "-r", "a"]).exits(4);
    assert_eq!(lines(&tree, &["name:\" | \"", "-get-result-count"]), ["1"]);

    let two = |switch| es(&tree, &["two", "-name", switch]).success();
    assert_eq!(two("-lf").stdout, "two\\nlines\\u001b\n");
    assert_eq!(two("-nul").stdout, "two\nlines\x1b\0");
    assert_eq!(two("-json").json()[0]["name"], "two\nlines\x1b");
    assert_eq!(es(&tree, &["-crlf", "-get-result-count", "two"]).stdout, "1\r\n");
}

#[test]
fn under_the_name_es_every_argument_is_one_of_es() {
    let tree = Tree::with_files(["daemon run.txt"]);
    let run = named_es(&tree).args(["daemon", "run"]).run().success();
    assert_eq!((run.lines(), &*run.stderr), (vec![&*tree.text("daemon run.txt")], ""));
    assert!(tree.status()["daemon"]["pid"].is_number());
}

#[cfg(windows)]
#[test]
fn everfind_does_not_take_itself_for_the_real_es() {
    let tree = Tree::new();
    // What an everfind that had mistaken it would get.
    named_es(&tree).env("EVERFIND_NEEDS_REAL_ES", "1").run().exits(99);
    let has_es = |folder: &str| {
        let mut status = tree.command(["once"]);
        status.env("PATH", tree.outside(folder)).env("ProgramFiles", tree.home());
        let reply = tree.once(&mut status, "everything_status", serde_json::json!({}));
        reply.payload()["esCliAvailable"].clone()
    };
    assert_eq!(has_es("bin"), false);
    tree.write(tree.outside("other/es.exe"), "another program");
    assert_eq!(has_es("other"), true);
}
