//! Each source of rules that git reads.

use super::{found, indexed, new_tree, project, shell};
use crate::support::{Answer, Runnable};

#[test]
fn tracked_files_and_their_folders_belong_to_the_project() {
    let tree = indexed(
        "git init -q; mkdir -p lib/new; touch lib/a.rb; git add .; git commit -qm m
        echo lib/ >.gitignore; touch lib/b.rb lib/new/c.rb",
    );
    assert_eq!(found(&tree, "", "project:"), [".gitignore", "lib", "lib/a.rb"]);
    shell(&tree, "git add -f lib/new/c.rb");
    assert_eq!(project(&tree, ""), ["lib/a.rb", "lib/new/c.rb"]);
    shell(&tree, "git rm -rq --cached lib");
    assert_eq!(found(&tree, "", "project:"), [".gitignore"]);
}

#[test]
fn what_is_vendored_stays_out_though_it_is_tracked() {
    let tree = indexed("git init -q; mkdir node_modules; touch a.js node_modules/b.js; git add .");
    assert_eq!(project(&tree, ""), ["a.js"]);
}

#[test]
fn every_form_of_index_is_read() {
    for (init, change) in [
        ("", "git update-index --index-version 4"),
        ("", "git update-index --split-index"),
        ("--object-format=sha256", "git update-index --split-index --index-version 4"),
        ("", "git sparse-checkout set --sparse-index in"),
    ] {
        let tree = indexed(&format!(
            "git init -q {init}; git config splitIndex.maxPercentChange 100
            mkdir in out; touch in/a.o in/b.o in/c.o out/d.c; git add .; git commit -qm m
            echo '*.o' >.gitignore; {change}
            touch in/e.o in/f.o; git add -fN in/e.o; git rm -q --cached in/b.o"
        ));
        assert_eq!(found(&tree, "", "project: ext:o"), ["in/a.o", "in/c.o", "in/e.o"], "{change}");
    }
}

#[test]
fn a_linked_worktree_follows_the_repository_outside_the_root() {
    let tree = indexed(
        "git init -q ~/main; git -C ~/main commit -qm m --allow-empty
        git -C ~/main worktree add -q $PWD/fix; touch fix/a.log fix/b.tmp",
    );
    assert_eq!(project(&tree, ""), ["fix/a.log", "fix/b.tmp"]);
    shell(&tree, "mkdir -p ~/main/.git/info; echo '*.log' >~/main/.git/info/exclude");
    assert_eq!(project(&tree, ""), ["fix/b.tmp"]);
    shell(
        &tree,
        "cd fix; echo '*.tmp' >~/rules; git config extensions.worktreeConfig true
        git config --worktree core.excludesFile ~/rules; git add -f a.log",
    );
    assert_eq!(project(&tree, ""), ["fix/a.log"]);
}

#[test]
fn a_configuration_is_read_as_git_reads_it() {
    let tree =
        indexed("git init -q; touch a b c.LOG; echo a >~/a; echo b >~/'b #'; echo '*.log' >>~/a");
    let config = tree.home().join(".gitconfig");
    for (text, expected) in [
        ("[core]\nexcludesFile = ~/b\nexcludesfile = ~/a ; last\n", &["b", "c.LOG"][..]),
        ("\u{FEFF}[CORE]\r\n\texcludesFile = \"~/b \\\r\n#\"\r\n", &["a", "c.LOG"]),
        ("[core \"x\"]\nexcludesFile = ~/a\n", &["a", "b", "c.LOG"]),
        ("[core] ignoreCase\n[core]excludesFile=~/a", &["b"]),
    ] {
        shell(&tree, "git config --unset core.ignoreCase || true");
        tree.write(&config, text);
        assert_eq!(project(&tree, ""), expected, "{text}");
    }
}

#[test]
fn each_client_gets_the_answer_of_its_own_git() {
    for starter in 0..2 {
        let tree = new_tree();
        shell(
            &tree,
            "git init -q; touch a b; mkdir -p ~/.config/git ~/xdg/git
            echo a >~/.config/git/ignore; echo b >~/xdg/git/ignore; echo '[ab]' >~/both",
        );
        let xdg = [("XDG_CONFIG_HOME", tree.home().join("xdg"))];
        let overrides = [
            ("GIT_CONFIG_COUNT", "1".into()),
            ("GIT_CONFIG_KEY_0", "core.excludesFile".into()),
            ("GIT_CONFIG_VALUE_0", tree.home().join("both")),
        ];
        let clients = [(&[][..], &["b"][..]), (&xdg, &["a"]), (&overrides, &[])];
        for (variables, expected) in clients.iter().cycle().skip(starter).take(6) {
            let mut search = tree.command(["search", "--json", "project:", "--in", &tree.text("")]);
            let run = search.envs(variables.iter().cloned()).run();
            assert_eq!(Answer::new(run.json(), tree.root()).sorted_paths(), *expected);
        }
    }
}

#[test]
fn rules_apply_only_in_a_repository() {
    let tree = indexed(
        "echo '*' >.gitignore; mkdir -p folder/.git file linked ~/.config/git
        touch file/.git folder/a file/a linked/a; echo a >~/rules; echo a >folder/.gitignore
        echo a >file/.gitignore; git init -q linked; ln -s ~/rules linked/.gitignore",
    );
    assert_eq!(project(&tree, ""), ["file/a", "folder/a", "linked/a"]);
    shell(&tree, "git init -q folder");
    assert_eq!(project(&tree, ""), ["file/a", "linked/a"]);
}

#[test]
fn a_moved_repository_gets_the_rules_of_its_new_place() {
    let tree = indexed(
        "git init -q play/app; touch play/app/a; echo a >~/rules
        git config -f ~/work core.excludesFile ~/rules
        git config --global includeIf.gitdir:work/.path work",
    );
    assert_eq!(project(&tree, ""), ["play/app/a"]);
    tree.rename("play", "work");
    assert_eq!(project(&tree, ""), [""; 0]);
    shell(&tree, "git -C work/app add -f a");
    assert_eq!(project(&tree, ""), ["work/app/a"]);
}

#[test]
fn a_tracked_file_is_known_in_another_case_where_git_ignores_case() {
    let tree = indexed(
        "git init -q; git config core.ignoreCase true; mkdir lib; touch lib/a.o lib/b.o
        git add lib/a.o; echo '*.O' >.gitignore; mv lib Lib",
    );
    assert_eq!(project(&tree, ""), ["Lib/a.o"]);
}
