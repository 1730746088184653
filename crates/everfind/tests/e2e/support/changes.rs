//! The answer about changes, from the command line or from the tool.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use serde_json::Value;

use super::{Runnable, Tree};

/// What changed.
#[derive(Debug)]
pub struct Changes {
    /// The whole object.
    pub json: Value,
    root: PathBuf,
}

impl Tree {
    /// A cursor for the whole tree as it is now.
    #[track_caller]
    pub fn cursor(&self) -> String {
        self.changes("now").cursor()
    }

    /// What changed in the whole tree.
    #[track_caller]
    pub fn changes(&self, since: &str) -> Changes {
        self.changes_with(since, &[])
    }

    /// The same with more arguments. The scope is the whole tree, unless they hold `--in`.
    #[track_caller]
    pub fn changes_with(&self, since: &str, arguments: &[&str]) -> Changes {
        let mut command = self.command(["changes", "--json", "--since", since]);
        if !arguments.contains(&"--in") {
            command.arg("--in").arg(self.root());
        }
        Changes::new(command.args(arguments).run().success().json(), self.root())
    }
}

impl Changes {
    /// Reads an answer whose paths are to be shown relative to `root`.
    pub fn new(json: Value, root: &Path) -> Changes {
        Changes { json, root: root.to_owned() }
    }

    /// Where the next answer goes on.
    #[track_caller]
    pub fn cursor(&self) -> String {
        self.json["cursor"].as_str().expect("an answer has a cursor").to_owned()
    }

    /// The items, as `created a` or `renamed a b`.
    #[track_caller]
    pub fn items(&self) -> Vec<String> {
        let root = format!("{}{MAIN_SEPARATOR}", self.root.display());
        let describe = |item: &Value| {
            let words = ["kind", "from", "path"].iter().filter_map(|key| item[key].as_str());
            words.collect::<Vec<_>>().join(" ").replace(&root, "").replace(MAIN_SEPARATOR, "/")
        };
        self.json["items"].as_array().expect("an answer has items").iter().map(describe).collect()
    }

    /// The same, of an answer that must be live and have no gap.
    #[track_caller]
    pub fn exact(&self) -> Vec<String> {
        assert!(self.json["reset"] == false && self.json["freshness"] == "live", "{}", self.json);
        self.items()
    }

    /// The same, of an answer that must say that history is missing, with this reason.
    #[track_caller]
    pub fn after_reset(&self, reason: &str) -> Vec<String> {
        assert!(self.json["reset"] == true && self.notes().contains(reason), "{}", self.json);
        self.items()
    }

    /// The notes, as one text.
    pub fn notes(&self) -> String {
        self.json["notes"].to_string()
    }
}
