//! Why a request has no answer.

use everfind_query::Error;
use everfind_query::language::QueryError;

use crate::escape::printable;

/// A refusal or a fault. Its text names the cause and the way out, and is safe to show.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The query has a slip.
    #[error("{}", line(&.0.to_string()))]
    Query(QueryError),
    /// The scope is no folder that can be searched.
    #[error("{}", line(.0))]
    Scope(String),
    /// Everything_Mew's guard refuses the query.
    #[error("{}", line(.0))]
    TooBroad(String),
    /// The policy forbids the request.
    #[error("{}", line(.0))]
    Denied(String),
    /// `config.toml` or an environment variable is wrong.
    #[error("{}", line(.0))]
    Configuration(String),
    /// The backend has no answer.
    #[error("{}", line(&.0.to_string()))]
    Backend(Error),
}

impl Failure {
    /// The `error.code` of JSON answers.
    pub fn code(&self) -> &'static str {
        match self {
            Failure::Denied(_) => "denied",
            Failure::Configuration(_) => "configuration_error",
            Failure::Backend(error) if error.kind() == everfind_query::ErrorKind::Unavailable => {
                "backend_unavailable"
            }
            _ => "query_failed",
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Backend(error)
    }
}

impl From<QueryError> for Failure {
    fn from(error: QueryError) -> Failure {
        Failure::Query(error)
    }
}

fn line(text: &str) -> String {
    printable(text.as_bytes()).into_owned()
}
