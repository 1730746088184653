//! The right file comes first.

use super::{CAPTURED, SIZES};
use crate::support::{Pane, Tree};

fn home() -> Tree {
    let tree = Tree::with_files([
        ".cache/lease",
        "app/UserProfileController.tsx",
        "app/setupconfig.js",
        "app/node_modules/report/report.js",
        "Documents/Annual Report.pdf",
        "Documents/Flat lease.pdf",
        "etc/lsb-release",
        "Shopping/receipt.pdf",
        "Taxes/receipt.pdf",
        "操作指南.txt",
        "보고서.hwp",
        "today.md",
    ]);
    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_mins(1);
    tree.set_modified("today.md", &soon.to_string());
    tree
}

#[test]
fn a_few_letters_and_enter_give_the_file_that_was_meant() {
    let wanted = [
        ("", "today.md"),
        ("lease", "Documents/Flat lease.pdf"),
        ("report", "Documents/Annual Report.pdf"),
        ("usrprofctl", "app/UserProfileController.tsx"),
        ("upc", "app/UserProfileController.tsx"),
        ("anual reprot", "Documents/Annual Report.pdf"),
        ("taxes receipt", "Taxes/receipt.pdf"),
        ("czzn", "操作指南.txt"),
        ("ㅂㄱㅅ", "보고서.hwp"),
    ];
    for size in SIZES {
        let tree = home();
        // With no history, each query stands on its own.
        let forget = r#"rm -r "$EVERFIND_HOME/history""#;
        let script = format!(
            r#"for n in 0 1 2 3 4 5 6 7 8; do p=$($E); {forget}; echo "$n $p"; read x; done"#
        );
        let pane = Pane::sized(&tree, size, &script);
        for (number, (query, path)) in wanted.into_iter().enumerate() {
            pane.shows(" results");
            pane.press(&[query, "Enter"]);
            pane.shows(&format!("{number} {}\n", tree.text(path)));
            pane.press(&["Enter"]);
        }
    }
}

#[test]
fn it_says_when_it_goes_on_to_fuzzy_and_keeps_likely_matches_first() {
    let tree = Tree::with_files(["leaseholders.txt", "least.txt", "other.txt"]);
    let pane = Pane::open(&tree, "$E lease");
    let screen = pane.shows("1 exact match; going on to `fuzzy:lease`");
    assert!(screen.contains("2 results  live  fuzzy") && screen.contains("> leaseholders.txt"));
    assert_eq!(screen.matches("least.txt").count(), 1);
    pane.press(&["C-u", "ohter"]);
    assert!(pane.shows("No exact match; going on to `fuzzy:ohter`").contains("> other.txt"));
}

#[test]
fn loose_matches_can_all_be_scrolled_to_and_sorted() {
    let names = (1..=300).map(|number| format!("pxlxaxn{number:03}.txt"));
    let tree = Tree::with_files(names.chain(["plan.txt".into()]));
    tree.set_modified("pxlxaxn150.txt", "2001-01-01T00:00:00Z");
    let pane = Pane::open(&tree, "$E plan");
    assert!(pane.shows("301 results").contains("> plan.txt"));
    pane.press(&["End"]);
    pane.shows("> pxlxaxn150.txt");
    pane.press(&["C-s", "End"]);
    assert!(pane.shows("> pxlxaxn300.txt").contains("301 results"));
}

#[test]
fn it_gives_the_hints_of_the_command_line() {
    let tree = Tree::with_files(["a.js", "b.py"]);
    let note = tree.search("ext:js|py").notes();
    let start: Vec<_> = note.split_whitespace().take(5).collect();
    assert_eq!(start.len(), 5);
    Pane::sized(&tree, SIZES[1], "$E 'ext:js|py'").shows(&start.join(" "));
}

#[test]
fn keys_hide_vendored_entries_and_change_the_scope() {
    let tree = Tree::with_files(["app/a.js", "app/node_modules/b.js", "c.js"]);
    let pane = Pane::open(&tree, "$E ext:js --in app");
    assert!(pane.shows("2 results").contains("in ~/app"));
    pane.press(&["C-t"]);
    assert!(!pane.shows("1 result  live  ignored hidden").contains("b.js"));
    pane.press(&["M-s"]);
    assert!(!pane.shows("c.js").contains("in ~/app"));
}

#[test]
fn a_slow_search_shows_progress_in_place_of_the_old_rows() {
    let tree = Tree::with_files(["old-row.txt"]);
    tree.write_sized("huge.bin", 1 << 40);
    let pane = Pane::open(&tree, CAPTURED);
    pane.shows("old-row.txt");
    pane.press(&["content:needle", "Enter"]);
    pane.shows_that("progress alone", |it| it.contains("Searching") && !it.contains("old-row"));
    pane.press(&["C-u", "old"]);
    pane.shows("1 result ");
}
