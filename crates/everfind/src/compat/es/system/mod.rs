//! What ES takes from Windows, and what stands in for that elsewhere.

#[cfg(not(windows))]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(not(windows))]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// The code page of programs that predate Unicode.
pub const ANSI: u32 = 0;
pub const UTF_8: u32 = 65001;
