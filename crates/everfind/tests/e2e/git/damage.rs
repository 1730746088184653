//! Git's files may be damaged, huge, or no files at all.

use std::fs;

use super::{indexed, project, shell};

const REPOSITORY: &str = "git init -q; echo '*.o' >.gitignore; touch a.c b.o c.o; git add -f b.o";

#[test]
fn a_damaged_index_makes_the_answer_partial() {
    let tree = indexed(REPOSITORY);
    let whole = fs::read(tree.path(".git/index")).unwrap();
    // Version 4 lets each entry repeat the last one's path for a few bytes.
    let entry = |suffix: &[u8]| [&[0; 63][..], suffix, b"\0"].concat();
    let header = [&b"DIRC\0\0\0\x04"[..], &20_001_u32.to_be_bytes()].concat();
    let expanding = [header, entry(&vec![b'x'; 1 << 20]), entry(b"x").repeat(20_000)].concat();
    let endless = [&whole[..8], &[0xFF; 4], &whole[12..]].concat();
    for bytes in [&whole[..50], &[], &expanding, &endless] {
        tree.write(".git/index", bytes);
        let answer = tree.run(["search", "--json", "project: ext:c;o"]).json();
        assert_eq!(answer["freshness"], "partial", "{answer}");
        assert!(answer["notes"].to_string().contains("git index"), "{answer}");
    }
    tree.write(".git/index", whole);
    assert_eq!(project(&tree, ""), ["a.c", "b.o"]);
}

#[test]
fn a_pipe_a_device_or_a_huge_file_holds_up_no_search() {
    for make in ["mkfifo", "ln -s /dev/zero", "dd if=/dev/null bs=1 seek=8000000000 of=big; mv big"]
    {
        let tree = indexed(REPOSITORY);
        shell(&tree, "mkdir -p .git/info");
        for file in [".git/index", ".git/config", ".git/info/exclude", "~/.gitconfig"] {
            shell(&tree, &format!("rm -f {file}; {make} {file}"));
            assert_eq!(project(&tree, ""), ["a.c"], "{make} {file}");
        }
    }
}

#[test]
fn includes_that_multiply_end_and_no_named_program_runs() {
    let tree = indexed(REPOSITORY);
    shell(&tree, "git config core.fsmonitor 'touch ran'; git config core.pager 'touch ran'");
    tree.write(tree.home().join(".gitconfig"), "[include]\npath = .gitconfig\n".repeat(50));
    assert_eq!(project(&tree, ""), ["a.c", "b.o"]);
    assert!(!tree.path("ran").exists());
}
