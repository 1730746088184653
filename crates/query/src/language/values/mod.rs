//! The values that functions take: numbers, sizes, dates and sort keys.

pub(super) mod comparison;
pub(super) mod date_formats;
pub(super) mod dates;
pub(super) mod instants;
pub(super) mod sizes;
pub(super) mod sort;
