//! Asks through es.exe, Everything's command-line client.

use std::fs::File;
use std::io::Read;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use everfind_query::{CancelToken, Error, EverythingError};

use super::child::Child;
use super::wait::{POLL_INTERVAL, receive};
use super::window::Window;
use crate::EverythingStatus;
use crate::config::{NOT_ES_STATUS, REAL_ES_VARIABLE};
use crate::transport::es_output;
use crate::transport::message::{Client, MAX_REPLY_BYTES, Reply, Request, SORTS, malformed};

/// Overrides every `es.ini` setting that could change the output. `-n` is a count that must stay
/// unlimited, and `-timeout` makes es.exe wait for the database and not report an empty one.
/// `-ipc2` keeps it to the window, whose owner we know; it would first try a pipe that anyone may
/// open.
const SETTINGS: &str = "-ipc2 -cp 65001 -no-utf8-bom -csv -crlf -header -no-footer -no-pause \
    -no-highlight -date-format 2 -size-format 1 -no-digit-grouping -folder-append-path-separator \
    -no-case -no-whole-word -no-match-path -no-diacritics -no-empty-search-help \
    -no-hide-empty-search-results -n 18446744073709551615 -timeout 1000";
/// Windows takes a command line of 32,767 units, with the program and the switches.
const MAX_QUERY_UNITS: usize = 30_000;
/// A real `es.ini` has about a kilobyte.
const MAX_SETTINGS_BYTES: u64 = 1 << 20;
/// The exit status for an Everything that is absent or still loading.
const NOT_FOUND: i32 = 8;

struct Es {
    program: PathBuf,
    instance: String,
}

/// The instance that es.exe's own settings name. No switch can override it with the unnamed
/// instance.
pub fn configured_instance(program: &Path, app_data: Option<&Path>) -> Option<String> {
    let personal = app_data.map(|folder| folder.join(r"voidtools\es\es.ini"));
    let mut files = personal.into_iter().chain([program.with_file_name("es.ini")]);
    let name = files.find_map(|file| {
        let mut settings = Vec::new();
        File::open(file).ok()?.take(MAX_SETTINGS_BYTES).read_to_end(&mut settings).ok()?;
        instance_in(&String::from_utf8_lossy(&settings)).map(str::to_owned)
    });
    name.filter(|name| !name.is_empty())
}

/// As es.exe reads it: the last value in the first section `[es]`, with nothing trimmed.
fn instance_in(settings: &str) -> Option<&str> {
    let opens = |line: &str| line.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("[es]"));
    let section = settings.lines().skip_while(|line| !opens(line)).skip(1);
    let section = section.take_while(|line| !line.starts_with('['));
    section.filter_map(|line| line.strip_prefix("instance=")).last()
}

/// es.exe, too, finds Everything only by its window.
pub fn open(
    program: &Path,
    window: Option<Window>,
    cancel: &CancelToken,
) -> Result<(Box<dyn Client>, EverythingStatus), Error> {
    // For a batch file, Windows would hand the query to a shell.
    if !program.extension().is_some_and(|end| end.eq_ignore_ascii_case("exe")) || !program.is_file()
    {
        return Err(cannot_start(program, "there is no such .exe file"));
    }
    let window = window.ok_or(EverythingError::NotRunning)?;
    let status = window.status(cancel)?;
    let es = Es { program: program.into(), instance: window.instance.unwrap_or_default() };
    Ok((Box::new(es), status))
}

impl Client for Es {
    fn query(
        &self,
        request: &Request,
        timeout: Duration,
        cancel: &CancelToken,
    ) -> Result<Reply, Error> {
        let Request { offset, max_results, fields, sort, .. } = *request;
        let run_query =
            |switches: &[&str]| self.run_query(switches, &request.text, timeout, cancel);
        let mut items = Vec::new();
        if max_results > 0 {
            let direction = if sort % 2 == 1 { "ascending" } else { "descending" };
            let order = format!("{}-{direction}", SORTS[(sort as usize - 1) / 2]);
            let (offset, max_results) = (offset.to_string(), max_results.to_string());
            let mut switches =
                vec!["-sort", &order, "-offset", &offset, "-max-results", &max_results];
            let columns = es_output::COLUMNS.iter().filter(|(bit, ..)| fields & bit != 0);
            switches.extend(columns.map(|(_, switch, _)| switch));
            items = es_output::items(&run_query(&switches)?)?;
        }
        // A listing has no total, but one that ends before its limit implies it.
        let listed = items.len() as u32;
        let total = if listed < max_results && (listed > 0 || offset == 0) {
            offset.saturating_add(listed)
        } else {
            es_output::count(&run_query(&["-offset", "0", "-get-result-count"])?)?
        };
        Ok(Reply { total, offset, fields, sort, items })
    }
}

impl Es {
    fn run_query(
        &self,
        switches: &[&str],
        text: &str,
        timeout: Duration,
        cancel: &CancelToken,
    ) -> Result<Vec<u8>, Error> {
        if text.encode_utf16().count() > MAX_QUERY_UNITS {
            return Err(EverythingError::TooLongForEs.into());
        }
        let mut command = Command::new(&self.program);
        command.env(REAL_ES_VARIABLE, "1").args(["-instance", &self.instance]);
        // es.exe takes the rest of the line as it is: no word in it is a switch.
        command.args(SETTINGS.split_whitespace()).args(switches).arg("-search*").raw_arg(text);
        self.run(&mut command, timeout, cancel)
    }

    /// Runs es.exe and returns its output.
    fn run(
        &self,
        command: &mut Command,
        timeout: Duration,
        cancel: &CancelToken,
    ) -> Result<Vec<u8>, Error> {
        let started = Instant::now();
        let spawned = Child::spawn(command, |stdout, whole| {
            let mut output = Vec::new();
            let _ = stdout.take(MAX_REPLY_BYTES as u64).read_to_end(&mut output);
            let _ = whole.send(output);
        });
        let mut child = spawned.map_err(|error| cannot_start(&self.program, error))?;
        let output = receive(&child.output, timeout, cancel)?.unwrap_or_default();
        if output.len() == MAX_REPLY_BYTES {
            return Err(malformed("it is too large"));
        }
        let code = loop {
            match child.process.try_wait() {
                Ok(Some(status)) => break status.code(),
                Ok(None) if started.elapsed() < timeout => cancel.check()?,
                _ => break None,
            }
            std::thread::sleep(POLL_INTERVAL / 20);
        };
        match code {
            Some(0) => Ok(output),
            Some(NOT_FOUND) => Err(EverythingError::StoppedOrLoading.into()),
            Some(4 | 6) => Err(cannot_start(&self.program, "it is too old")),
            Some(code) if code == i32::from(NOT_ES_STATUS) => {
                Err(cannot_start(&self.program, "it is everfind under that name"))
            }
            Some(code) => Err(EverythingError::EsStatus(code).into()),
            None => Err(EverythingError::EsHung.into()),
        }
    }
}

fn cannot_start(program: &Path, reason: impl std::fmt::Display) -> Error {
    EverythingError::EsUnusable(program.into(), reason.to_string()).into()
}
