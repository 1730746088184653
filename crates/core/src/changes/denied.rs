//! Drops the differences of denied paths. This comes before renames are paired, so a move into a
//! denied place is a deletion.

use std::collections::HashMap;

use everfind_live::Difference;
use everfind_query::{RawPath, Rules};

pub fn drop_denied(differences: &mut Vec<(RawPath, Difference)>, deny: &Rules) {
    if deny.is_empty() {
        return;
    }
    let mut folders = HashMap::<RawPath, bool>::new();
    differences.retain(|(path, _)| {
        let (folder, name) = path.split();
        let is_in_denied = folders.get(folder).copied().unwrap_or_else(|| {
            let is_denied = deny.covering(&folder.into()).is_some();
            folders.insert(folder.into(), is_denied);
            is_denied
        });
        !is_in_denied && deny.matching(path.as_bytes(), name).is_none()
    });
}
