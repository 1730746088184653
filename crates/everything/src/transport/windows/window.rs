//! Everything's IPC window, which receives queries.

use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use everfind_query::{CancelToken, Error, EverythingError, RawPath};
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    FindWindowW, GetWindowThreadProcessId, IsWindow, SMTO_ERRORONEXIT, SendMessageTimeoutW, WM_USER,
};

use super::process::Process;
use crate::EverythingStatus;

const CLASS: &str = "EVERYTHING_TASKBAR_NOTIFICATION";
/// How long Everything may take to report its status.
const STATUS_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a window's version and fast sorts are remembered.
const STATUS_TTL: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// Kept as a number, so that it can be sent between threads.
    handle: usize,
    pub instance: Option<String>,
}

impl Window {
    pub fn find(instance: Option<&str>) -> Option<Window> {
        let class = instance.map_or_else(|| CLASS.to_owned(), |name| format!("{CLASS}_({name})"));
        let class: Vec<u16> = class.encode_utf16().chain([0]).collect();
        // SAFETY: the class ends in a zero, and the title may be null.
        let handle = unsafe { FindWindowW(class.as_ptr(), ptr::null()) } as usize;
        (handle != 0).then(|| Window { handle, instance: instance.map(str::to_owned) })
    }

    /// Any program can give a window Everything's class, and would then read queries and
    /// write answers.
    pub fn ensure_owned_by(&self, owners: &[PathBuf]) -> Result<(), Error> {
        let program = self.owner().and_then(|owner| owner.program());
        if program.as_ref().is_some_and(|found| owners.iter().any(|owner| is_same(owner, found))) {
            return Ok(());
        }
        if !self.exists() {
            return Err(EverythingError::NotRunning.into());
        }
        let found = program.as_deref().map(RawPath::from);
        let expected = owners.first().map(|path| path.as_path().into());
        Err(EverythingError::Untrusted { found, expected }.into())
    }

    pub fn owner(&self) -> Option<Process> {
        let mut id = 0;
        // SAFETY: `id` is writable; a stale handle leaves it 0.
        unsafe { GetWindowThreadProcessId(self.handle as HWND, &mut id) };
        Process::open(id)
    }

    pub fn exists(&self) -> bool {
        // SAFETY: any value may be tested.
        unsafe { IsWindow(self.handle as HWND) != 0 }
    }

    /// Only the state of the database is asked each time: a message costs as much as a small query.
    pub fn status(&self, cancel: &CancelToken) -> Result<EverythingStatus, Error> {
        static LAST: Mutex<Option<(usize, Instant, [u32; 9])>> = Mutex::new(None);
        let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
        let known =
            last().filter(|(handle, at, _)| *handle == self.handle && at.elapsed() < STATUS_TTL);
        let (_, at, mut answers) = known.unwrap_or((self.handle, Instant::now(), [0; 9]));
        for (answer, question) in answers.iter_mut().zip(EverythingStatus::REQUESTS) {
            if known.is_none() || question == EverythingStatus::IS_LOADED {
                *answer = self.ask(question, cancel)?;
            }
        }
        *last() = Some((self.handle, at, answers));
        Ok(EverythingStatus::from_replies(answers))
    }

    fn ask(&self, (question, subject): (usize, isize), cancel: &CancelToken) -> Result<u32, Error> {
        let timeout = cancel.within(STATUS_TIMEOUT).remaining().unwrap_or(STATUS_TIMEOUT);
        // SAFETY: both arguments of this message are plain numbers.
        let answer = unsafe { self.send(WM_USER, question, subject, timeout) };
        cancel.check()?;
        answer.map(|answer| answer as u32).ok_or(EverythingError::Unresponsive.into())
    }

    /// The result of the message, unless the window is gone or takes too long.
    ///
    /// # Safety
    /// `lparam` must be what Windows expects for `message`.
    pub unsafe fn send(
        &self,
        message: u32,
        wparam: usize,
        lparam: isize,
        timeout: Duration,
    ) -> Option<usize> {
        // To Windows, zero is no limit.
        let millis =
            u32::try_from(timeout.as_millis() + 1).unwrap_or(u32::MAX).min(i32::MAX as u32);
        let (handle, mut result) = (self.handle as HWND, 0);
        // SAFETY: `result` is writable, and the caller vouches for the arguments.
        let sent = unsafe {
            SendMessageTimeoutW(
                handle,
                message,
                wparam,
                lparam,
                SMTO_ERRORONEXIT,
                millis,
                &mut result,
            )
        };
        (sent != 0).then_some(result)
    }
}

fn is_same(a: &Path, b: &Path) -> bool {
    let plain = |path: &Path| path.to_string_lossy().replace('/', r"\").to_lowercase();
    // A short name or a junction, as package managers make, is another spelling of the same file.
    plain(a) == plain(b) || matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}
