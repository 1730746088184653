//! Nested repositories, and scopes that git would ignore.

use super::{found, indexed, new_tree, project, shell};

const NESTED: &str = "git init -q; touch a.c; git add .; git commit -qm m
    printf 'build/\n.claude/\n*.log\n' >.gitignore; git worktree add -q .claude/worktrees/fix
    git init -q build/_deps/fmt; touch build/app build/app.log build/_deps/fmt/fmt.log";

#[test]
fn a_repository_in_an_ignored_folder_is_ignored_unless_the_scope_lies_in_it() {
    let (whole, apart) = (indexed(NESTED), new_tree());
    shell(&apart, NESTED);
    for tree in [whole, apart] {
        let fix = ".claude/worktrees/fix";
        assert_eq!(project(&tree, fix), [format!("{fix}/a.c")]);
        assert_eq!(project(&tree, "build"), ["build/_deps/fmt/fmt.log", "build/app"]);
        assert_eq!(project(&tree, ""), ["a.c"]);

        shell(
            &tree,
            "cd .claude/worktrees/fix; echo '*.o' >.gitignore; mkdir d; touch d/b.c d/b.o",
        );
        assert_eq!(project(&tree, fix), [format!("{fix}/a.c"), format!("{fix}/d/b.c")]);
        shell(&tree, "cd .claude/worktrees/fix; git add -f d/b.o; rm d/b.c; mv a.c d");
        assert_eq!(project(&tree, fix), [format!("{fix}/d/a.c"), format!("{fix}/d/b.o")]);
        assert_eq!(project(&tree, ""), ["a.c"]);
    }
}

#[test]
fn a_scope_is_never_ignored_as_a_whole() {
    let tree = indexed("git init -q; mkdir -p out/deep; touch out/a out/a.log out/deep/b");
    for rule in ["out", "out/*", "out/**", "*", "/*"] {
        tree.write(".gitignore", format!("*.log\n{rule}\n"));
        assert_eq!(project(&tree, ""), [""; 0], "{rule}");
        assert_eq!(project(&tree, "out"), ["out/a", "out/deep/b"], "{rule}");
        assert_eq!(project(&tree, "out/deep"), ["out/deep/b"], "{rule}");
        assert_eq!(found(&tree, "out", "ignored:"), ["out/a.log"], "{rule}");
    }
}

#[test]
fn a_repository_at_the_home_folder_hides_no_other() {
    let tree = new_tree();
    let home = tree.root().to_owned();
    let tree = tree.with_env("HOME", home);
    shell(
        &tree,
        "git init -q; echo '*' >.gitignore; mkdir -p code/app notes; touch .vimrc notes/a
        git add -f .vimrc; touch code/app/a.c code/app/a.o; echo '*.o' >code/app/.gitignore",
    );
    assert_eq!(project(&tree, ""), [".vimrc"]);
    shell(&tree, "git init -q code/app");
    assert_eq!(found(&tree, "", "project: !.git*"), [".vimrc", "code/app", "code/app/a.c"]);
    assert_eq!(project(&tree, "notes"), ["notes/a"]);
}
