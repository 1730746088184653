//! ES's switches. Each starts with `-` or `/`, and is known with or without its dashes. Only those
//! that name a column may have capitals, so `/Update` is search text.

use std::time::Duration;

use everfind_core::language::Modifiers;

use super::columns::{self, Column};
use super::error::{Error, Result};
use super::folders::{self, Folder};
use super::layout::Layout;
use super::settings::{Action, Settings, Word};
use super::words::{Words, integer, items};
use super::{attributes, formats};

/// The widest column, and the longest separator of thousands. Each is repeated in every row.
const MAX_WIDTH: u64 = 4096;

const ONLY_READS: &str = "controls no Everything; see `everfind index` and `everfind daemon`";
const LACKS_PROPERTY: &str = "does not index that property; -list-properties shows those it does";

/// Reads all the words. After an error, `settings` has those that came before it.
pub fn parse(words: Words, settings: &mut Settings) -> Result<()> {
    let mut parser = Parser { words, settings };
    while !matches!(parser.settings.action, Action::Help | Action::Version)
        && let Some(word) = parser.words.switch_or_text()?
    {
        if !parser.switch(&word)? {
            parser.other(word)?;
        }
    }
    Ok(())
}

struct Parser<'a> {
    words: Words,
    settings: &'a mut Settings,
}

/// Each method that takes a switch says whether it knew it.
impl Parser<'_> {
    fn switch(&mut self, word: &str) -> Result<bool> {
        let Some(written) = word.strip_prefix(['-', '/']) else { return Ok(false) };
        let written = written.strip_prefix('-').unwrap_or(written);
        let name = &written.replace('-', "");
        if let Some(reason) = why_unsupported(name) {
            return Err(Error::Unsupported(word.to_owned(), reason));
        }
        Ok(self.dir_switch(written)
            || self.toggle(name, word)
            || self.search(name)?
            || self.action(name)?
            || self.journal(name)?
            || self.output(name, word)?
            || self.format(name)?
            || self.sort(name)?
            || self.column(&name.to_ascii_lowercase(), word)?)
    }

    /// What is none of the named switches: attributes, the end of the switches, or search text.
    fn other(&mut self, word: String) -> Result<()> {
        if let Some(conditions) = attributes::conditions(&word)? {
            self.settings.conditions.extend(conditions);
        } else if word.starts_with("--") {
            let rest = std::iter::from_fn(|| self.words.text());
            self.settings.search.extend(rest.map(Word::Text));
        } else if word.starts_with('-') && word != "-" {
            return Err(Error::UnknownSwitch);
        } else {
            self.settings.search.push(Word::Text(word));
        }
        Ok(())
    }

    /// The orders of cmd's `dir`, in which a dash has a meaning.
    fn dir_switch(&mut self, written: &str) -> bool {
        let Some(order) = written.strip_prefix('o') else { return false };
        let key = match order.strip_prefix('-').unwrap_or(order) {
            "n" => Column::Name,
            "s" => Column::Size,
            "e" => Column::Extension,
            "d" => Column::Modified,
            _ => return false,
        };
        self.sort_by(key, Some(order.starts_with('-')));
        true
    }

    /// The switches that `no` turns off.
    fn toggle(&mut self, name: &str, word: &str) -> bool {
        let (name, on) = name.strip_prefix("no").map_or((name, true), |rest| (rest, false));
        let settings = &mut *self.settings;
        let modifiers = &mut settings.modifiers;
        match name {
            "i" | "case" => modifiers.set(Modifiers::CASE, on),
            "a" | "diacritics" => modifiers.set(Modifiers::DIACRITICS, on),
            "w" | "ww" | "wholeword" | "wholewords" => modifiers.set(Modifiers::WHOLE_WORD, on),
            "p" | "matchpath" => modifiers.set(Modifiers::PATH, on),
            "prefix" => modifiers.set(Modifiers::PREFIX, on),
            "suffix" => modifiers.set(Modifiers::SUFFIX, on),
            "ignorepunctuation" | "ignorepunc" => modifiers.set(Modifiers::IGNORE_PUNCTUATION, on),
            "punctuation" | "punc" => modifiers.set(Modifiers::IGNORE_PUNCTUATION, !on),
            "ignorewhitespace" | "ignorews" => modifiers.set(Modifiers::IGNORE_WHITESPACE, on),
            "whitespace" | "ws" => modifiers.set(Modifiers::IGNORE_WHITESPACE, !on),
            "argv" => self.words.drops_quotes = on,
            "header" => settings.header = Some(on),
            "footer" => settings.footer = on,
            "doublequote" => settings.quotes = Some(on),
            "folderappendpathseparator" => settings.marks_folders = Some(on),
            "utf8bom" => settings.byte_order_mark = on,
            "digitgrouping" => settings.formats.is_ungrouped = !on,
            "sizeleadingzero" => settings.formats.pads_with_zeros = on,
            "highlight" => settings.highlights = on,
            "pause" | "more" => settings.console_switch = on.then(|| word.to_owned()),
            "emptysearchhelp" => settings.helps_if_empty = on,
            "hideemptysearchresults" => {
                settings.hides_if_empty = on;
                settings.helps_if_empty &= !on;
            }
            // The answer is the same by every transport, and the others bear on nothing shown here.
            "ipc1" | "ipc2" | "ipc3" | "helponnoargs" | "runcountleadingzero" => {}
            "debug" if !on => {}
            _ => return false,
        }
        true
    }

    fn search(&mut self, name: &str) -> Result<bool> {
        let Parser { words, settings } = self;
        let limit = |number: u64| (number <= i64::MAX as u64).then_some(number);
        match name {
            "r" | "regex" => settings.search.push(Word::Regex(words.regex()?)),
            "q" | "search" => settings.search.push(Word::Text(words.string()?)),
            "q*" | "s*" | "search*" => settings.search.push(Word::Text(words.rest())),
            "defaultargv" => words.drops_quotes = false,
            "path" => settings.folders.push(Folder::below(words.value()?)),
            "parent" => settings.folders.push(Folder::directly_in(words.value()?)),
            "parentpath" => settings.folders.push(Folder::below_parent_of(words.value()?)),
            "n" | "count" => settings.count = limit(words.integer()?),
            "maxresults" | "viewportcount" => settings.max_rows = limit(words.integer()?),
            "o" | "offset" | "viewportoffset" => settings.offset = words.integer()?,
            "instance" => settings.instance = words.string()?,
            "timeout" => {
                settings.timeout =
                    limit(words.integer()?).filter(|&it| it > 0).map(Duration::from_millis);
            }
            "notimeout" => settings.timeout = None,
            "getresultcount" => settings.prints_count = true,
            "gettotalsize" => settings.prints_size = true,
            "noresulterror" | "noresultserror" | "erroronnoresults" => {
                settings.fails_if_none = true
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn action(&mut self, name: &str) -> Result<bool> {
        self.settings.action = match name {
            "getfoldersize" => Action::FolderSize(folders::path(self.words.value()?)),
            "j" | "journal" => Action::Journal,
            "getjournalid" => Action::JournalId,
            "getjournalpos" => Action::JournalPosition,
            "listproperties" => Action::ListProperties,
            "geteverythingversion" => Action::EverythingVersion,
            "version" => Action::Version,
            "h" | "help" | "?" => Action::Help,
            _ => return Ok(false),
        };
        Ok(true)
    }

    /// Each of these lists changes, unless something else was asked for.
    fn journal(&mut self, name: &str) -> Result<bool> {
        let is_known = self.settings.journal.switch(name, &mut self.words)?;
        if is_known && matches!(self.settings.action, Action::Search) {
            self.settings.action = Action::Journal;
        }
        Ok(is_known)
    }

    fn output(&mut self, name: &str, word: &str) -> Result<bool> {
        let Parser { words, settings } = self;
        match name {
            _ if let Some(layout) = Layout::named(name) => settings.layout = layout,
            _ if let Some(layout) = name.strip_prefix("export").and_then(Layout::named) => {
                settings.export_file = Some(folders::file(words.value()?));
                settings.layout = layout;
            }
            "noformat" => settings.layout = Layout::Unformatted,
            "redirectstdout" => settings.export_file = Some(folders::file(words.value()?)),
            "redirectstderr" => settings.error_file = Some(folders::file(words.value()?)),
            "cp" | "codepage" => {
                settings.code_page = Some(words.integer()?.try_into().unwrap_or(u32::MAX))
            }
            "crlf" => settings.row_end = Some("\r\n"),
            "lf" => settings.row_end = Some("\n"),
            "nul" => settings.row_end = Some("\0"),
            "nonewline" => settings.row_end = Some(""),
            "defaultheader" => settings.header = None,
            "defaultfooter" => settings.footer = false,
            "defaultfolderappendpathseparator" => settings.marks_folders = Some(false),
            "highlightcolor" => settings.highlight_colour = Some(words.integer()? as u8),
            _ if let Some(side) = name.strip_prefix("console")
                && ["wide", "width", "high", "height"]
                    .contains(&side.strip_prefix("window").unwrap_or(side)) =>
            {
                words.integer()?;
                settings.console_switch = Some(word.to_owned());
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn format(&mut self, name: &str) -> Result<bool> {
        let (words, formats) = (&mut self.words, &mut self.settings.formats);
        match name {
            "sizeformat" => formats.size = formats::Size::numbered(words.integer()?),
            "dateformat" => formats.date = formats::Date::numbered(words.integer()?),
            "localegrouping" => formats.grouping = Some(words.integer()?),
            "localethousand" => {
                let separator = words.string()?;
                width(separator.len() as u64)?;
                formats.thousands = Some(separator);
            }
            // No column here has a fraction or a sign.
            "localedecimal" => drop(words.value()?),
            "localelzero" | "localenegnumber" | "aspectratioformat" => drop(words.integer()?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn sort(&mut self, name: &str) -> Result<bool> {
        match name {
            "s" => self.sort_by(Column::Path, Some(false)),
            "sortascending" => self.settings.descending = Some(false),
            "sortdescending" => self.settings.descending = Some(true),
            "sort" => {
                let list = self.words.string()?;
                let read = |item| sort_key(item).ok_or_else(|| unknown_property("sort", item));
                let mut keys = items(&list).map(read).collect::<Result<Vec<_>>>()?.into_iter();
                if let Some((key, descending)) = keys.next() {
                    self.sort_by(key, descending);
                }
                for (key, descending) in keys.filter_map(|(it, down)| Some((it.sort_key()?, down)))
                {
                    let further = &mut self.settings.further_sorts;
                    if further.iter().all(|(known, _)| *known != key) {
                        further.push((key, descending));
                    }
                }
            }
            _ => match name.to_ascii_lowercase().strip_prefix("sort").and_then(sort_key) {
                Some((key, descending)) => self.sort_by(key, descending),
                None => return Ok(false),
            },
        }
        Ok(true)
    }

    /// With no direction, one that was given before still holds.
    fn sort_by(&mut self, column: Column, descending: Option<bool>) {
        self.settings.sort = column.sort_key().unwrap_or_default();
        self.settings.sorts_whole_paths = column == Column::FullPath;
        self.settings.descending = descending.or(self.settings.descending);
        self.settings.further_sorts.clear();
    }

    fn column(&mut self, name: &str, word: &str) -> Result<bool> {
        let (words, columns) = (&mut self.words, &mut self.settings.columns);
        let before = |suffix: &str| name.strip_suffix(suffix).and_then(Column::named);
        let (edit, what) = Edit::of(name);
        match what {
            "columns" | "column" | "col" if name != "column" && name != "col" => {
                if edit == Edit::Set {
                    columns.clear();
                }
                for item in items(&words.string()?) {
                    let column =
                        Column::named(item).ok_or_else(|| unknown_property("column", item))?;
                    if edit == Edit::Remove { columns.remove(column) } else { columns.add(column) }
                }
            }
            "columnwidths" | "columnwidth" => {
                edit.apply(&mut columns.widths, &words.string()?, "width", width)?;
            }
            "columncolors" | "columncolor" => {
                edit.apply(&mut columns.colours, &words.string()?, "color", |it| Ok(it as u8))?;
            }
            _ if let Some(column) = Column::named(name) => columns.add(column),
            _ if let Some(column) = name.strip_prefix("no").and_then(Column::named) => {
                columns.remove(column)
            }
            _ if let Some(column) = before("width").or(before("wide")) => {
                columns.widths.insert(column, width(words.integer()?)?);
            }
            _ if let Some(column) = before("color") => {
                columns.colours.insert(column, words.integer()? as u8);
            }
            // Outside Windows, `/audio` is likelier a path.
            _ if !cfg!(windows) && word.starts_with('/') => return Ok(false),
            _ if columns::is_foreign(name)
                || name
                    .strip_prefix("sort")
                    .is_some_and(|it| columns::is_foreign(&directed(it).0)) =>
            {
                return Err(Error::Unsupported(word.to_owned(), LACKS_PROPERTY));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// What a switch does to a list.
#[derive(Clone, Copy, PartialEq)]
enum Edit {
    Set,
    Add,
    Remove,
}

impl Edit {
    /// The edit that a switch's name starts with, and the rest of the name.
    fn of(name: &str) -> (Edit, &str) {
        let verbs = [(Edit::Set, "set"), (Edit::Add, "add"), (Edit::Remove, "remove")];
        let found =
            verbs.into_iter().find_map(|(edit, verb)| Some((edit, name.strip_prefix(verb)?)));
        found.unwrap_or((Edit::Set, name))
    }

    /// Edits the columns' widths or colours by a list such as `name=20;size=8`.
    fn apply<T>(
        self,
        values: &mut std::collections::BTreeMap<Column, T>,
        list: &str,
        what: &str,
        check: impl Fn(u64) -> Result<T>,
    ) -> Result<()> {
        if self == Edit::Set {
            values.clear();
        }
        for item in items(list) {
            let (name, number) = item.split_once('=').unwrap_or((item, ""));
            let column = Column::named(name).ok_or_else(|| unknown_property(what, name))?;
            match self {
                Edit::Remove => values.remove(&column),
                _ => values.insert(column, check(integer(number)?)?),
            };
        }
        Ok(())
    }
}

fn why_unsupported(name: &str) -> Option<&'static str> {
    Some(match name {
        "getruncount" | "setruncount" | "incruncount" => "keeps no run counts",
        "savesettings" | "clearsettings" => {
            "has no es.ini; put the switches in an alias or a script"
        }
        "reindex" | "rebuild" | "update" | "savedb" | "exit" | "quit" => ONLY_READS,
        "debug" => "has no debug output; see `everfind status`",
        _ => return None,
    })
}

/// The column to sort by that `text` names, and whether it says to descend.
fn sort_key(text: &str) -> Option<(Column, Option<bool>)> {
    let (name, descending) = directed(text);
    Some((Column::named(&name).filter(|it| it.sort_key().is_some())?, descending))
}

fn directed(text: &str) -> (String, Option<bool>) {
    let text = text.to_ascii_lowercase();
    let ends = [("ascending", false), ("descending", true)];
    let found =
        ends.iter().find_map(|(end, down)| Some((text.strip_suffix(end)?.to_owned(), Some(*down))));
    found.unwrap_or((text, None))
}

fn unknown_property(what: &str, name: &str) -> Error {
    match columns::is_foreign(&directed(name).0) {
        true => Error::bad_value(&format!("Unknown {what}, as everfind does not index it"), name),
        false => Error::bad_value(&format!("Unknown {what}"), name),
    }
}

fn width(number: u64) -> Result<usize> {
    match number {
        ..=MAX_WIDTH => Ok(number as usize),
        _ => Err(Error::BadValue(format!("Invalid width: the most is {MAX_WIDTH}"))),
    }
}
