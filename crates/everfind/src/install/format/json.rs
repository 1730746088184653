//! SettingsFile in JSON, with the comments and trailing commas that several hosts allow.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::syntax::Syntax;

/// Replaces the backslash of an escape that the parser would reject. It is a Unicode noncharacter.
const MASK: &str = "\u{fdd0}";

pub struct Json {
    root: CstRootNode,
    is_masked: bool,
}

impl Json {
    pub fn parse(text: &str) -> Result<Json, String> {
        let options = ParseOptions {
            allow_comments: true,
            allow_trailing_commas: true,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let masked = mask_lone_surrogates(text);
        let root = CstRootNode::parse(masked.as_deref().unwrap_or(text), &options);
        Ok(Json { root: root.map_err(|error| error.to_string())?, is_masked: masked.is_some() })
    }
}

impl Syntax for Json {
    fn value(&self) -> Result<Value, String> {
        Ok(self.root.to_serde_value().unwrap_or(json!({})))
    }

    fn set(&mut self, keys: &[&str], value: &Value) {
        let Some((last, tables)) = keys.split_last() else { return };
        let table = tables.iter().fold(self.root.object_value_or_set(), |table, key| {
            let present = named(&table, key).pop().and_then(|property| property.object_value());
            present.unwrap_or_else(|| table.object_value_or_set(key))
        });
        match named(&table, last).pop() {
            Some(property) => match (property.value().and_then(|it| it.as_array()), value) {
                (Some(list), Value::Array(items)) if is_commented_string_list(&list) => {
                    edit(&list, items)
                }
                _ => property.set_value(to_cst(value)),
            },
            None => drop(table.append(last, to_cst(value))),
        }
    }

    fn remove(&mut self, keys: &[&str]) {
        let [above @ .., table, name] = keys else { return };
        let inner = |outer: CstObject, key: &&str| named(&outer, key).pop()?.object_value();
        let Some(outer) = above.iter().try_fold(self.root.object_value_or_set(), inner) else {
            return;
        };
        let mut properties = named(&outer, table);
        let Some(property) = properties.pop() else { return };
        let Some(table) = property.object_value() else { return };
        named(&table, name).into_iter().for_each(CstObjectProp::remove);
        let is_empty =
            table.properties().is_empty() && !table.children().iter().any(CstNode::is_comment);
        // If the key is repeated, removing this table would make the earlier one take effect.
        if is_empty && properties.is_empty() {
            property.remove();
        }
    }

    fn text(&self) -> String {
        let text = self.root.to_string();
        if self.is_masked { text.replace(MASK, "\\") } else { text }
    }
}

fn is_commented_string_list(list: &CstArray) -> bool {
    list.children().iter().any(CstNode::is_comment)
        && list.elements().iter().all(|element| element.as_string_lit().is_some())
}

/// Changes a list of strings in place, so that the comments between them stay.
fn edit(list: &CstArray, items: &[Value]) {
    let present: Vec<_> = list.elements().iter().filter_map(CstNode::as_string_lit).collect();
    for (position, text) in present.iter().enumerate() {
        // A surplus element is blanked, since removing it would remove the comment beside it.
        text.set_raw_value(items.get(position).map(Value::to_string).unwrap_or_default());
    }
    if present.len() > items.len() {
        let commas = list.children().into_iter().filter(CstNode::is_comma);
        commas.skip(items.len().saturating_sub(1)).for_each(CstNode::remove);
    }
    items.iter().skip(present.len()).for_each(|item| drop(list.append(to_cst(item))));
}

/// The properties with that name. If there are several, hosts use the last.
fn named(table: &CstObject, name: &str) -> Vec<CstObjectProp> {
    let mut properties = table.properties();
    properties
        .retain(|it| it.name().is_some_and(|key| key.decoded_value().is_ok_and(|k| k == name)));
    properties
}

/// JavaScript writes a lone surrogate when it truncates text inside an emoji, as in a host's
/// history.
fn mask_lone_surrogates(text: &str) -> Option<String> {
    let escapes = Regex::new(r"\\\\|\\u(?i:d[89ab]..)\\u(?i:d[c-f]..)|\\(u(?i:d[89a-f]))").ok()?;
    let masked = escapes.replace_all(text, |escape: &Captures| match escape.get(1) {
        Some(half) => format!("{MASK}{}", half.as_str()),
        None => escape[0].to_owned(),
    });
    (masked != text && !text.contains(MASK)).then(|| masked.into_owned())
}

/// A server's entry holds only booleans, strings and lists of them.
fn to_cst(value: &Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_cst).collect()),
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        other => other.as_str().unwrap_or_default().into(),
    }
}
