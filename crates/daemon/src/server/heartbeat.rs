//! Tells a client that its call is still running, and cancels the call if the client has gone.

use std::io::{self, Write};
use std::mem;

use everfind_query::CancelToken;
use parking_lot::{Condvar, Mutex};

use crate::protocol::{HEARTBEAT_INTERVAL, Reply, frame};
use crate::sys::Stream;

#[derive(Default)]
pub struct Heartbeat {
    /// Held for every write to the stream, so that frames do not interleave.
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    call: Option<CancelToken>,
    /// The thread parks after an interval with no call. During a run of quick calls it stays awake,
    /// so they do not pay for waking it.
    parked: bool,
    saw_call: bool,
    closed: bool,
}

impl Heartbeat {
    /// Sends heartbeats during calls, until [`Heartbeat::close`].
    pub fn run(&self, stream: &Stream) {
        let mut state = self.state.lock();
        while !state.closed {
            self.changed.wait_for(&mut state, HEARTBEAT_INTERVAL);
            if let Some(call) = &state.call {
                if frame::send(stream, &Reply::Heartbeat).is_err() {
                    return call.cancel();
                }
            } else if !mem::take(&mut state.saw_call) {
                state.parked = true;
                self.changed.wait_while(&mut state, |state| state.parked && !state.closed);
            }
        }
    }

    pub fn begin_call(&self, call: CancelToken) {
        let mut state = self.state.lock();
        (state.call, state.saw_call) = (Some(call), true);
        if mem::take(&mut state.parked) {
            self.changed.notify_one();
        }
    }

    pub fn end_call(&self) {
        self.state.lock().call = None;
    }

    /// Writes frames with no heartbeat in the middle of them.
    pub fn write_exclusively(&self, mut stream: &Stream, frames: &[u8]) -> io::Result<()> {
        let _guard = self.state.lock();
        stream.write_all(frames)
    }

    pub fn close(&self) {
        self.state.lock().closed = true;
        self.changed.notify_one();
    }
}
