//! The parts of a name.

use bstr::ByteSlice;

/// What follows the last dot. `.gitignore` has the extension `gitignore`.
pub fn extension(name: &[u8]) -> Option<&[u8]> {
    name.iter().rposition(|&byte| byte == b'.').map(|dot| &name[dot + 1..])
}

/// The name without its extension. Folders have none.
pub fn stem(name: &[u8], is_folder: bool) -> &[u8] {
    match extension(name) {
        Some(extension) if !is_folder => &name[..name.len() - extension.len() - 1],
        _ => name,
    }
}

/// The length that Windows, and so Everything, gives a name.
pub fn utf16_length(name: &[u8]) -> usize {
    if name.is_ascii() { name.len() } else { name.chars().map(char::len_utf16).sum() }
}
