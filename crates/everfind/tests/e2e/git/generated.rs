//! Random repositories and configurations, edited between queries.

use std::collections::BTreeSet;
use std::path::Path;

use fastrand::Rng;

use super::{listed_by_git, new_tree, program, shell};
use crate::support::{Answer, Runnable, Tree};

/// No two differ only in case: under `core.ignoreCase`, git would list just one spelling.
const FOLDERS: [&str; 8] = ["", "", "lib/", "lib/deep/", "build/", "Out/", "src/", "src/lib/"];
const FILES: [&str; 9] = ["a.rb", "b.log", "C.LOG", "keep.log", "x1", "a b", "é.o", "#n", "{a,b}"];
#[rustfmt::skip]
const PATTERNS: [&str; 28] = [
    "*.log", "!keep.log", "lib/", "/lib", "!lib", "build", "out/", "src/*", "!src/lib/", "**/deep",
    "lib/**", "src/**/a.rb", "*.[oa]", "x[[:digit:]]", "a\\ b", "a.rb  ", "\\#n", "#n", "{a,b}", "?.*",
    "*", "!*/", "!*.rb", "/*.rb", "repo*", "!repo1", "x1\r", "*.LOG",
];
/// As the shell spells them. `$G` is the worktree's own folder in `.git`, and `$C` the common one.
const IGNORE_FILES: [&str; 7] = [
    "$C/info/exclude",
    "$HOME/.config/git/ignore",
    "$HOME/xdg/git/ignore",
    "$HOME/one",
    "$HOME/two words",
    "$HOME/linked",
    "local-rules",
];
const CONFIG_FILES: [&str; 9] = [
    "$C/config",
    "$C/config",
    "$G/config.worktree",
    "$HOME/.gitconfig",
    "$HOME/.config/git/config",
    "$HOME/xdg/git/config",
    "$HOME/global",
    "$HOME/system",
    "$HOME/included",
];
const SETTINGS: [&str; 8] = [
    "--add core.excludesFile '~/one'",
    "--add core.excludesFile \"$HOME/two words\"",
    "--add core.excludesFile local-rules",
    "--add core.excludesFile ''",
    "--unset-all core.excludesFile",
    "core.ignoreCase yes",
    "core.ignoreCase 0",
    "extensions.worktreeConfig true",
];
const INCLUDES: [&str; 7] = [
    "include",
    "includeIf.gitdir:repo1/",
    "includeIf.gitdir/i:TREE/.GIT",
    "includeIf.gitdir:**/worktrees/",
    "includeIf.onbranch:topic/",
    "includeIf.hasconfig:remote.*.url:https://example.com/**",
    "includeIf.gitdir:~/",
];
const COMMANDS: [&str; 15] = [
    "git add -A",
    "git add -Af",
    "git status",
    "git commit -qm m",
    "git reset -q",
    "git update-index --index-version 4",
    "git update-index --index-version 2",
    "git update-index --split-index",
    "git update-index --no-split-index",
    "git update-index --untracked-cache",
    "git checkout -qB topic/a",
    "git checkout -qB other",
    "git remote add origin https://example.com/a/b",
    "mkdir -p $C/info; ln -sf $HOME/linked $C/info/exclude",
    "rm -rf $C/info",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn some_file(rng: &mut Rng) -> String {
    format!("{}{}", pick(rng, &FOLDERS), pick(rng, &FILES))
}

fn write(path: &str, text: &str) -> String {
    format!("mkdir -p \"$(dirname \"{path}\")\"; printf %s '{text}' >\"{path}\"")
}

fn some_rules(rng: &mut Rng) -> String {
    (0..rng.u8(..4)).map(|_| format!("{}\n", pick(rng, &PATTERNS))).collect()
}

/// A script to run at the top of a working tree. Many fail, and everfind must agree either way.
fn some_edit(rng: &mut Rng, repositories: &mut Vec<String>, top: &str) -> String {
    match rng.u8(..24) {
        0..3 => write(&some_file(rng), ""),
        3..6 => write(&format!("{}.gitignore", pick(rng, &FOLDERS)), &some_rules(rng)),
        6..9 => write(pick(rng, &IGNORE_FILES), &some_rules(rng)),
        9..11 => format!("git config -f {} {}", pick(rng, &CONFIG_FILES), pick(rng, &SETTINGS)),
        11 => {
            let (file, section) = (pick(rng, &CONFIG_FILES[..8]), pick(rng, &INCLUDES));
            format!("git config -f {file} '{section}.path' '~/included'")
        }
        12..15 => format!("git add {} './{}'", pick(rng, &["-f", "-fN"]), some_file(rng)),
        15 => format!("git rm -rqf --cached './{}'", pick(rng, &FOLDERS)),
        16 => format!("rm './{}'", some_file(rng)),
        17 => format!("mv -T {} moved{}", pick(rng, &FOLDERS[2..]), rng.u8(..3)),
        18 | 19 => {
            let path = format!("{}repo{}", pick(rng, &FOLDERS), repositories.len());
            repositories.push(format!("{top}{path}/"));
            let make = match rng.u8(..4) {
                0 => format!("git worktree add -q --detach {path}"),
                1 => format!("git -c protocol.file.allow=always submodule add -qf $HOME/up {path}"),
                2 => format!("git init -q --object-format=sha256 {path}"),
                _ => format!("git init -q {path}"),
            };
            let files: Vec<_> = (0..8).map(|_| write(&some_file(rng), "")).collect();
            format!("{make} && cd {path} && {{ {}; }}", files.join("; "))
        }
        _ => pick(rng, &COMMANDS).to_owned(),
    }
}

fn some_environment(rng: &mut Rng, tree: &Tree) -> Vec<(&'static str, String)> {
    let in_home = |name: &str| format!("{}/{name}", tree.home().display());
    match rng.u8(..8) {
        0 | 1 => vec![("XDG_CONFIG_HOME", in_home("xdg"))],
        2 => vec![("GIT_CONFIG_GLOBAL", in_home("global"))],
        3 => vec![("GIT_CONFIG_SYSTEM", in_home("system")), ("GIT_CONFIG_NOSYSTEM", "0".into())],
        _ => Vec::new(),
    }
}

fn agree(seed: u64, variable: (&str, &str)) {
    let (rng, tree) = (&mut Rng::with_seed(seed), new_tree().with_env(variable.0, variable.1));
    let files: Vec<_> = (0..30).map(|_| write(&some_file(rng), "")).collect();
    let mut log = format!(
        "mkdir -p $HOME/xdg/git $HOME/.config/git; git init -q $HOME/up
        (cd $HOME/up; touch b.log; git add .; git commit -qm m)
        git init -q; git commit -qm m --allow-empty; {}",
        files.join("; ")
    );
    shell(&tree, &log);
    tree.run(["index", "add", &tree.text("")]).success();

    let mut repositories = vec![String::new()];
    for _ in 0..25 {
        let is_there = |top: &&String| tree.path(top).join(".git").exists();
        for _ in 0..=rng.u8(..4) {
            let tops: Vec<_> = repositories.iter().filter(is_there).cloned().collect();
            let top = &tops[rng.usize(..tops.len())];
            let edit = some_edit(rng, &mut repositories, top);
            // Moving a folder would break the links of a worktree or submodule in it.
            let holds_repository =
                |folder| tops.iter().any(|it| it.starts_with(&format!("{top}{folder}")));
            if edit.starts_with("mv") && FOLDERS[2..].iter().any(holds_repository) {
                continue;
            }
            let folders = "G=$(git rev-parse --git-dir); C=$(git rev-parse --git-common-dir)";
            program(&tree, "sh").arg("-c").arg(format!("cd ./{top}; {folders}; {edit}")).run();
            log += &format!("\n[{top}] {edit}");
        }
        let tops: Vec<_> = repositories.iter().filter(is_there).collect();
        let inner = format!("{}{}", tops[rng.usize(..tops.len())], pick(rng, &FOLDERS[..4]));
        for scope in ["", &inner].into_iter().skip(rng.usize(..2)) {
            let variables = some_environment(rng, &tree);
            let context = format!("seed {seed}, in `{scope}` with {variables:?}, after\n{log}");
            compare(&tree, &tree.path(scope), &variables, &context);
        }
    }
}

fn compare(tree: &Tree, scope: &Path, variables: &[(&str, String)], context: &str) {
    if !scope.is_dir() {
        return;
    }
    let expected = listed_by_git(tree, scope, variables);
    // A scope is never ignored as a whole, so there the two differ on purpose.
    if expected.is_empty() && !scope.join(".git").exists() {
        return;
    }
    let mut search = tree.command(["search", "--json", "-n", "10000", "project:", "--in"]);
    let run = search.arg(scope).envs(variables.iter().cloned()).run();
    let found = Answer::new(run.json(), tree.root()).sorted_paths();
    let (folders, files): (BTreeSet<_>, BTreeSet<_>) =
        found.into_iter().partition(|path| tree.path(path).is_dir());
    let wrong: Vec<_> = files.symmetric_difference(&expected).collect();
    assert!(wrong.is_empty(), "{wrong:?} differ; git lists {expected:?}\n{context}");
    for (parent, _) in files.iter().filter_map(|file| file.rsplit_once('/')) {
        assert!(tree.path(parent) == scope || folders.contains(parent), "{parent}\n{context}");
    }
}

/// `GIT_TEST_SEEDS` asks for a longer run.
fn seeds(first: u64) -> impl Iterator<Item = u64> {
    let count = std::env::var("GIT_TEST_SEEDS").map_or(2, |count| count.parse().unwrap());
    (first..).take(count)
}

#[test]
fn a_watched_tree_agrees_with_git() {
    let watcher = if cfg!(target_os = "linux") { "auto" } else { "poll" };
    seeds(0).for_each(|seed| agree(seed, ("EVERFIND_WATCHER", watcher)));
}

#[test]
#[cfg(target_os = "linux")]
fn a_partly_watched_tree_agrees_with_git() {
    for seed in seeds(1000) {
        agree(seed, ("EVERFIND_MAX_WATCHES", "6"));
    }
}

#[test]
fn a_saved_index_agrees_with_git() {
    seeds(2000).for_each(|seed| agree(seed, ("EVERFIND_NO_DAEMON", "1")));
}
