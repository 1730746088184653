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
fn help_fits_80_columns_with_no_example_broken() {
    let tree = Tree::new();
    for verb in ["search", "pick", "count", "grep", "changes", "du", "index", "install", "es"] {
        let help =
            |width| tree.command([verb, "--help"]).env("COLUMNS", width).run().success().stdout;
        let narrow = help("80");
        assert_eq!(narrow.lines().find(|line| line.chars().count() > 80), None);
        for example in help("200").lines().filter(|line| line.starts_with("  everfind ")) {
            assert!(narrow.contains(example) && example.len() <= 80, "{example}");
        }
    }
}

#[test]
fn grep_names_the_way_out_of_a_flag_or_a_regex_that_it_lacks() {
    let tree = Tree::with_files(["a"]);
    let message = tree.run(["grep", "-P", "x"]).error();
    assert!(message.contains("ripgrep's flags") && !message.contains("-- -P"), "{message}");
    assert!(tree.run(["grep", "add(", "a"]).error().contains("literally with -F"));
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
fn syntax_explains_one_topic_or_function() {
    let tree = Tree::new();
    assert!(tree.run(["syntax", "size"]).success().stdout.contains("size:"));
    assert!(tree.run(["syntax", "Sibling:"]).success().stdout.contains("share a folder"));
    assert!(tree.run(["syntax", "colour"]).error().contains("operators"));
}

#[test]
fn syntax_and_the_man_page_cover_every_function_and_key() {
    let tree = Tree::new();
    let syntax = tree.run(["syntax"]).success().stdout;
    tree.run(["man", "."]).success();
    let page = std::fs::read_to_string(tree.path("everfind.1")).unwrap().replace(r"\-", "-");

    assert!(syntax.lines().all(|line| line.chars().count() <= 80), "{syntax}");
    for name in everfind_query::language::KEYWORDS.iter().flat_map(|keyword| keyword.names) {
        assert!([&syntax, &page].iter().all(|it| it.contains(&format!("{name}:"))), "{name}");
    }
    let manual = include_str!("../../../../docs/configuration.md");
    let first_cells = manual.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` |"));
    let is_name = |cell: &&str| cell.chars().all(|it| it.is_alphabetic() || it == '_');
    let keys = Vec::from_iter(first_cells.map(|(cell, _)| cell).filter(is_name));
    assert!(keys.len() > 10 && keys.iter().all(|key| page.contains(key)), "{keys:?}");
}

#[test]
fn a_mistaken_argument_is_quoted_as_text() {
    let message = Tree::new().run(["search", "--red\x1b[31m\u{202e}"]).error();
    assert!(message.contains(r"--red\u001b[31m\u202e"), "{message}");
}
