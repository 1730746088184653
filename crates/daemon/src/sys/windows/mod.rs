//! The daemon on Windows: a named pipe that only its user may open, and a process detached from the
//! console and job of the client that starts it.
//!
//! Pipe names are shared by the whole machine, so anyone could take a predictable name. Each daemon
//! picks a random one and writes it to a file in the state folder, where Unix has the socket.

mod pipe;
mod user;
mod win32;

use std::io::{self, ErrorKind};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, mem, ptr, thread};

use parking_lot::Mutex;
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation, WAIT_OBJECT_0};
use windows_sys::Win32::System::JobObjects::{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    QueryInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS, PROCESS_SYNCHRONIZE,
    PROCESS_TERMINATE, TerminateProcess, WaitForSingleObject,
};

use super::exit_reason::ExitReason;
use super::rights::{Rights, Sandbox};
use super::token::is_fatal_job;
pub use pipe::Stream;
use user::{User, open_process};
use win32::{millis, succeeded};

/// The extension of the file that leads to a daemon.
pub const ENDPOINT_EXTENSION: &str = "pipe";
/// How often the daemon checks that the file with its pipe's name still exists.
const ENDPOINT_POLL_INTERVAL: Duration = Duration::from_secs(5);

/// Connects to this user's daemon. Reads give up after `timeout`.
///
/// Fails with `NotFound` when none listens.
pub fn connect(endpoint: &Path, timeout: Duration) -> io::Result<Stream> {
    let key = fs::read(endpoint)?;
    let key = str::from_utf8(&key).ok().and_then(|key| key.parse().ok());
    let stream = Stream::connect(&pipe_name(key.ok_or(ErrorKind::NotFound)?), timeout)?;
    ensure_same_user(stream.server()?)?;
    Ok(stream)
}

fn pipe_name(key: u64) -> String {
    format!(r"\\.\pipe\everfind-{key}")
}

/// The daemon's end of the pipe.
pub struct Listener {
    name_file: PipeNameFile,
    /// There is always an instance for the next client, so the name is never free to be taken.
    next: Mutex<Stream>,
}

impl Listener {
    /// Call this with the daemon's lock held: it replaces a dead daemon's file.
    pub fn bind(path: PathBuf) -> io::Result<Listener> {
        let key = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        let next = Mutex::new(Stream::listen(&pipe_name(key), User::own()?, true)?);
        let name_file = PipeNameFile { path, key };
        fs::write(&name_file.path, key.to_string())?;
        Ok(Listener { name_file, next })
    }

    /// The next client. Another user's is `PermissionDenied`.
    pub fn accept(&self) -> io::Result<Stream> {
        let mut next = self.next.lock();
        next.await_client()?;
        let next_instance = Stream::listen(&pipe_name(self.name_file.key), User::own()?, false)?;
        let stream = mem::replace(&mut *next, next_instance);
        // A client that has already gone cannot be asked who it was.
        let client = stream.client().and_then(ensure_same_user);
        client.map_err(|error| io::Error::new(ErrorKind::PermissionDenied, error))?;
        Ok(stream)
    }

    /// Calls `exit` when the daemon's file is deleted.
    pub fn watch(&self, exit: impl Fn(ExitReason) + Clone + Send + 'static) -> io::Result<()> {
        let name_file = self.name_file.clone();
        let watch = move || {
            while name_file.is_in_place() {
                thread::sleep(ENDPOINT_POLL_INTERVAL);
            }
            exit(ExitReason::EndpointRemoved);
        };
        thread::Builder::new().name("endpoint".into()).spawn(watch).map(drop)
    }

    /// Deletes the file, so that no new client finds this daemon.
    pub fn unpublish(&self) {
        if self.name_file.is_in_place() {
            let _ = fs::remove_file(&self.name_file.path);
        }
    }
}

/// The file from which clients read the pipe's name.
#[derive(Clone)]
struct PipeNameFile {
    path: PathBuf,
    key: u64,
}

impl PipeNameFile {
    /// A virus scanner may hold the file for a moment, which is no reason to exit.
    fn is_in_place(&self) -> bool {
        match fs::read(&self.path) {
            Ok(key) => key == self.key.to_string().as_bytes(),
            Err(error) => error.kind() != ErrorKind::NotFound,
        }
    }
}

fn ensure_same_user(process: u32) -> io::Result<()> {
    if User::of(process)? == *User::own()? {
        return Ok(());
    }
    let message = "the other end of the pipe is another user's, or only one end is elevated";
    Err(io::Error::new(ErrorKind::PermissionDenied, message))
}

/// Runs the command with no console, in a folder that nobody wants to delete, and if that is
/// allowed outside our job: agent hosts kill a server's whole job.
pub fn spawn_detached(mut command: Command) -> io::Result<()> {
    // A child gets every inheritable handle, and our parent may be waiting for these to close.
    for handle in
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
    {
        // SAFETY: this only clears a flag, and fails harmlessly if there is no such handle.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    let system_root = command.get_envs().find(|(name, _)| *name == "SystemRoot");
    if let Some(folder) = system_root.and_then(|(_, folder)| folder).map(PathBuf::from) {
        command.current_dir(folder);
    }
    let detached = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    let outside = command.creation_flags(detached | CREATE_BREAKAWAY_FROM_JOB).spawn();
    outside.or_else(|_| command.creation_flags(detached).spawn()).map(drop)
}

/// A process inherits no limits or masks here.
pub fn reset_inherited_limits() {}

/// What a token allows shows only when a folder is opened.
pub fn read_rights() -> Rights {
    let mut job = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&job) as u32);
    // SAFETY: at most `size` bytes are written. Outside a job the call fails, and leaves no limits.
    unsafe {
        QueryInformationJobObject(ptr::null_mut(), class, (&raw mut job).cast(), size, &mut 0)
    };
    let sandbox = is_fatal_job(job.BasicLimitInformation.LimitFlags).then_some(Sandbox::Job);
    Rights { sandboxes: sandbox.into_iter().collect(), ..Rights::default() }
}

/// Whether a daemon started from here would refuse the user's other programs.
pub fn would_shut_out_user() -> bool {
    User::own().is_ok_and(|own| User::of_desktop().is_some_and(|desktop| own.shuts_out(&desktop)))
}

/// A write past a quota is an ordinary error here.
pub fn ignore_file_size_signal() {}

/// The process at the other end of a connection.
pub struct Process(io::Result<OwnedHandle>);

impl Process {
    pub fn peer_of(stream: &Stream) -> Process {
        Process(
            stream
                .server()
                .and_then(|id| open_process(id, PROCESS_SYNCHRONIZE | PROCESS_TERMINATE)),
        )
    }

    /// A process with no console or window cannot be asked to exit.
    pub fn terminate(&self) -> io::Result<()> {
        self.kill()
    }

    pub fn kill(&self) -> io::Result<()> {
        let process =
            self.0.as_ref().map_err(|_| io::Error::other("its process cannot be opened"))?;
        // SAFETY: the handle is open.
        succeeded(unsafe { TerminateProcess(process.as_raw_handle(), 1) })
    }

    /// Says whether the process has exited within `time`, as far as can be told.
    pub fn wait(&self, time: Duration) -> bool {
        // SAFETY: the handle is open.
        let wait = |process: &OwnedHandle| unsafe {
            WaitForSingleObject(process.as_raw_handle(), millis(time))
        };
        self.0.as_ref().map_or(true, |process| wait(process) == WAIT_OBJECT_0)
    }
}
