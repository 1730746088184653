//! Windows' FILETIME, which counts tenths of a microsecond since 1601. Everything and its file
//! lists use it on every system.

use crate::Micros;

const MICROS_FROM_1601_TO_1970: i64 = 11_644_473_600_000_000;

/// The instant of a FILETIME.
pub fn from_filetime(ticks: u64) -> Micros {
    (ticks / 10).cast_signed() - MICROS_FROM_1601_TO_1970
}

/// The FILETIME of an instant, if it has one.
pub fn to_filetime(time: Micros) -> Option<u64> {
    u64::try_from(time.checked_add(MICROS_FROM_1601_TO_1970)?).ok()?.checked_mul(10)
}
