//! Standard output and standard error: who reads them, and what that reader can take.

use std::io::{self, BufWriter, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use everfind_core::{Freshness, Summary};
use jiff::tz::TimeZone;
use serde::Serialize;

use everfind_core::escape::visible_json;

use crate::render::human;

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const QUANTITY: Style = AnsiColor::Cyan.on_default();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// Standard output for answers that may be long. Bytes pass through as they are.
pub struct Output {
    pub writer: BufWriter<io::StdoutLock<'static>>,
    /// A person reads it as it comes, and control characters would act on their screen.
    pub is_terminal: bool,
    pub has_colour: bool,
}

impl Output {
    pub fn new(colour: clap::ColorChoice) -> Output {
        let stdout = io::stdout();
        let has_colour = match colour {
            clap::ColorChoice::Auto => AutoStream::choice(&stdout) != ColorChoice::Never,
            clap::ColorChoice::Always => true,
            clap::ColorChoice::Never => false,
        };
        if has_colour {
            // Making one switches a Windows console over to escape codes.
            AutoStream::always_ansi(io::stdout());
        }
        let is_terminal = stdout.is_terminal();
        Output {
            writer: BufWriter::with_capacity(64 << 10, stdout.lock()),
            is_terminal,
            has_colour,
        }
    }
}

/// Prints one line of JSON.
pub fn json(value: &impl Serialize) -> io::Result<()> {
    let mut output = Output::new(clap::ColorChoice::Never);
    if output.is_terminal {
        output.writer.write_all(visible_json(&serde_json::to_string(value)?).as_bytes())?;
    } else {
        serde_json::to_writer(&mut output.writer, value)?;
    }
    writeln!(output.writer)?;
    output.writer.flush()
}

/// Tells the user something beside the answer. The text must be safe to show.
pub fn note(text: &str) {
    let _ = writeln!(anstream::stderr(), "{WARNING}note:{WARNING:#} {text}");
}

/// Tells the user what the rows or the count do not. `stale` and `partial` bring their own notes.
pub fn notes(summary: &Summary) {
    if summary.freshness == Freshness::Recent {
        note(&match summary.checked_at {
            None => "This answer is recent, not live: changes of the last moments may be missing."
                .to_owned(),
            time => format!(
                "This answer is recent, not live: some folders are not watched, and were last checked at {}. \
                 Add --fresh to check them now.",
                human::second(time, &TimeZone::system())
            ),
        });
    }
    summary.guard_note.iter().chain(&summary.notes).for_each(|text| note(text));
}

/// Tells the user why there is no answer. The text must be safe to show.
pub fn error(text: &str) {
    let _ = writeln!(anstream::stderr(), "{BAD}error:{BAD:#} {text}");
}

/// A whole path, as it is safe to print.
pub fn printable_path(path: &std::path::Path) -> String {
    everfind_core::escape::printable(path.as_os_str().as_encoded_bytes()).into_owned()
}
