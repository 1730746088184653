//! Where an answer ended, and its spelling.
//!
//! A cursor holds only instants at which its caller asked, and a count of the items that the caller
//! was shown. So it tells nothing of denied paths, and a forged one shows nothing more.

use std::fmt;
use std::str::FromStr;

use everfind_live::Moment;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::Error;

/// With the version of the format. No date or age begins like this.
const PREFIX: &str = "ef1-";
/// Enough for the most scopes that a request may have.
const MAX_BYTES: usize = 64 << 10;

/// Where an answer ended, so that the next can go on from there. It outlives the daemon, and can be
/// kept as text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    pub(super) since: Moment,
    pub(super) cut: Option<Cut>,
}

/// How far an answer that was cut has been read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Cut {
    /// The answer ends here, whatever has changed since.
    pub until: Moment,
    /// As it was asked for.
    pub sum_up_over: Option<u64>,
    pub items: u64,
    /// Of those items. It shows whether the answer still begins with them.
    pub digest: u32,
}

impl Cursor {
    pub(super) fn is_meant(text: &str) -> bool {
        text.starts_with(PREFIX)
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = postcard::to_stdvec(self).map_err(|_| fmt::Error)?;
        bytes.extend(checksum(&bytes));
        write!(f, "{PREFIX}{}", hex::encode(bytes))
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Cursor, Error> {
        let read = || {
            let digits = text.strip_prefix(PREFIX).filter(|_| text.len() <= MAX_BYTES)?;
            let bytes = hex::decode(digits).ok()?;
            let (body, sum) = bytes.split_last_chunk()?;
            postcard::from_bytes(body).ok().filter(|_| checksum(body) == *sum)
        };
        read().ok_or(Error::BadCursor)
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}
