//! A search for lines that prints as ripgrep does.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Instant;

use bstr::ByteSlice;
use everfind_content::lines::{Chunk, Format, Layout, Printer, Totals};
use everfind_query::{CancelToken, Error as BackendError, RawPath, Unread, Warning};
use parking_lot::Mutex;

use super::candidates::Candidates;
use super::lister::Needs;
use super::output_file::OutputFile;
use super::reader::{self, Reader, is_special};
use super::request::GrepRequest;
use super::scan::{Batch, Scan};
use super::scope::{STANDARD_INPUT, ScopeKind};
use super::summary::GrepSummary;
use crate::error::{Error, Result};
use crate::files::ReadTally;
use crate::instance::Instance;

/// What a thread has to say of its files.
enum Message {
    Output(Chunk),
    Unread(usize, Unread),
    /// So many files of a batch were a success.
    Done(u64, Box<Totals>),
}

/// Searches and prints. The summary counts files, but no lines.
pub fn print(
    instance: &Arc<Instance>,
    request: GrepRequest,
    format: &Format,
    output: &mut dyn Write,
    cancel: &CancelToken,
) -> Result<GrepSummary> {
    let (started, cancel) = (Instant::now(), instance.deadline(cancel)?);
    let line_numbers = format.line_numbers && matches!(format.layout, Layout::Lines | Layout::Json);
    let searcher = Mutex::new(reader::searcher(&request, &instance.profile, line_numbers)?);
    let all_files = matches!(format.layout, Layout::Files | Layout::FilesWithoutMatch);
    let needs = Needs { sorted: format.sorted, all_files, ..Needs::default() };
    let (candidates, mut summary) = Candidates::list(instance, &request, needs, &cancel)?;
    let (candidates, request) = (Arc::new(candidates), Arc::new(request));

    let (files, own_format, output_file) = (candidates.clone(), format.clone(), OutputFile::find());
    let scan = Scan::start(&candidates, &cancel, move |batches| {
        let mut reader = Reader::new(&files, &request, &searcher.lock());
        reader.output_file = output_file.clone();
        let mut printer = Printer::new(&own_format, &reader.searcher);
        batches
            .for_each(|batch| print_batch(&files, &batch, &own_format, &mut reader, &mut printer));
    })?;

    let (mut tally, mut totals, mut is_first) = (ReadTally::default(), Totals::default(), true);
    while !(format.quiet && summary.files > 0) {
        match scan.next_before(None) {
            Ok(Some(Message::Output(Chunk { bytes, separator_bytes }))) => {
                let start = if std::mem::take(&mut is_first) { separator_bytes } else { 0 };
                output.write_all(&bytes[start..]).map_err(output_error)?;
                if format.line_buffered {
                    output.flush().map_err(output_error)?;
                }
            }
            Ok(Some(Message::Unread(at, reason))) => {
                let mut path = RawPath::default();
                shown_path(&candidates, at, &mut path);
                tally.record(&path, Err(reason));
            }
            Ok(Some(Message::Done(files, more))) => {
                summary.files += files;
                totals.add(&more);
            }
            Ok(None) => {
                summary.total_is_exact = true;
                break;
            }
            Err(BackendError::TimedOut) => {
                summary.warnings.push(Warning::OutOfTime);
                break;
            }
            Err(error) => return Err(error.into()),
        }
    }
    if format.layout == Layout::Json {
        totals.write_json(started.elapsed(), output).map_err(output_error)?;
    }
    output.flush().map_err(output_error)?;
    Ok(summary.finish(&tally))
}

fn print_batch(
    candidates: &Candidates,
    batch: &Batch<Message>,
    format: &Format,
    reader: &mut Reader,
    printer: &mut Printer,
) {
    let emit = &mut |chunk: Chunk| {
        let bytes = chunk.bytes.capacity();
        batch.send(Message::Output(chunk), bytes);
        !batch.is_stopped()
    };
    let (mut successes, mut path) = (0, RawPath::default());
    for at in batch.files.clone() {
        shown_path(candidates, at, &mut path);
        let (row, path) = (&candidates.files[at].1.row, &path.0.to_path_lossy());
        let (is_success, unread) = match format.layout {
            // The index does not tell a pipe or a device from an empty file.
            Layout::Files if row.size == Some(0) && is_special(&row.path.to_path()) => continue,
            Layout::Files => (printer.print_path(path).is_ok(), None),
            _ => reader.read(at, &|| batch.is_stopped(), |searcher, text| {
                printer.print(searcher, path, text, emit)
            }),
        };
        if batch.is_stopped() {
            return;
        }
        unread.inspect(|&reason| batch.send(Message::Unread(at, reason), 0));
        successes += u64::from(is_success);
    }
    printer.take_chunk().map(emit);
    if successes > 0 || format.layout == Layout::Json {
        batch.send(Message::Done(successes, printer.take_totals().into()), 0);
    }
}

/// The path of the candidate `at`, starting with its scope as that was written.
fn shown_path(candidates: &Candidates, at: usize, path: &mut RawPath) {
    let (scope, candidate) = &candidates.files[at];
    let scope = &candidates.scopes[*scope];
    path.0.clear();
    match scope.kind {
        ScopeKind::Stream if scope.written == std::path::Path::new(STANDARD_INPUT) => {
            path.push(b"<stdin>")
        }
        _ => path.push(scope.written.as_os_str().as_encoded_bytes()),
    }
    path.push(candidate.row.relative_path());
}

fn output_error(error: io::Error) -> Error {
    Error::Output { kind: error.kind(), cause: error.to_string() }
}
