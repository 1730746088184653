//! How exact the times are that a filesystem gives a file, in microseconds.

use everfind_query::Micros;

use crate::system;

/// They come from a clock that is behind [`system::now`] by up to this much.
pub const CLOCK_LAG: Micros = 20_000;
/// A second change within this long may leave them as they were. It allows for a busy machine.
pub const CLOCK_TICK: Micros = 50_000;
/// The same on a filesystem that rounds them, as FAT does to two seconds.
pub const COARSE_CLOCK_TICK: Micros = 2_000_000 + CLOCK_TICK;

/// Whether the fraction of a second suggests such a filesystem.
pub fn is_coarse(nanoseconds: i64) -> bool {
    nanoseconds % 10_000_000 == 0
}

/// Whether any further change will give the file another time than this.
pub fn is_settled(time: Micros, tick: Micros) -> bool {
    system::now().abs_diff(time) > tick.unsigned_abs()
}
