//! When the index is built, what it holds, and how large it may grow.

use std::fs;

use serde_json::json;

use super::{files_read, index_contents, segments};
use crate::documents::fixture;
use crate::support::{Tree, wait_until};

/// Each file has a word of its own, such as `token7end`.
fn fill(tree: &Tree, folder: &str, files: usize) {
    for number in 0..files {
        tree.write(format!("{folder}/{number}.txt"), format!("shared line\ntoken{number}end\n"));
    }
}

fn indexed(files: usize) -> Tree {
    let tree = Tree::new();
    fill(&tree, "src", files);
    index_contents(&tree);
    tree
}

fn index_bytes(tree: &Tree, root: usize) -> u64 {
    tree.status()["roots"][root]["contentIndexBytes"].as_u64().unwrap()
}

#[test]
fn a_search_reads_only_the_files_that_may_match_also_after_a_restart() {
    let tree = indexed(30);
    let on_disk: u64 = segments(&tree).iter().map(|it| it.metadata().unwrap().len()).sum();
    assert!(on_disk > 0 && index_bytes(&tree, 0) == on_disk);
    assert!(tree.run(["status"]).stdout.contains("content index of "));
    for _ in 0..2 {
        assert_eq!(tree.search("content:TOKEN7end").paths(), ["src/7.txt"]);
        assert_eq!(files_read(&tree, "content:TOKEN7end"), 1);
        assert_eq!(files_read(&tree, r#"regex:content:"token(7|12)end""#), 2);
        assert_eq!(files_read(&tree, "content:shared"), 30);
        assert_eq!(tree.search("file: !content:token7end").total(), 29);
        tree.run(["daemon", "stop"]).success();
    }
    tree.run(["index", "remove", "."]).success();
    assert!(segments(&tree).is_empty());
}

#[test]
fn a_large_scope_is_indexed_and_updated_in_the_background_and_a_small_one_is_not() {
    let tree = Tree::new();
    fill(&tree, "src", 30);
    assert_eq!(files_read(&tree, "content:token7end"), 30);
    fill(&tree, "more", 600);
    assert!(segments(&tree).is_empty());
    tree.run(["grep", "token7end"]).success();
    wait_until("it is built", || index_bytes(&tree, 0) > 0);
    wait_until("it serves", || files_read(&tree, "content:token7end") == 2);
    fill(&tree, "new", 60);
    wait_until("it is updated", || files_read(&tree, "content:token7end") == 3);
}

#[test]
fn files_that_the_index_rules_out_still_count_as_searched() {
    let tree = indexed(40);
    let mut server = tree.mcp();
    let mut notes = |arguments| server.call("everything_grep", arguments).answer().notes();
    assert_eq!(notes(json!({ "pattern": "absent" })), "");
    assert_eq!(notes(json!({ "pattern": "absent", "glob": "39.txt" })), "");
    assert!(notes(json!({ "pattern": "absent", "glob": "*.rs" })).contains("No file was searched"));
    let repaired = server.call("everything_grep", json!({ "pattern": r"absent\|token7end" }));
    assert_eq!(repaired.answer().paths(), ["src/7.txt"]);
    assert_eq!(tree.run(["grep", "absent"]).exits(1).stderr, "");
    assert_eq!(tree.run(["grep", "--files-without-match", "token7end"]).lines().len(), 39);
}

#[test]
fn the_first_page_of_a_common_word_comes_before_its_total() {
    let tree = Tree::new();
    fill(&tree, "src", 1100);
    tree.write("other.txt", "nothing");
    index_contents(&tree);
    let mut server = tree.mcp();
    let mut grep = |arguments| server.call("everything_grep", arguments).answer();

    let first = grep(json!({ "pattern": "shared", "limit": 10 }));
    assert_eq!(first.paths(), Vec::from_iter((0..10).map(|it| format!("src/{it}.txt"))));
    assert_eq!(
        (&first.json["totalIsExact"], &first.json["nextOffset"]),
        (&false.into(), &10.into())
    );
    let second = grep(json!({ "pattern": "shared", "limit": 2, "offset": 10 }));
    assert_eq!(second.paths(), ["src/10.txt", "src/11.txt"]);
    assert_eq!(grep(json!({ "pattern": "shared", "output_mode": "count" })).total(), 1100);
    // The index leaves all the files, and none of the first ones matches.
    let late = grep(json!({ "pattern": r"token\d{4}e" }));
    assert_eq!((late.total(), &late.json["totalIsExact"]), (100, &true.into()));
}

#[test]
fn documents_are_indexed_by_their_text_and_an_unreadable_one_is_still_named() {
    let tree = Tree::new();
    for name in ["report.docx", "stock.xlsx", "encrypted.pdf"] {
        tree.write(name, fixture(name));
    }
    index_contents(&tree);
    let answer = tree.search("content:lighthouse");
    assert_eq!((answer.paths(), answer.freshness()), (vec!["report.docx".into()], "partial"));
    assert!(answer.notes().contains("encrypted.pdf"), "{answer:?}");
    assert_eq!(files_read(&tree, "content:lighthouse"), 1);
    // Without `--documents` their bytes are searched.
    assert_eq!(tree.run(["grep", "-al", "xl/workbook"]).lines(), ["stock.xlsx"]);
}

#[test]
fn documents_are_extracted_only_for_a_search_that_reads_their_text() {
    let tree = Tree::new();
    fill(&tree, "src", 600);
    tree.write("report.docx", fixture("report.docx"));
    tree.run(["grep", "token7end"]).success();
    wait_until("it is built", || index_bytes(&tree, 0) > 0);
    assert!(!tree.state().join("documents").exists());
    assert_eq!(tree.search("content:lighthouse").paths(), ["report.docx"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_through_a_memory_map_is_found_once_the_file_is_closed() {
    use std::os::fd::AsRawFd;

    for watcher in ["auto", "inotify"] {
        let tree = Tree::new().with_env("EVERFIND_WATCHER", watcher);
        fill(&tree, "src", 3);
        let file = fs::File::options().read(true).write(true).open(tree.path("src/1.txt")).unwrap();
        let (access, fd) = (libc::PROT_READ | libc::PROT_WRITE, file.as_raw_fd());
        // SAFETY: the file is longer than what is written, and the map is not used once it is gone.
        unsafe {
            let map = libc::mmap(std::ptr::null_mut(), 6, access, libc::MAP_SHARED, fd, 0);
            assert_ne!(map, libc::MAP_FAILED);
            // Only the first write to a page sets the times.
            map.cast::<[u8; 6]>().write_volatile(*b"before");
            index_contents(&tree);
            map.cast::<[u8; 6]>().write_volatile(*b"needle");
            libc::munmap(map, 6);
        }
        drop(file);
        // Another test's child may hold the file open for a moment.
        wait_until("it is found", || tree.run(["grep", "-l", "needle"]).lines() == ["src/1.txt"]);
        tree.run(["daemon", "stop"]).success();
        assert_eq!(tree.search("content:needle").paths(), ["src/1.txt"]);
        index_contents(&tree);
        assert_eq!(["content:needle", "content:absent"].map(|it| files_read(&tree, it)), [1, 0]);
    }
}

#[test]
fn private_and_denied_files_never_enter_it() {
    let tree = Tree::new();
    tree.configure("deny = ['payroll']\nprivate = ['diary.txt']");
    let secrets = [".env", ".env.bak", "diary.txt", "payroll/may.txt", ".ssh/config", "conf/prod"];
    secrets.iter().for_each(|name| tree.write(name, "dummy secret\n"));
    tree.symlink("conf/prod", ".env.local");
    index_contents(&tree);
    assert!(segments(&tree).is_empty());

    // The owner's own search must read them all, and the link.
    fill(&tree, "src", 5);
    index_contents(&tree);
    assert_eq!(files_read(&tree, "content:absent"), secrets.len() as u64 + 1);
}

#[test]
fn an_answer_tells_nothing_of_a_file_that_became_private_after_it_was_indexed() {
    let tree = indexed(5);
    let mut server = tree.mcp();
    let mut assert_untold = |word: &str| {
        let mut replies = |word: &str| {
            let found = server.find(&format!("content:{word}")).json;
            (found, server.call("everything_grep", json!({ "pattern": word })).json)
        };
        assert_eq!(replies(word), replies("token9end"));
    };
    tree.symlink("src/1.txt", ".env");
    assert_untold("token1end");
    tree.rename("src/2.txt", "src/id_rsa");
    assert_untold("token2end");
    tree.configure("private = ['3.txt']");
    assert_untold("token3end");
    assert!(segments(&tree).is_empty());
}

#[test]
fn past_its_bound_the_least_used_index_goes_and_searches_read_the_files() {
    let tree = Tree::new();
    tree.configure("content_index_mb = 1");
    let rng = &mut fastrand::Rng::with_seed(1);
    for folder in ["a", "b"] {
        for number in 0..6 {
            let noise: String = (0..60_000).map(|_| rng.alphanumeric()).collect();
            tree.write(format!("{folder}/{number}.txt"), format!("{noise}\ntoken{number}end"));
        }
    }
    tree.run(["index", "add", "a", "b", "--contents"]).success();
    assert!(index_bytes(&tree, 0) == 0 && (1..=1_000_000).contains(&index_bytes(&tree, 1)));
    assert_eq!(tree.run(["grep", "-l", "token3end", "a", "b"]).lines(), ["a/3.txt", "b/3.txt"]);

    tree.configure("content_index_mb = 0");
    let refused = tree.run(["index", "add", "b", "--contents"]).success();
    assert!(refused.stderr.contains("content_index_mb"), "{refused:?}");
    assert!(segments(&tree).is_empty());
}

#[test]
fn a_damaged_segment_is_dropped_and_built_again() {
    let tree = indexed(5);
    for damage in [|bytes: &mut Vec<u8>| bytes[100] ^= 1, |bytes: &mut Vec<u8>| bytes.clear()] {
        let segment = &segments(&tree)[0];
        let mut bytes = fs::read(segment).unwrap();
        damage(&mut bytes);
        fs::write(segment, bytes).unwrap();
        assert_eq!(files_read(&tree, "content:token3end"), 5);
        index_contents(&tree);
        assert_eq!(files_read(&tree, "content:token3end"), 1);
    }
}
