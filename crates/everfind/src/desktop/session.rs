//! What the environment says about where the user sits.

use crate::variables::is_set;

/// Whether a window that opens would be in front of this user.
pub fn is_present() -> bool {
    match cfg!(any(windows, target_os = "macos")) {
        true => !is_set("SSH_CONNECTION"),
        false => is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"),
    }
}

/// Whether this is Linux within Windows, whose desktop then opens files.
pub fn is_wsl() -> bool {
    #[cfg(target_os = "linux")]
    return is_wsl::is_wsl();
    #[cfg(not(target_os = "linux"))]
    false
}
