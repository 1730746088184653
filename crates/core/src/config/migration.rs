//! Moves everfind's folder from where release 0.1.0 kept it on Windows.

use std::fs;
use std::path::PathBuf;

use everfind_daemon::StateDir;

use crate::error::{Error, Result};

/// All that 0.1.0 stored for the user.
const STORED: [&str; 2] = ["config.toml", "index"];

/// Moves what is stored in `old` and not in `new`, and returns the folder to use.
pub fn migrate(old: PathBuf, new: PathBuf) -> Result<PathBuf> {
    let is_due = |name: &&str| old.join(name).exists() && !new.join(name).exists();
    if !old.is_dir() || !STORED.iter().any(is_due) {
        return Ok(new);
    }
    let _ = everfind_daemon::stop(&StateDir::new(&old));
    if !new.exists() {
        // One rename moves all or nothing. While a program holds a file there, the old folder
        // serves, and the next start tries again.
        let has_moved = fs::rename(&old, &new).is_ok() || new.exists();
        return Ok(if has_moved { new } else { old });
    }
    for name in STORED.into_iter().filter(is_due) {
        let (from, to) = (old.join(name), new.join(name));
        // Going on without the settings would lift the user's `deny` rules.
        if let Err(error) = fs::rename(&from, &to)
            && !to.exists()
        {
            let cause = format!("it cannot be moved ({error}); move it to {}", to.display());
            return Err(Error::Config { path: from, line: None, cause });
        }
    }
    Ok(new)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::Everfind;

    /// A folder in use, with one added root and a rule.
    fn store_in(folder: &Path, home: &Path) {
        let everfind = Everfind::builder().data_dir(folder).build().unwrap();
        fs::create_dir(home.join("notes")).unwrap();
        everfind.add_index(home.join("notes"), &mut Vec::new()).unwrap();
        fs::write(folder.join("config.toml"), "deny = ['old']").unwrap();
    }

    fn stored_in(folder: &Path) -> (String, usize) {
        let everfind = Everfind::builder().data_dir(folder).build().unwrap();
        (fs::read_to_string(everfind.config_file()).unwrap(), everfind.added_folders().len())
    }

    #[test]
    fn the_settings_and_the_added_folders_move_once() {
        let home = tempfile::tempdir().unwrap();
        let [old, new] = ["AppData/everfind", ".everfind"].map(|name| home.path().join(name));
        assert_eq!(migrate(old.clone(), new.clone()).unwrap(), new);
        assert!(!new.exists(), "a new user has nothing to move");
        store_in(&old, home.path());
        for _ in 0..2 {
            assert_eq!(migrate(old.clone(), new.clone()).unwrap(), new);
            assert_eq!((stored_in(&new), old.exists()), (("deny = ['old']".into(), 1), false));
        }
    }

    #[test]
    fn what_is_already_in_the_new_folder_is_not_replaced() {
        let home = tempfile::tempdir().unwrap();
        let [old, new] = ["old", "new"].map(|name| home.path().join(name));
        store_in(&old, home.path());
        fs::create_dir(&new).unwrap();
        fs::write(new.join("config.toml"), "deny = ['new']").unwrap();
        assert_eq!(stored_in(&migrate(old.clone(), new).unwrap()), ("deny = ['new']".into(), 1));
        assert!(old.join("config.toml").exists());
    }

    #[test]
    fn a_folder_that_cannot_be_moved_stays_in_use() {
        let home = tempfile::tempdir().unwrap();
        let [old, new] = ["old", "absent/new"].map(|name| home.path().join(name));
        store_in(&old, home.path());
        assert_eq!(stored_in(&migrate(old, new).unwrap()), ("deny = ['old']".into(), 1));
    }
}
