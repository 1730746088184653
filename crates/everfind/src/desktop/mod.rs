//! Hands a picked file to the user's other programs. A name is always one argument of the program,
//! and never part of a shell's command.

pub mod clipboard;
pub mod editor;
pub mod launch;
mod runnable;
mod session;

pub use session::is_present;
