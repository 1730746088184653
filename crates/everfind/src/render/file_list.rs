//! Writes a file list, as Everything does.

use std::io::{self, Write};

use bstr::ByteSlice;
use everfind_core::{Row, to_filetime};

/// The first line.
pub const HEADER: &str = "Filename,Size,Date Modified,Date Created,Attributes\r\n";

/// Writes the line for `row`, under that path. What is unknown is left empty.
pub fn write(out: &mut impl Write, path: &[u8], row: &Row) -> io::Result<()> {
    quoted(out, path)?;
    for number in [row.size, row.modified.and_then(to_filetime), row.created.and_then(to_filetime)]
    {
        match number {
            Some(number) => write!(out, ",{number}")?,
            None => out.write_all(b",")?,
        }
    }
    write!(out, ",{}\r\n", row.attributes())
}

/// Writes a CSV cell in quotes, which Everything gives to every path and to no number.
pub fn quoted(out: &mut impl Write, text: &[u8]) -> io::Result<()> {
    out.write_all(b"\"")?;
    for part in text.split_inclusive(|&byte| byte == b'"') {
        out.write_all(part)?;
        out.write_all(if part.ends_with_str("\"") { b"\"" } else { b"" })?;
    }
    out.write_all(b"\"")
}
