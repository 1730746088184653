//! The buffer that ripgrep's printers write to.

use std::cell::{RefCell, RefMut};
use std::io::{self, Write};
use std::rc::Rc;

use everfind_query::escape::printable;
use termcolor::{Ansi, ColorSpec, WriteColor};

/// Clones share the bytes, so these can be taken while a printer holds the buffer.
#[derive(Clone)]
pub struct Buffer {
    bytes: Rc<RefCell<Vec<u8>>>,
    has_color: bool,
    /// Text cannot act on a terminal: only the printer's colours are escape sequences.
    escapes: bool,
}

impl Buffer {
    pub fn new(has_color: bool, escapes: bool) -> Buffer {
        Buffer { bytes: Rc::default(), has_color, escapes }
    }

    pub fn bytes(&self) -> RefMut<'_, Vec<u8>> {
        self.bytes.borrow_mut()
    }
}

impl Write for Buffer {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        let mut bytes = self.bytes();
        if !self.escapes {
            return bytes.write(text);
        }
        let is_kept = |byte: &u8| matches!(byte, b'\n' | b'\t' | 0);
        for part in text.split_inclusive(is_kept) {
            let (part, kept) =
                part.split_at(part.len() - usize::from(part.last().is_some_and(is_kept)));
            // The printer may write the two bytes of a CRLF apart.
            let part = part.strip_suffix(b"\r").unwrap_or(part);
            bytes.extend_from_slice(printable(part).as_bytes());
            bytes.extend_from_slice(kept);
        }
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl WriteColor for Buffer {
    fn supports_color(&self) -> bool {
        self.has_color
    }

    fn set_color(&mut self, spec: &ColorSpec) -> io::Result<()> {
        if self.has_color { Ansi::new(&mut *self.bytes()).set_color(spec) } else { Ok(()) }
    }

    fn reset(&mut self) -> io::Result<()> {
        if self.has_color { Ansi::new(&mut *self.bytes()).reset() } else { Ok(()) }
    }
}
