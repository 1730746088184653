//! The interactive views, which draw on the terminal whatever is redirected.

pub mod du;
pub mod picker;
mod screen;
pub mod tty;

pub use screen::Height;
