//! How git spells names and paths.

/// The entry that makes a folder the top of a working tree.
pub const GIT: &[u8] = b".git";

/// A path with git's separator.
pub fn with_slashes(path: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    if cfg!(windows) && path.contains(&b'\\') {
        return bstr::ByteSlice::replace(path, b"\\", b"/").into();
    }
    path.into()
}
