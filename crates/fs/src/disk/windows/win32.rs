//! Conventions of the Win32 calls.

use std::io;

use everfind_query::RawPath;

/// A buffer for directory records.
#[repr(C, align(8))]
pub struct Aligned<const N: usize>(pub [u8; N]);

/// The form that Windows takes as it is: of any length, and with names such as `aux` or `a.`.
pub fn verbatim(path: &RawPath) -> RawPath {
    RawPath(match path.as_bytes() {
        [b'\\', b'\\', b'?', ..] => path.0.clone(),
        [b'\\', b'\\', share @ ..] => [br"\\?\UNC\", share].concat().into(),
        local => [br"\\?\", local].concat().into(),
    })
}

pub fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
