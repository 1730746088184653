//! Where the text goes, and in which encoding.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};

use super::error::{Error, Result};
use super::layout::Layout;
use super::settings::Settings;
use super::system::{self, ANSI, Encoder, UTF_8};

pub struct Output {
    writer: BufWriter<Box<dyn Write>>,
    /// A person reads it as it comes, and control characters would act on their screen.
    pub is_terminal: bool,
    /// `None` passes the bytes on as they are.
    encoder: Option<Encoder>,
}

impl Output {
    /// Creates the export file, if there is one.
    pub fn open(settings: &Settings) -> Result<Output> {
        let is_terminal = settings.export_file.is_none() && io::stdout().is_terminal();
        let code_page = match settings.code_page {
            _ if is_terminal => UTF_8,
            _ if settings.layout == Layout::M3u => ANSI,
            _ if settings.export_file.is_some() => UTF_8,
            chosen => chosen.unwrap_or_else(system::console_code_page),
        };
        let encoder = Encoder::new(code_page)?;
        let destination: Box<dyn Write> = match &settings.export_file {
            Some(path) => Box::new(File::create(path).map_err(|_| Error::CannotCreate)?),
            // This switches a Windows console over to escape codes.
            None if is_terminal => Box::new(anstream::AutoStream::always(io::stdout())),
            None => Box::new(io::stdout().lock()),
        };
        let mut writer = BufWriter::with_capacity(64 << 10, destination);
        if settings.byte_order_mark && !is_terminal {
            writer.write_all("\u{FEFF}".as_bytes())?;
        }
        Ok(Output { writer, is_terminal, encoder })
    }

    /// Writes an answer that has no rows, such as a count.
    pub fn print<'a>(settings: &Settings, lines: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let mut output = Output::open(settings)?;
        for line in lines {
            output.write([line, settings.line_end()].concat().as_bytes())?;
        }
        Ok(output.flush()?)
    }

    /// Writes whole characters.
    pub fn write(&mut self, text: &[u8]) -> io::Result<()> {
        match &mut self.encoder {
            Some(encoder) if !text.is_ascii() => self.writer.write_all(encoder.encode(text))?,
            _ => self.writer.write_all(text)?,
        }
        if self.is_terminal { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
