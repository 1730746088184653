//! How answers look, wherever two front ends show them alike: as JSON, and to a person.

pub mod change;
pub mod file_list;
pub mod human;
pub mod json;
pub mod notes;
mod palette;
pub mod usage;

pub use palette::Palette;
