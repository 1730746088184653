//! The daemon on Linux and macOS: a socket in its home that only its user may use, and a process
//! that keeps nothing of its starter's.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::Duration;

use rustix::process::{self, Pid, Resource, Rlimit, Signal};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::rights::{Rights, Sandbox};
use super::server::Reason;
use super::{file_of, own_file};
use crate::home::Home;

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;

/// The extension of the file that leads to a daemon.
pub const ENDPOINT: &str = "sock";

/// The resources that a daemon can run out of, each with a limit past which more is of no use.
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
pub fn connect(home: &Home, version: u32, timeout: Duration) -> io::Result<Stream> {
    let stream =
        by_short_path(&file_of(home, version, ENDPOINT), |path| system::connect(path, timeout))?;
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
    pub fn bind(home: &Home) -> io::Result<Listener> {
        let path = own_file(home, ENDPOINT);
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

    /// Calls `leave` when the system asks the daemon to end, or its socket is taken away.
    pub fn watch(&self, leave: impl Fn(Reason) + Clone + Send + 'static) -> io::Result<()> {
        let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGINT, SIGHUP])?;
        let on_signal = leave.clone();
        let thread = |name: &str| thread::Builder::new().name(name.into());
        thread("signals")
            .spawn(move || signals.forever().for_each(|_| on_signal(Reason::Asked)))?;

        let file = self.file.clone();
        thread("home").spawn(move || {
            let watch = system::RemovalWatch::new(file.path.parent().unwrap_or(&file.path));
            while file.is_in_place() {
                if watch.as_ref().is_none_or(|watch| watch.wait().is_err()) {
                    thread::sleep(Duration::from_secs(60));
                }
            }
            leave(Reason::Homeless);
        })?;
        Ok(())
    }

    /// Lets no new client find this daemon.
    pub fn withdraw(&self) {
        if self.file.is_in_place() {
            let _ = fs::remove_file(&self.file.path);
        }
    }
}

/// The bound socket keeps its inode alive, so no successor's file can have the same number.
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
            let whose = format!("the other end of the socket belongs to user {user}");
            Err(io::Error::new(ErrorKind::PermissionDenied, whose))
        }
    }
}

/// Runs the command in `/`, in a session of its own, and as no child of this process: hosts kill a
/// server's whole process tree, and a server that lives on would collect zombies.
pub fn spawn_detached(mut command: Command) -> io::Result<()> {
    // What our own parent left open, such as the pipe on which it waits for our end.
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
        // SAFETY: this process has one thread, and both halves go straight on to exec or exit.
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

/// Undoes what the daemon may have inherited from a shell.
pub fn prepare_daemon() {
    process::umask(rustix::fs::Mode::from_raw_mode(0o077));
    for (resource, _) in RESOURCES {
        let limit = process::getrlimit(resource);
        let _ = process::setrlimit(resource, Rlimit { current: limit.maximum, ..limit });
    }
}

/// The rights that a daemon started by this process would have.
pub fn rights() -> Rights {
    let groups = process::getgroups().unwrap_or_default().into_iter().chain([process::getegid()]);
    let limit =
        |(resource, enough)| process::getrlimit(resource).maximum.unwrap_or(enough).min(enough);
    let mut rights = Rights {
        groups: groups.map(|group| group.as_raw()).collect(),
        limits: RESOURCES.map(limit).into(),
        niceness: process::getpriority_process(None).unwrap_or_default(),
        ..system::rights()
    };
    rights.sandboxes.extend(File::open("/").is_err().then_some(Sandbox::Folders));
    rights
}

/// Makes a limit on file size an error to a write, as a full disk is, and not the process's end.
pub fn prepare_saving() {
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// The process at the other end of a connection. It is unknown across process namespaces.
pub struct Process(Option<(Pid, Option<system::ExitWatch>)>);

impl Process {
    pub fn behind(stream: &Stream) -> Process {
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
        let (pid, _) = self.0.as_ref().ok_or(io::Error::other("its process is out of reach"))?;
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

/// Reads a socket option of type `T`, for which all zeroes and any bytes must be valid.
fn socket_option<T: Copy>(stream: &Stream, level: i32, name: i32, mut value: T) -> io::Result<T> {
    let mut length = size_of::<T>() as libc::socklen_t;
    let place = (&raw mut value).cast();
    // SAFETY: the kernel writes at most `length` bytes at `place`.
    match unsafe { libc::getsockopt(stream.as_raw_fd(), level, name, place, &mut length) } {
        0 => Ok(value),
        _ => Err(io::Error::last_os_error()),
    }
}
