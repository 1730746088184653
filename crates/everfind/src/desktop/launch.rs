//! Opens a file with its usual program, or shows it in its folder.

use std::io;
use std::path::Path;

use super::runnable::would_run;

/// What [`open`] did.
#[derive(PartialEq, Eq)]
pub enum Launched {
    Opened,
    /// Opening it would have run it.
    Revealed,
}

pub fn open(path: &Path) -> io::Result<Launched> {
    match would_run(path)? {
        true => reveal(path).map(|()| Launched::Revealed),
        false => open::that_detached(path).map(|()| Launched::Opened),
    }
}

#[cfg(target_os = "macos")]
pub fn reveal(path: &Path) -> io::Result<()> {
    std::process::Command::new("/usr/bin/open").args(["-R", "--"]).arg(path).output().map(drop)
}

#[cfg(windows)]
pub fn reveal(path: &Path) -> io::Result<()> {
    use std::os::windows::process::CommandExt;
    // Explorer wants the quotes around the path alone. No name on Windows holds one.
    let mut argument = std::ffi::OsString::from("/select,\"");
    argument.extend([path.as_os_str(), "\"".as_ref()]);
    std::process::Command::new("explorer.exe").raw_arg(argument).spawn().map(drop)
}

#[cfg(not(any(windows, target_os = "macos")))]
pub fn reveal(path: &Path) -> io::Result<()> {
    open::that_detached(path.parent().unwrap_or(path))
}
