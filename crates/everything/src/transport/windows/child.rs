//! A child process that is killed when it is no longer needed.

use std::io;
use std::os::windows::process::CommandExt;
use std::process::{self, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

/// Killed when it is dropped.
pub struct Child {
    pub process: process::Child,
    /// The output, from the reading thread. Unlike a pipe, a channel can be read with a timeout.
    pub output: Receiver<Vec<u8>>,
}

impl Child {
    /// Starts the program, with no shell, and a thread on which `read` takes its output.
    pub fn spawn(
        command: &mut Command,
        read: fn(ChildStdout, Sender<Vec<u8>>),
    ) -> io::Result<Child> {
        // With a console of its own, es.exe cannot change the code page of the user's.
        command.creation_flags(CREATE_NO_WINDOW);
        let process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (sender, output) = mpsc::channel();
        let mut child = Child { process, output };
        let stdout = child.process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        thread::Builder::new().spawn(move || read(stdout, sender))?;
        Ok(child)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if self.process.kill().is_ok() {
            let _ = self.process.wait();
        }
    }
}
