//! Our entry in one of a host's settings files.

use std::path::PathBuf;

use serde_json::Value;

use super::document::Document;
use super::{Change, Error, Host, NAME, Server};

/// Each key by which a host switches an entry off, with the value that switches it on.
const SWITCHES: [(&[&str], bool); 2] = [(&["enabled"], true), (&["disabled"], false)];
/// A host prefers these to a command, or refuses an entry that has both.
const ADDRESSES: [&str; 2] = ["url", "httpUrl"];

pub struct Settings {
    host: Host,
    file: Change,
    document: Document,
    entry: Option<Value>,
}

impl Settings {
    /// The files that the host reads. The first is the one for a new entry.
    pub fn all_of(host: Host) -> Result<Vec<Settings>, Error> {
        let places = host.places()?;
        let paths = [places.settings].into_iter().chain(places.merged);
        paths.map(|path| Settings::read(host, path)).collect()
    }

    fn read(host: Host, path: PathBuf) -> Result<Settings, Error> {
        let file = Change::read(path)?;
        let document = Document::parse(&file)?;
        let entry = document.get(&[host.table(), NAME]).map_err(|cause| file.malformed(cause))?;
        Ok(Settings { host, file, document, entry })
    }

    pub fn has_entry(&self) -> bool {
        self.entry.is_some()
    }

    /// The warning that a list of the user's keeps the host from starting the server.
    pub fn bar(&self) -> Option<String> {
        let list = |key| self.document.get(&["mcp", key]).ok()??.as_array().cloned();
        let remedy = if self.host != Host::Gemini {
            return None;
        } else if list("excluded").is_some_and(|names| names.contains(&NAME.into())) {
            "take it out of `mcp.excluded`"
        } else if list("allowed").is_some_and(|it| !it.is_empty() && !it.contains(&NAME.into())) {
            "add it to `mcp.allowed`"
        } else {
            return None;
        };
        let (title, path) = (self.host.title(), self.file.path.display());
        Some(format!("{title} will not start everfind until you {remedy} in {path}."))
    }

    pub fn with_entry(self, server: &Server) -> Result<Change, Error> {
        let Settings { host, mut file, mut document, entry } = self;
        let entry = entry.unwrap_or_default();
        if let Some(key) = ADDRESSES.iter().find(|key| entry.get(key).is_some()) {
            let cause = format!("its entry `{NAME}` has a `{key}`, so it is another server's");
            return Err(file.malformed(cause));
        }
        let off = SWITCHES.into_iter().filter(|(key, on)| entry[key[0]] == !on);
        let switches = off.map(|(key, on)| (key, on.into()));
        for (field, wanted) in host.entry(server)?.into_iter().chain(switches) {
            let keys = [&[host.table(), NAME], field].concat();
            let present = document.get(&keys).map_err(|cause| file.malformed(cause))?;
            if present.as_ref() != Some(&wanted) {
                let name = keys.join(".");
                file.lines.extend(present.map(|present| format!("- {name} = {present}")));
                file.lines.push(format!("+ {name} = {wanted}"));
                document.set(&keys, &wanted);
            }
        }
        // The server would go on using other settings than the user's shell does.
        let home = [&[host.table(), NAME], host.home_keys()].concat();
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
        let Settings { host, mut file, mut document, .. } = self;
        document.remove(&[host.table(), NAME]);
        file.lines.push(format!("- {}.{NAME}", host.table()));
        // A link leads to a file that somebody keeps elsewhere, however empty it is.
        let is_needless = document.is_blank() && !file.path.is_symlink();
        file.after = (!is_needless).then(|| document.text());
        file
    }
}
