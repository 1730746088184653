//! Standard input that the runtime polls itself. Tokio's is read by another thread, which costs a
//! warm search about 17 µs; `relay.rs` has the measurement.

use std::io::{self, Stdin};
use std::os::fd::AsFd;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tokio::io::unix::AsyncFd;
use tokio::io::{AsyncRead, Interest, ReadBuf};

/// Pipes, sockets and terminals. The descriptor may be shared, so it is left in blocking mode.
pub struct Input(AsyncFd<Stdin>);

impl Input {
    /// Fails for input that cannot be waited on, such as a file.
    pub fn new() -> io::Result<Input> {
        // SAFETY: nothing in this process closes or replaces standard input.
        Ok(Input(unsafe { AsyncFd::register_with_interest(io::stdin(), Interest::READABLE) }?))
    }
}

impl AsyncRead for Input {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        loop {
            let mut readiness = ready!(self.0.poll_read_ready(context))?;
            if events(self.0.get_ref(), PollFlags::IN).is_empty() {
                readiness.clear_ready();
                continue;
            }
            let space = buffer.initialize_unfilled();
            let read =
                rustix::io::retry_on_intr(|| rustix::io::read(self.0.get_ref(), &mut *space))?;
            buffer.advance(read);
            return Poll::Ready(Ok(()));
        }
    }
}

/// Whether the reader of standard output has closed it.
pub fn output_is_closed() -> bool {
    events(io::stdout(), PollFlags::OUT).intersects(PollFlags::ERR | PollFlags::HUP)
}

fn events(descriptor: impl AsFd, wanted: PollFlags) -> PollFlags {
    let mut polled = [PollFd::new(&descriptor, wanted)];
    let _ = rustix::io::retry_on_intr(|| poll(&mut polled, Some(&Timespec::default())));
    polled[0].revents()
}
