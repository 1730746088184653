//! The preview, and what stays in sight.

use super::SIZES;
use crate::support::{Pane, Tree};

#[test]
fn the_preview_shows_text_at_its_match_and_a_folders_entries() {
    for size in SIZES {
        let tree = Tree::with_files(["docs/inner.txt", "docs/sub/"]);
        let far = format!("{} needle here {}", "x".repeat(5000), "y".repeat(5000));
        tree.write("log.txt", format!("first line\n{}{far}\nafter\n", "hay\n".repeat(499)));
        let pane = Pane::sized(&tree, size, "$E log");
        pane.shows("1 first line");
        pane.press(&["S-Down"]);
        pane.shows_that("a later line", |it| it.contains("2 hay") && !it.contains("first line"));
        pane.press(&["C-u", "content:needle"]);
        assert!(pane.shows("502 after").contains("x needle here y"));
        pane.press(&["C-u", "wfn:docs"]);
        assert!(pane.shows("inner.txt").contains(" sub/"));
        pane.press(&["C-_"]);
        pane.shows_that("no preview", |screen| !screen.contains("inner.txt"));
    }
}

#[test]
fn a_preview_is_escaped_and_opens_only_what_it_may() {
    let tree = Tree::new();
    tree.write("title.txt", "a\x1b]0;owned\x07\tb\u{202e}\n");
    tree.write("blob.bin", "ELF\0\0");
    tree.write(".env", "KEY=dummy-secret");
    tree.program("mkfifo").arg("pipe").status().unwrap();
    let pane = Pane::sized(&tree, SIZES[1], "$E --hide-denied title");
    pane.shows(r"a\u001b]0;owned\u0007    b\u202e");
    for (query, reason) in
        [("blob", "a binary file"), ("pipe", "not a regular"), (".env", "private")]
    {
        pane.press(&["C-u", query]);
        assert!(!pane.shows(reason).contains("dummy-secret"));
    }
}

#[test]
fn the_scope_the_whole_path_and_the_extension_stay_in_sight() {
    let name = format!("{} final v2.xlsx", "Quarterly figures ".repeat(5));
    let path = format!("{}/{name}", "deep folder/".repeat(6));
    for size in SIZES {
        let tree = Tree::with_files([&path]);
        let pane = Pane::sized(&tree, size, "$E quarterly");
        let screen = pane.shows("> Quarterly");
        let row = screen.lines().find(|line| line.starts_with('>')).unwrap();
        assert!(row.contains('…') && row.contains("v2.xlsx  ") && screen.contains("in ~"));
        let packed = |text: &str| text.replace([' ', '\n'], "");
        assert!(packed(&screen).contains(&packed(&tree.text(&path))));
    }
}

#[test]
fn f1_lists_the_keys_and_escape_closes_only_the_list() {
    for size in SIZES.into_iter().chain([(80, 12)]) {
        let tree = Tree::with_files(["apple"]);
        let pane = Pane::sized(&tree, size, "$E");
        assert!(pane.shows("> apple").contains("F1 keys"));
        pane.press(&["F1"]);
        assert!(pane.shows("this list").contains("copy the path"));
        pane.press(&["Escape"]);
        pane.shows("> apple");
    }
}

#[test]
fn it_lives_through_any_size() {
    for flags in ["", "--height 8"] {
        let tree = Tree::with_files(["apple"]);
        let pane = Pane::open(&tree, &format!("$E {flags} aple"));
        pane.shows("> apple");
        pane.press(&["C-_"]);
        for (columns, lines) in [("1", "1"), ("5", "3"), ("200", "2"), ("3", "50"), ("90", "30")] {
            assert!(
                pane.tmux(&["resize-window", "-x", columns, "-y", lines])
                    .status()
                    .unwrap()
                    .success()
            );
            pane.shows_that("the prompt", |screen| screen.starts_with('❯'));
        }
        pane.shows("> apple");
    }
}
