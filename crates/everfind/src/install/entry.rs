//! everfind's entry in one of a host's settings files.

use std::path::PathBuf;

use serde_json::Value;

use super::change::Change;
use super::error::Error;
use super::format::Document;
use super::host::{Host, SERVER_NAME, Server};

/// The keys with which hosts disable an entry, each with the value that enables it.
const ENABLE_KEYS: [(&[&str], bool); 2] = [(&["enabled"], true), (&["disabled"], false)];
/// A host prefers these to a command, or refuses an entry that has both.
const URL_KEYS: [&str; 2] = ["url", "httpUrl"];

pub struct SettingsFile {
    host: Host,
    file: Change,
    document: Document,
    entry: Option<Value>,
}

impl SettingsFile {
    /// The files that the host merges. The first is the one for a new entry.
    pub fn all_of(host: Host) -> Result<Vec<SettingsFile>, Error> {
        let paths = host.paths()?;
        let paths = [paths.settings].into_iter().chain(paths.merged);
        paths.map(|path| SettingsFile::read(host, path)).collect()
    }

    /// The file that its remote server reads, if this machine may run one.
    pub fn remote_of(host: Host) -> Result<Option<SettingsFile>, Error> {
        host.paths()?.remote.map(|path| SettingsFile::read(host, path)).transpose()
    }

    fn read(host: Host, path: PathBuf) -> Result<SettingsFile, Error> {
        let file = Change::read(path)?;
        let document = Document::parse(&file)?;
        let entry =
            document.get(&[host.table(), SERVER_NAME]).map_err(|cause| file.refuse(cause))?;
        Ok(SettingsFile { host, file, document, entry })
    }

    pub fn has_entry(&self) -> bool {
        self.entry.is_some()
    }

    /// A warning if the user's allow list or block list stops the host from starting the server.
    pub fn blocked_warning(&self) -> Option<String> {
        let list = |key| self.document.get(&["mcp", key]).ok()??.as_array().cloned();
        let fix = if self.host != Host::Gemini {
            return None;
        } else if list("excluded").is_some_and(|names| names.contains(&SERVER_NAME.into())) {
            "remove it from `mcp.excluded`"
        } else if list("allowed")
            .is_some_and(|it| !it.is_empty() && !it.contains(&SERVER_NAME.into()))
        {
            "add it to `mcp.allowed`"
        } else {
            return None;
        };
        let (title, path) = (self.host.title(), self.file.path.display());
        Some(format!("{title} will not start everfind until you {fix} in {path}."))
    }

    pub fn with_entry(self, server: &Server) -> Result<Change, Error> {
        let SettingsFile { host, mut file, mut document, entry } = self;
        let entry = entry.unwrap_or_default();
        if let Some(key) = URL_KEYS.iter().find(|key| entry.get(key).is_some()) {
            let cause =
                format!("its entry `{SERVER_NAME}` has a `{key}`, so it belongs to another server");
            return Err(file.refuse(cause));
        }
        let disabled = ENABLE_KEYS.into_iter().filter(|(key, on)| entry[key[0]] == !on);
        let enabling = disabled.map(|(key, on)| (key, on.into()));
        for (field, wanted) in host.entry(server)?.into_iter().chain(enabling) {
            let keys = [&[host.table(), SERVER_NAME], field].concat();
            let present = document.get(&keys).map_err(|cause| file.refuse(cause))?;
            if present.as_ref() != Some(&wanted) {
                let name = keys.join(".");
                file.lines.extend(present.map(|present| format!("- {name} = {present}")));
                file.lines.push(format!("+ {name} = {wanted}"));
                document.set(&keys, &wanted);
            }
        }
        // A leftover `EVERFIND_HOME` would give the server other settings than the user's shell
        // has.
        let home = [&[host.table(), SERVER_NAME], host.home_keys()].concat();
        if let (None, Ok(Some(old))) = (&server.home, document.get(&home)) {
            file.lines.push(format!("- {} = {old}", home.join(".")));
            document.remove(&home);
        }
        if !file.lines.is_empty() {
            file.after = Some(document.text());
        }
        Ok(file)
    }

    pub fn without_entry(self) -> Change {
        let SettingsFile { host, mut file, mut document, .. } = self;
        document.remove(&[host.table(), SERVER_NAME]);
        file.lines.push(format!("- {}.{SERVER_NAME}", host.table()));
        // A linked file is managed elsewhere, so it is kept even when it is empty.
        let should_delete = document.is_blank() && !file.path.is_symlink();
        file.after = (!should_delete).then(|| document.text());
        file
    }
}
