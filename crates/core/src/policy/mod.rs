//! Who may see and read what.
//!
//! [`Access`] is what the builder was told. With `config.toml` as it is now, it makes the
//! [`Policy`] of a call, under which the [`Resolver`] turns paths into places.

pub mod copies;
mod private;
mod resolver;
mod rules;

pub use private::{PrivateFiles, PrivateRules, links_in};
pub use resolver::Resolver;
pub use rules::{Access, Policy, Root, Roots};
