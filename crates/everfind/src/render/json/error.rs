//! An error in JSON: `{"error": {"code", "message"}}`.

use everfind_core::escape::printable;
use everfind_core::{Error, ErrorKind};
use serde::Serialize;

/// The value of `error`.
#[derive(Clone, Debug, Serialize)]
pub struct ErrorObject {
    pub code: &'static str,
    /// Safe to show.
    pub message: String,
}

impl ErrorObject {
    pub fn new(code: &'static str, message: &str) -> ErrorObject {
        ErrorObject { code, message: printable(message.as_bytes()).into_owned() }
    }

    pub fn is_denied(&self) -> bool {
        self.code == "denied"
    }
}

impl From<Error> for ErrorObject {
    fn from(error: Error) -> ErrorObject {
        let code = match error.kind() {
            ErrorKind::Denied => "denied",
            ErrorKind::Configuration => "configuration_error",
            ErrorKind::Unavailable => "backend_unavailable",
            _ => "query_failed",
        };
        ErrorObject::new(code, &error.to_string())
    }
}
