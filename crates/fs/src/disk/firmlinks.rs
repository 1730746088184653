//! The two spellings of a path on macOS's data volume.

use everfind_query::RawPath;

/// Where the writable volume is mounted. Firmlinks also show its folders as `/Users`,
/// `/Applications` and so on, so entering it would list them twice.
pub const DATA_VOLUME: &[u8] = b"/System/Volumes/Data";

/// `path` as the firmlinks show it, if it is spelled through the data volume.
pub fn through_firmlinks(path: &RawPath) -> Option<RawPath> {
    let rest = path.below(&DATA_VOLUME.into()).filter(|rest| !rest.is_empty())?;
    Some(RawPath::from(&b"/"[..]).join(rest))
}
