//! Paths relative to a root, as keys of ordered maps. The root's own is empty.

use std::collections::BTreeMap;
use std::ops::Bound;

use everfind_query::RawPath;

/// Whether one path is the other or lies below it.
pub fn overlap(a: &RawPath, b: &RawPath) -> bool {
    a.below(b).is_some() || b.below(a).is_some()
}

/// Each folder above `path`, outermost first, with the name in it that leads on.
pub fn steps(path: &RawPath) -> impl Iterator<Item = (&[u8], &[u8])> {
    let (path, mut start) = (path.as_bytes(), 0_usize);
    path.split(|&byte| byte == RawPath::SEPARATOR).filter_map(move |name| {
        let folder = &path[..start.saturating_sub(1)];
        start += name.len() + 1;
        (!name.is_empty()).then_some((folder, name))
    })
}

/// The entries of a map at `path` and below it.
pub fn within<'a, V>(
    map: &'a BTreeMap<RawPath, V>,
    path: &RawPath,
) -> impl Iterator<Item = (&'a RawPath, &'a V)> + use<'a, V> {
    let bound = |last| RawPath([path.as_bytes(), &[last]].concat().into());
    let below = if path.0.is_empty() {
        (Bound::Excluded(path.clone()), Bound::Unbounded)
    } else {
        (Bound::Included(bound(RawPath::SEPARATOR)), Bound::Excluded(bound(RawPath::SEPARATOR + 1)))
    };
    map.get_key_value(path).into_iter().chain(map.range(below))
}

/// Takes the entries at `path` and below it out of a map.
pub fn take_within<V>(map: &mut BTreeMap<RawPath, V>, path: &RawPath) -> Vec<(RawPath, V)> {
    let keys: Vec<_> = within(map, path).map(|(key, _)| key.clone()).collect();
    keys.iter().filter_map(|key| map.remove_entry(key)).collect()
}
