//! What was picked before.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::CAPTURED;
use crate::support::{Pane, Tree};

const FILE: &str = "history/picker.json";

#[test]
fn a_pick_comes_first_next_time_and_its_query_can_be_recalled() {
    let tree = Tree::with_files(["plan.md", "work/old/floor plan.md"]);
    let pane = Pane::open(&tree, &format!("{CAPTURED}; read x; $E pla"));
    pane.shows("4 results");
    pane.press(&["plan", "Down", "Enter"]);
    pane.shows(&format!("picked {}\n", tree.text("work/old/floor plan.md")));
    let mode = |name| fs::metadata(tree.state().join(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode("history"), mode(FILE)], [0o700, 0o600]);

    pane.press(&["Enter"]);
    pane.shows("> floor plan.md");
    pane.press(&["C-u", "typed", "M-p"]);
    pane.shows("❯ plan");
    pane.press(&["M-n"]);
    pane.shows("❯ typed");
    pane.press(&["C-c"]);
    pane.shows("status 130");
    tree.run(["purge"]).success();
    assert!(!tree.state().join("history").exists());
}

#[test]
fn version_1_opens_and_stays_bounded() {
    let tree = Tree::with_files(["a1", "a2"]);
    let pick = |path| format!(r#"{{"path":"{path}","count":3,"time":1790000000000000}}"#);
    let gone = (0..199).map(|number| pick(format!("/gone/{number}")));
    let picks = Vec::from_iter([pick(tree.text("a2"))].into_iter().chain(gone)).join(",");
    let queries = Vec::from_iter((0..100).map(|number| format!("\"q{number}\""))).join(",");
    let file = tree.state().join(FILE);
    tree.write(&file, format!(r#"{{"version":1,"picks":[{picks}],"queries":[{queries}]}}"#));
    let pane = Pane::open(&tree, "$E a");
    pane.shows("> a2");
    pane.press(&["Down", "Enter"]);
    pane.shows("status 0");
    let saved: serde_json::Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    assert_eq!(["picks", "queries"].map(|it| saved[it].as_array().unwrap().len()), [200, 100]);
    assert_eq!(saved["picks"][0]["path"], tree.text("a1"));
}

#[test]
fn a_damaged_history_is_replaced_and_a_later_one_is_left_alone() {
    for (stored, stays) in
        [(r#"{"version":1,"picks":[{"#, false), (r#"{"version":2,"picks":0}"#, true)]
    {
        let tree = Tree::with_files(["a"]);
        tree.write(tree.state().join(FILE), stored);
        let pane = Pane::open(&tree, "$E");
        pane.shows("1 result");
        pane.press(&["Enter"]);
        pane.shows("status 0");
        assert_eq!(fs::read_to_string(tree.state().join(FILE)).unwrap() == stored, stays);
    }
}
