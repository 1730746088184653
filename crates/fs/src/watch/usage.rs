//! How much of the watch budget is spent.

/// The watches on single folders, of all roots together. Only Linux has any.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// fanotify marks and inotify watches that the kernel holds.
    pub used: usize,
    /// The fanotify marks among them.
    pub marks: usize,
    /// Those that some root relies on. The others await removal.
    pub held: usize,
    /// How many may be used.
    pub budget: usize,
    /// What the budget would be without the user's cap.
    pub system_budget: usize,
    /// How many of the budget the roots can hold now.
    pub capacity: usize,
}
