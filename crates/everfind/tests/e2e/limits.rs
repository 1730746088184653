//! Input far past a limit of `docs/limits.md` costs little memory and time.
//!
//! Where each limit lies exactly is tested beside its feature.

use std::fs::File;
use std::process::Command;

use crate::support::{EVERFIND, Runnable, Tree};

/// everfind in one process, which the kernel ends past 256 MiB or ten seconds of CPU time.
fn capped(tree: &Tree, arguments: &[&str]) -> Command {
    let mut command = tree.program("sh");
    command.args(["-ec", r#"ulimit -d 262144; ulimit -t 10; exec "$@""#, "sh", EVERFIND]);
    // Each thread's stack counts as memory.
    command.args(arguments).env("EVERFIND_NO_DAEMON", "1").env("RAYON_NUM_THREADS", "2");
    command
}

#[track_caller]
fn assert_refused(command: &mut Command, cause: &str) {
    let message = command.run().error();
    assert!(message.contains(cause) && message.len() < 500, "no `{cause}` in: {message}");
}

#[test]
fn a_query_that_would_explode_is_refused() {
    let tree = Tree::with_files(["a.txt"]);
    for (query, cause) in [
        ("a".repeat(120_000), "longer than 65536 bytes"),
        ("<".repeat(60_000), "nests deeper than 32"),
        ("child:".repeat(10_000), "nests deeper than 32"),
        ("a|".repeat(30_000) + "a", "over 2048 terms"),
        ("{a,b}".repeat(10_000), "256 alternatives"),
        ("{a,".repeat(15_000) + &"}".repeat(15_000), "32 levels"),
        (r"regex:\w ".repeat(2000), "over 64 regexes"),
        (r"regex:\w{150} ".repeat(64), "over 32 MB together"),
        (r"regex:content:(?=\w{150})a ".repeat(64), "over 32 MB together"),
        ("regex:".to_owned() + &r"(?=\w{50})".repeat(600), "10 MB"),
        ("regex:".to_owned() + &r"[\s\S]".repeat(1000), "over 32 MB together"),
        (("?".repeat(1000) + " ").repeat(60), "over 32 MB together"),
        (r"regex:((a{1000}){1000}){1000}".to_owned(), "10 MB"),
        // Ignoring case, each of these classes is a pass over all of Unicode.
        ("regex:".to_owned() + &r"[\s\S]".repeat(10_000), "over 8192 bytes of regex"),
        (format!("regex:{} ", "a".repeat(1000)).repeat(10), "over 8192 bytes of regex"),
        ("?".repeat(60_000), "too many wildcards"),
    ] {
        assert_refused(&mut capped(&tree, &["count", &query]), cause);
    }
    let regex = r"[\s\S]".repeat(10_000);
    assert_refused(&mut capped(&tree, &["count", "--regex", &regex]), "bytes of regex");
}

#[test]
fn an_endless_request_list_or_configuration_is_refused() {
    let tree = Tree::new();
    let zeros = File::open("/dev/zero").unwrap();
    assert_refused(capped(&tree, &["once"]).stdin(zeros), "ONESHOT_INVOCATION_ERROR");
    assert_refused(&mut capped(&tree, &["count", "--file-list", "/dev/zero"]), "no header");
    tree.symlink("/dev/zero", tree.state().join("config.toml"));
    assert_refused(&mut capped(&tree, &["count"]), "over 1 MiB");
}

#[test]
fn a_list_with_too_many_lines_or_too_long_a_path_is_refused_before_it_is_indexed() {
    let tree = Tree::new();
    for (rows, cause) in [
        ("a\n".repeat(20_000_000), "20000000 lines"),
        ("/a".repeat(2_000_000), "line 2: the path is over 98301 bytes"),
    ] {
        tree.write("list.efu", format!("Filename\n{rows}"));
        assert_refused(&mut capped(&tree, &["count", "--file-list", "list.efu"]), cause);
    }
}

#[test]
fn of_an_endless_ignore_file_only_whole_lines_within_the_limit_count() {
    let tree = Tree::with_files([".git/HEAD", "a.log", "a.o", "a.txt"]);
    // The limit falls straight after the `*` of the last rule.
    let head = "*.log\n#";
    tree.write(".gitignore", format!("{head}{}\n*.o\n", "x".repeat((1 << 20) - head.len() - 2)));
    File::options().write(true).open(tree.path(".gitignore")).unwrap().set_len(8 << 30).unwrap();
    tree.mkdir(tree.outside("home/.config/git"));
    tree.write_sized(tree.outside("home/.config/git/ignore"), 8 << 30);

    let ignored = capped(&tree, &["search", "file: ignored: !HEAD"]).run().success();
    assert_eq!(ignored.lines(), [tree.text("a.log")]);
}

#[test]
fn only_the_latest_sixteen_searched_folders_stay_indexed_beside_the_added_ones() {
    let tree = Tree::with_files((0..20).map(|number| format!("{number}/a.txt")));
    tree.run(["index", "add", "0"]).success();
    for number in (1..20).chain([1]) {
        assert_eq!(tree.search_with("a.txt", &["--in", &number.to_string()]).total(), 1);
    }
    let loaded = tree.status()["roots"].as_array().unwrap().clone();
    assert_eq!(loaded.iter().filter(|root| root["loaded"] == true).count(), 1 + 16);

    tree.run(["daemon", "stop"]).success();
    let saved = tree.status()["roots"].as_array().unwrap().clone();
    assert!(saved.len() <= 1 + 16 && saved.iter().any(|root| root["path"] == tree.text("0")));
}

#[test]
fn a_search_of_more_folders_than_the_cache_holds_keeps_them_all() {
    let names: Vec<_> = (0..20).map(|number| number.to_string()).collect();
    let tree = Tree::with_files(names.iter().map(|name| format!("{name}/a.txt")));
    let roots: Vec<_> = names.iter().map(String::as_str).collect();
    assert_eq!(tree.mcp_in(&roots).find("a.txt").total(), 20);
    let known = tree.status()["roots"].as_array().unwrap().clone();
    assert_eq!(known.iter().filter(|root| root["loaded"] == true).count(), 20);
}
