//! Documents, extracted by a real child process.

mod cache;
mod encoding;
mod errors;
mod formats;
mod pdf;
mod support;
