//! Where a path leads on the disk, found without entering a mount that may hang.

mod locate;
pub mod remote;

pub use locate::{
    Place, PlaceKind, current_folder, innermost, is_device, lies_in, locate, locate_in, overlap,
    resolved, share,
};
