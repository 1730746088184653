//! What a person sees of a listing in a real terminal.

use crate::support::{Pane, Tree};

#[test]
fn on_a_terminal_names_are_escaped_and_coloured_unless_no_color_is_set() {
    for (setting, has_colour) in [("", true), ("NO_COLOR=1", false)] {
        let tree = Tree::with_files(["red\x1b[31m\n.txt"]);
        let pane = Pane::open(&tree, &format!("{setting} $E search red"));
        assert!(pane.shows("status 0").contains(r"red\u001b[31m\n.txt"));
        assert_eq!(pane.has_colour(), has_colour);
    }
}

#[test]
fn grep_groups_lines_under_their_file_and_escapes_both() {
    let tree = Tree::new();
    tree.write("a\x1b[2J\n.txt", "hay\r\nneedle\x1b]0;title\x07\rover\r\n");
    let pane = Pane::open(&tree, "$E grep needle");
    let screen = pane.shows("status 0");
    assert!(
        screen.starts_with("a\\u001b[2J\\n.txt\n2:needle\\u001b]0;title\\u0007\\rover\n"),
        "{screen}"
    );
    assert!(pane.has_colour());
}
