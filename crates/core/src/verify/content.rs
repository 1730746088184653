//! Decides whether a file's text matches one `content:` term.

use std::io::BufRead;

use everfind_content::encoding::UTF_8;
use everfind_query::{
    CancelToken, ContentMatcher, Error, Field, Filter, GlobToken, Pattern, PatternKind, Scratch,
    Unread,
};

use crate::files::Text;

/// A compiled `content:` term.
pub struct Content {
    matcher: ContentMatcher,
    is_ascii: bool,
}

/// Whether this is a `content:` term that names a character beyond ASCII.
pub fn names_more_than_ascii(term: &Filter) -> bool {
    matches!(term, Filter::Text(Field::Content, pattern) if !is_ascii(pattern))
}

fn is_ascii(pattern: &Pattern) -> bool {
    match &pattern.kind {
        PatternKind::Regex(text) => everfind_content::lines::Pattern::new(text).is_ascii(),
        PatternKind::Glob { tokens, .. } => {
            tokens.iter().all(|token| !matches!(token, GlobToken::Text(text) if !text.is_ascii()))
        }
    }
}

impl Content {
    pub fn new(pattern: &Pattern) -> Result<Content, Error> {
        Ok(Content { matcher: ContentMatcher::new(pattern)?, is_ascii: is_ascii(pattern) })
    }

    pub fn is_in(
        &self,
        text: Text,
        scratch: &mut Scratch,
        cancel: &CancelToken,
    ) -> Result<bool, Unread> {
        let mut is_match = |text: &mut dyn BufRead| self.matcher.is_match(text, scratch, cancel);
        let mut decoder = match text {
            Text::Document(document) => return is_match(&mut document.text().as_bytes()),
            Text::Plain(decoder) => decoder,
        };
        if is_match(&mut decoder)? {
            return Ok(true);
        }
        let mut last = Ok(false);
        let could_match = |text: &mut dyn BufRead| {
            last = is_match(text);
            Ok(last != Ok(false))
        };
        match decoder.find_other_encoding(self.is_ascii, could_match) {
            // The file's own bytes hold the match, as in a log of mixed encodings.
            Ok(Some(encoding)) if encoding == UTF_8 => last,
            Ok(None) => Ok(false),
            Ok(Some(_)) => Err(Unread::Encoding),
            Err(_) => Err(Unread::Failed),
        }
    }
}
