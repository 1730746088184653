//! Opens a candidate, and gives its text: the file itself, a decoding of it, or a document's.

use std::fs::File;
use std::io::ErrorKind;

use everfind_content::documents::{Document, ExtractError, Extractor, Format, Limits};
use everfind_content::encoding::{Decoder, ReadBuffer};
use everfind_daemon::Program;
use everfind_fs::disk::Opener;
use everfind_query::{CancelToken, Flags, RawPath, Scope, Unread};

use super::candidate::Candidate;
use crate::policy::PrivateFiles;

/// Reads files for one search, on any number of threads.
pub struct FileReader {
    scopes: Vec<Scope>,
    private: Option<PrivateFiles>,
    /// The cache of documents' text. No search may read it, whatever rules apply to the caller.
    cache: RawPath,
    /// `None` without a program to run: a document is never parsed in this process.
    extractor: Option<Extractor>,
    cancel: CancelToken,
}

/// What there is to search in a file.
pub enum Text<'a> {
    Plain(Decoder<'a>),
    Document(Document),
}

impl FileReader {
    pub fn new(
        scopes: &[Scope],
        private: Option<PrivateFiles>,
        cache: RawPath,
        program: Option<&Program>,
        cancel: &CancelToken,
    ) -> FileReader {
        let extractor = |program| Extractor::new(program, Some(cache.to_path()), Limits::default());
        FileReader {
            scopes: scopes.to_vec(),
            private,
            extractor: program.and_then(|program| program.path().ok()).map(extractor),
            cache,
            cancel: cancel.clone(),
        }
    }

    pub fn is_private(&self, path: &RawPath) -> bool {
        path.below(&self.cache).is_some()
            || self.private.as_ref().is_some_and(|private| private.contains(path))
    }

    /// What a content index must not rule out, lest the answer tell what a private file holds.
    pub fn private_link_targets(&self) -> Vec<RawPath> {
        self.private.as_ref().map(|it| it.link_targets(&self.scopes)).unwrap_or_default()
    }

    pub fn open(&self, candidate: &Candidate, opener: &mut Opener) -> Result<File, Unread> {
        let (Candidate { row, target }, path) = (candidate, candidate.file());
        if self.is_private(&row.path) || (target.is_some() && self.is_private(path)) {
            return Err(Unread::Private);
        } else if row.flags.contains(Flags::OFFLINE) {
            return Err(Unread::Placeholder);
        }
        let folders = target.iter().map(|(folder, _)| folder);
        let mut folders = folders.chain(self.scopes.iter().map(|scope| &scope.path));
        let within = folders.find_map(|folder| {
            Some((folder.as_bytes(), path.below(folder).filter(|rest| !rest.is_empty())?))
        });
        let (root, relative) =
            within.unwrap_or_else(|| path.as_bytes().split_at(path.0.len() - path.name().len()));
        let size = row.size.filter(|_| !row.flags.intersects(Flags::LINK | Flags::FOLDER));
        let file = opener.open_listed(&RawPath::from(root).to_path(), relative, size.unwrap_or(0));
        file.map_err(|error| match error.kind() {
            ErrorKind::PermissionDenied | ErrorKind::InvalidInput => Unread::Inaccessible,
            ErrorKind::NotFound | ErrorKind::NotADirectory => Unread::Missing,
            _ => Unread::Failed,
        })
    }

    /// The text of a candidate's `file`, which is at its start. If the file may hold more than
    /// that, also why the rest cannot be read.
    pub fn text<'a>(
        &'a self,
        file: &'a File,
        candidate: &Candidate,
        buffer: &'a mut ReadBuffer,
    ) -> Result<(Text<'a>, Option<Unread>), Unread> {
        let decoder = Decoder::new(file, buffer, &self.cancel).map_err(|_| Unread::Failed)?;
        let head = decoder.head();
        if decoder.is_utf32() {
            return Err(Unread::Encoding);
        }
        match Format::detect(candidate.file().name(), head) {
            None => Ok((Text::Plain(decoder), None)),
            Some(format) if Format::is_plain_text(head) => {
                let is_rtf = format == Format::Unsupported;
                let reason = if is_rtf { Unread::Document } else { Unread::Damaged };
                Ok((Text::Plain(decoder), Some(reason)))
            }
            Some(format) => {
                let document = self.extract(file, format)?;
                let omission = document.omissions().map(|omissions| {
                    if omissions.unreadable_parts { Unread::Damaged } else { Unread::Scanned }
                });
                Ok((Text::Document(document), omission))
            }
        }
    }

    fn extract(&self, file: &File, format: Format) -> Result<Document, Unread> {
        let extractor = self.extractor.as_ref().ok_or(Unread::NoProgram)?;
        let file = file.try_clone().map_err(|_| Unread::Failed)?;
        let outcome = extractor.extract(file, format, &self.cancel).map_err(|_| Unread::Failed)?;
        outcome.map_err(|error| match error {
            ExtractError::Broken => Unread::Damaged,
            ExtractError::Encrypted => Unread::Encrypted,
            ExtractError::Scanned => Unread::Scanned,
            ExtractError::TooLarge(..) | ExtractError::TimedOut(_) => Unread::Oversized,
            ExtractError::Unsupported => Unread::Document,
            ExtractError::Io(_) => Unread::Failed,
        })
    }
}

#[cfg(test)]
mod tests {
    use everfind_query::Row;

    use super::*;

    #[test]
    fn a_cloud_placeholder_is_never_opened() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = file.path().with_extension("cache").as_path().into();
        let reader = FileReader::new(&[], None, cache, None, &CancelToken::default());
        let open = |flags| {
            let row = Row { path: file.path().into(), flags, ..Row::default() };
            reader.open(&row.into(), &mut Opener::default()).map(drop)
        };
        assert_eq!(
            (open(Flags::empty()), open(Flags::OFFLINE)),
            (Ok(()), Err(Unread::Placeholder))
        );
    }
}
