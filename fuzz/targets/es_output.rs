//! What es.exe prints, read as rows and as a count.

#![no_main]

use everfind_everything::fuzzing::es_output;
use everfind_query::from_filetime;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = es_output::count(input);
    for item in es_output::items(input).unwrap_or_default() {
        let _ = [item.created, item.modified, item.accessed].map(|time| time.map(from_filetime));
    }
});
