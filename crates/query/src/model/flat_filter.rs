//! How a [`Filter`] is serialized: as a flat list of nodes in postfix order.
//!
//! A derived `Deserialize` would recurse as deep as its input says, so one bad request could
//! overflow the daemon's stack. A list is decoded by a loop, which checks the depth as it goes.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::filter::{Field, Filter, Pattern, Property, Relation};
use super::row::Flags;

/// How deep a decoded filter may nest. The parser allows much less.
const MAX_DEPTH: usize = 1024;

/// A [`Filter`] without its operands, which come before it. `All` and `Any` say how many they have.
#[derive(Serialize, Deserialize)]
enum Node<'a> {
    All(usize),
    Any(usize),
    Not,
    Text(Field, Cow<'a, Pattern>),
    Flags(Flags),
    Number(Property, RangeInclusive<i64>),
    Related(Relation),
    Foreign(Cow<'a, str>),
    Fuzzy(Cow<'a, [String]>),
}

impl Serialize for Filter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut nodes = Vec::new();
        flatten(self, &mut nodes);
        nodes.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Filter {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Filter, D::Error> {
        let invalid = || de::Error::custom("the filter is malformed, or nests too deep");
        rebuild(Vec::deserialize(deserializer)?).ok_or_else(invalid)
    }
}

fn flatten<'a>(filter: &'a Filter, nodes: &mut Vec<Node<'a>>) {
    let (node, operands) = match filter {
        Filter::All(parts) => (Node::All(parts.len()), &parts[..]),
        Filter::Any(parts) => (Node::Any(parts.len()), &parts[..]),
        Filter::Not(inner) => (Node::Not, std::slice::from_ref(&**inner)),
        Filter::Related(how, inner) => (Node::Related(*how), std::slice::from_ref(&**inner)),
        Filter::Text(field, pattern) => (Node::Text(*field, Cow::Borrowed(pattern)), &[][..]),
        Filter::Flags(flags) => (Node::Flags(*flags), &[][..]),
        Filter::Number(property, range) => (Node::Number(*property, range.clone()), &[][..]),
        Filter::Fuzzy(words) => (Node::Fuzzy(words.into()), &[][..]),
        Filter::Foreign(term) => (Node::Foreign(term.into()), &[][..]),
    };
    operands.iter().for_each(|operand| flatten(operand, nodes));
    nodes.push(node);
}

fn rebuild(nodes: Vec<Node>) -> Option<Filter> {
    // The filters that are not yet an operand of another, each with its depth.
    let mut stack: Vec<(Filter, usize)> = Vec::new();
    for node in nodes {
        let count = match node {
            Node::All(count) | Node::Any(count) => count,
            Node::Not | Node::Related(_) => 1,
            _ => 0,
        };
        let first = stack.len().checked_sub(count)?;
        let depth = 1 + stack[first..].iter().map(|(_, depth)| *depth).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            return None;
        }
        let mut operands: Vec<_> = stack.drain(first..).map(|(filter, _)| filter).collect();
        let filter = match node {
            Node::All(_) => Filter::All(operands),
            Node::Any(_) => Filter::Any(operands),
            Node::Not => Filter::Not(operands.pop()?.into()),
            Node::Related(how) => Filter::Related(how, operands.pop()?.into()),
            Node::Text(field, pattern) => Filter::Text(field, pattern.into_owned()),
            Node::Flags(flags) => Filter::Flags(flags),
            Node::Number(property, range) => Filter::Number(property, range),
            Node::Fuzzy(words) => Filter::Fuzzy(words.into_owned()),
            Node::Foreign(term) => Filter::Foreign(term.into_owned()),
        };
        stack.push((filter, depth));
    }
    stack.pop().filter(|_| stack.is_empty()).map(|(filter, _)| filter)
}
