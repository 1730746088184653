//! Asks by window messages: the query goes out as `WM_COPYDATA`, and the list comes back as one.
//!
//! Each query has a window of its own, since a second query from one window cancels the first, and
//! a worker thread that owns that window. A caller that stops waiting abandons its worker, so
//! neither a hang nor a late reply affects the next query. A worker that has finished creates its
//! next window, and returns to the pool.

use std::cell::RefCell;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};
use std::time::Duration;
use std::{io, ptr, slice, thread};

use everfind_query::{CancelToken, Error, EverythingError};
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::System::DataExchange::COPYDATASTRUCT;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    ChangeWindowMessageFilterEx, CreateWindowExW, DefWindowProcW, DestroyWindow, DispatchMessageW,
    HWND_MESSAGE, MSG, MSGFLT_ALLOW, MsgWaitForMultipleObjects, PM_REMOVE, PeekMessageW,
    QS_ALLINPUT, RegisterClassW, WM_COPYDATA, WNDCLASSW,
};
use windows_sys::w;

use super::process::Process;
use super::wait::{POLL_INTERVAL, receive};
use super::window::Window;
use crate::transport::codec;
use crate::transport::message::{Client, MAX_REPLY_BYTES, Reply, Request, malformed};

/// The kind of `WM_COPYDATA` that holds a QUERY2 in UTF-16.
const QUERY2: usize = 18;
/// A reply is copied onto the receiving thread's stack. This is only reserved.
const STACK_BYTES: usize = 64 << 20;
const MAX_IDLE_WORKERS: usize = 4;

static IDLE_WORKERS: Mutex<Vec<Sender<Job>>> = Mutex::new(Vec::new());
static OWN_INTEGRITY: LazyLock<Option<u32>> =
    LazyLock::new(|| Process::open(std::process::id())?.integrity());

pub struct NativeClient(pub Window);

struct Job {
    everything: Window,
    request: Request,
    timeout: Duration,
    result: Sender<Result<Vec<u8>, Error>>,
    /// Alive while the caller waits.
    caller: Weak<()>,
}

enum ReplySlot {
    Closed,
    Awaiting(u32),
    Filled(Result<Vec<u8>, Error>),
}

thread_local!(static REPLY_SLOT: RefCell<ReplySlot> = const { RefCell::new(ReplySlot::Closed) });

impl Client for NativeClient {
    fn query(
        &self,
        request: &Request,
        timeout: Duration,
        cancel: &CancelToken,
    ) -> Result<Reply, Error> {
        let idle = || IDLE_WORKERS.lock().unwrap_or_else(PoisonError::into_inner);
        let worker = idle().pop();
        let worker = worker.map_or_else(spawn_worker, Ok)?;
        let ((result, results), waiting) = (mpsc::channel(), Arc::new(()));
        let (everything, request, caller) =
            (self.0.clone(), request.clone(), Arc::downgrade(&waiting));
        let _ = worker.send(Job { everything, request, timeout, result, caller });

        let reply = receive(&results, timeout, cancel)?.ok_or(EverythingError::NoReplyWindow)??;
        if let mut idle = idle()
            && idle.len() < MAX_IDLE_WORKERS
        {
            idle.push(worker);
        }
        codec::decode_list(&reply)
    }
}

fn spawn_worker() -> Result<Sender<Job>, Error> {
    let (worker, jobs) = mpsc::channel::<Job>();
    let work = move || {
        let mut last_peer: Option<(Window, bool)> = None;
        // Windows destroys the last window when its thread ends.
        while let Some(window) = reply_window()
            && let Ok(job) = jobs.recv()
        {
            last_peer.take_if(|(known, _)| *known != job.everything);
            let everything = &job.everything;
            if let (_, true) =
                last_peer.get_or_insert_with(|| (everything.clone(), is_less_trusted(everything)))
            {
                // SAFETY: the window is this thread's, and the last argument may be null.
                unsafe {
                    ChangeWindowMessageFilterEx(window, WM_COPYDATA, MSGFLT_ALLOW, ptr::null_mut())
                };
            }
            let _ = job.result.send(job.run(window));
            // SAFETY: the window is this thread's.
            unsafe { DestroyWindow(window) };
        }
    };
    let spawned =
        thread::Builder::new().name("everything".into()).stack_size(STACK_BYTES).spawn(work);
    spawned.map_err(|error| Error::Thread(error.to_string()))?;
    Ok(worker)
}

impl Job {
    fn run(&self, window: HWND) -> Result<Vec<u8>, Error> {
        // A reply is known only by this number, so it must be one that nobody else can guess.
        let id = getrandom::u32().map_err(|error| EverythingError::Send(error.to_string()))?;
        let mut query = codec::encode_query(&self.request, window as usize as u32, id);
        let (size, bytes) = (query.len() as u32, query.as_mut_ptr().cast());
        let data = COPYDATASTRUCT { dwData: QUERY2, cbData: size, lpData: bytes };
        // The reply may arrive while the query is still being sent.
        REPLY_SLOT.set(ReplySlot::Awaiting(id));
        // SAFETY: `data` describes `query`, and both outlive the call.
        let sent = unsafe {
            self.everything.send(
                WM_COPYDATA,
                window as usize,
                &raw const data as isize,
                self.timeout,
            )
        };
        let send_error = io::Error::last_os_error();
        loop {
            if let ReplySlot::Filled(reply) = REPLY_SLOT.replace(ReplySlot::Awaiting(id)) {
                REPLY_SLOT.set(ReplySlot::Closed);
                return reply;
            }
            let error = match sent {
                _ if self.caller.strong_count() == 0 => return Err(Error::Cancelled),
                _ if !self.everything.exists() => EverythingError::Exited,
                None => EverythingError::Send(send_error.to_string()),
                Some(0) => EverythingError::Refused,
                Some(_) => {
                    pump();
                    continue;
                }
            };
            return Err(error.into());
        }
    }
}

/// Waits a moment for messages, and delivers them.
fn pump() {
    let mut message = MSG::default();
    // SAFETY: no handles are waited for, and `message` is writable.
    unsafe {
        MsgWaitForMultipleObjects(0, ptr::null(), 0, POLL_INTERVAL.as_millis() as u32, QS_ALLINPUT);
        while PeekMessageW(&mut message, ptr::null_mut(), 0, 0, PM_REMOVE) != 0 {
            DispatchMessageW(&message);
        }
    }
}

fn reply_window() -> Option<HWND> {
    let name = w!("everfind reply");
    let class =
        WNDCLASSW { lpfnWndProc: Some(on_message), lpszClassName: name, ..Default::default() };
    let none = ptr::null_mut();
    // SAFETY: the name is static and the procedure has the right type. Registering the class again
    // fails, and does no harm.
    let window = unsafe {
        RegisterClassW(&class);
        CreateWindowExW(0, name, name, 0, 0, 0, 0, 0, HWND_MESSAGE, none, none, ptr::null())
    };
    (!window.is_null()).then_some(window)
}

/// Windows drops messages from a less trusted process. That filter is lifted only if Everything is
/// less trusted than we are, as in an elevated shell.
fn is_less_trusted(everything: &Window) -> bool {
    let theirs = everything.owner().and_then(|owner| owner.integrity());
    matches!((theirs, *OWN_INTEGRITY), (Some(theirs), Some(ours)) if theirs < ours)
}

unsafe extern "system" fn on_message(
    window: HWND,
    message: u32,
    wparam: WPARAM,
    lparam: LPARAM,
) -> LRESULT {
    if message != WM_COPYDATA {
        // SAFETY: the arguments are passed on as they came.
        return unsafe { DefWindowProcW(window, message, wparam, lparam) };
    }
    // SAFETY: for this message, Windows passes null or a structure that lasts until we return.
    let Some(data) = (unsafe { (lparam as *const COPYDATASTRUCT).as_ref() }) else { return 0 };
    if !REPLY_SLOT
        .with_borrow(|slot| matches!(slot, ReplySlot::Awaiting(id) if *id as usize == data.dwData))
    {
        return 0;
    }
    REPLY_SLOT.set(ReplySlot::Filled(match data.cbData as usize {
        _ if data.lpData.is_null() => Ok(Vec::new()),
        size if size > MAX_REPLY_BYTES => Err(malformed("it is too large")),
        // SAFETY: Windows has copied `size` bytes there, and keeps them until we return.
        size => Ok(unsafe { slice::from_raw_parts(data.lpData.cast::<u8>(), size) }.to_vec()),
    }));
    1
}
