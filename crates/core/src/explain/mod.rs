//! Says what is indexed, what is wrong, and why a path is missing.

mod diagnosis;
mod status;

pub use diagnosis::{PathDiagnosis, PathState, diagnose};
pub use status::{IndexReport, Status, index_report, status};
