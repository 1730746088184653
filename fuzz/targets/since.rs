//! Where a question about changes begins.

#![no_main]

use everfind_core::changes::Since;
use xxhash_rust::xxh3::xxh3_64;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // Few inputs end with their own checksum, so each is also taken for the inside of a cursor.
    let checksum = (xxh3_64(input) as u32).to_le_bytes();
    let digits = input.iter().chain(&checksum).map(|byte| format!("{byte:02x}"));
    for text in
        [String::from_utf8_lossy(input).into(), format!("ef1-{}", String::from_iter(digits))]
    {
        if let Ok(Since::Cursor(cursor)) = text.parse() {
            assert_eq!(cursor.to_string().parse().ok(), Some(cursor));
        }
    }
});
