//! The names of roots, watches and the two kinds of watch.

use std::ops::{Index, IndexMut};

pub type RootId = u64;

/// The kernel counts each against a limit of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mechanism {
    Fanotify,
    Inotify,
}

impl Mechanism {
    /// In the order in which they are spent.
    pub const ALL: [Mechanism; 2] = [Mechanism::Fanotify, Mechanism::Inotify];
}

/// One value for each mechanism.
#[derive(Clone, Copy, Debug, Default)]
pub struct PerMechanism<T>(pub [T; 2]);

impl<T> Index<Mechanism> for PerMechanism<T> {
    type Output = T;

    fn index(&self, mechanism: Mechanism) -> &T {
        &self.0[mechanism as usize]
    }
}

impl<T> IndexMut<Mechanism> for PerMechanism<T> {
    fn index_mut(&mut self, mechanism: Mechanism) -> &mut T {
        &mut self.0[mechanism as usize]
    }
}

/// A watch on one folder, as its events name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WatchId {
    /// A hash of the filesystem's id and the folder's handle.
    Mark(u64),
    /// An inotify watch descriptor.
    Descriptor(i32),
}

impl WatchId {
    pub fn mechanism(self) -> Mechanism {
        match self {
            WatchId::Mark(_) => Mechanism::Fanotify,
            WatchId::Descriptor(_) => Mechanism::Inotify,
        }
    }
}
