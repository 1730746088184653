//! A planned change to one file, and the atomic write that makes it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::PathBuf;

use super::error::Error;
use super::host::SERVER_NAME;

/// Claude Code keeps its history beside its settings, and that can reach tens of megabytes.
const MAX_BYTES: u64 = 128 << 20;

/// A file as it is and as it will be. `None` stands for no file.
pub struct Change {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    /// The settings removed (`-`) and added (`+`). Only these are shown: the rest may hold secrets.
    pub lines: Vec<String>,
}

impl Change {
    /// The file as it is, with no change planned yet.
    pub(super) fn read(path: PathBuf) -> Result<Change, Error> {
        let read = || {
            if fs::metadata(&path)?.len() > MAX_BYTES {
                return Err(io::Error::other(format!("it is over {} MB", MAX_BYTES >> 20)));
            }
            let mut text = String::new();
            File::open(&path)?.take(MAX_BYTES).read_to_string(&mut text).map(|_| text)
        };
        let before = match read() {
            Ok(text) => Some(text),
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            Err(cause) => return Err(Error::Io { path, cause }),
        };
        Ok(Change { path, after: before.clone(), before, lines: Vec::new() })
    }

    /// Fails if the file cannot be changed, so that a dry run reports that too.
    pub(super) fn check(&self) -> Result<(), Error> {
        let cause = match self.path.metadata() {
            Ok(file) if file.permissions().readonly() => "it is read-only",
            Err(_) if self.path.is_symlink() => "it is a link that leads to no file",
            _ => return Ok(()),
        };
        Err(self.refuse(cause.to_owned()))
    }

    pub(super) fn refuse(&self, cause: String) -> Error {
        Error::Refused { path: self.path.clone(), cause }
    }

    /// Makes the change. A reader sees the old file or the new one, never a partial one.
    pub fn apply(&self) -> Result<(), Error> {
        let result = match &self.after {
            Some(text) => self.write(text),
            None => self.delete(),
        };
        result.map_err(|cause| Error::Io { path: self.path.clone(), cause })
    }

    fn write(&self, text: &str) -> io::Result<()> {
        // Settings are often a link into a repository of dotfiles, and must stay one.
        let path =
            if self.path.is_symlink() { self.path.canonicalize()? } else { self.path.clone() };
        let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut temporary = tempfile::NamedTempFile::new_in(folder)?;
        if let Ok(original) = path.metadata() {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Without this, the superuser would become the file's owner.
                let _ = fchown(temporary.as_file(), Some(original.uid()), Some(original.gid()));
            }
            temporary.as_file().set_permissions(original.permissions())?;
        }
        temporary.write_all(text.as_bytes())?;
        temporary.as_file().sync_all()?;
        temporary.persist(path)?;
        Ok(())
    }

    fn delete(&self) -> io::Result<()> {
        fs::remove_file(&self.path)?;
        if let Some(folder) = self.path.parent().filter(|folder| folder.ends_with(SERVER_NAME)) {
            // This fails, as it should, if the user has put anything else there.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}
