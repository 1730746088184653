//! fanotify marks: on whole filesystems with privilege, and on single folders without.

pub mod filesystems;
pub mod folders;
mod mount;
mod records;
mod sys;
