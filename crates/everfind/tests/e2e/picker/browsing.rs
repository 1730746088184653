//! Typing, scrolling and sorting, and leaving the terminal as it was.

use super::CAPTURED;
use crate::support::{Pane, Runnable, Tree};

#[test]
fn results_follow_each_keystroke_and_enter_prints_the_path() {
    let tree = Tree::with_files(["notes/plan.md", "notes/play list.md", "logo.png"]);
    let pane = Pane::open(&tree, CAPTURED);
    pane.shows("4 results");
    pane.press(&["pla"]);
    assert!(pane.shows("2 results").contains("  notes  "));
    pane.press(&["Down", "Enter"]);
    pane.shows(&format!("picked {}\n", tree.text("notes/play list.md")));
}

#[test]
fn keys_typed_ahead_of_the_results_pick_from_the_right_ones() {
    let tree = Tree::with_files(["a.txt", "b.txt", "b2.txt"]);
    let pane = Pane::open(&tree, CAPTURED);
    pane.shows("Name");
    pane.press(&["b", "Down", "Enter"]);
    pane.shows(&format!("picked {}\n", tree.text("b2.txt")));
}

#[test]
fn a_half_typed_query_keeps_the_last_results_and_shows_the_hint() {
    let tree = Tree::with_files(["apple", "banana", "cherry"]);
    let pane = Pane::open(&tree, "$E");
    pane.shows("3 results");
    pane.press(&["apple"]);
    pane.shows("1 result ");
    pane.press(&["|"]);
    assert!(pane.shows("at column 6").contains("> apple"));
    pane.press(&["cherry"]);
    assert!(!pane.shows("2 results").contains("at column"));
}

#[test]
fn a_huge_paste_is_cut_at_its_limit_and_presses_no_key() {
    let tree = Tree::with_files(["ab", "abc", "b"]);
    let pane = Pane::open(&tree, "$E");
    pane.shows("3 results");
    let paste = tree.outside("paste");
    // The limit falls after the `b`.
    tree.write(&paste, format!("a{}ab{}", "\n".repeat(4093), "c".repeat(200_000)));
    pane.tmux(&["load-buffer"]).arg(paste).run().success();
    pane.tmux(&["paste-buffer", "-p"]).run().success();
    pane.shows("2 results");
    pane.press(&["c"]);
    pane.shows("1 result ");
}

#[test]
fn every_result_can_be_scrolled_to_in_either_order() {
    let tree = Tree::with_files((1..=1000).map(|number| format!("file{number}.txt")));
    tree.write_sized("file500.txt", 2048);
    let pane = Pane::open(&tree, "$E");
    pane.shows("1,000 results");
    pane.press(&["C-s", "End", "PageUp"]);
    pane.shows("> file993.txt");
    pane.press(&["C-r"]);
    assert!(pane.shows("Name ▼").contains("> file1000.txt"));
    pane.press(&["C-s", "C-s"]);
    assert!(pane.shows("Size ▼").contains("> file500.txt"));
    // A click on the first heading, as a terminal reports it.
    pane.press(&["-l", "\x1b[<0;4;3M\x1b[<0;4;3m"]);
    assert!(pane.shows("Name ▲").contains("> file1.txt"));
}

#[test]
fn a_new_file_shows_without_a_keystroke_and_the_cursor_stays_on_its_own() {
    let tree = Tree::with_files(["b", "c"]);
    tree.set_modified("b", "2021-01-01T00:00:00Z");
    tree.set_modified("c", "2020-01-01T00:00:00Z");
    let pane = Pane::open(&tree, "$E");
    pane.shows("2 results");
    tree.write("a", "");
    assert!(pane.shows("3 results").contains("> b "));
}

#[test]
fn unwatched_folders_are_checked_once_the_first_results_show() {
    let tree = Tree::with_files(["docs/a.txt"]).with_env("EVERFIND_WATCHER", "poll");
    tree.run(["index", "add", "."]).success();
    tree.write("docs/b.txt", "");
    Pane::open(&tree, "$E").shows("3 results  live");
}

#[test]
fn results_whose_folder_has_gone_are_no_longer_called_live() {
    let tree = Tree::with_files(["docs/a.txt"]);
    let pane = Pane::open(&tree, "$E --in docs");
    pane.shows("1 result  live");
    tree.remove("docs");
    pane.shows("1 result  stale");
}

#[test]
fn wide_and_hostile_names_keep_to_their_column() {
    let long = "한".repeat(40);
    let tree = Tree::with_files(["plain", "보고서 中文", "red\x1b[2J\n", &long]);
    let pane = Pane::open(&tree, "$E");
    pane.shows("4 results");
    let screen = pane.shows(r"red\u001b[2J\n");
    let cells = |text: &str| text.chars().map(|c| if c > '\u{3000}' { 2 } else { 1 }).sum::<u32>();
    let columns: Vec<_> = screen.lines().filter_map(|line| line.split_once("0 B")).collect();
    assert_eq!(columns.iter().map(|(start, _)| cells(start)).collect::<Vec<_>>(), [63; 4]);
    assert!(screen.contains('…'));
}

#[test]
fn the_terminal_is_restored_however_the_view_ends() {
    for way in ["Escape", "C-c", "SIGTERM"] {
        let tree = Tree::with_files(["a"]);
        let view = r#"sh -c 'echo $$ >../pid; exec $E'"#;
        let script = format!(r#"was=$(stty -g); {view}; echo "left $?"; [ $was = $(stty -g) ]"#);
        let pane = Pane::open(&tree, &script);
        pane.shows("1 result");
        assert!(pane.modes().starts_with("1 1"));
        if way == "SIGTERM" {
            tree.program("sh").args(["-c", "kill $(cat ../pid)"]).run().success();
        } else {
            pane.press(&[way]);
        }
        pane.shows("left 130\nstatus 0");
        assert_eq!(pane.modes(), "0 0 1");
    }
}

#[test]
fn a_missing_scope_closes_the_view_with_the_reason() {
    let tree = Tree::new();
    let pane = Pane::open(&tree, "$E --in dcos");
    assert!(pane.shows("status 2").contains("dcos"));
}

#[test]
fn enter_on_an_invalid_query_picks_nothing_then_or_later() {
    let tree = Tree::with_files(["apple", "cherry", "cherry2"]);
    let pane = Pane::open(&tree, CAPTURED);
    pane.shows("3 results");
    pane.press(&["-l", "cherry|\r"]);
    pane.shows("at column 7");
    pane.press(&["Enter", "BSpace"]);
    pane.shows("2 results");
    pane.press(&["Down", "Enter"]);
    pane.shows(&format!("picked {}\n", tree.text("cherry2")));
}
