//! Windows' file attributes, by ES's letters.

use everfind_core::{Filter, Flags, Row};

use super::error::{Error, Result};

/// In the order in which ES prints them.
const LETTERS: [(u8, u32); 17] = [
    (b'R', 0x1),
    (b'H', 0x2),
    (b'S', 0x4),
    (b'D', 0x10),
    (b'A', 0x20),
    (b'V', 0x8000),
    (b'X', 0x2_0000),
    (b'N', 0x80),
    (b'T', 0x100),
    (b'L', 0x400),
    (b'C', 0x800),
    (b'O', 0x1000),
    (b'I', 0x2000),
    (b'E', 0x4000),
    (b'U', 0x10_0000),
    (b'P', 0x8_0000),
    (b'M', 0x40_0000),
];

/// A row's attributes. Outside Windows every file has A, as it does through Samba or Wine.
pub fn of(row: &Row) -> u32 {
    let is_archive = !cfg!(windows) && !row.flags.is_folder();
    row.attributes() | if is_archive { Flags::ARCHIVE.bits() } else { 0 }
}

pub fn letters(mask: u32) -> impl Iterator<Item = u8> {
    LETTERS.into_iter().filter(move |(_, bit)| mask & bit != 0).map(|(letter, _)| letter)
}

/// What a word such as `/ad` or `/ar-h` asks for, or `None` if it is no such word.
pub fn conditions(word: &str) -> Result<Option<Vec<Filter>>> {
    let Some(rest) = word.strip_prefix(['-', '/']) else { return Ok(None) };
    let rest = rest.strip_prefix('-').filter(|it| ["ad", "a-d"].contains(it)).unwrap_or(rest);
    let Some(letters) = rest.strip_prefix('a').filter(|it| !it.is_empty()) else { return Ok(None) };
    if !cfg!(windows) && word.starts_with('/') && is_likelier_a_path(letters) {
        return Ok(None);
    }
    let (mut wanted, mut unwanted, mut rest) = (Vec::new(), Vec::new(), letters.chars());
    while let Some(next) = rest.next() {
        let (list, letter) = match next {
            '-' => (&mut unwanted, rest.next().unwrap_or(next)),
            _ => (&mut wanted, next),
        };
        if !letter.is_ascii_alphabetic() {
            return Err(Error::bad_value("Unknown attribute", &letter.to_string()));
        }
        // Everything passes over a letter that it does not know.
        list.extend(filter(letter));
    }
    // ES leaves out only what has all of these at once.
    wanted.extend((!unwanted.is_empty()).then(|| !Filter::All(unwanted)));
    Ok(Some(wanted))
}

/// Outside Windows, `/app` and `/assets` are paths. Attributes come once each, and few exist there.
fn is_likelier_a_path(letters: &str) -> bool {
    let letters = letters.to_ascii_uppercase();
    letters.char_indices().filter(|(_, letter)| *letter != '-').any(|(at, letter)| {
        let is_negated = letters[..at].ends_with('-') && filter(letter).is_some();
        letters[..at].contains(letter) || !(is_negated || "RHSDAL".contains(letter))
    })
}

fn filter(letter: char) -> Option<Filter> {
    let (_, bit) =
        LETTERS.iter().find(|(known, _)| letter.eq_ignore_ascii_case(&char::from(*known)))?;
    Some(match Flags::from_bits_retain(*bit) {
        Flags::ARCHIVE if !cfg!(windows) => !Filter::Flags(Flags::FOLDER),
        flag => Filter::Flags(flag),
    })
}
