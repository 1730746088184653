//! Adapters that keep other programs' contracts. Each makes a request and a profile, and renders the
//! answer in that program's shapes; nothing below them knows those contracts.

pub mod es;
pub mod mew;
