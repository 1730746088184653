//! Names in JSON, which cannot carry every byte.

use std::borrow::Cow;

use everfind_core::escape;

/// How names are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Names {
    /// As they are, for a program. Only what JSON cannot carry is escaped.
    Exact,
    /// With control and invisible characters escaped too, for a model.
    Printable,
}

/// Writes names, and remembers whether any had to be altered.
pub struct NameWriter {
    names: Names,
    escaped: bool,
}

impl NameWriter {
    pub fn new(names: Names) -> NameWriter {
        NameWriter { names, escaped: false }
    }

    pub fn write<'a>(&mut self, name: &'a [u8]) -> Cow<'a, str> {
        let text = match self.names {
            Names::Exact => escape::unicode(name),
            Names::Printable => escape::printable(name),
        };
        self.escaped |= matches!(text, Cow::Owned(_));
        text
    }

    pub fn notes<'a>(&self, notes: &'a [String]) -> Vec<&'a str> {
        let warning = match self.names {
            Names::Exact => {
                r"Some names are not valid UTF-8: their stray bytes are escaped as \xNN, so those paths do not open as written."
            }
            Names::Printable => {
                r"Some names hold control or invisible characters, or are not valid UTF-8. They are escaped (\n, \uXXXX, \xNN), so those paths do not open as written."
            }
        };
        notes.iter().map(String::as_str).chain(self.escaped.then_some(warning)).collect()
    }
}
