//! `config.toml`: where it is, what its owner may set, and the defaults.

pub mod defaults;
mod dirs;
mod file;
pub mod globs;
mod migration;
mod parse;
pub mod stored;
mod values;

pub use dirs::Dirs;
pub use file::ConfigFile;
pub use values::{Config, Limits};
