//! Decides which files are private: their names are visible, but no tool shows or tests their
//! contents.
//!
//! The answer depends on paths alone, so saying that a file is private tells nothing of its text.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use everfind_query::language::Context;
use everfind_query::{Anchor, Error, Field, Filter, Flags, Matcher, PathRule, Pattern, Piece};
use everfind_query::{RawPath, Scratch, Shape};

use crate::config::{Config, defaults};
use crate::home::Home;
use crate::place::{self, resolved};

/// The entries of one folder that are looked through for links.
const MAX_LISTED: usize = 10_000;

/// The private files, as the disk's links are now.
pub struct Private {
    /// Key stores, secret files and everfind's own folder. What such a link leads to is private too.
    secrets: Filter,
    /// The other private places.
    places: Vec<Filter>,
}

impl Private {
    /// The rules of `config`, for a caller whose owner allowed these resolved roots.
    pub fn new(config: &Config, own: &Home, roots: &[PathBuf]) -> Result<Private, Error> {
        let home = std::env::home_dir().map(|home| resolved(&home));
        let context = Context { home: home.clone(), ..Context::current() };
        // With no home folder, the rules that start at it do not parse, and have nothing to cover.
        let parse = |glob: &&str| PathRule::parse(glob, &context).ok();
        let any = |globs: &[&str], reach: fn(PathRule) -> Filter| {
            Filter::Any(globs.iter().filter_map(parse).map(reach).collect())
        };
        let kept = |globs: &[&'static str]| -> Vec<&str> {
            globs.iter().copied().filter(|glob| config.private.defaults.contains(glob)).collect()
        };

        let (stores, tokens) = (kept(&defaults::KEY_STORES), kept(&defaults::TOKEN_FILES));
        let files = any(&[&kept(defaults::SECRET_FILES)[..], &tokens].concat(), matched);
        let files = Filter::All(vec![files, !any(defaults::PUBLIC_FILES, matched)]);
        let mut secrets = vec![files, any(&stores, covered)];
        if !config.private.defaults.is_empty() {
            secrets.extend(own.folders().map(|folder| at_or_below(&resolved(folder))));
        }

        let program_data = any(&kept(&defaults::PROGRAM_DATA), covered);
        let mut exempt = vec![any(defaults::SOURCE_STORES, covered)];
        let one_program = vec![program_data.clone(), !any(defaults::SHARED_FOLDERS, matched)];
        let one_program = PathTest::new(&Filter::All(one_program))?;
        let named = roots.iter().filter(|root| one_program.matches(&root.as_path().into()));
        exempt.extend(named.map(|root| at_or_below(root)));

        let mut places = vec![Filter::All(vec![program_data, !Filter::Any(exempt)])];
        places.extend(config.private.own.iter().cloned().map(covered));
        let mut private = Private { secrets: Filter::Any(secrets), places };
        if let Some(home) = home {
            private.follow_links_in(&home, &[stores, tokens].concat())?;
        }
        Ok(private)
    }

    /// Matches the links whose targets are to be [added](Private::add_target_of).
    pub fn links(&self) -> Filter {
        Filter::All(vec![Filter::Flags(Flags::LINK), self.secrets.clone()])
    }

    /// Makes private what `path` leads to, if there is a link on the way.
    pub fn add_target_of(&mut self, path: &Path) {
        let target = resolved(path);
        // A link to a folder above itself would make all of that private.
        if !path.starts_with(&target) {
            self.places.push(at_or_below(&target));
        }
    }

    /// Matches the private files.
    pub fn filter(&self) -> Filter {
        Filter::Any([std::slice::from_ref(&self.secrets), &self.places].concat())
    }

    /// Dotfile managers keep secrets under other names, and link to them from their usual places.
    fn follow_links_in(&mut self, home: &Path, usual_places: &[&str]) -> Result<(), Error> {
        let is_secret = PathTest::new(&self.secrets)?;
        let mut links = links_in(home);
        links.retain(|link| is_secret.matches(&link.as_path().into()));
        for place in usual_places {
            let place: PathBuf = home.join(place).components().collect();
            links.extend(links_in(&place));
            links.push(place);
        }
        links.iter().for_each(|link| self.add_target_of(link));
        Ok(())
    }
}

/// The links directly in a folder, unless it is on a mount that may hang.
fn links_in(folder: &Path) -> Vec<PathBuf> {
    if place::locate(folder, &Default::default()).kind != place::Kind::Folder {
        return Vec::new();
    }
    let entries = folder.read_dir().into_iter().flatten().flatten().take(MAX_LISTED);
    let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    links.map(|link| link.path()).collect()
}

/// The entries that a rule itself matches.
fn matched(rule: PathRule) -> Filter {
    Filter::Text(rule.field, rule.pattern)
}

/// Those, and all that lies below them.
fn covered(rule: PathRule) -> Filter {
    let mut below = rule.pattern.clone();
    if let Shape::Glob { start, pieces, end, .. } = &mut below.shape {
        match pieces.last_mut() {
            Some(Piece::Text(text)) => text.push('/'),
            _ => pieces.push(Piece::Text("/".into())),
        }
        *end = Anchor::Free;
        if rule.field == Field::Name {
            *start = Anchor::Component;
        }
    }
    Filter::Any(vec![matched(rule), Filter::Text(Field::Path, below)])
}

fn at_or_below(place: &Path) -> Filter {
    let written = place.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    let pattern = Pattern::literal(Anchor::Edge, written.trim_end_matches('/'), Anchor::Edge);
    covered(PathRule { written, field: Field::Path, pattern })
}

/// A filter of names and paths, compiled for testing one path at a time.
pub enum PathTest {
    All(Vec<PathTest>),
    Any(Vec<PathTest>),
    Not(Box<PathTest>),
    Text(Field, Box<Matcher>),
}

impl PathTest {
    pub fn new(filter: &Filter) -> Result<PathTest, Error> {
        let each = |parts: &[Filter]| parts.iter().map(PathTest::new).collect::<Result<_, _>>();
        Ok(match filter {
            Filter::All(parts) => PathTest::All(each(parts)?),
            Filter::Any(parts) => PathTest::Any(each(parts)?),
            Filter::Not(inner) => PathTest::Not(Box::new(PathTest::new(inner)?)),
            Filter::Text(field, pattern) => {
                PathTest::Text(*field, Box::new(Matcher::new(*field, pattern)?))
            }
            _ => return Err(Error::Unsupported("a rule can test only names and paths".into())),
        })
    }

    pub fn matches(&self, path: &RawPath) -> bool {
        self.test(path.as_bytes(), path.name(), &mut Scratch::default())
    }

    fn test(&self, path: &[u8], name: &[u8], scratch: &mut Scratch) -> bool {
        match self {
            PathTest::All(parts) => parts.iter().all(|part| part.test(path, name, scratch)),
            PathTest::Any(parts) => parts.iter().any(|part| part.test(path, name, scratch)),
            PathTest::Not(inner) => !inner.test(path, name, scratch),
            PathTest::Text(Field::Name, matcher) => matcher.is_match(name, scratch),
            PathTest::Text(_, matcher) => matcher.is_match(path, scratch),
        }
    }
}
