//! Everything's LIST2 reply: refused, or else read as a list that survives being written again.

#![no_main]

#[path = "../../crates/everything/src/transport/codec/mod.rs"]
mod codec;
#[path = "../../crates/everything/src/transport/mod.rs"]
mod transport;

use everfind_everything::{EverythingConfig, EverythingStatus, ConnectError, Version};
use everfind_query::Error;
use transport::{Item, List, Request, field};

fn malformed(what: &str) -> Error {
    Error::Failed(what.to_owned())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(list) = codec::decode_list(input) else { return };
    let written = codec::encode_list(&list);
    assert!(written.len() <= input.len(), "a reply grew in being read");
    assert_eq!(codec::decode_list(&written), Ok(list));
});
