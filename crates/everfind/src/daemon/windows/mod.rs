//! The daemon on Windows: a named pipe that only its user may open, and a process apart from its
//! starter's console and job.
//!
//! Pipe names are shared by the whole machine, so anyone could take a name that can be foreseen.
//! Each daemon picks a random one and leaves it in a file in its home, where Unix has the socket.

mod pipe;
mod user;

use std::io::{self, ErrorKind};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use std::{env, fs, mem, thread};

use parking_lot::Mutex;
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation, WAIT_OBJECT_0};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS, PROCESS_SYNCHRONIZE,
    PROCESS_TERMINATE, TerminateProcess, WaitForSingleObject,
};

use super::rights::Rights;
use super::server::Reason;
use super::{file_of, own_file};
use crate::home::Home;
pub use pipe::Stream;
use user::{User, open_process};

/// The extension of the file that leads to a daemon.
pub const ENDPOINT: &str = "pipe";
/// How often the daemon looks whether its home is still there.
const HOME_CHECK: Duration = Duration::from_secs(5);

/// Connects to this user's daemon. Reads give up after `timeout`.
///
/// Fails with `NotFound` when none listens.
pub fn connect(home: &Home, version: u32, timeout: Duration) -> io::Result<Stream> {
    let key = fs::read(file_of(home, version, ENDPOINT))?;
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
    signpost: Signpost,
    /// There is always an instance for the next client, so the name is never free to be taken.
    next: Mutex<Stream>,
}

impl Listener {
    /// Call this with the daemon's lock held: it replaces a dead daemon's file.
    pub fn bind(home: &Home) -> io::Result<Listener> {
        let key = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        let next = Mutex::new(Stream::listen(&pipe_name(key), User::own()?, true)?);
        let signpost = Signpost { path: own_file(home, ENDPOINT), key };
        fs::write(&signpost.path, key.to_string())?;
        Ok(Listener { signpost, next })
    }

    /// The next client. Another user's is `PermissionDenied`.
    pub fn accept(&self) -> io::Result<Stream> {
        let mut next = self.next.lock();
        next.await_client()?;
        let successor = Stream::listen(&pipe_name(self.signpost.key), User::own()?, false)?;
        let stream = mem::replace(&mut *next, successor);
        // A client that has already gone cannot be asked who it was.
        let client = stream.client().and_then(ensure_same_user);
        client.map_err(|error| io::Error::new(ErrorKind::PermissionDenied, error))?;
        Ok(stream)
    }

    /// Calls `leave` when the daemon's file is taken away.
    pub fn watch(&self, leave: impl Fn(Reason) + Clone + Send + 'static) -> io::Result<()> {
        let signpost = self.signpost.clone();
        let watch = move || {
            while signpost.is_in_place() {
                thread::sleep(HOME_CHECK);
            }
            leave(Reason::Homeless);
        };
        thread::Builder::new().name("home".into()).spawn(watch).map(drop)
    }

    /// Lets no new client find this daemon.
    pub fn withdraw(&self) {
        if self.signpost.is_in_place() {
            let _ = fs::remove_file(&self.signpost.path);
        }
    }
}

/// The file that leads to the pipe.
#[derive(Clone)]
struct Signpost {
    path: PathBuf,
    key: u64,
}

impl Signpost {
    /// A virus scanner may hold the file for a moment, which is no reason to leave.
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
    let whose = "the other end of the pipe is another user's, or only one end is elevated";
    Err(io::Error::new(ErrorKind::PermissionDenied, whose))
}

/// Runs the command with no console, in a folder that nobody wants to delete, and if that is
/// allowed outside our job: hosts end a server's whole job.
pub fn spawn_detached(mut command: Command) -> io::Result<()> {
    // A child gets every inheritable handle, and our parent may be waiting for these to close.
    for handle in
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
    {
        // SAFETY: this only clears a flag, and fails harmlessly if there is no such handle.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    if let Some(windows) = env::var_os("SystemRoot") {
        command.env("SystemRoot", &windows).current_dir(windows);
    }
    let apart = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    let outside = command.creation_flags(apart | CREATE_BREAKAWAY_FROM_JOB).spawn();
    outside.or_else(|_| command.creation_flags(apart).spawn()).map(drop)
}

/// A process inherits no limits or masks here.
pub fn prepare_daemon() {}

/// What a token allows shows only when a folder is opened.
pub fn rights() -> Rights {
    Rights::default()
}

/// A write past a quota is an ordinary error here.
pub fn prepare_saving() {}

/// The process at the other end of a connection.
pub struct Process(io::Result<OwnedHandle>);

impl Process {
    pub fn behind(stream: &Stream) -> Process {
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
            self.0.as_ref().map_err(|_| io::Error::other("its process is out of reach"))?;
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

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// The largest value means for ever.
fn millis(time: Duration) -> u32 {
    time.as_millis().try_into().unwrap_or(u32::MAX)
}

fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}
