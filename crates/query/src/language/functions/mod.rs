//! The functions and modifiers of the language.
//!
//! To add one, give it a row in `table`. If no existing `Role` fits, add one in `keyword`, and its
//! meaning in `language::resolve`. The parser, the help and the manual follow the table.

mod file_types;
pub(super) mod keyword;
pub(super) mod modifiers;
pub(super) mod table;
