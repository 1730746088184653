//! Everything's LIST2 reply: refused, or else read as a list that survives being written again.

#![no_main]

use everfind_everything::fuzzing::codec;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(list) = codec::decode_list(input) else { return };
    let written = codec::encode_list(&list);
    assert!(written.len() <= input.len(), "a reply grew in being read");
    assert_eq!(codec::decode_list(&written), Ok(list));
});
