//! What a process may do. A daemon inherits its restrictions from the client that starts it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// A process's rights, as far as the system reports them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rights {
    pub sandboxes: BTreeSet<Sandbox>,
    pub groups: BTreeSet<u32>,
    /// Linux's effective capabilities, a bit each.
    pub capabilities: u64,
    /// The hard resource limits.
    pub limits: Vec<u64>,
    pub niceness: i32,
    /// The label that AppArmor or SELinux gives the process. `None` on a system that can deny
    /// access to a folder without reporting it here, as macOS does with its privacy settings.
    pub label: Option<Vec<u8>>,
}

/// A sign that a process runs in a sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Sandbox {
    /// It cannot list `/`. Landlock grants whole trees, so it must deny `/` to deny any folder.
    Filesystem,
    NoNewPrivileges,
    Seccomp,
    UserNamespace,
    /// On Windows: a job object that kills it, unsaved, when the job's owner exits.
    Job,
}

impl Rights {
    /// Whether a daemon would be better off with these rights than with `other`. Sandboxes count
    /// first and niceness last. This is a strict order, so clients cannot keep replacing each
    /// other.
    pub fn exceed(&self, other: &Rights) -> bool {
        if self.sandboxes != other.sandboxes {
            return self.sandboxes.is_subset(&other.sandboxes);
        }
        self.grant_all_of(other) && (!other.grant_all_of(self) || self.niceness < other.niceness)
    }

    /// Whether these rights are certain to open every folder that `other` opens.
    pub fn can_open_all_of(&self, other: &Rights) -> bool {
        self.label.is_some()
            && self.label == other.label
            && !self.sandboxes.contains(&Sandbox::Filesystem)
            && self.sandboxes.is_subset(&other.sandboxes)
            && self.grant_all_of(other)
    }

    fn grant_all_of(&self, other: &Rights) -> bool {
        self.groups.is_superset(&other.groups)
            && other.capabilities & !self.capabilities == 0
            && self.limits.iter().zip(&other.limits).all(|(own, other)| own >= other)
    }
}
