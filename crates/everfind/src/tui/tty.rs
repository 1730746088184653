//! The terminal itself, apart from the standard streams.

use std::fs::File;
use std::io;

/// For reading keys.
pub fn input() -> io::Result<File> {
    open(if cfg!(windows) { "CONIN$" } else { "/dev/tty" })
}

/// For drawing.
pub fn output() -> io::Result<File> {
    open(if cfg!(windows) { "CONOUT$" } else { "/dev/tty" })
}

fn open(device: &str) -> io::Result<File> {
    File::options().read(true).write(true).open(device)
}

/// The cursor's column and row.
#[cfg(unix)]
pub fn cursor_position() -> io::Result<(u16, u16)> {
    use std::os::fd::AsFd;
    // crossterm puts the question on standard output, which may be a pipe.
    let stdout = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(output()?)?;
    let position = crossterm::cursor::position();
    rustix::stdio::dup2_stdout(stdout)?;
    position
}

#[cfg(not(unix))]
pub use crossterm::cursor::position as cursor_position;
