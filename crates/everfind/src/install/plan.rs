//! The changes that a command will make, collected before any is made.

use super::change::Change;
use super::error::Error;

/// What a command will do.
#[derive(Default)]
pub struct Plan {
    /// Empty if nothing needs to change.
    pub changes: Vec<Change>,
    /// What the user must know or do.
    pub warnings: Vec<String>,
}

impl Plan {
    pub(super) fn add(&mut self, change: Change) -> Result<(), Error> {
        if change.before != change.after {
            change.check()?;
            self.changes.push(change);
        }
        Ok(())
    }
}
