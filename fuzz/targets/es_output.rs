//! What es.exe prints, read as rows and as a count.

#![no_main]

#[path = "../../crates/everything/src/transport/es_output.rs"]
mod es_output;
#[path = "../../crates/everything/src/transport/mod.rs"]
mod transport;

use everfind_everything::{EverythingConfig, EverythingStatus, ConnectError};
use everfind_query::from_filetime;
use transport::{Item, field};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = es_output::count(input);
    for item in es_output::items(input).unwrap_or_default() {
        let _ = [item.created, item.modified, item.accessed].map(|time| time.map(from_filetime));
    }
});
