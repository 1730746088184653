//! A file list: refused, or else indexed and searched.

#![no_main]

use std::io::Write;

use everfind_core::{Everfind, Request};
use everfind_fuzz::QUERIES;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input).unwrap();
    let folders = if input.len().is_multiple_of(8) { vec![r"c:\a".into()] } else { Vec::new() };
    let builder = Everfind::builder().data_dir(file.path().with_extension("unused"));
    let Ok(everfind) = builder.file_list(file.path(), folders).build() else { return };
    // One search each time leaves more time for the reader.
    let request = Request::new(QUERIES[input.len() % QUERIES.len()]);
    if let Ok(search) = everfind.prepare(request, &Default::default()) {
        search.run(&mut Vec::new()).unwrap();
    }
});
