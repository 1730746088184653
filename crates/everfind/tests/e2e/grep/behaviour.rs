//! What the comparison with `rg` does not reach.

use std::fs::File;

use super::{git, grep};
use crate::support::{EVERFIND, Runnable, Tree};

fn tree_of(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::new();
    files.iter().for_each(|(name, text)| tree.write(name, text));
    tree
}

#[test]
fn a_file_or_an_ignore_rule_written_just_before_counts() {
    let tree = tree_of(&[("old.txt", "hay\n")]);
    grep(&tree, &["needle"]).exits(1);
    tree.write("new/file.txt", "needle\n");
    assert_eq!(grep(&tree, &["needle"]).success().stdout, "new/file.txt:needle\n");
    tree.write("new/.ignore", "file.txt\n");
    grep(&tree, &["needle"]).exits(1);
}

#[test]
fn the_lines_before_a_late_nul_do_not_depend_on_the_files_read_earlier() {
    let tree = Tree::new();
    for number in 0..20 {
        tree.write(format!("a{number}"), "x".repeat(300_000));
        tree.write(format!("b{number}"), format!("needle\n{}\0", "y\n".repeat(50_000)));
    }
    assert_eq!(grep(&tree, &["needle"]).success().stdout.matches(":needle").count(), 20);
}

#[test]
fn what_git_tracks_is_searched_in_spite_of_its_ignore_rules() {
    let tree =
        tree_of(&[(".gitignore", "dist/\n"), ("dist/kept.js", "x\n"), ("dist/built.js", "x\n")]);
    git(&tree, &["init", "--quiet"]);
    git(&tree, &["add", "--force", "dist/kept.js"]);
    for flags in [&[][..], &["--hidden"], &["-t", "js"]] {
        assert_eq!(grep(&tree, &[flags, &["-lx", "x"]].concat()).stdout, "dist/kept.js\n");
    }
}

#[test]
fn standard_input_is_searched_or_holds_the_patterns() {
    let tree = tree_of(&[("a.txt", "one\ntwo\n")]);
    let fed = |arguments: &[&str], input| tree.command(["grep"]).args(arguments).feed(input).stdout;
    assert_eq!(fed(&["-n", "o"], "x\nno\n"), "2:no\n");
    assert_eq!(fed(&["no|one", "-", "a.txt"], "no\n"), "<stdin>:no\na.txt:one\n");
    assert_eq!(fed(&["-f", "-"], "two\r\nthree\r\n"), "a.txt:two\n");
    assert_eq!(fed(&["no", "/dev/stdin"], "no\n"), "no\n");
}

#[test]
fn a_query_chooses_the_files() {
    let tree = tree_of(&[("new.txt", "x\n"), ("old.txt", "x\n")]);
    tree.set_modified("old.txt", "2001-01-01T00:00:00Z");
    assert_eq!(grep(&tree, &["x", "--query", "dm:2001"]).success().stdout, "old.txt:x\n");
    grep(&tree, &["x", "--query", "dm:2002"]).exits(1);
}

#[test]
fn bad_input_is_an_error_that_names_the_cause() {
    let tree = tree_of(&[("a.txt", "x\n")]);
    for (arguments, cause) in [
        (&["--pcre2", "x"][..], "--pcre2"),
        (&["--sort", "modified", "x"], "path"),
        (&[], "give a pattern"),
        (&["f("], "unclosed group"),
        (&[r"a\nb"], "-U"),
        (&["-t", "klingon", "x"], "--type-list"),
        (&["-g", "{a", "x"], "`{a`"),
        (&["-f", "nowhere"], "nowhere"),
        (&["-g", "*.rs", "x"], "no file was searched"),
    ] {
        let message = grep(&tree, arguments).error();
        assert!(message.contains(cause), "{arguments:?}: {message}");
    }
}

#[test]
fn pipes_in_a_folder_and_the_file_of_the_output_are_not_read() {
    let tree = tree_of(&[("a.txt", &"x\n".repeat(100_000))]);
    tree.program("mkfifo").arg("pipe").run().success();
    assert_eq!(grep(&tree, &["--files"]).stdout, "a.txt\n");
    let output = File::create(tree.path("z.txt")).unwrap();
    let run = tree.command(["grep", "-I", "x"]).stdout(output).run().success();
    assert_eq!((tree.path("z.txt").metadata().unwrap().len(), &*run.stderr), (200_000, ""));
}

#[test]
fn much_output_from_many_files_stays_in_order_and_ends_with_its_reader() {
    let (tree, mut expected) = (Tree::new(), String::new());
    for number in 0..24 {
        let text = format!("{number} {}\n", "x".repeat(2000)).repeat(300);
        tree.write(format!("{number:02}.txt"), &text);
        expected += &text;
    }
    assert!(grep(&tree, &["-I", "x"]).success().stdout == expected);
    let script = r#"set -o pipefail; "$0" grep x | head -c 6"#;
    let run = tree.program("bash").args(["-c", script, EVERFIND]).run().success();
    assert_eq!((&*run.stdout, &*run.stderr), ("00.txt", ""));
}

#[test]
fn a_restricted_caller_reads_no_private_file_by_any_name() {
    let tree =
        tree_of(&[(".env", "KEY=dummy\n"), ("real", "KEY=dummy\n"), ("a.txt", "KEY=public\n")]);
    tree.symlink(".env", "innocent");
    tree.symlink("real", ".env.local");
    for path in [".", ".env", "innocent", ".env.local", "real", "/dev/stdin"] {
        let run = grep(&tree, &["--root", &tree.text(""), "-uu", "KEY", path, "a.txt"]);
        assert!(!run.stdout.contains("dummy") && !run.stderr.is_empty(), "{path}: {run:?}");
    }
}

#[test]
fn a_document_is_searched_on_request_and_names_the_page() {
    let tree = tree_of(&[("broken.pdf", "%PDF-1.4\n\0")]);
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../content/tests/documents/fixtures");
    tree.write("report.pdf", std::fs::read(format!("{fixtures}/report.pdf")).unwrap());
    tree.write("latin.txt", b"Le caf\xe9 est tr\xe8s bon, m\xeame en \xe9t\xe9.\n");
    let run = grep(&tree, &["--documents", "-o", "Gulls nest|café"]).success();
    assert_eq!(run.stdout, "latin.txt:café\nreport.pdf:Gulls nest [page 2]\n");
    assert!(run.stderr.contains("broken.pdf"), "{run:?}");
    let json = grep(&tree, &["--documents", "--json", "Gulls nest", "report.pdf"]).success();
    let found: serde_json::Value = serde_json::from_str(json.lines()[1]).unwrap();
    assert_eq!(found["data"]["page"], 2);
}
