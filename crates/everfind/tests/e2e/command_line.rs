//! `search`, `count`, `index`, `status` and `daemon`, as a script sees them.

use std::io::Read;
use std::process::Stdio;

#[cfg(target_os = "linux")]
use crate::support::Runnable;
use crate::support::Tree;

#[test]
fn search_prints_absolute_paths_below_the_current_folder_in_name_order() {
    let tree = Tree::with_files(["b/file10.md", "a/file2.md", "File1.md", "file.txt"]);
    let run = tree.run(["search", "file", "ext:md"]).success();
    assert_eq!(run.lines(), ["File1.md", "a/file2.md", "b/file10.md"].map(|it| tree.text(it)));
    assert_eq!(run.stderr, "");
}

#[test]
fn the_exit_status_tells_nothing_found_from_an_error() {
    let tree = Tree::with_files(["docs/a.md"]);
    assert_eq!(tree.run(["search", "absent"]).exits(1).stdout, "");
    assert_eq!(tree.run(["count", "absent"]).success().stdout, "0\n");
    assert!(tree.run(["search", "--in", "dcos"]).error().contains("dcos"));
    assert!(tree.run(["search", "size:abc"]).error().contains("size:abc"));
    assert!(tree.run(["search", "--sort", "colour"]).error().contains("`colour`"));
}

#[test]
fn with_json_a_failure_is_an_object_too() {
    let tree = Tree::new();
    let failure = tree.run(["search", "--json", "size:abc"]).exits(2).json();
    assert_eq!(failure["error"]["code"], "query_failed");
    assert!(failure["error"]["message"].as_str().unwrap().contains("size:abc"));
}

#[test]
fn pages_follow_the_order_that_was_asked_for() {
    let tree = Tree::new();
    for (name, size) in [("a", 20), ("b", 40), ("c", 10), ("d", 30)] {
        tree.write_sized(name, size);
    }
    let page = tree.search_with("", &["--sort", "size", "--limit", "2", "--offset", "1"]);
    assert_eq!((page.paths(), page.total()), (vec!["d".into(), "a".into()], 4));
    assert_eq!(page.json["nextOffset"], 3);
    assert_eq!(tree.search_with("", &["--sort", "size", "--asc"]).paths(), ["c", "a", "d", "b"]);
    assert_eq!(tree.search_with("", &["--desc"]).paths(), ["d", "c", "b", "a"]);
}

#[test]
fn each_matching_flag_changes_what_matches() {
    let tree = Tree::with_files(["Cafe.txt", "café.txt", "cafeteria/menu"]);
    let found = |query, flag| tree.search_with(query, &[flag]).sorted_paths();
    assert_eq!(found("Cafe", "--case"), ["Cafe.txt"]);
    assert_eq!(found("café", "--diacritics"), ["café.txt"]);
    assert_eq!(found("cafe", "--whole-word"), ["Cafe.txt", "café.txt"]);
    assert_eq!(found("teria", "--match-path"), ["cafeteria", "cafeteria/menu"]);
    assert_eq!(found("^m.n", "--regex"), ["cafeteria/menu"]);
}

#[test]
fn a_long_listing_has_readable_sizes_and_local_times() {
    let tree = Tree::new().with_env("TZ", "KST-9");
    tree.write_sized("film.mkv", 3 << 19);
    tree.set_modified("film.mkv", "2024-05-01T20:30:00Z");
    let line = format!(" 1.5 MB  2024-05-02 05:30  {}", tree.text("film.mkv"));
    assert_eq!(tree.run(["search", "-l"]).success().lines(), [line]);
    assert_eq!(tree.search_with("", &["-l"]).json["items"][0]["size"], 3 << 19);
}

#[cfg(target_os = "linux")]
#[test]
fn odd_names_reach_a_pipe_exactly_and_one_entry_each() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let tree = Tree::with_files(["two\nlines"]);
    let folder = tree.path(OsStr::from_bytes(b"bad\xff"));
    tree.write(folder.join("a.txt"), "");
    let inside = tree.command(["search", "--in"]).arg(&folder).run().success();
    assert_eq!(inside.bytes, [folder.as_os_str().as_bytes(), b"/a.txt\n"].concat());

    assert_eq!(tree.run(["search", "-0", "two"]).stdout, tree.text("two\nlines\0"));
    let lines = tree.run(["search", "two"]);
    assert_eq!(lines.lines(), [tree.text(r"two\nlines")]);
    assert!(lines.stderr.contains("-0"), "{lines:?}");
}

#[test]
fn a_closed_pipe_ends_the_search_quietly() {
    let tree = Tree::with_files((0..2000).map(|number| format!("{number:0>150}")));
    let mut search = tree.command(["search"]);
    let mut search = search.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    search.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let end = search.wait_with_output().unwrap();
    assert_eq!((end.status.code(), String::from_utf8_lossy(&end.stderr)), (Some(0), "".into()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_the_output_is_an_error() {
    let tree = Tree::with_files(["a"]);
    let full = std::fs::File::create("/dev/full").unwrap();
    assert!(tree.command(["search"]).stdout(full).run().error().contains("cannot write"));
}

#[test]
fn colour_follows_ls_colors_and_marks_the_match_as_it_is_spelled() {
    let tree = Tree::with_files(["My Résumé.pdf"]).with_env("LS_COLORS", "di=34:*.pdf=35");
    let line = tree.run(["search", "--color=always", "resume"]).success().stdout;
    let name = "\x1b[35mMy \x1b[0m\x1b[1;4;31mRésumé\x1b[0m\x1b[35m.pdf\x1b[0m\n";
    assert!(line.starts_with("\x1b[34m") && line.ends_with(name), "{line:?}");
}

#[test]
fn tallies_have_bars_in_proportion() {
    let tree = Tree::with_files(["a.rs", "b.rs", "c.rs", "d.RS", "e.md", "small/f.md"]);
    tree.write_sized("big/Makefile", 2048);
    let by_extension = tree.run(["count", "--by", "extension"]).success();
    let expected = [
        "4      0 B  ████████████████████  rs",
        "2      0 B  ██████████            md",
        "1   2.0 KB  █████                 (none)",
    ];
    assert_eq!(by_extension.lines(), expected);
    let by_folder = tree.run(["count", "--by", "folder"]).success();
    let first = format!("2   2.0 KB  {}  {}", "█".repeat(20), tree.text("big"));
    assert_eq!(by_folder.lines()[0], first);
}

#[test]
fn in_csv_a_name_is_never_a_formula() {
    let tree = Tree::with_files(["=1+1", "a,b"]);
    tree.set_modified("=1+1", "2024-05-01T12:00:00Z");
    let table = tree.run(["search", "--format", "csv"]).success();
    let mut reader = csv::Reader::from_reader(table.stdout.as_bytes());
    assert_eq!(
        *reader.headers().unwrap(),
        *["Name", "Path", "Size", "Date Modified", "Attributes"].as_slice()
    );
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    let first: Vec<_> = rows[0].iter().take(4).collect();
    assert_eq!(first, ["'=1+1", &tree.text("=1+1"), "0", "2024-05-01 12:00:00"]);
    assert_eq!(&rows[1][0], "a,b");
}

#[test]
fn added_folders_become_the_default_scope_until_they_are_removed() {
    let tree = Tree::with_files(["kept/a.md", "other/b.md"]);
    assert!(tree.run(["index", "add", "kept"]).success().stderr.contains("1 entry"));
    assert_eq!(tree.search_with("b.md", &["--in", "other"]).paths(), ["other/b.md"]);
    assert_eq!(tree.run(["index", "list"]).lines(), [tree.text("kept")]);
    tree.run(["index", "rebuild", "kept"]).success();
    assert_eq!(tree.run(["search", "ext:md"]).lines(), [tree.text("kept/a.md")]);

    tree.remove("kept");
    tree.run(["index", "remove", "kept/"]).success();
    assert_eq!(tree.run(["search", "ext:md"]).lines(), [tree.text("other/b.md")]);
    assert!(tree.run(["index", "remove", "kept"]).error().contains("kept"));
}

#[test]
#[cfg(unix)]
fn a_folder_that_is_gone_or_has_become_a_link_can_still_be_removed() {
    let tree = Tree::with_files(["gone/", "linked/", "other/"]);
    for folder in ["gone", "linked", "other"] {
        tree.run(["index", "add", folder]).success();
    }
    tree.remove("gone");
    tree.remove("linked");
    tree.symlink("other", "linked");
    for typed in ["other/../gone", "linked"] {
        tree.run(["index", "remove", typed]).success();
    }
    assert_eq!(tree.run(["index", "list"]).lines(), [tree.text("other")]);
}

#[test]
fn status_lists_the_deny_rules_that_bind_an_agent() {
    let tree = Tree::new();
    tree.configure("deny = ['*.pem']");
    let rules = tree.status()["deny"].to_string();
    assert!(rules.contains("*.pem") && rules.contains(".ssh"), "{rules}");
}

#[test]
fn status_reports_the_daemon_and_starts_none() {
    let tree = Tree::with_files(["a", "b"]);
    assert_eq!(tree.status()["daemon"], serde_json::json!({ "pid": null }));

    tree.run(["index", "add", "."]).success();
    let status = tree.status();
    assert!(status["daemon"]["pid"].is_u64(), "{status}");
    assert_eq!(status["roots"][0]["path"], tree.text(""));
    assert_eq!(status["roots"][0]["entries"], 2);
    assert!(status["roots"][0]["indexBytes"].as_u64().unwrap() > 0);

    tree.run(["daemon", "stop"]).success();
    assert!(tree.status()["daemon"]["pid"].is_null());
}

#[test]
fn status_names_the_line_of_a_broken_configuration() {
    let tree = Tree::new();
    tree.configure("# mine\nexclude = [oops\n");
    let report = tree.run(["status"]).success().stdout;
    assert!(report.contains("config.toml") && report.contains("line 2"), "{report}");
}

#[cfg(target_os = "linux")]
#[test]
fn status_says_which_setting_to_raise_when_watches_run_out() {
    let tree = Tree::with_files((0..20).map(|number| format!("{number}/")));
    let tree = tree.with_env("EVERFIND_MAX_WATCHES", "5").with_env("EVERFIND_WATCHER", "inotify");
    tree.run(["index", "add", "."]).success();
    let report = tree.run(["status"]).success().stdout;
    assert!(report.contains("not watched") && report.contains("max_user_watches"), "{report}");
}

#[test]
fn a_tally_of_nothing_has_an_empty_list_of_groups() {
    let counted = Tree::new().run(["count", "--by", "extension", "--json"]).success().json();
    assert_eq!(counted["groups"], serde_json::json!([]));
}

#[test]
fn a_long_listing_shows_the_time_that_sort_in_the_query_orders_by() {
    let tree = Tree::new();
    tree.write(
        "list.efu",
        "Filename,Date Modified,Date Created,Date Accessed\n/a,2001-01-01,2002-01-01,2003-01-01",
    );
    for (order, year) in [
        (&["sort:dc"][..], "2002"),
        (&["sort:date-accessed-ascending"], "2003"),
        (&["sort:name", "--sort", "dc"], "2001"),
    ] {
        let run = tree.run([&["search", "-l", "--file-list", "list.efu"], order].concat());
        assert!(run.stdout.contains(&format!("{year}-01-01")), "{run:?}");
    }
    tree.set_modified("list.efu", "2001-01-01T00:00:00Z");
    assert!(!tree.run(["search", "-l", "sort:da"]).success().stdout.contains("2001-01-01"));
    for item in [tree.search_with("sort:da", &["-l"]), tree.mcp().find("sort:da")] {
        assert!(item.json["items"][0]["dateAccessed"].is_string(), "{item:?}");
    }
}

#[test]
fn status_does_not_call_an_excluded_folder_missing_once_it_is_added_itself() {
    let tree = Tree::with_files(["build/a.o"]);
    tree.configure("exclude = ['build']");
    tree.run(["index", "add", "."]).success();
    assert!(tree.status()["notes"].to_string().contains("excluded"));
    tree.run(["index", "add", "build"]).success();
    assert!(!tree.status()["notes"].to_string().contains("excluded"));
}
