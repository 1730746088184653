//! The command line of es.exe, Everything's client, over everfind's index.
//!
//! `words` and `switches` read the arguments into `settings`. `query` and `search` make the request
//! of those, `journal` does so for changes, and `table` writes the rows in ES's layouts.

mod attributes;
mod columns;
mod command;
mod error;
mod folders;
mod formats;
mod journal;
mod layout;
mod notes;
mod output;
mod query;
mod search;
mod settings;
mod switches;
mod system;
mod table;
mod words;

pub use command::{HELP, run, run_if_named};
