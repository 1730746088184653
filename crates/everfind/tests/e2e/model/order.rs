//! What a query says about its list of matches: `outermost:`, `dupe:`, `sort:` and `count:`.

use std::cmp::Reverse;
use std::fmt;

use fastrand::Rng;

use super::changes::pick;
use super::text::Spelling;
use super::walk::Entry;

pub struct Shaping {
    outermost: bool,
    dupes: Option<&'static str>,
    unique: bool,
    key: &'static str,
    descending: bool,
    max_results: Option<usize>,
}

impl Shaping {
    pub fn draw(rng: &mut Rng) -> Shaping {
        let keys =
            ["name", "path", "size", "dm", "ext", if cfg!(unix) { "attrib" } else { "name" }];
        Shaping {
            outermost: rng.u8(..8) == 0,
            dupes: (rng.u8(..8) == 0)
                .then(|| pick(rng, &["name", "stem", "size", "dm", "name;size"])),
            unique: rng.u8(..3) == 0,
            key: pick(rng, &keys),
            descending: rng.bool(),
            max_results: (rng.u8(..8) == 0).then(|| rng.usize(..12)),
        }
    }

    pub fn apply<'a>(&self, mut matches: Vec<&'a Entry>) -> Vec<&'a Entry> {
        if self.outermost {
            let all = matches.clone();
            matches.retain(|entry| !all.iter().any(|other| entry.lies_in(&other.path)));
        }
        if let Some(shared) = self.dupes {
            let key = |entry: &Entry| {
                let values = shared.split(';').map(|property| match property {
                    "name" => plain(&entry.name),
                    "stem" => plain(entry.parts().0),
                    "size" => entry.size.to_string(),
                    _ => entry.modified.to_string(),
                });
                (entry.is_folder, values.collect::<Vec<_>>())
            };
            let keys: Vec<_> = matches.iter().map(|entry| key(entry)).collect();
            matches.retain(|entry| {
                let own = key(entry);
                (keys.iter().filter(|other| **other == own).count() == 1) == self.unique
            });
        }
        matches.sort_by_cached_key(|entry| {
            let (number, text) = match self.key {
                "size" => (entry.size, String::new()),
                "dm" => (entry.modified, String::new()),
                "ext" => (0, Spelling { case: false, diacritics: true }.fold(entry.parts().1)),
                "attrib" => (0, entry.letters.clone()),
                _ => (0, String::new()),
            };
            let name = (self.key != "path").then(|| natural(&entry.name));
            let strictly = |name: &'a str| (natural(name), name);
            let folders: Vec<_> = entry.parent.split('/').map(strictly).collect();
            (!entry.is_folder, number, text, name, folders, strictly(&entry.name))
        });
        if self.descending {
            matches.reverse();
        }
        matches.truncate(self.max_results.unwrap_or(usize::MAX));
        matches
    }
}

impl fmt::Display for Shaping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sort:{}-{}scending", self.key, if self.descending { "de" } else { "a" })?;
        let not = if self.unique { "!" } else { "" };
        self.dupes.iter().try_for_each(|shared| write!(f, " {not}dupe:{shared}"))?;
        self.max_results.iter().try_for_each(|max_results| write!(f, " count:{max_results}"))?;
        f.write_str(if self.outermost { " outermost:" } else { "" })
    }
}

fn plain(name: &str) -> String {
    Spelling::default().fold(name).replace('-', "")
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Token {
    Mark(char),
    /// The value, then the digits that it was written with.
    Number(u128, Reverse<usize>),
    Letter(char),
}

fn natural(name: &str) -> Vec<Token> {
    let letters: Vec<_> = plain(name).chars().collect();
    let runs = letters.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    let token = |run: &[char]| match String::from_iter(run).parse() {
        Ok(value) => Token::Number(value, Reverse(run.len())),
        Err(_) if run[0].is_alphabetic() => Token::Letter(run[0]),
        Err(_) => Token::Mark(run[0]),
    };
    runs.map(token).collect()
}
