//! One end of a named pipe. Its I/O is overlapped, so that a read can time out, and a write need
//! not wait for another thread's read.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr;
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{
    ERROR_IO_PENDING, ERROR_NO_DATA, ERROR_OPERATION_ABORTED, ERROR_PIPE_BUSY,
    ERROR_PIPE_CONNECTED, HANDLE, INVALID_HANDLE_VALUE, LocalFree, WAIT_OBJECT_0,
};
use windows_sys::Win32::Security::Authorization::{
    ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::SECURITY_ATTRIBUTES;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, PIPE_ACCESS_DUPLEX, ReadFile,
    SECURITY_IDENTIFICATION, WriteFile,
};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::{
    ConnectNamedPipe, CreateNamedPipeW, GetNamedPipeClientProcessId, GetNamedPipeServerProcessId,
    PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES, WaitNamedPipeW,
};
use windows_sys::Win32::System::Threading::{CreateEventW, WaitForSingleObject};

use super::user::User;
use super::win32::{millis, succeeded, wide};

/// The buffer in each direction. A batch of rows fits in it.
const BUFFER_BYTES: u32 = 128 << 10;
/// How long a client waits for its turn to connect, or for the daemon to take a long request.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

/// A connection. A shared reference to it reads and writes.
pub struct Stream {
    pipe: OwnedHandle,
    /// For a read and for a write.
    timeouts: [Duration; 2],
}

impl Stream {
    pub(super) fn connect(name: &str, timeout: Duration) -> io::Result<Stream> {
        let mut options = File::options();
        options.read(true).write(true).custom_flags(FILE_FLAG_OVERLAPPED);
        // Whoever listens may learn who we are, but not act as us.
        options.security_qos_flags(SECURITY_IDENTIFICATION);
        let started = Instant::now();
        loop {
            match options.open(name) {
                Err(error) if is(&error, ERROR_PIPE_BUSY) && started.elapsed() < BUSY_TIMEOUT => {
                    // SAFETY: the name ends in a zero.
                    unsafe { WaitNamedPipeW(wide(name).as_ptr(), millis(timeout)) };
                }
                opened => {
                    return Ok(Stream { pipe: opened?.into(), timeouts: [timeout, BUSY_TIMEOUT] });
                }
            }
        }
    }

    /// A new instance of the pipe, which only `user` can open, and only from this machine.
    pub(super) fn listen(name: &str, user: &User, is_first: bool) -> io::Result<Stream> {
        let first = if is_first { FILE_FLAG_FIRST_PIPE_INSTANCE } else { 0 };
        let mode = PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | first;
        let length = size_of::<SECURITY_ATTRIBUTES>() as u32;
        let mut security = SECURITY_ATTRIBUTES { nLength: length, ..Default::default() };
        // SAFETY: both texts end in a zero. The descriptor is made, used and freed here, and a
        // valid handle is one that nobody else has.
        unsafe {
            succeeded(ConvertStringSecurityDescriptorToSecurityDescriptorW(
                wide(&user.exclusive_access()).as_ptr(),
                SDDL_REVISION_1,
                &mut security.lpSecurityDescriptor,
                ptr::null_mut(),
            ))?;
            let (name, kind, max_instances) =
                (wide(name), PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES);
            let pipe = CreateNamedPipeW(
                name.as_ptr(),
                mode,
                kind,
                max_instances,
                BUFFER_BYTES,
                BUFFER_BYTES,
                0,
                &security,
            );
            let created = succeeded((pipe != INVALID_HANDLE_VALUE).into());
            LocalFree(security.lpSecurityDescriptor);
            created.map(|()| Stream {
                pipe: OwnedHandle::from_raw_handle(pipe),
                timeouts: [Duration::MAX; 2],
            })
        }
    }

    pub(super) fn await_client(&self) -> io::Result<()> {
        // SAFETY: `run_overlapped` keeps the structure until the operation has ended.
        let connect = |pipe, overlapped| unsafe { ConnectNamedPipe(pipe, overlapped) };
        match self.run_overlapped(Duration::MAX, connect) {
            // The client connected before this call, and may even have gone.
            Err(error) if is(&error, ERROR_PIPE_CONNECTED) || is(&error, ERROR_NO_DATA) => Ok(()),
            other => other.map(drop),
        }
    }

    /// The id of the process that listens.
    pub(super) fn server(&self) -> io::Result<u32> {
        let mut id = 0;
        // SAFETY: the handle is open and `id` is writable.
        succeeded(unsafe { GetNamedPipeServerProcessId(self.pipe.as_raw_handle(), &mut id) })
            .map(|()| id)
    }

    /// The id of the process that connected.
    pub(super) fn client(&self) -> io::Result<u32> {
        let mut id = 0;
        // SAFETY: the handle is open and `id` is writable.
        succeeded(unsafe { GetNamedPipeClientProcessId(self.pipe.as_raw_handle(), &mut id) })
            .map(|()| id)
    }

    /// Starts an operation, and returns only once it has ended or has been cancelled.
    fn run_overlapped(
        &self,
        timeout: Duration,
        start: impl FnOnce(HANDLE, *mut OVERLAPPED) -> i32,
    ) -> io::Result<usize> {
        // SAFETY: the event has no name or attributes, and if it is made, nobody else has it.
        let event = unsafe {
            let event = CreateEventW(ptr::null(), 1, 0, ptr::null());
            succeeded((!event.is_null()).into()).map(|()| OwnedHandle::from_raw_handle(event))?
        };
        let mut state = OVERLAPPED { hEvent: event.as_raw_handle(), ..Default::default() };
        let (pipe, overlapped, mut bytes) = (self.pipe.as_raw_handle(), &raw mut state, 0);
        let is_pending = match succeeded(start(pipe, overlapped)) {
            Err(error) if !is(&error, ERROR_IO_PENDING) => return Err(error),
            started => started.is_err(),
        };
        // SAFETY: the handles are open, and the last call waits until Windows is done with `state`.
        let ended = unsafe {
            if is_pending
                && WaitForSingleObject(event.as_raw_handle(), millis(timeout)) != WAIT_OBJECT_0
            {
                CancelIoEx(pipe, overlapped);
            }
            succeeded(GetOverlappedResult(pipe, overlapped, &mut bytes, 1))
        };
        match ended {
            Err(error) if is(&error, ERROR_OPERATION_ABORTED) => Err(ErrorKind::TimedOut.into()),
            ended => ended.map(|()| bytes as usize),
        }
    }
}

impl Read for &Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (place, size) = (buffer.as_mut_ptr(), buffer.len().min(BUFFER_BYTES as usize) as u32);
        // SAFETY: `buffer` has `size` bytes, and outlives the operation.
        let read =
            |pipe, overlapped| unsafe { ReadFile(pipe, place, size, ptr::null_mut(), overlapped) };
        match self.run_overlapped(self.timeouts[0], read) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(0),
            read => read,
        }
    }
}

impl Write for &Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (place, size) = (bytes.as_ptr(), bytes.len().min(BUFFER_BYTES as usize) as u32);
        // SAFETY: `bytes` has `size` bytes, and outlives the operation.
        let write =
            |pipe, overlapped| unsafe { WriteFile(pipe, place, size, ptr::null_mut(), overlapped) };
        // How much of a cancelled write was read is unknown, so it must not be tried again.
        self.run_overlapped(self.timeouts[1], write).map_err(|error| match error.kind() {
            ErrorKind::TimedOut => ErrorKind::BrokenPipe.into(),
            _ => error,
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn is(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code as i32)
}
