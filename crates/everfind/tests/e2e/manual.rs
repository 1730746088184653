//! The manual's commands give the output that it shows, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::{EVERFIND, Runnable, Tree};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Each page with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let folders = ["", "docs", "bench", "fuzz", "integrations/dsh"].map(|it| repository().join(it));
    let files = folders.iter().flat_map(|it| it.read_dir().unwrap()).map(|it| it.unwrap().path());
    let pages = files.filter(|path| path.extension().is_some_and(|end| end == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// A page's `console` blocks are run in order by one shell, which starts in `~/sample`.
#[test]
fn commands_give_the_output_that_is_shown() {
    let (block, time) =
        ("(?s)```console\n(.*?)```", r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?|\d+\.\d s");
    let [block, time] = [block, time].map(|it| Regex::new(it).unwrap());
    let mut commands = 0;
    for (path, text) in pages() {
        let shown = String::from_iter(block.captures_iter(&text).map(|it| it[1].to_owned()));
        let lines = Vec::from_iter(shown.lines().filter_map(|line| line.strip_prefix("$ ")));
        commands += lines.len();
        if !lines.is_empty() {
            let printed = run_in_sample(&lines);
            let [printed, shown] = [&printed, &shown].map(|it| time.replace_all(it, "TIME"));
            assert!(printed == shown, "{} should show:\n{printed}", path.display());
        }
    }
    assert!(commands > 20, "only {commands} commands were found");
}

/// What a terminal would show, with the home folder as `/home/me`.
fn run_in_sample(commands: &[&str]) -> String {
    let tree = Tree::new();
    let echo =
        |line: &&str| format!("printf '$ %s\\n' '{}'\n{line}\n", line.replace('\'', r"'\''"));
    let setup =
        r#"PATH=${1%/*}:$PATH; "$0"/scripts/sample ~/sample || exit; cd ~/sample; exec 2>&1"#;
    let script = format!("{setup}\n{}", String::from_iter(commands.iter().map(echo)));
    let run = tree.program("bash").args(["-c", &script]).arg(repository()).arg(EVERFIND).run();
    assert_eq!(run.stderr, "");
    run.stdout.replace(tree.home().to_str().unwrap(), "/home/me")
}

#[test]
fn links_lead_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([\w./-]*)(?:#([\w-]+))?\)").unwrap();
    let anchor = |line: &str| {
        let title = line.strip_prefix('#')?.trim_start_matches(['#', ' ']).to_lowercase();
        Some(
            title
                .replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "")
                .replace(' ', "-"),
        )
    };
    let mut broken = Vec::new();
    for (path, text) in pages() {
        for link in link.captures_iter(&text) {
            let target =
                if link[1].is_empty() { path.clone() } else { path.with_file_name(&link[1]) };
            let has = |name: regex::Match| {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().filter_map(anchor).any(|it| it == name.as_str())
            };
            if !target.exists() || !link.get(2).is_none_or(has) {
                broken.push(format!("{}: {}", path.display(), &link[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
