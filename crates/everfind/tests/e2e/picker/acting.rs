//! Marking, opening, editing and copying.

use std::fs;
use std::os::unix::fs::PermissionsExt;

#[cfg(target_os = "linux")]
use super::CAPTURED;
use super::SIZES;
use crate::support::{Pane, Runnable, Tree, wait_until};

const HOSTILE: &str = "-a $(touch ran) `touch ran`;'x\".txt";

fn make_executable(tree: &Tree, path: impl AsRef<std::path::Path>) {
    fs::set_permissions(tree.path(path), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Puts a shell script into `../bin`.
fn install(tree: &Tree, name: &str, script: &str) {
    let path = tree.outside("bin").join(name);
    tree.write(&path, format!("#!/bin/sh\n{script}\n"));
    make_executable(tree, path);
}

#[test]
fn marks_outlast_the_query_however_fast_the_keys_come() {
    for size in SIZES {
        let tree = Tree::with_files(["apple", "banana", "cherry"]);
        let pane = Pane::sized(&tree, size, "$E pick -0 --relative | tr '\\0' '|'");
        pane.shows("3 results");
        pane.press(&["cherry", "Tab", "C-u", "banana", "Tab", "BTab", "C-u", "apple", "Tab"]);
        assert!(pane.shows(">*apple").contains("2 marked"));
        pane.press(&["Enter"]);
        pane.shows("cherry|apple|status 0");
    }
}

#[test]
fn with_no_desktop_enter_prints_the_path() {
    let tree = Tree::with_files(["a.pdf"]);
    let pane = Pane::open(&tree, "$E");
    pane.shows("Enter pick");
    pane.press(&["C-o"]);
    pane.shows("There is no desktop");
    pane.press(&["Enter"]);
    pane.shows(&format!("{}\nstatus 0", tree.text("a.pdf")));
}

#[cfg(target_os = "linux")]
#[test]
fn enter_opens_a_document_but_only_reveals_what_would_run() {
    let names = [HOSTILE, "bin/tool", "apps/Editor.DESKTOP", "links/innocent.pdf", "bare/launcher"];
    let tree = Tree::with_files(names.iter().filter(|name| !name.starts_with("links")));
    make_executable(&tree, "bin/tool");
    // As on a FAT drive.
    make_executable(&tree, HOSTILE);
    tree.write("bare/launcher", "# A comment\n[Desktop Entry]\nExec=true\n");
    tree.mkdir("links");
    tree.symlink("../bin/tool", "links/innocent.pdf");
    install(&tree, "xdg-open", r#"printf '%s\n' "$@" >>../opened"#);
    let desktop = r#"export DISPLAY=:none PATH="$PWD/../bin:$PATH""#;
    let script = "for q in touch tool editor innocent launcher; do $E $q; done";
    let pane = Pane::sized(&tree, SIZES[1], &format!("{desktop}; {script}; {CAPTURED}"));
    let mut expected = String::new();
    let mut opens = |key, path: &str| {
        pane.press(&[key]);
        expected += &format!("{}\n", tree.text(path));
        let opened = || fs::read_to_string(tree.outside("opened")).unwrap_or_default();
        wait_until(&format!("{path} is opened"), || opened() == expected);
    };
    for (name, opened) in names.into_iter().zip([HOSTILE, "bin", "apps", "links", "bare"]) {
        let selected = format!("> {}", name.rsplit('/').next().unwrap().get(..4).unwrap());
        assert!(pane.shows(&selected).contains("Enter open"));
        opens("Enter", opened);
    }
    pane.shows("Enter pick");
    pane.press(&["editor"]);
    opens("C-o", "apps");
    pane.press(&["Enter"]);
    assert!(pane.shows("picked /").contains("since it would run"));
    assert!(!tree.path("ran").exists());
}

#[test]
fn the_editor_gets_the_matching_line_and_the_terminal() {
    for (size, editor, wanted) in
        [(SIZES[0], "vi", "[+3][PATH]"), (SIZES[1], "code", "[--goto][PATH:3]")]
    {
        let tree = Tree::new();
        tree.write(HOSTILE, "hay\nhay\na Needle\n");
        install(&tree, editor, r#"printf '[%s]' "$@"; read keys; echo "got $keys""#);
        let script =
            format!(r#"EDITOR='../bin/{editor} "a flag"' $E content:needle </dev/null >/dev/null"#);
        let pane = Pane::sized(&tree, size, &script);
        pane.shows("1 result");
        pane.press(&["C-x"]);
        pane.shows(&format!("[a flag]{}", wanted.replace("PATH", &tree.text(HOSTILE))));
        pane.press(&["all of these", "Enter"]);
        pane.shows("got all of these\nstatus 0");
        assert!(!tree.path("ran").exists());
    }
}

#[test]
fn a_path_is_copied_through_the_terminal_and_through_tmux() {
    // Without its variable, tmux is a terminal at the far end of ssh.
    for setup in ["tmux set -g set-clipboard on; unset TMUX", ":"] {
        let tree = Tree::with_files(["a b.txt"]);
        let pane = Pane::open(&tree, &format!("{setup}; $E"));
        pane.shows("1 result");
        pane.press(&["C-y"]);
        pane.shows("Copied 1 path.");
        wait_until("it is copied", || {
            pane.tmux(&["show-buffer"]).run().stdout == tree.text("a b.txt")
        });
    }
}
