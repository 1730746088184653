//! Draws a query's text together with its meaning.

use fastrand::Rng;

use super::changes::{EXTENSIONS, WORDS, pick};
use super::text::Spelling;
use super::walk::{Entry, Walk};

type Holds = Box<dyn Fn(&Walk, &Entry) -> bool>;

pub struct Condition {
    pub text: String,
    pub holds: Holds,
}

fn meaning(text: impl Into<String>, holds: impl Fn(&Entry) -> bool + 'static) -> Condition {
    Condition { text: text.into(), holds: Box::new(move |_, entry| holds(entry)) }
}

/// The part of an entry's path that a relative path term tests.
fn below_scope(entry: &Entry) -> &str {
    let (scope_end, _) = entry.path.rmatch_indices('/').nth(entry.depth as usize - 1).unwrap();
    &entry.path[scope_end + 1..]
}

pub struct Drawer<'a> {
    pub rng: &'a mut Rng,
    pub walk: &'a Walk,
    pub reads_disk: bool,
}

impl Drawer<'_> {
    pub fn query(&mut self) -> Condition {
        let depth = self.rng.u8(..3) + u8::from(self.reads_disk);
        self.nested(depth)
    }

    fn nested(&mut self, depth: u8) -> Condition {
        if depth == 0 {
            return self.term();
        }
        let (a, b) = (self.nested(depth - 1), self.nested(depth - 1));
        let (left, right, first, second) = (a.text, b.text, a.holds, b.holds);
        let (text, join): (_, fn(bool, bool, &Entry) -> bool) = match self.rng.u8(..8) {
            0 | 1 => (format!("<{left} {right} >"), |a, b, _| a && b),
            2 | 3 => (format!("<{left} | {right} >"), |a, b, _| a || b),
            4 => (format!("<!{left} {right} >"), |a, b, _| !a && b),
            5 => (format!("!<{left} | {right} >"), |a, b, _| !(a || b)),
            6 => {
                (format!("file:<{left} | !{right} >"), |a, b, entry| !entry.is_folder && (a || !b))
            }
            _ => (format!("<folder: !<{left} {right} > >"), |a, b, entry| {
                entry.is_folder && !(a && b)
            }),
        };
        Condition { text, holds: Box::new(move |walk, e| join(first(walk, e), second(walk, e), e)) }
    }

    fn term(&mut self) -> Condition {
        let spelling = Spelling { case: self.rng.u8(..5) == 0, diacritics: self.rng.u8(..5) == 0 };
        let term = match self.rng.u8(..16) {
            0..=5 if self.reads_disk => self.content(spelling),
            0..=2 => self.text(spelling),
            3 | 4 => self.wildcards(spelling),
            5 | 6 => self.path_glob(spelling),
            7 => self.extensions(spelling),
            8 | 9 => self.folder(spelling),
            10 => return self.relative(),
            11 | 12 => return self.number(),
            _ => return self.fixed(),
        };
        let case = if spelling.case { "case:" } else { "" };
        let diacritics = if spelling.diacritics { "diacritics:" } else { "" };
        Condition { text: format!("{case}{diacritics}{}", term.text), ..term }
    }

    fn some_path(&mut self) -> String {
        self.rng.choice(self.walk.iter()).map_or("/a/b/c/d".into(), |entry| entry.path.clone())
    }

    /// All or part of the last `components` of some path.
    fn fragment(&mut self, components: usize) -> String {
        let path = self.some_path();
        let start = path.rmatch_indices('/').nth(components - 1).map_or(0, |(at, _)| at + 1);
        let letters: Vec<_> = path[start..].chars().collect();
        let first = if self.rng.bool() { 0 } else { self.rng.usize(..letters.len()) };
        let end =
            if self.rng.bool() { letters.len() } else { self.rng.usize(first + 1..=letters.len()) };
        let fragment = String::from_iter(&letters[first..end]);
        if self.rng.u8(..6) == 0 { fragment.to_uppercase() } else { fragment }
    }

    fn anchor(&mut self) -> &'static str {
        pick(self.rng, &["", "", "", "wfn:", "startwith:", "endwith:", "ww:", "prefix:", "suffix:"])
    }

    fn text(&mut self, spelling: Spelling) -> Condition {
        type Field = fn(&Entry) -> &str;
        let fields: [(&str, Field); 6] = [
            ("", |entry| &entry.name),
            ("", |entry| &entry.name),
            ("name:", |entry| &entry.name),
            ("stem:", |entry| entry.parts().0),
            ("parentname:", |entry| entry.parent.rsplit('/').next().unwrap()),
            ("path:", |entry| &entry.path),
        ];
        let ((function, field), anchor) = (pick(self.rng, &fields), self.anchor());
        let needle = self.fragment(if function == "path:" { 2 } else { 1 });
        meaning(format!("{anchor}{function}\"{needle}\""), move |entry| {
            let is_relative = function == "path:" && !needle.starts_with('/');
            let text = if is_relative { below_scope(entry) } else { field(entry) };
            spelling.holds(anchor, function, &needle, text)
        })
    }

    fn content(&mut self, spelling: Spelling) -> Condition {
        let (needle, anchor) = (pick(self.rng, &WORDS), self.anchor());
        meaning(format!("{anchor}content:\"{needle}\""), move |entry| {
            spelling.holds(anchor, "content:", needle, &entry.content)
        })
    }

    /// `name` with a part of it replaced by a wildcard.
    fn blurred(&mut self, name: &str) -> String {
        let mut letters: Vec<_> = name.chars().collect();
        let first = self.rng.usize(..letters.len());
        if self.rng.u8(..3) == 0 {
            letters[first] = '?';
        } else {
            letters.splice(first..self.rng.usize(first..=letters.len()), ['*']);
        }
        String::from_iter(letters)
    }

    fn wildcards(&mut self, spelling: Spelling) -> Condition {
        let (path, other) = (self.some_path(), pick(self.rng, &EXTENSIONS));
        let pattern = self.blurred(path.rsplit('/').next().unwrap());
        match self.rng.u8(..4) {
            0 => meaning(format!("nowfn:\"{pattern}\""), move |entry| {
                spelling.covers(&format!("*{pattern}*"), &entry.name)
            }),
            1 => meaning(format!("{{\"{pattern}\",*.{other}}}"), move |entry| {
                spelling.covers(&pattern, &entry.name)
                    || spelling.covers(&format!("*.{other}"), &entry.name)
            }),
            _ => meaning(format!("\"{pattern}\""), move |entry| {
                spelling.covers(&pattern, &entry.name)
            }),
        }
    }

    fn path_glob(&mut self, spelling: Spelling) -> Condition {
        let path = self.some_path();
        let mut parts: Vec<_> =
            path.rsplit('/').take(self.rng.usize(2..4)).map(String::from).collect();
        parts.reverse();
        let at = self.rng.usize(..parts.len());
        match self.rng.u8(..3) {
            0 => parts[at] = "**".into(),
            _ => parts[at] = self.blurred(&parts[at]),
        }
        if self.rng.u8(..3) == 0 {
            parts.insert(self.rng.usize(..parts.len()), "**".into());
        }
        let (pattern, separator) = (parts.join("/"), pick(self.rng, &["/", "\\"]));
        meaning(format!("\"{}\"", parts.join(separator)), move |entry| {
            spelling.ends_path(&pattern, below_scope(entry))
        })
    }

    fn extensions(&mut self, spelling: Spelling) -> Condition {
        let list = [pick(self.rng, &EXTENSIONS), pick(self.rng, &["gz", "ab", "md", "cafe"])];
        meaning(format!("ext:{}", list.join(";")), move |entry| {
            !entry.is_folder
                && list.iter().any(|end| spelling.covers(&format!("*.{end}"), &entry.name))
        })
    }

    fn folder(&mut self, spelling: Spelling) -> Condition {
        let path = self.some_path();
        let folder = path.rsplit_once('/').unwrap().0.to_owned();
        let name = folder.rsplit('/').next().unwrap().to_owned();
        match self.rng.u8(..3) {
            0 => meaning(format!("parent:\"{folder}\""), move |entry| {
                spelling.fold(&entry.parent) == spelling.fold(&folder)
            }),
            1 => meaning(format!("ancestor:\"{folder}\""), move |entry| {
                spelling.fold(&entry.path).starts_with(&spelling.fold(&format!("{folder}/")))
            }),
            _ => meaning(format!("in:\"{name}\""), move |entry| {
                below_scope(entry).rsplit('/').skip(1).any(|above| spelling.covers(&name, above))
            }),
        }
    }

    fn relative(&mut self) -> Condition {
        type Relation = fn(&Entry, &Entry) -> bool;
        let relations: [(&str, Relation); 3] = [
            ("child", |entry, other| other.parent == entry.path),
            ("descendant", |entry, other| other.lies_in(&entry.path)),
            ("sibling", |entry, other| other.parent == entry.parent && other.path != entry.path),
        ];
        let (function, is_related) = pick(self.rng, &relations);
        let inner = Drawer { rng: self.rng, walk: self.walk, reads_disk: false }.nested(0);
        let relatives =
            self.walk.iter().map(|other| (inner.holds)(self.walk, other)).collect::<Vec<_>>();
        let holds = move |walk: &Walk, entry: &Entry| {
            walk.iter().zip(&relatives).any(|(other, fits)| *fits && is_related(entry, other))
        };
        Condition { text: format!("{function}:<{} >", inner.text), holds: Box::new(holds) }
    }

    fn number(&mut self) -> Condition {
        fn count(walk: &Walk, folder: &Entry, kinds: &[bool]) -> Option<i64> {
            let children =
                walk.iter().filter(|e| e.parent == folder.path && kinds.contains(&e.is_folder));
            folder.is_folder.then(|| children.count() as i64)
        }
        const YEAR_2020: i64 = 1_577_836_800_000_000;
        const DAY: i64 = 86_400_000_000;
        let small = [("0", 0, 0), ("1", 1, 1), ("2", 2, 2), ("4", 4, 4), ("7", 7, 7)];
        let sizes = [("0", 0, 0), ("20", 20, 20), ("1024", 1024, 1024), ("tiny", 1, 10_240)];
        let dates = [
            ("2020", YEAR_2020, YEAR_2020 + 366 * DAY - 1),
            ("2019-12-31", YEAR_2020 - DAY, YEAR_2020 - 1),
            ("2020-12-31T23:59:59", YEAR_2020 + 366 * DAY - 1_000_000, YEAR_2020 + 366 * DAY - 1),
        ];
        type Value = fn(&Walk, &Entry) -> Option<i64>;
        let properties: [(&str, &[_], Value); 8] = [
            ("size", &sizes, |_, entry| Some(entry.size)),
            ("size", &sizes, |_, entry| Some(entry.size)),
            ("dm", &dates, |_, entry| Some(entry.modified)),
            ("len", &small, |_, entry| Some(entry.name.encode_utf16().count() as i64)),
            ("depth", &small, |_, entry| Some(entry.depth)),
            ("childcount", &small, |walk, entry| count(walk, entry, &[false, true])),
            ("childfilecount", &small, |walk, entry| count(walk, entry, &[false])),
            ("childfoldercount", &small, |walk, entry| count(walk, entry, &[true])),
        ];
        let (function, operands, value) = pick(self.rng, &properties);
        let ((a, first, last), (b, low, high)) =
            (pick(self.rng, operands), pick(self.rng, operands));
        let (text, fits): (_, Box<dyn Fn(i64) -> bool>) = match self.rng.u8(..8) {
            0 => (format!("<{a}"), Box::new(move |n| n < first)),
            1 => (format!("<={a}"), Box::new(move |n| n <= last)),
            2 => (format!(">{a}"), Box::new(move |n| n > last)),
            3 => (format!(">={a}"), Box::new(move |n| n >= first)),
            4 => (format!("!={a}"), Box::new(move |n| n < first || n > last)),
            5 => {
                (format!("{a}..{b}"), Box::new(move |n| n >= first.min(low) && n <= last.max(high)))
            }
            6 => (
                format!("{a};{b}"),
                Box::new(move |n| (first..=last).contains(&n) || (low..=high).contains(&n)),
            ),
            _ => (format!("={a}"), Box::new(move |n| (first..=last).contains(&n))),
        };
        let asks_for_none = !fits(1) || text.contains(';');
        let holds = move |walk: &Walk, entry: &Entry| {
            let misleads = || match function {
                "childcount" => entry.only_looks_empty,
                "size" => walk.iter().any(|other| {
                    other.only_looks_empty
                        && (other.path == entry.path || other.lies_in(&entry.path))
                }),
                _ => false,
            };
            value(walk, entry).is_some_and(|n| fits(n) && !(n == 0 && asks_for_none && misleads()))
        };
        Condition { text: format!("{function}:{text}"), holds: Box::new(holds) }
    }

    fn fixed(&mut self) -> Condition {
        fn lower(text: &str) -> String {
            Spelling::default().fold(text)
        }
        type Test = fn(&Walk, &Entry) -> bool;
        let terms: &[(&str, Test)] = &[
            ("file:", |_, e| !e.is_folder),
            ("folder:", |_, e| e.is_folder),
            ("root:", |_, _| false),
            ("empty:", |walk, e| {
                e.is_folder
                    && !e.only_looks_empty
                    && !walk.iter().any(|other| other.parent == e.path)
            }),
            ("ignored:", |_, e| e.is_ignored),
            ("vendored:", |_, e| e.is_vendored),
            ("project:", |_, e| !e.is_ignored && !e.is_vendored),
            ("ext:", |_, e| !e.is_folder && e.parts().1.is_empty()),
            ("ext:m*", |_, e| lower(e.parts().1).starts_with('m')),
            ("extension:g", |_, e| lower(e.parts().1).contains('g')),
            ("pic:", |_, e| e.parts().1 == "png"),
            ("audio:", |_, e| e.parts().1 == "mp3"),
            ("zip:", |_, e| e.parts().1 == "gz"),
            ("size:1kb", |_, e| e.size / 1024 == 1),
            ("attrib:d", |_, e| e.is_folder),
            #[cfg(unix)]
            ("attrib:H", |_, e| e.letters.contains('H')),
            ("attrib:R;L", |_, e| e.letters.contains(['R', 'L'])),
            ("filelist:main;a.rs", |_, e| ["main", "a.rs"].contains(&lower(&e.name).as_str())),
            ("ignorepunc:coop", |_, e| e.name.contains("coop") || e.name.contains("co-op")),
            ("main#46:rs", |_, e| lower(&e.name).contains("main.rs")),
            (r"regex:^x\d\d", |_, e| e.name.starts_with("x02") || e.name.starts_with("x10")),
            (r"case:regex:(Main|lib)\.rs$", |_, e| {
                e.name.ends_with("Main.rs") || e.name.ends_with("lib.rs")
            }),
            ("regex:café", |_, e| e.name.contains("café")),
            (r"regex:c(o)\1", |_, e| e.name.contains("coo")),
            ("regex:^main(?!_)", |_, e| {
                lower(&e.name).starts_with("main") && !lower(&e.name).starts_with("main_")
            }),
            (r"path:regex:src[/\\]ab", |_, e| below_scope(e).contains("src/ab")),
        ];
        let (text, holds) = pick(self.rng, terms);
        Condition { text: text.to_owned(), holds: Box::new(holds) }
    }
}
