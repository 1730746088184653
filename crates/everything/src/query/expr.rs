//! A query for Everything, as a tree of finished terms.

use std::fmt;
use std::ops::Not;

/// What a term costs Everything, cheapest first. It tests terms from left to right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cost {
    /// An indexed number, the kind or the extension.
    Column,
    Name,
    Path,
    /// A regex, or a term on relatives.
    Slow,
    /// What Everything fetches from the disk unless it was told to index it.
    Metadata,
    Contents,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    Term(String, Cost),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Not(Box<Expr>),
}

impl Expr {
    pub const EVERYTHING: Expr = Expr::All(Vec::new());
    /// Cannot be printed, and is never sent.
    pub const NOTHING: Expr = Expr::Any(Vec::new());

    pub fn term(text: impl Into<String>, cost: Cost) -> Expr {
        Expr::Term(text.into(), cost)
    }

    /// The parts, cheapest first.
    pub fn all(parts: impl IntoIterator<Item = Expr>) -> Expr {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Expr::All(inner) => flat.extend(inner),
                part if part == Expr::NOTHING => return part,
                part => flat.push(part),
            }
        }
        flat.sort_by_key(Expr::cost);
        flat.dedup();
        if flat.len() == 1 { flat.remove(0) } else { Expr::All(flat) }
    }

    pub fn any(parts: impl IntoIterator<Item = Expr>) -> Expr {
        let mut flat: Vec<Expr> = Vec::new();
        for part in parts {
            match part {
                Expr::Any(inner) => flat.extend(inner),
                part if part == Expr::EVERYTHING => return part,
                part => flat.push(part),
            }
        }
        // A list of extensions is one look-up, and `video:` has eighty.
        flat.dedup_by(|next, list| match (next.extensions().map(str::to_owned), &mut *list) {
            (Some(more), Expr::Term(text, _)) if extensions(text).is_some() => {
                text.extend([";", &more]);
                true
            }
            _ => false,
        });
        if flat.len() == 1 { flat.remove(0) } else { Expr::Any(flat) }
    }

    pub fn cost(&self) -> Cost {
        match self {
            Expr::Term(_, cost) => *cost,
            Expr::All(parts) | Expr::Any(parts) => {
                parts.iter().map(Expr::cost).max().unwrap_or(Cost::Column)
            }
            Expr::Not(inner) => inner.cost(),
        }
    }

    fn extensions(&self) -> Option<&str> {
        if let Expr::Term(text, _) = self { extensions(text) } else { None }
    }

    /// Always groups, because the precedence of AND and OR is a setting. The spaces keep a bracket
    /// from being read as a comparison or as part of a regex.
    fn write_operand(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Expr::All(_) | Expr::Any(_) => write!(f, "< {self} >"),
            _ => write!(f, "{self}"),
        }
    }
}

fn extensions(term: &str) -> Option<&str> {
    term.strip_prefix("ext:").filter(|list| !list.is_empty())
}

impl Not for Expr {
    type Output = Expr;

    fn not(self) -> Expr {
        match self {
            Expr::Not(inner) => *inner,
            _ if self == Expr::EVERYTHING => Expr::NOTHING,
            _ if self == Expr::NOTHING => Expr::EVERYTHING,
            _ => Expr::Not(Box::new(self)),
        }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (parts, between) = match self {
            Expr::Term(text, _) => return f.write_str(text),
            Expr::Not(inner) => return f.write_str("!").and_then(|()| inner.write_operand(f)),
            Expr::All(parts) => (parts, " "),
            Expr::Any(parts) => (parts, " | "),
        };
        parts.iter().enumerate().try_for_each(|(at, part)| {
            f.write_str(if at == 0 { "" } else { between })?;
            part.write_operand(f)
        })
    }
}

/// The closest queries to a filter: a superset and a subset of its matches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// Finds every match, and perhaps more.
    pub superset: Expr,
    /// Finds only matches, but perhaps not all.
    pub subset: Expr,
}

impl Bounds {
    /// Everything cannot evaluate any part of the filter.
    pub const UNKNOWN: Bounds = Bounds { superset: Expr::EVERYTHING, subset: Expr::NOTHING };

    pub fn exact(expr: Expr) -> Bounds {
        Bounds { superset: expr.clone(), subset: expr }
    }

    pub fn inexact(superset: Expr) -> Bounds {
        Bounds { superset, subset: Expr::NOTHING }
    }

    pub fn into_inexact(self) -> Bounds {
        Bounds::inexact(self.superset)
    }

    pub fn is_exact(&self) -> bool {
        self.superset == self.subset
    }

    pub fn all(parts: impl IntoIterator<Item = Bounds>) -> Bounds {
        let (superset, subset): (Vec<_>, Vec<_>) =
            parts.into_iter().map(|b| (b.superset, b.subset)).unzip();
        Bounds { superset: Expr::all(superset), subset: Expr::all(subset) }
    }

    pub fn any(parts: impl IntoIterator<Item = Bounds>) -> Bounds {
        let (superset, subset): (Vec<_>, Vec<_>) =
            parts.into_iter().map(|b| (b.superset, b.subset)).unzip();
        Bounds { superset: Expr::any(superset), subset: Expr::any(subset) }
    }
}

impl Not for Bounds {
    type Output = Bounds;

    fn not(self) -> Bounds {
        Bounds { superset: !self.subset, subset: !self.superset }
    }
}
