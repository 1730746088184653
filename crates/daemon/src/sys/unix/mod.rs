//! The daemon on Linux and macOS: a socket in the state folder that only its user may use, and a
//! process that is detached from the client that starts it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::fd::RawFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::Duration;

use rustix::process::{self, Pid, Resource, Rlimit, Signal};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::exit_reason::ExitReason;
use super::rights::{Rights, Sandbox};

mod sockopt;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;

/// The extension of the file that leads to a daemon.
pub const ENDPOINT_EXTENSION: &str = "sock";

/// The resources that a daemon can run out of, each with the most that it could use.
const RESOURCES: [(Resource, u64); 6] = [
    (Resource::Nofile, 4096),
    (Resource::Nproc, 4096),
    (Resource::As, u64::MAX),
    (Resource::Data, u64::MAX),
    (Resource::Cpu, u64::MAX),
    (Resource::Fsize, u64::MAX),
];

/// A connection. A shared reference to it reads and writes.
pub type Stream = UnixStream;

/// Connects to this user's daemon. Reads and writes give up after `timeout`.
///
/// Fails with `NotFound` or `ConnectionRefused` when none listens.
pub fn connect(endpoint: &Path, timeout: Duration) -> io::Result<Stream> {
    let stream = by_short_path(endpoint, |path| system::connect(path, timeout))?;
    ensure_same_user(&stream)?;
    stream.set_read_timeout(Some(timeout))?;
    stream.set_write_timeout(Some(timeout))?;
    Ok(stream)
}

/// The daemon's end of the socket.
pub struct Listener {
    socket: UnixListener,
    file: SocketFile,
}

impl Listener {
    /// Call this with the daemon's lock held: it replaces a dead daemon's socket.
    pub fn bind(path: PathBuf) -> io::Result<Listener> {
        let _ = fs::remove_file(&path);
        let socket = by_short_path(&path, |path| UnixListener::bind(path))?;
        let inode = path.symlink_metadata()?.ino();
        Ok(Listener { socket, file: SocketFile { path, inode } })
    }

    /// The next client. Another user's is `PermissionDenied`.
    pub fn accept(&self) -> io::Result<Stream> {
        let (stream, _) = self.socket.accept()?;
        ensure_same_user(&stream)?;
        Ok(stream)
    }

    /// Calls `exit` when the system asks the daemon to exit, or its socket is deleted.
    pub fn watch(&self, exit: impl Fn(ExitReason) + Clone + Send + 'static) -> io::Result<()> {
        let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGINT, SIGHUP])?;
        let on_signal = exit.clone();
        let thread = |name: &str| thread::Builder::new().name(name.into());
        thread("signals")
            .spawn(move || signals.forever().for_each(|_| on_signal(ExitReason::Requested)))?;

        let file = self.file.clone();
        thread("endpoint").spawn(move || {
            let watch = system::RemovalWatch::new(file.path.parent().unwrap_or(&file.path));
            while file.is_in_place() {
                if watch.as_ref().is_none_or(|watch| watch.wait().is_err()) {
                    thread::sleep(Duration::from_secs(60));
                }
            }
            exit(ExitReason::EndpointRemoved);
        })?;
        Ok(())
    }

    /// Deletes the socket, so that no new client finds this daemon.
    pub fn unpublish(&self) {
        if self.file.is_in_place() {
            let _ = fs::remove_file(&self.file.path);
        }
    }
}

/// The bound socket keeps its inode alive, so no later daemon's socket can have the same number.
#[derive(Clone)]
struct SocketFile {
    path: PathBuf,
    inode: u64,
}

impl SocketFile {
    fn is_in_place(&self) -> bool {
        self.path.symlink_metadata().is_ok_and(|file| file.ino() == self.inode)
    }
}

/// A socket's address holds about a hundred bytes; a longer path goes through its open folder.
fn by_short_path<T>(path: &Path, act: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    match (SocketAddr::from_pathname(path), path.parent().zip(path.file_name())) {
        (Err(_), Some((folder, name))) => {
            let folder = File::open(folder)?;
            act(&system::path_of(&folder)?.join(name))
        }
        _ => act(path),
    }
}

fn ensure_same_user(stream: &Stream) -> io::Result<()> {
    match system::peer(stream)?.0 {
        user if user == process::geteuid().as_raw() => Ok(()),
        user => {
            let message = format!("the other end of the socket belongs to user {user}");
            Err(io::Error::new(ErrorKind::PermissionDenied, message))
        }
    }
}

/// Runs the command in `/`, in a session of its own, and not as a child of this process: agent
/// hosts kill a server's whole process tree, and a long-lived server would collect zombies.
pub fn spawn_detached(mut command: Command) -> io::Result<()> {
    // Descriptors that our parent left open, such as a pipe that it reads until we exit.
    let listed = fs::read_dir("/dev/fd").or_else(|_| fs::read_dir("/proc/self/fd"))?;
    let inherited: Vec<RawFd> = listed
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .filter(|&descriptor| descriptor > 2)
        .collect();
    let detach = move || {
        process::setsid()?;
        for &descriptor in &inherited {
            // SAFETY: this only sets a flag, and fails harmlessly if the descriptor is closed.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
        // SAFETY: this process has one thread, and parent and child both go straight on to exec or
        // exit.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => Ok(()),
            // SAFETY: `_exit` runs nothing of the parent's.
            _ => unsafe { libc::_exit(0) },
        }
    };
    // The program may have been started under one of its other command names.
    command.arg0("everfind").current_dir("/");
    // SAFETY: `detach` allocates nothing and makes only async-signal-safe calls.
    unsafe { command.pre_exec(detach) }.spawn()?.wait().map(drop)
}

/// Resets the umask and raises the soft limits that the daemon may have inherited from a shell.
pub fn reset_inherited_limits() {
    process::umask(rustix::fs::Mode::from_raw_mode(0o077));
    for (resource, _) in RESOURCES {
        let limit = process::getrlimit(resource);
        let _ = process::setrlimit(resource, Rlimit { current: limit.maximum, ..limit });
    }
}

pub fn read_rights() -> Rights {
    let groups = process::getgroups().unwrap_or_default().into_iter().chain([process::getegid()]);
    let limit =
        |(resource, enough)| process::getrlimit(resource).maximum.unwrap_or(enough).min(enough);
    let mut rights = Rights {
        groups: groups.map(|group| group.as_raw()).collect(),
        limits: RESOURCES.map(limit).into(),
        niceness: process::getpriority_process(None).unwrap_or_default(),
        ..system::rights()
    };
    rights.sandboxes.extend(File::open("/").is_err().then_some(Sandbox::Filesystem));
    rights
}

/// Makes a write past the file size limit fail, as on a full disk, instead of killing the process.
///
/// It changes the whole process, so only a program's `main` should call it.
pub fn ignore_file_size_signal() {
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// The process at the other end of a connection. It is unknown across process namespaces.
pub struct Process(Option<(Pid, Option<system::ExitWatch>)>);

impl Process {
    pub fn peer_of(stream: &Stream) -> Process {
        let pid = system::peer(stream).ok().and_then(|(_, pid)| Pid::from_raw(pid));
        Process(pid.map(|pid| (pid, system::ExitWatch::new(pid))))
    }

    /// Has a daemon save and exit.
    pub fn terminate(&self) -> io::Result<()> {
        self.signal(Signal::TERM)
    }

    pub fn kill(&self) -> io::Result<()> {
        self.signal(Signal::KILL)
    }

    fn signal(&self, signal: Signal) -> io::Result<()> {
        let (pid, _) =
            self.0.as_ref().ok_or(io::Error::other("its process is in another namespace"))?;
        Ok(process::kill_process(*pid, signal)?)
    }

    /// Says whether the process has exited within `time`, as far as can be told.
    pub fn wait(&self, time: Duration) -> bool {
        match &self.0 {
            Some((_, Some(exit))) => exit.wait(time),
            _ => true,
        }
    }
}
