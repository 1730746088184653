//! What tells one version of a file's contents from another, without reading it.

use everfind_index::Meta;
use xxhash_rust::xxh3::xxh3_64;

/// A digest of the metadata that a write changes.
pub fn version_of(meta: &Meta) -> u64 {
    let [a, b, c, d, e] = meta.identity.0;
    let identity = [a, b, c, d, e, meta.has_other_names.into(), 0, 0];
    let (size, modified) = (meta.size.to_le_bytes(), meta.modified.to_le_bytes());
    xxh3_64([identity, size, modified, meta.changed.to_le_bytes()].as_flattened())
}
