//! The rules that make an entry ignored, vendored or excluded, and how they are kept current.

pub mod classifier;
pub mod exclusions;
pub mod overlay;
pub mod request;
pub mod walk;
