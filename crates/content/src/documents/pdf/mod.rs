//! PDF, which places glyphs on pages and knows nothing of words or paragraphs.
//!
//! hayro interprets each page. `glyphs` records what it draws, `lines` finds words and lines, and
//! `paragraphs` joins the lines that were wrapped.

mod glyphs;
mod lines;
mod paragraphs;

use std::panic::{AssertUnwindSafe, catch_unwind};

use bstr::ByteSlice;
use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::object::dict::keys::{ANNOTS, CONTENTS, SUBTYPE};
use hayro_interpret::hayro_syntax::object::{Array, Dict, Name};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};

use self::paragraphs::Vocabulary;
use super::builder::Builder;
use super::{ExtractError, Limits, Location, Outcome};

pub fn extract(bytes: Vec<u8>, limits: &Limits) -> Outcome {
    let mut builder = Builder::new(limits.text_bytes);
    builder.omissions().unreadable_parts = is_truncated(&bytes);
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => ExtractError::Encrypted,
        LoadPdfError::Invalid => ExtractError::Broken,
    })?;
    if pdf.pages().is_empty() {
        return Err(ExtractError::Broken);
    }

    let cache = InterpreterCache::new();
    let mut pages = Vec::new();
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        let Ok(drawing) = catch_unwind(AssertUnwindSafe(|| glyphs::draw(page, &cache))) else {
            builder.omissions().unreadable_parts = true;
            continue;
        };
        builder.omissions().unreadable_parts |= drawing.damaged;
        if drawing.is_scanned() {
            builder.omissions().scanned_pages.push(number);
        }
        pages.push((number, lines::find(&drawing.glyphs), comments(page)));
    }

    let vocabulary = Vocabulary::of(pages.iter().flat_map(|(_, lines, _)| lines));
    let pages = pages.into_iter().map(|(number, lines, comments)| PageText {
        number,
        paragraphs: paragraphs::join(&lines, &vocabulary),
        comments,
    });
    write(pages, &vocabulary, &mut builder)?;
    builder.finish()
}

struct PageText {
    number: u32,
    paragraphs: Vec<String>,
    comments: Vec<String>,
}

/// Writes a paragraph to a line, even one that runs over the foot of a page.
fn write(
    pages: impl Iterator<Item = PageText>,
    vocabulary: &Vocabulary,
    builder: &mut Builder,
) -> Result<(), ExtractError> {
    let mut pages = pages.peekable();
    // Whole lines, with their pages, that wait for an unfinished one to end.
    let mut waiting = Vec::new();
    while let Some(PageText { number, mut paragraphs, comments }) = pages.next() {
        let unfinished = pages.peek_mut().and_then(|next| {
            paragraphs::join_pages(&mut paragraphs, &mut next.paragraphs, vocabulary)
        });
        for (index, text) in paragraphs.into_iter().chain(comments).enumerate() {
            if unfinished.is_some_and(|unfinished| index > unfinished) {
                waiting.push((number, text));
                continue;
            }
            builder.move_to(Some(Location::Page(number)));
            builder.push(&text)?;
            if unfinished != Some(index) {
                builder.end_line();
                for (number, text) in waiting.drain(..) {
                    builder.move_to(Some(Location::Page(number)));
                    builder.push(&text)?;
                    builder.end_line();
                }
            }
        }
    }
    Ok(())
}

/// hayro recovers what it can of a file that was cut short, and does not say so.
fn is_truncated(bytes: &[u8]) -> bool {
    let bytes = bytes.trim_end_with(|c| c == '\0' || c.is_whitespace());
    !bytes[bytes.len().saturating_sub(1024)..].contains_str("%%EOF")
}

fn comments(page: &Page<'_>) -> Vec<String> {
    let Some(annotations) = page.raw().get::<Array<'_>>(ANNOTS) else { return Vec::new() };
    // The others are drawn on the page, or repeat what is.
    let is_comment = |kind: Name<'_>| !matches!(&*kind, b"Link" | b"Popup" | b"Widget");
    annotations
        .filter_iter::<Dict<'_>>()
        .filter(|annotation| annotation.get(SUBTYPE).is_some_and(is_comment))
        .filter_map(|annotation| annotation.get(CONTENTS))
        .map(|contents| glyphs::decode(&contents))
        .collect()
}
