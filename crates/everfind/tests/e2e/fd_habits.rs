//! What users of fd expect of `search` and `count`.

use std::path::MAIN_SEPARATOR_STR;

use crate::support::{Runnable, Tree};

/// The lines that a search in the folder `here` prints, with `/` for a separator.
#[track_caller]
fn relative(tree: &Tree, here: &str, arguments: &[&str]) -> Vec<String> {
    let mut command = tree.command(["search", "--relative"]);
    let run = command.args(arguments).current_dir(tree.path(here)).run().success();
    run.lines().iter().map(|line| line.replace(MAIN_SEPARATOR_STR, "/")).collect()
}

#[test]
fn relative_paths_start_at_the_current_folder_and_never_with_a_dash() {
    let tree = Tree::with_files(["app/-rf.x", "app/src/a.x", "lib/b.x"]);
    let arguments = ["*.x|app", "--in", "..", "--sort", "path"];
    assert_eq!(relative(&tree, "app", &arguments), [".", "./-rf.x", "src/a.x", "../lib/b.x"]);
    let run = tree.run(["search", "b.x", "--relative", "--json"]);
    assert_eq!(run.json()["items"][0], format!("lib{MAIN_SEPARATOR_STR}b.x"));
    assert_eq!(tree.run(["search", "lib", "--relative", "-0"]).stdout, "lib\0");
}

#[test]
fn extensions_add_up_and_ignore_case_and_a_leading_dot() {
    let tree = Tree::with_files(["a.PDF", "b.tar.gz", "c.gz", "d.xpdf", "pdf", "Mail.app/"]);
    assert_eq!(relative(&tree, "", &["-e", "pdf", "-e", ".tar.gz"]), ["a.PDF", "b.tar.gz"]);
    assert_eq!(relative(&tree, "", &["-e", "app", "-td"]), ["Mail.app"]);
    assert_eq!(tree.run(["count", "-e", "gz"]).stdout, "2\n");
    assert!(tree.run(["search", "-e", "jpg,png"]).error().contains("-e jpg -e png"));
}

#[test]
fn folders_after_the_pattern_are_the_scope() {
    let tree = Tree::with_files(["docs/a.pdf", "docs/pdf-notes", "other/b.pdf", "third/c.pdf"]);
    tree.run(["index", "add", "."]).success();
    assert_eq!(relative(&tree, "docs", &["pdf", "."]), ["a.pdf", "pdf-notes"]);
    assert_eq!(relative(&tree, "docs", &["-e", "pdf", "."]), ["a.pdf"]);
    assert_eq!(relative(&tree, "", &[".", "./docs"]), ["docs/a.pdf", "docs/pdf-notes"]);
    let third = tree.text("third");
    assert_eq!(relative(&tree, "docs", &["pdf", "../other", &third]).len(), 2);
    assert_eq!(tree.command(["count", "pdf", "."]).current_dir(third).run().stdout, "1\n");

    assert_eq!(relative(&tree, "docs", &["."]).len(), 3, "alone, it is the pattern");
    assert!(tree.run(["search", "pdf", "docs"]).exits(1).stderr.contains("`--in docs`"));
    assert!(tree.run(["search", "pdf", "./dcos"]).exits(1).stderr.contains("no folder `./dcos`"));
}

#[test]
fn a_folder_alone_is_the_scope_of_changes() {
    let tree = Tree::with_files(["here/a", "there/b"]);
    let cursor = tree.cursor();
    tree.remove("here/a");
    tree.remove("there/b");
    let run = tree.run(["changes", "-0", "--since", &cursor, "./here"]).success();
    assert_eq!(run.stdout, format!("{}\0", tree.text("here/a")));
}

#[test]
fn an_empty_answer_says_so_if_the_current_folder_was_not_searched() {
    let tree = Tree::with_files(["added/a", "other/wanted"]);
    tree.run(["index", "add", "added"]).success();
    let notes = |here| {
        tree.command(["search", "wanted"]).current_dir(tree.path(here)).run().exits(1).stderr
    };
    assert!(notes("other").contains("`--in .`") && notes("added").is_empty());
}

#[test]
fn an_exclude_is_mentioned_only_where_it_may_explain_an_empty_answer() {
    let tree = Tree::with_files(["a.js", "cache/b.js"]);
    tree.configure("exclude = ['cache']");
    for verb in ["search", "count"] {
        let is_said =
            |words: &[&str]| tree.command([verb]).args(words).run().stderr.contains("excl");
        assert!(!is_said(&["a.js"]) && is_said(&["b.js"]) && !is_said(&["b.js", "--quiet"]));
    }
    assert!(tree.search("a.js").notes().contains("excluded"));
    assert_eq!(tree.search_with("a.js", &["--quiet"]).notes(), "");
}

#[test]
fn a_tally_can_be_ordered_and_cut() {
    let tree = Tree::with_files(["src/a.rs", "src/b.rs", "src/c.md"]);
    tree.write_sized("media/film.mkv", 5000);
    let first = |flags: &[&str]| {
        let run = tree.command(["count", "-n1", "--by"]).args(flags).run().success();
        assert_eq!(run.lines().len(), 1);
        run.stdout.trim_end().to_owned()
    };
    assert!(first(&["extension"]).ends_with("rs"));
    assert!(first(&["extension", "--sort", "size"]).ends_with("mkv"));
    assert!(first(&["folder"]).ends_with("media"));
    assert!(first(&["folder", "--sort", "count"]).ends_with("src"));
}

#[cfg(unix)]
mod commands {
    use super::*;

    #[track_caller]
    fn output(tree: &Tree, arguments: &[&str]) -> String {
        tree.command(["search", "--relative"]).args(arguments).run().success().stdout
    }

    #[test]
    fn types_are_those_of_fd_and_follow_a_change_of_mode() {
        for watches in ["1000", "0"] {
            let tree = Tree::with_files(["dir/", "plain", "tool"]);
            let tree = tree.with_env("EVERFIND_MAX_WATCHES", watches);
            tree.symlink("tool", "link");
            tree.program("mkfifo").arg("pipe").run().success();
            assert_eq!(output(&tree, &["-tf"]), "plain\ntool\n");
            assert_eq!(output(&tree, &["-td", "-tl"]), "dir\nlink\n");
            assert_eq!(output(&tree, &["--type", "file"]), "link\npipe\nplain\ntool\n");
            tree.run(["search", "-tx"]).exits(1);
            tree.program("chmod").args(["+x", "tool", "pipe"]).run().success();
            assert_eq!(output(&tree, &["-tx", "--fresh"]), "tool\n");
        }
    }

    #[test]
    fn each_placeholder_is_filled_as_in_fd() {
        let tree = Tree::with_files(["dir/a.tar.gz", ".top"]);
        let words = ["-tf", "-x", "echo", "{}", "{/}", "{//}", "{.}", "<{/.}>", "{{}}", "{x}"];
        assert_eq!(
            output(&tree, &words),
            ".top .top . .top <.top> {} {x}\ndir/a.tar.gz a.tar.gz dir dir/a.tar <a.tar> {} {x}\n"
        );
        assert_eq!(output(&tree, &["-x", "echo", "-n", ";", "gz"]), "dir/a.tar.gz");
        assert_eq!(
            output(&tree, &["-tf", "-X", "echo", "[{/}]", "end"]),
            "[.top] [a.tar.gz] end\n"
        );
    }

    #[test]
    fn a_name_is_one_argument_and_never_code_an_option_or_a_placeholder() {
        let name = "-n $(touch made) {} 'a\nb";
        let tree = Tree::with_files([name]);
        for flags in [&["-x"][..], &["-X"], &["-j2", "-x"]] {
            let printed = output(&tree, &[flags, &["printf", "[%s]", "{/}"]].concat());
            assert_eq!(printed, format!("[./{name}]"));
        }
        assert!(!tree.path("made").exists());
    }

    #[test]
    fn a_failed_command_stops_no_other_and_shows_in_the_status() {
        let tree = Tree::with_files(["a", "b", "c"]);
        for threads in ["-j1", "-j3"] {
            let script = "echo $0; test $0 != a";
            let run = tree.run(["search", threads, "-x", "sh", "-c", script, "{/}"]).exits(2);
            assert_eq!(run.lines().len(), 3);
        }
        assert_eq!(tree.run(["search", "none", "-X", "echo", "ran"]).exits(1).stdout, "");
        assert!(tree.run(["search", "-x", "no-such-program"]).error().contains("cannot run"));
        assert!(tree.run(["search", "-j257", "-x", "echo"]).exits(2).stderr.contains("256"));
        assert!(tree.run(["search", "-X", "mv", "{}", "{.}"]).error().contains("use -x"));
    }

    #[test]
    fn more_paths_than_fit_on_a_command_line_go_in_batches() {
        let tree = Tree::with_files((0..200).map(|number| number.to_string()));
        let long = "x".repeat(50_000) + "{}";
        let counts = output(&tree, &["-X", "sh", "-c", "echo $#", "sh", &long]);
        let counts: Vec<u32> = counts.lines().map(|count| count.parse().unwrap()).collect();
        assert!(counts.len() > 1 && counts.iter().sum::<u32>() == 200, "{counts:?}");
    }

    #[test]
    fn a_part_of_a_name_is_never_the_folder_above_an_option_or_a_program_on_the_path() {
        let tree = Tree::with_files(["...zip", "+cmd.zip", "true"]);
        let stems = output(&tree, &["zip", "--sort", "path", "-X", "echo", "{/.}"]);
        let mut stems: Vec<_> = stems.split_whitespace().collect();
        stems.sort_unstable();
        assert_eq!(stems, ["...zip", "./+cmd"]);
        assert!(tree.run(["search", "true", "-x", "{/}"]).error().contains("cannot run `./true`"));
    }

    #[test]
    fn a_command_leaves_the_current_folder_only_if_told_to() {
        let tree = Tree::with_files(["here/a.log", "there/b.log"]);
        tree.run(["index", "add", "."]).success();
        let run = |words: &[&str]| {
            let mut command = tree.command(["search"]);
            command.args(words).args(["-X", "echo", "{/}"]).current_dir(tree.path("here")).run()
        };
        assert!(run(&["log"]).error().contains("`--in .`"));
        assert_eq!(run(&["a.log"]).stdout, "a.log\n");
        assert_eq!(run(&["log", "--in", ".."]).stdout, "a.log b.log\n");
        assert!(run(&["dupe:content", "--in", ".."]).error().contains("every copy"));
    }

    #[test]
    fn nothing_is_run_on_a_guess() {
        let tree = Tree::with_files(["[id].tsx", "i.tsx", "d.tsx"]);
        tree.run(["search", "[id].tsx", "-x", "rm"]).success();
        for query in [&["[id].tsx"][..], &["@(i).tsx"], &["!sizee:0"], &["tsx", "."]] {
            for flag in ["-x", "-X"] {
                let message = tree.command(["search"]).args(query).args([flag, "rm"]).run().error();
                assert!(message.contains("nothing was run"), "{message}");
            }
        }
        // The ways out that the message names.
        assert_eq!(output(&tree, &["{i,d}.tsx", "-X", "echo"]), "d.tsx i.tsx\n");
        for text in ["nowildcards:name:[id].tsx", "nowildcards:name:sizee:0"] {
            tree.run(["search", text, "-x", "rm"]).exits(1);
        }
    }
}
