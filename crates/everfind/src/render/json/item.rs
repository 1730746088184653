//! One match in JSON. It holds just what was asked for, so that long answers stay small.

use std::borrow::Cow;

use clap::ValueEnum;
use everfind_core::{Micros, Row, extension};
use serde::Serialize;

use super::names::NameWriter;
use everfind_core::host::name_start;

// What an item can hold besides its path: the values of `--fields`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Field {
    Name,
    Folder,
    Kind,
    Extension,
    Size,
    DateModified,
    DateCreated,
    DateAccessed,
    AttributeLetters,
    #[value(skip)]
    Attributes,
}

impl Field {
    /// What `--long` and the tools' `metadata` add.
    pub const DETAILS: &[Field] = &[
        Field::Size,
        Field::DateModified,
        Field::DateCreated,
        Field::DateAccessed,
        Field::Attributes,
    ];

    /// Whether it can change while the name stays, so that the index must be current in it too.
    pub fn is_detail(&self) -> bool {
        !matches!(self, Field::Name | Field::Folder | Field::Kind | Field::Extension)
    }

    /// Whether our index lacks it.
    pub fn is_on_disk(&self) -> bool {
        matches!(self, Field::DateCreated | Field::DateAccessed)
    }
}

/// A bare path, unless fields were asked for.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Item<'a> {
    Path(Cow<'a, str>),
    Object(Box<Object<'a>>),
}

/// A field that was not asked for, or is not known, is left out.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Object<'a> {
    path: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extension: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    date_modified: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    date_created: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    date_accessed: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attribute_letters: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attributes: Option<String>,
}

pub(super) fn item<'a>(row: &'a Row, fields: &[Field], names: &mut NameWriter) -> Item<'a> {
    let path = names.write(row.path.as_bytes());
    if fields.is_empty() {
        return Item::Path(path);
    }
    let mut item = Object { path, ..Object::default() };
    let (folder, name) = split(row.path.as_bytes());
    let is_folder = row.flags.is_folder();
    for field in fields {
        match field {
            Field::Name => item.name = Some(names.write(name)),
            Field::Folder => item.folder = Some(names.write(folder)),
            Field::Kind => item.kind = Some(if is_folder { "folder" } else { "file" }),
            Field::Extension if is_folder => {}
            Field::Extension => {
                item.extension = Some(names.write(extension(name).unwrap_or_default()));
            }
            Field::Size => item.size = row.size,
            Field::DateModified => item.date_modified = row.modified.and_then(date),
            Field::DateCreated => item.date_created = row.created.and_then(date),
            Field::DateAccessed => item.date_accessed = row.accessed.and_then(date),
            Field::AttributeLetters => item.attribute_letters = Some(row.flags.letters().collect()),
            Field::Attributes => item.attributes = Some(format!("0x{:08X}", row.attributes())),
        }
    }
    Item::Object(Box::new(item))
}

/// An instant in ISO 8601, in UTC.
pub(super) fn date(time: Micros) -> Option<String> {
    let time = jiff::Timestamp::from_microsecond(time).ok()?;
    let digits = if time.subsec_microsecond() == 0 { 0 } else { 6 };
    Some(format!("{:.digits$}", time.display_with_offset(jiff::tz::Offset::UTC)))
}

/// The folder and the name. A root keeps its separator, without which it is another place.
fn split(path: &[u8]) -> (&[u8], &[u8]) {
    let (folder, name) = path.split_at(name_start(path));
    match folder {
        [] | [_] | [_, b':', _] => (folder, name),
        [folder @ .., _] => (folder, name),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_folder_of_an_entry_in_a_root_is_that_root() {
        let cases = [("/a", "/"), ("/a/b", "/a"), (r"C:\a", r"C:\"), (r"C:\a\b", r"C:\a")];
        for (path, folder) in cases {
            assert_eq!(super::split(path.as_bytes()).0, folder.as_bytes());
        }
    }
}
