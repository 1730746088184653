//! Help, and mistakes in the arguments.

use crate::support::{Runnable, Tree};

#[test]
fn help_teaches_by_example() {
    let tree = Tree::new();
    for verb in ["search", "pick", "count", "status", "index", "install"] {
        let help = tree.run([verb, "--help"]).success().stdout;
        assert!(help.contains(&format!("  everfind {verb} ")), "{help}");
    }
}

#[test]
fn flags_that_contradict_each_other_are_refused() {
    let tree = Tree::new();
    for flags in [["--asc", "--desc"], ["--json", "-0"], ["-l", "--format=csv"]] {
        let message = tree.command(["search"]).args(flags).run().error();
        assert!(message.contains("cannot be used with"), "{message}");
    }
}

#[test]
fn with_no_terminal_and_no_command_it_prints_the_usage() {
    assert!(Tree::new().run([""; 0]).error().contains("Usage:"));
}

#[test]
fn completions_and_man_pages_know_the_flags() {
    let tree = Tree::new();
    assert!(tree.run(["completions", "zsh"]).success().stdout.contains("--whole-word"));
    tree.run(["man", "man1"]).success();
    let page = std::fs::read_to_string(tree.path("man1/everfind-search.1")).unwrap();
    assert!(page.contains(r"whole\-word"), "{page}");
}

#[test]
fn syntax_explains_one_topic() {
    assert!(Tree::new().run(["syntax", "size"]).success().stdout.contains("size:"));
}

#[test]
fn a_mistaken_argument_is_quoted_as_text() {
    let message = Tree::new().run(["search", "--red\x1b[31m\u{202e}"]).error();
    assert!(message.contains(r"--red\u001b[31m\u202e"), "{message}");
}
