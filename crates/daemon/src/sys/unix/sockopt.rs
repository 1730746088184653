//! `getsockopt`, for the options that `rustix` does not read as needed.

use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

/// Reads a socket option of type `T`, for which all zeroes and any bytes must be valid.
pub fn socket_option<T: Copy>(
    stream: &UnixStream,
    level: i32,
    name: i32,
    mut value: T,
) -> io::Result<T> {
    let mut length = size_of::<T>() as libc::socklen_t;
    let place = (&raw mut value).cast();
    // SAFETY: the kernel writes at most `length` bytes at `place`.
    match unsafe { libc::getsockopt(stream.as_raw_fd(), level, name, place, &mut length) } {
        0 => Ok(value),
        _ => Err(io::Error::last_os_error()),
    }
}
