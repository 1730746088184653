//! A segment of a journal: read as far as it is whole, and replayed onto an index.

#![no_main]

#[path = "../../crates/live/src/journal/batch.rs"]
mod batch;
#[path = "../../crates/live/src/journal/net.rs"]
mod net;
#[path = "../../crates/live/src/journal/reader.rs"]
mod reader;
#[path = "../../crates/live/src/journal/record.rs"]
mod record;
#[path = "../../crates/live/src/journal/replay.rs"]
mod replay;

use everfind_fuzz::SEARCHES;
use everfind_index::{Index, Meta, ROOT, Snapshot, Subtree, evaluate};
use everfind_query::{CancelToken, Flags};
use reader::{Extent, HEADER, Place, Reader};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // Few inputs hold their own checksum, so each is also taken for the inside of a batch.
    for bytes in [input.to_vec(), reader::frame(1, input)] {
        let bytes = [HEADER, &bytes[..]].concat();
        let extent =
            Extent { start: 0, bytes: 0..bytes.len() as u64, place: Place::Memory(bytes.into()) };
        let mut net = net::Net::default();
        Reader(vec![extent]).read(0, i64::MAX, &mut |path, record| net.add(path, record));

        let folder = Meta { flags: Flags::FOLDER, ..Meta::default() };
        let mut index = Index::new(b"/src"[..].into());
        index.add(ROOT, [(&b"a"[..], folder), (b"b", Meta::default())]);
        net.replay(&mut index);
        let subtree = [Subtree { index: &index, folder: ROOT, scope: index.root() }];
        let search = &SEARCHES[input.len() % SEARCHES.len()];
        evaluate(search, &subtree, &CancelToken::default(), &mut Vec::new()).unwrap();
        let mut written = Vec::new();
        index.write(b"", &mut written).unwrap();
        Snapshot::from_bytes(&written).unwrap();
    }
});
