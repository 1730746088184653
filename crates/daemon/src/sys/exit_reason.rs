//! Why the daemon exits.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitReason {
    /// By a client or a signal.
    Requested,
    Idle,
    /// Its socket was deleted, so no client can find it.
    EndpointRemoved,
}
