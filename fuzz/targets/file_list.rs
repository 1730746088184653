//! A file list: refused, or else indexed and searched.

#![no_main]

#[path = "../../crates/everfind/src/file_list/mod.rs"]
mod file_list;

use std::io::{self, Write};

use everfind_fuzz::SEARCHES;
use everfind_query::{Backend, CancelToken};
use file_list::FileList;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input).unwrap();
    let folders = if input.len().is_multiple_of(8) { vec![r"c:\a".into()] } else { Vec::new() };
    let Ok(list) = FileList::open(file.path(), &folders) else { return };
    // A few searches each time leave more time for the reader.
    for search in SEARCHES.iter().skip(input.len() % 9).step_by(9) {
        let mut rows = Vec::new();
        list.search(search, &CancelToken::default(), &mut rows).unwrap();
        for row in rows {
            file_list::write(&mut io::sink(), row.path.as_bytes(), &row).unwrap();
        }
    }
});
