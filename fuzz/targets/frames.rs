//! The bytes on the daemon's socket, read as either end would. A search among them is run.

#![no_main]

use everfind_daemon::protocol::{Call, Reply, Request, frame};
use everfind_fuzz::TREE;
use everfind_query::{Backend, CancelToken, Row};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // Few inputs start with their own length, so each is also taken for the inside of a frame.
    decode(input);
    let (mut stream, mut frame) = (input, Vec::new());
    while frame::read(&mut stream, &mut frame, frame::MAX_REQUEST_BYTES).is_ok() {
        decode(&frame);
    }
});

fn decode(frame: &[u8]) {
    if let Ok(Reply::Row(row)) = frame::decode(frame) {
        row.copy_to(&mut Row::default());
    }
    if let Ok(Request::Call(Call::Search(search), time)) = frame::decode(frame) {
        let cancel =
            time.map_or_else(CancelToken::default, |time| CancelToken::default().within(time));
        let _ = TREE.search(&search, &cancel, &mut Vec::new());
    }
}
