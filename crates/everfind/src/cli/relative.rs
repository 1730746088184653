//! `--relative`: paths from the current folder.

use std::path::PathBuf;

use everfind_core::{RawPath, Row, host};

use super::outcome::{Outcome, failed};

/// Whether a program may take this argument for an option. vim and less run what follows a `+`.
pub fn looks_like_option(argument: &[u8]) -> bool {
    matches!(argument.first(), Some(b'-' | b'+'))
}

pub struct Relative {
    /// The current folder and each above it, with the steps that lead there.
    folders: Vec<(RawPath, RawPath)>,
}

impl Relative {
    pub fn to_current_folder() -> Outcome<Relative> {
        let here = host::current_folder()
            .ok_or_else(|| failed("the current folder is gone, so --relative cannot work"))?;
        let steps = |count| RawPath::from(&*PathBuf::from_iter(std::iter::repeat_n("..", count)));
        let folders = here.ancestors().zip(0..).map(|(folder, up)| (folder.into(), steps(up)));
        Ok(Relative { folders: folders.collect() })
    }

    /// The relative form of an absolute path, as a prefix and where the rest starts in `path`. It
    /// never starts with a dash. A path on another drive stays whole.
    pub fn split(&self, path: &RawPath) -> (RawPath, usize) {
        let found = self.folders.iter().find_map(|(folder, up)| Some((up, path.below(folder)?)));
        let Some((up, rest)) = found else { return Default::default() };
        let mut prefix = up.clone();
        if prefix.0.is_empty() && (rest.is_empty() || looks_like_option(rest)) {
            prefix.0.push(b'.');
        }
        if !prefix.0.is_empty() && !rest.is_empty() {
            prefix.0.push(RawPath::SEPARATOR);
        }
        (prefix, path.0.len() - rest.len())
    }

    pub fn path(&self, path: &RawPath) -> RawPath {
        let (mut relative, start) = self.split(path);
        relative.0.extend_from_slice(&path.0[start..]);
        relative
    }

    pub fn rewrite(&self, rows: &mut [Row]) {
        rows.iter_mut().for_each(|row| row.path = self.path(&row.path));
    }
}
