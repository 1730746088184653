//! SettingsFile in TOML, as Codex keeps them.

use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, RawString, Table, TableLike};

use super::syntax::Syntax;

pub struct Toml(DocumentMut);

impl Toml {
    pub fn parse(text: &str) -> Result<Toml, String> {
        text.parse().map(Toml).map_err(|error: toml_edit::TomlError| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            let line = before.split(|&byte| byte == b'\n').count();
            format!("{} on line {line}", error.message())
        })
    }

    /// Moves a new entry to the very end, so that it does not separate a comment from its subject.
    fn put_last_if_new(&mut self, table: &str, name: &str) -> Option<()> {
        let closing = self.0.trailing().as_str().unwrap_or_default().to_owned();
        let entry = self.0.get_mut(table)?.as_table_mut()?.get_mut(name)?.as_table_mut();
        let entry = entry.filter(|entry| entry.position().is_none() && !entry.is_dotted())?;
        entry.set_position(Some(isize::MAX));
        if closing.contains('#') {
            let gap = if closing.ends_with('\n') { "\n" } else { "\n\n" };
            entry.decor_mut().set_prefix(closing + gap);
            self.0.set_trailing("");
        }
        Some(())
    }

    /// Keeps comments that were above a removed table: they may be about what came before it.
    fn keep_comments(&mut self, removed: &Table) {
        let Some(position) = removed.position() else { return };
        let above = lines_above(removed);
        let without_blank_line = above.strip_suffix('\n').map(|it| it.trim_end_matches('\r'));
        let comments = without_blank_line.filter(|it| it.ends_with('\n')).unwrap_or(above);
        if !comments.contains('#') {
            return;
        }
        if let Some(next) = first_after(&mut self.0, position) {
            let lines = format!("{comments}{}", lines_above(next));
            next.decor_mut().set_prefix(lines);
        } else {
            let lines = format!("{comments}{}", self.0.trailing().as_str().unwrap_or_default());
            self.0.set_trailing(lines);
        }
    }
}

fn lines_above(table: &Table) -> &str {
    table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default()
}

/// The table within `table` whose header follows that position in the file.
fn first_after(table: &mut Table, position: isize) -> Option<&mut Table> {
    if table.position() > Some(position) {
        return Some(table);
    }
    let inner = table.iter_mut().flat_map(|(_, item)| match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(tables) => tables.iter_mut().collect(),
        _ => vec![],
    });
    inner.filter_map(|table| first_after(table, position)).min_by_key(|table| table.position())
}

impl Syntax for Toml {
    fn value(&self) -> Result<Value, String> {
        toml_edit::de::from_document(self.0.clone()).map_err(|error| error.message().to_owned())
    }

    fn set(&mut self, keys: &[&str], value: &Value) {
        let Some((last, tables)) = keys.split_last() else { return };
        let mut table: &mut dyn TableLike = self.0.as_table_mut();
        for key in tables {
            if !table.contains_key(key) {
                let mut new = Table::new();
                new.set_implicit(true);
                table.insert(key, Item::Table(new));
            }
            let Some(inner) = table.get_mut(key).and_then(Item::as_table_like_mut) else { return };
            table = inner;
        }
        let value = to_toml(value);
        match table.get_mut(last).and_then(Item::as_value_mut) {
            Some(present) => replace(present, value),
            None => drop(table.insert(last, Item::Value(value))),
        }
        if let [table, name, ..] = tables {
            self.put_last_if_new(table, name);
        }
    }

    fn remove(&mut self, keys: &[&str]) {
        let Some((name, tables)) = keys.split_last() else { return };
        let top: &mut dyn TableLike = self.0.as_table_mut();
        let table =
            tables.iter().try_fold(top, |table, key| table.get_mut(key)?.as_table_like_mut());
        let Some(table) = table else { return };
        let (removed, is_empty) = (table.remove(name), table.is_empty());
        if let Some(Item::Table(removed)) = removed {
            self.keep_comments(&removed);
        }
        // The table of servers stays if it has a header of its own, and otherwise is not printed.
        if is_empty && tables.len() > 1 {
            self.remove(tables);
        }
    }

    fn text(&self) -> String {
        self.0.to_string()
    }
}

/// Replaces `present` with `value`, and keeps the comments around and inside it.
fn replace(present: &mut toml_edit::Value, mut value: toml_edit::Value) {
    let is_commented = |list: &&mut Array| list.to_string().contains('#');
    let (Some(list), Some(items)) = (present.as_array_mut().filter(is_commented), value.as_array())
    else {
        *value.decor_mut() = present.decor().clone();
        *present = value;
        return;
    };
    let raw = |text: Option<&RawString>| text.and_then(RawString::as_str).unwrap_or("").to_owned();
    while list.len() > items.len() {
        let removed = list.remove(list.len() - 1);
        let around = raw(removed.decor().prefix()) + &raw(removed.decor().suffix());
        if around.contains('#') {
            list.set_trailing(around + &raw(Some(list.trailing())));
        }
    }
    for (position, item) in items.iter().enumerate() {
        match list.get_mut(position) {
            Some(old) => replace(old, item.clone()),
            None => list.push(item.clone()),
        }
    }
}

/// A server's entry holds only booleans, strings and lists of them.
fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(to_toml).collect(),
        Value::Bool(flag) => (*flag).into(),
        other => other.as_str().unwrap_or_default().into(),
    }
}
