//! `project:` and `ignored:` agree with the real git.

mod damage;
mod generated;
mod rules;
mod scopes;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use crate::support::{Runnable, Tree};

/// A tree whose git reads none of the machine's configuration.
fn new_tree() -> Tree {
    let mut tree = Tree::new().with_env("GIT_CONFIG_NOSYSTEM", "1");
    for role in ["AUTHOR", "COMMITTER"] {
        tree = tree.with_env(format!("GIT_{role}_NAME"), "a");
        tree = tree.with_env(format!("GIT_{role}_EMAIL"), "a@example.com");
    }
    tree
}

/// A program that git's variables of the test run, as in a hook, do not lead to another repository.
fn program(tree: &Tree, name: &str) -> Command {
    let mut command = tree.program(name);
    for variable in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR"] {
        command.env_remove(variable);
    }
    command
}

#[track_caller]
fn shell(tree: &Tree, script: &str) {
    program(tree, "sh").args(["-ec", script]).run().success();
}

/// A tree that a script has set up, and that is indexed as a whole.
#[track_caller]
fn indexed(script: &str) -> Tree {
    let tree = new_tree();
    shell(&tree, script);
    tree.run(["index", "add", &tree.text("")]).success();
    tree
}

/// What a query finds in a folder, relative to the tree.
#[track_caller]
fn found(tree: &Tree, scope: &str, query: &str) -> Vec<String> {
    tree.search_with(query, &["--in", &tree.text(scope)]).sorted_paths()
}

/// The project's files in a folder, apart from those named for git.
#[track_caller]
fn project(tree: &Tree, scope: &str) -> Vec<String> {
    found(tree, scope, "file: project: !.git*")
}

/// The files that git lists in a folder and in the repositories that it lists, relative to the tree.
fn listed_by_git(tree: &Tree, folder: &Path, variables: &[(&str, String)]) -> BTreeSet<String> {
    let mut git = program(tree, "git");
    git.current_dir(folder).envs(variables.iter().cloned());
    git.args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    let mut files = BTreeSet::new();
    for name in git.run().success().stdout.split_terminator('\0') {
        let path = folder.join(name);
        match path.symlink_metadata() {
            Ok(metadata) if !metadata.is_dir() => {
                files.insert(path.strip_prefix(tree.root()).unwrap().to_str().unwrap().to_owned());
            }
            Ok(_) if path.join(".git").exists() => {
                files.extend(listed_by_git(tree, &path, variables));
            }
            _ => {}
        }
    }
    files
}
