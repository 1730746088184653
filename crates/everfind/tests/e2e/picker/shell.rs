//! Among pipes, below a prompt and behind a shell's keys.

use std::os::unix::process::CommandExt;

use super::SIZES;
use crate::support::{Pane, Runnable, Tree};

#[test]
fn it_starts_with_a_query_whatever_is_redirected() {
    for command in ["$E annual", "$E pick annual"] {
        let tree = Tree::with_files(["annual.pdf", "other.pdf"]);
        let pane = Pane::open(&tree, &format!("echo other | {command} >../out 2>&1; cat ../out"));
        assert!(pane.shows("1 result").contains("❯ annual"));
        pane.press(&["Enter"]);
        assert!(pane.shows("status 0").starts_with(&format!("{}\n", tree.text("annual.pdf"))));
    }
}

#[test]
fn inline_it_keeps_what_is_above_and_leaves_nothing_behind() {
    for size in SIZES {
        let tree = Tree::with_files(["apple"]);
        let script = r#"seq 100; printf 'prompt '; echo "got $($E pick --height 8 --relative)""#;
        let pane = Pane::sized(&tree, size, script);
        let screen = pane.shows("> apple");
        let (above, view) = screen.split_once('❯').unwrap();
        assert!(above.trim_end().ends_with("100\nprompt") && view.lines().count() == 8);
        assert!(pane.modes().starts_with('0'));
        pane.press(&["Enter"]);
        assert!(pane.shows("status 0").trim_end().ends_with("100\nprompt got apple\nstatus 0"));
        assert_eq!(pane.modes(), "0 0 1");
    }
}

#[test]
fn without_a_terminal_only_a_single_match_is_picked() {
    let tree = Tree::with_files(["report1", "report2"]);
    let run = |arguments: &[&str]| {
        let mut command = tree.command(arguments);
        // SAFETY: `setsid` is a bare system call, and safe after a fork.
        unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) }.run()
    };
    assert_eq!(run(&["pick", "--select-1", "--relative", "t2"]).success().stdout, "report2\n");
    assert!(run(&["pick", "--select-1", "report"]).error().contains("no terminal"));
    assert!(run(&["report"]).error().contains("everfind search 'report'"));
    assert!(run(&["pick", "--height", "0"]).error().contains("such as 15 or 40%"));
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_t_inserts_quoted_paths_and_alt_c_changes_the_folder() {
    let shells = [
        ("bash --norc", r#"eval "$(everfind init bash)""#),
        ("zsh -f", r#"eval "$(everfind init zsh)""#),
        ("fish --no-config", "everfind init fish | source"),
    ];
    for (shell, setup) in shells {
        let (file, folder) = ("~ it's $(touch ran) *;é.txt", "my `touch ran` papers");
        let tree = Tree::with_files([file, &format!("{folder}/")]);
        let pane = Pane::sized(&tree, SIZES[0], &format!("HOME=$PWD/../home {shell}"));
        pane.press(&[setup, "Enter", "printf 're%s\\n' ady", "Enter"]);
        pane.shows("ready");
        pane.press(&["printf '[%s]\\n' ", "C-t"]);
        pane.shows("2 results");
        pane.press(&["txt", "Enter"]);
        pane.shows_that("the prompt", |screen| {
            !screen.contains("result") && screen.contains(".txt")
        });
        pane.press(&["Enter"]);
        pane.shows(&format!("[{file}]"));
        pane.press(&["echo in $PWD", "M-c"]);
        pane.shows("> my ");
        pane.press(&["Enter"]);
        pane.shows_that("the prompt", |screen| !screen.contains("result"));
        pane.press(&["Enter"]);
        pane.shows(&format!("in {}\n", tree.text(folder)));
        assert!(!tree.path("ran").exists(), "{shell}");
    }
}
