//! Reads a file as UTF-8, whatever encoding it was saved in.

mod decoder;
mod guess;

pub use decoder::{Decoder, ReadBuffer};
pub use encoding_rs::{Encoding, UTF_8};
pub use guess::guess;
