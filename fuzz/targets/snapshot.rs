//! A snapshot file, given a right checksum: refused, or else searched, edited and written again.

#![no_main]

use everfind_fuzz::SEARCHES;
use everfind_index::{Index, Meta, ROOT, Snapshot, Subtree, evaluate};
use everfind_query::CancelToken;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((summed, _)) = input.split_last_chunk::<4>() else { return };
    let file = [summed, &crc32fast::hash(summed).to_le_bytes()].concat();
    let Ok(snapshot) = Snapshot::from_bytes(&file) else { return };
    let mut index = Index::from_snapshot(b"/src"[..].into(), snapshot);
    search(&index);

    if index.child(ROOT, b"new").is_none() {
        let first = index.children(ROOT).next();
        match first {
            Some(first) => index.relocate(first, ROOT, b"new"),
            None => index.add(ROOT, [(&b"new"[..], Meta::default())]),
        };
        search(&index);
    }
    let mut written = Vec::new();
    index.write(b"", &mut written).unwrap();
    Snapshot::from_bytes(&written).unwrap();
});

fn search(index: &Index) {
    let inner = index.children(ROOT).find(|&id| index.is_folder(id));
    for (search, folder) in SEARCHES.iter().zip([ROOT, ROOT, inner.unwrap_or(ROOT)].iter().cycle())
    {
        let scope = index.root().join(index.name(*folder));
        let subtree = Subtree { index, folder: *folder, scope: &scope };
        evaluate(search, &[subtree], &CancelToken::default(), &mut Vec::new()).unwrap();
    }
}
