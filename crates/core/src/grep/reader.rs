//! Turns a candidate into a text to search, or says why it has none.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use everfind_content::encoding::ReadBuffer;
use everfind_content::lines::{Binary, Haystack, LineSearcher, PatternError, SearchOptions};
use everfind_fs::disk::Opener;
use everfind_query::Unread;

use super::candidates::Candidates;
use super::output_file::OutputFile;
use super::request::GrepRequest;
use super::scope::{GrepScope, STANDARD_INPUT, ScopeKind};
use crate::error::{Error, Result};
use crate::files::Text;
use crate::profile::Profile;

/// The most text that one thread holds: a line with its context, or a file for a multiline pattern.
const MAX_BUFFER_BYTES: usize = 1 << 30;
/// The same for a caller whom the limits bind.
const MAX_LIMITED_BUFFER_BYTES: usize = 64 << 20;
/// The size of ripgrep's buffer. A NUL in the first such block hides all of a file's matches.
const HEAD_BYTES: usize = 64 << 10;
/// ripgrep reads up to so many named files whole, which changes what it takes for binary.
const MAX_WHOLE_FILES: usize = 10;
const MAX_WHOLE_FILE_BYTES: u64 = 4 << 20;

/// Compiles the request's pattern.
pub fn searcher(
    request: &GrepRequest,
    profile: &Profile,
    line_numbers: bool,
) -> Result<LineSearcher> {
    let GrepRequest { before_context, after_context, max_count, .. } = *request;
    let max_buffer_bytes =
        Some(if profile.applies_limits { MAX_LIMITED_BUFFER_BYTES } else { MAX_BUFFER_BYTES });
    let all_text = request.binary == Binary::Text;
    let options = SearchOptions {
        before_context,
        after_context,
        max_count,
        line_numbers,
        all_text,
        max_buffer_bytes,
    };
    LineSearcher::new(&request.pattern, options).map_err(|error| match error {
        PatternError::Invalid(cause) => Error::Regex { cause },
        PatternError::LineBreak => Error::RegexNeedsMultiline,
        PatternError::Nul => Error::RegexNeedsText,
    })
}

/// One thread's means of reading candidates.
pub struct Reader {
    candidates: Arc<Candidates>,
    request: Arc<GrepRequest>,
    pub searcher: LineSearcher,
    opener: Opener,
    buffer: ReadBuffer,
    head: Vec<u8>,
    /// A file that must not be searched, because the output goes to it.
    pub output_file: Option<OutputFile>,
}

/// What came of reading one file: a result, and why some or all of the file was not searched.
pub type Outcome<T> = (T, Option<Unread>);

impl Reader {
    pub fn new(
        candidates: &Arc<Candidates>,
        request: &Arc<GrepRequest>,
        searcher: &LineSearcher,
    ) -> Reader {
        Reader {
            candidates: candidates.clone(),
            request: request.clone(),
            searcher: searcher.clone(),
            opener: Opener::default(),
            buffer: ReadBuffer::default(),
            head: vec![0; HEAD_BYTES],
            output_file: None,
        }
    }

    /// Runs `search` on the text of the candidate `at`. Its result is the default where nothing
    /// matches. Reading fails once `is_stopped`.
    pub fn read<T: Default + PartialEq>(
        &mut self,
        at: usize,
        is_stopped: &dyn Fn() -> bool,
        search: impl FnOnce(&mut LineSearcher, Haystack) -> io::Result<T>,
    ) -> Outcome<T> {
        self.try_read(at, is_stopped, search).unwrap_or_else(|unread| (T::default(), Some(unread)))
    }

    fn try_read<T: Default + PartialEq>(
        &mut self,
        at: usize,
        is_stopped: &dyn Fn() -> bool,
        search: impl FnOnce(&mut LineSearcher, Haystack) -> io::Result<T>,
    ) -> Result<Outcome<T>, Unread> {
        let Reader { candidates, request, searcher, opener, buffer, head, output_file } = self;
        let (scope, candidate) = &candidates.files[at];
        let (scope, files) = (&candidates.scopes[*scope], &candidates.reader);
        let binary = match (&scope.kind, request.binary) {
            (ScopeKind::Folder, binary) | (_, binary @ Binary::Text) => binary,
            _ if request.is_ripgrep() => Binary::Search,
            (_, binary) => binary,
        };
        let file = match &scope.kind {
            ScopeKind::Stream => {
                let is_whole = candidates.scopes.len() <= MAX_WHOLE_FILES
                    && candidates.scopes.iter().all(|scope| scope.written.is_file());
                let found =
                    read_stream(scope, is_whole, binary, is_stopped, |text| search(searcher, text));
                return Ok((found.map_err(reason)?, None));
            }
            ScopeKind::File { named, .. } if files.is_private(named) => {
                return Err(Unread::Private);
            }
            _ => match files.open(candidate, opener) {
                Err(Unread::Inaccessible) if is_special(&candidate.row.path.to_path()) => {
                    return Ok((T::default(), None));
                }
                file => file?,
            },
        };
        if output_file.as_ref().is_some_and(|it| it.is(&file, candidate.row.path.name())) {
            return Ok((T::default(), None));
        } else if !request.documents {
            // The searcher would spend a system call on three bytes, to look for a byte order mark.
            let length = (&file).read(head).map_err(reason)?;
            let text = &mut Stoppable(head[..length].chain(&file), is_stopped);
            return Ok((search(searcher, Haystack::Stream(text, binary)).map_err(reason)?, None));
        }
        match files.text(&file, candidate, buffer)? {
            (Text::Document(document), omission) => {
                Ok((search(searcher, Haystack::Document(&document)).map_err(reason)?, omission))
            }
            (Text::Plain(mut decoder), omission) => {
                let text = &mut Stoppable(&mut decoder, is_stopped);
                let found = search(searcher, Haystack::Stream(text, binary)).map_err(reason)?;
                if found != T::default() || request.pattern.invert || omission.is_some() {
                    return Ok((found, omission));
                }
                let is_ascii = request.pattern.is_ascii();
                let other = decoder.find_other_encoding(is_ascii, |mut other| {
                    Ok(searcher.count(Haystack::Stream(&mut other, binary), 1)? > 0)
                });
                Ok((found, other.map_err(reason)?.map(|_| Unread::Encoding)))
            }
        }
    }
}

fn read_stream<T>(
    scope: &GrepScope,
    is_whole: bool,
    binary: Binary,
    is_stopped: &dyn Fn() -> bool,
    search: impl FnOnce(Haystack) -> io::Result<T>,
) -> io::Result<T> {
    if scope.written == Path::new(STANDARD_INPUT) {
        return search(Haystack::Stream(&mut Stoppable(io::stdin().lock(), is_stopped), binary));
    }
    let mut file = File::open(&scope.written)?;
    if is_whole && (1..=MAX_WHOLE_FILE_BYTES).contains(&file.metadata()?.len()) {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        return search(Haystack::Bytes(&bytes, binary));
    }
    search(Haystack::Stream(&mut Stoppable(file, is_stopped), binary))
}

/// Whether it is a pipe, a socket or a device, which has no text to miss.
pub fn is_special(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file())
}

fn reason(error: io::Error) -> Unread {
    match error.raw_os_error() {
        Some(_) if error.kind() == io::ErrorKind::PermissionDenied => Unread::Inaccessible,
        Some(_) => Unread::Failed,
        None => Unread::TooLarge,
    }
}

/// A reader that fails once the search is to stop.
struct Stoppable<'a, R>(R, &'a dyn Fn() -> bool);

impl<R: Read> Read for Stoppable<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1() { Err(io::ErrorKind::TimedOut.into()) } else { self.0.read(buffer) }
    }
}
