//! What extraction gives: a document's text, or the reason that there is none.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Limit;

/// The result of extracting one document.
pub type Outcome = Result<Document, ExtractError>;

/// The text of a document.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    pub(super) text: String,
    /// Each holds from its offset in `text` up to the next one's.
    pub(super) locations: Vec<(usize, Option<Location>)>,
    pub(super) omissions: Omissions,
}

impl Document {
    /// A line for each paragraph or table row, in NFC. Single spaces part words and tabs part
    /// cells; there is no other white space, no control character and no empty line.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the byte at `offset` in the text stands, if the document says. A paragraph can run
    /// over two pages, so ask for the offset of a match rather than of its line.
    pub fn location(&self, offset: usize) -> Option<&Location> {
        let next = self.locations.partition_point(|(start, _)| *start <= offset);
        self.locations[..next].last()?.1.as_ref()
    }

    /// What the text leaves out, if anything. A search of it is then partial.
    pub fn omissions(&self) -> Option<&Omissions> {
        (self.omissions != Omissions::default()).then_some(&self.omissions)
    }
}

/// A place in a document. Numbers start at 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Location {
    /// A page, counted from the first whatever number is printed on it.
    Page(u32),
    /// A sheet, by its name. The name is untrusted text.
    Sheet(String),
    /// A slide, with its notes and comments.
    Slide(u32),
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Location::Page(number) => write!(f, "page {number}"),
            Location::Sheet(name) => write!(f, "sheet {name}"),
            Location::Slide(number) => write!(f, "slide {number}"),
        }
    }
}

/// The parts of a document that gave no text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Omissions {
    /// Pages that are pictures, or whose fonts do not say which letters they draw.
    pub scanned_pages: Vec<u32>,
    /// Whether some part is damaged, missing or in a form that cannot be read.
    pub unreadable_parts: bool,
}

impl fmt::Display for Omissions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.scanned_pages[..] {
            [] => {}
            [page] => write!(f, "page {page} is an image, not text")?,
            [first, ..] => {
                let count = self.scanned_pages.len();
                write!(f, "{count} pages are images, not text (the first is page {first})")?;
            }
        }
        if self.unreadable_parts {
            let separator = if self.scanned_pages.is_empty() { "" } else { "; " };
            write!(f, "{separator}part of it is damaged or cannot be read")?;
        }
        Ok(())
    }
}

/// Why a document has no text. Each message reads on from the file's name and a colon.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum ExtractError {
    /// The file does not parse.
    #[error("it is damaged, or not the kind of document that its name says")]
    Broken,
    /// It needs a password, or has DRM.
    #[error("it is encrypted; save a copy without the password to search it")]
    Encrypted,
    /// It has pictures and no text.
    #[error("it holds images and no text, as a scan does; run OCR on it to search it")]
    Scanned,
    /// It passed a limit, of this many bytes.
    #[error("it is too large: {} is over {} MiB", .0, .1 >> 20)]
    TooLarge(Limit, u64),
    /// It took longer than this.
    #[error("reading it took over {} seconds", .0.as_secs_f32())]
    TimedOut(Duration),
    /// It is a document of a kind that we cannot read.
    #[error("its format cannot be read; save it as PDF, docx, xlsx or pptx to search it")]
    Unsupported,
    /// The file could not be read, or the child process could not run. The document may be sound.
    #[error("{0}")]
    Io(String),
}
