//! What is said on standard error of an answer that is given.

use std::io::{self, IsTerminal, Write};

use everfind_core::Freshness;

use super::error::{Error, Result};
use super::settings::Settings;

pub fn is_doubtful(freshness: Freshness) -> bool {
    !matches!(freshness, Freshness::Live | Freshness::Recent)
}

/// Says what the answer may lack. Its other notes are for a person, since ES prints none.
pub fn conclude(
    notes: &[String],
    is_doubtful: bool,
    is_cut_short: bool,
    settings: &Settings,
    errors: &mut dyn Write,
) -> Result<()> {
    if is_doubtful || io::stderr().is_terminal() {
        write(notes, settings, errors);
    }
    match (is_cut_short, settings.timeout) {
        (false, _) => Ok(()),
        (true, None) => Err(Error::CutShort),
        (true, Some(_)) => Err(Error::TimedOut),
    }
}

pub fn write(notes: &[String], settings: &Settings, errors: &mut dyn Write) {
    for note in notes {
        let _ = write!(errors, "note: {note}{}", settings.line_end());
    }
}
