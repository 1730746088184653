//! ES's journal switches.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::rules::{es, lines};
use crate::support::Tree;

const BRIEF: [&str; 5] = ["-columns", "action;filename;new-filename", "-tsv", "-no-header", "-j"];

/// The journal's ID and the present position.
fn position(tree: &Tree) -> [String; 2] {
    let line = lines(tree, &["-get-journal-pos"]).remove(0);
    let (journal, change) = line.split_once(' ').unwrap();
    [journal.into(), change.into()]
}

#[track_caller]
fn listed(tree: &Tree, arguments: &[&str]) -> Vec<String> {
    let rows = lines(tree, &[&BRIEF, arguments].concat());
    let mut rows = Vec::from_iter(rows.iter().map(|row| row.trim_end().replace('\t', "|")));
    rows.sort();
    rows
}

#[test]
fn changes_are_listed_by_action_name_and_range() {
    let tree = Tree::with_files(["a.txt", "b.txt", "c.txt", "gone.md", "sub/kept"]);
    let [journal, start] = position(&tree);
    assert_eq!(lines(&tree, &["-get-journal-id"]), [&*journal]);
    tree.write("New.md", "1");
    let [_, middle] = position(&tree);
    tree.write("New.md", "12");
    tree.rename("a.txt", "renamed.md");
    tree.rename("b.txt", "sub/b.txt");
    tree.remove("gone.md");
    tree.mkdir("made");

    let all = [
        "File Create|New.md",
        "File Delete|gone.md",
        "File Move|b.txt|sub/b.txt",
        "File Rename|a.txt|renamed.md",
        "Folder Create|made/",
    ];
    let cases: &[(&[&str], &[&str])] = &[
        (&[], &all),
        (&["-after-journal-pos", &journal, &start], &all),
        (&["-to-journal-pos", &journal, &middle], &all[..1]),
        (&["-from-journal-pos", &journal, &middle, "n?w.*"], &["File Modify|New.md"]),
        (&["*.MD"], &[all[0], all[1], all[3]]),
        (&[r"sub\*"], &[all[2]]),
        (&["ew.md"], &[]),
        (&["-action-filter", "file-move;folder-create"], &[all[2], all[4]]),
        (&["/ad"], &[all[4]]),
        (&["-from-date", "2001-02-03", "-to-date", "2001-02-04T05:06"], &[]),
    ];
    for (arguments, expected) in cases {
        assert_eq!(
            listed(&tree, &[arguments, &["-to-now"][..]].concat()),
            *expected,
            "{arguments:?}"
        );
    }

    let first = es(&tree, &["-to-now", "-json", "new.md"]).success().json();
    let keys = Vec::from_iter(first[0].as_object().unwrap().keys());
    assert_eq!(
        keys,
        ["journal_id", "change_id", "date_changed", "action", "filename", "new_filename"]
    );
}

#[test]
fn going_on_after_each_change_misses_none_of_a_burst() {
    let tree = Tree::with_files(["a"]);
    let [journal, mut change] = position(&tree);
    let names = ["1", "2", "3", "4"];
    names.iter().for_each(|name| tree.write(name, ""));
    let mut found = Vec::new();
    let next = ["-to-now", "-max-results", "1", "-json", "-after-journal-pos", &journal];
    for _ in names {
        let row = es(&tree, &[&next[..], &[&change]].concat()).success().json();
        change = row[0]["change_id"].to_string();
        found.push(row[0]["filename"].as_str().unwrap().to_owned());
    }
    found.sort();
    assert_eq!(found, names.map(|name| tree.text(name)));
    es(&tree, &[&next[..], &[&change, "-no-result-error"]].concat()).exits(9);
}

#[test]
fn a_listing_with_no_end_waits_for_changes() {
    let tree = Tree::with_files(["a"]);
    let [journal, start] = position(&tree);
    let spawn = |arguments: &[&str]| {
        let mut command = tree.command(["es", "-after-journal-pos", &journal, &start]);
        command.args(arguments).stdout(Stdio::piped()).spawn().unwrap()
    };
    let (mut listing, watching) =
        (spawn(&["-json", "-max-results", "2"]), spawn(&["-watch", "two"]));
    let mut rows = BufReader::new(listing.stdout.take().unwrap()).lines().map(Result::unwrap);
    tree.write("one", "");
    assert!(rows.next().unwrap().ends_with(r#"one","new_filename":""},"#));
    tree.write("two", "");
    assert!(rows.next().unwrap().ends_with(r#"two","new_filename":""}]"#));
    assert!(listing.wait().unwrap().success());

    let found = String::from_utf8(watching.wait_with_output().unwrap().stdout).unwrap();
    let found = Vec::from_iter(found.split_whitespace());
    let from = ["-to-now", "-from-journal-pos", found[0], found[1]];
    assert_eq!(listed(&tree, &from), ["File Create|two"]);
}

#[test]
fn what_the_journal_cannot_tell_is_said() {
    let tree = Tree::with_files(["a"]);
    let cases: [(&[&str], i32, &str); 8] = [
        (&["-from-change-id", "5"], 4, "without a Journal ID"),
        (&["-from-journal-pos", "133", "5"], 4, "Unknown journal ID"),
        (&["-action-filter", "file-eat"], 4, "Unknown action"),
        (&["-from-date", "whenever"], 4, "Unable to parse date"),
        (&["-j", "-size"], 6, "Size is not supported"),
        (&["-j", "-get-result-count"], 6, "only for a search"),
        (&["-action"], 6, "add -journal"),
        (&["-changed-yesterday"], 0, "history asked for is missing"),
    ];
    for (arguments, status, text) in cases {
        let run = es(&tree, arguments).exits(status);
        assert!(run.stderr.contains(text), "{run:?}");
    }
}
