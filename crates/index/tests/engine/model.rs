//! An index and a map of paths, edited in step, and the random choice of edits and searches.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use everfind_index::{Index, Meta, ROOT, Snapshot};
use everfind_query::fuzzy::Fuzzy;
use everfind_query::*;

const WORDS: &[&str] =
    &["main", "Main", "lib", "src", "test", "é", "e", "보고", "02", "2", "10", "a-b", "x_y", "so"];
const ENDINGS: &[&str] = &["", "", ".rs", ".RS", ".py", ".tar.gz", ".so.1", "."];

pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Rng {
        Rng(seed)
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % end
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn name(&mut self) -> String {
        (0..=self.below(3)).map(|_| self.pick(WORDS)).collect::<String>() + self.pick(ENDINGS)
    }

    fn size(&mut self) -> u64 {
        self.pick(&[0, 1, 1000, 4096, u32::MAX.into(), 1 << 40])
    }

    fn meta(&mut self, is_folder: bool) -> Meta {
        let marks =
            [Flags::IGNORED, Flags::VENDORED, Flags::HIDDEN, Flags::empty(), Flags::empty()];
        let mut flags = self.pick(&marks);
        flags.set(Flags::FOLDER, is_folder);
        Meta {
            flags,
            size: if is_folder { 0 } else { self.size() },
            modified: self.below(9) as i64 - 4,
            ..Meta::default()
        }
    }

    fn pattern(&mut self, field: Field) -> Pattern {
        let anchors = [
            Anchor::Free,
            Anchor::Free,
            Anchor::Free,
            Anchor::Edge,
            Anchor::Word,
            Anchor::Component,
        ];
        let text = |rng: &mut Rng| {
            let word = rng.pick(WORDS);
            GlobToken::Text(match (field, rng.below(4)) {
                (Field::Extension, _) => rng.pick(&["rs", "RS", "gz", "1", "", "p"]).to_owned(),
                (Field::Path | Field::RelativePath, 0) => format!("{word}/"),
                (Field::Path | Field::RelativePath, 1) => format!("/{word}"),
                (_, 2) => rng.pick(ENDINGS).to_owned(),
                _ => word.to_owned(),
            })
        };
        let mut tokens = vec![text(self)];
        if self.below(3) == 0 {
            let ranges = vec![self.pick(&[('a', 'm'), ('0', '9'), ('É', 'É'), ('.', '/')])];
            let class = GlobToken::Class { negated: self.below(3) == 0, ranges };
            tokens.push(self.pick(&[
                GlobToken::Run,
                GlobToken::One,
                GlobToken::Deep,
                GlobToken::Folders,
                class,
            ]));
            tokens.push(text(self));
        }
        let (start, end) = (self.pick(&anchors), self.pick(&anchors));
        let kind = match self.below(12) {
            0 => PatternKind::Regex(
                self.pick(&[r"^main.*\.rs$", r"lib|test", r"\d\d", "(s)r.*\\1"]).into(),
            ),
            _ => {
                let skipped = if self.below(12) == 0 { Skipped::all() } else { Skipped::NOTHING };
                PatternKind::Glob { start, tokens, end, skipped }
            }
        };
        Pattern { kind, case: self.below(6) == 0, diacritics: self.below(6) == 0 }
    }

    fn filter(&mut self, nesting: usize) -> Filter {
        use {Field::*, Property::*, Relation::*};
        let inner = |rng: &mut Rng| rng.filter(nesting - 1);
        match self.below(if nesting == 0 { 8 } else { 13 }) {
            0 if self.below(2) == 0 => self.fuzzy(),
            0..5 => {
                let field = self.pick(&[
                    Name,
                    Name,
                    Name,
                    Path,
                    RelativePath,
                    RelativePath,
                    Stem,
                    Extension,
                    ParentName,
                ]);
                Filter::Text(field, self.pattern(field))
            }
            5 => Filter::Flags(self.pick(&[Flags::FOLDER, Flags::IGNORED, Flags::LINK])),
            6 => Filter::Number(Size, self.size() as i64..=self.pick(&[4096, 1 << 40, i64::MAX])),
            7 => {
                let property = self.pick(&[Modified, NameLength, Depth, Children, ChildFiles]);
                Filter::Number(property, self.below(4) as i64..=self.below(9) as i64)
            }
            8 => Filter::All(vec![inner(self), inner(self)]),
            9 => Filter::Any(vec![inner(self), inner(self)]),
            10 | 11 => !inner(self),
            _ => Filter::Related(self.pick(&[Child, Descendant, Sibling]), Box::new(inner(self))),
        }
    }

    /// Words with their last letters swapped or a letter dropped, or run together.
    fn fuzzy(&mut self) -> Filter {
        let word = |rng: &mut Rng| {
            let mut letters: Vec<_> = rng.pick(WORDS).chars().collect();
            let last = letters.len() - 1;
            match rng.below(4) {
                0 if last > 0 => letters.swap(last - 1, last),
                1 if last > 0 => _ = letters.remove(1),
                2 => letters.extend(rng.pick(WORDS).chars()),
                _ => {}
            }
            String::from_iter(letters)
        };
        Filter::Fuzzy((0..=self.below(2)).map(|_| word(self)).collect())
    }

    /// One term on names, for the first page.
    pub fn name_search(&mut self) -> Search {
        let field = self.pick(&[Field::Name, Field::Name, Field::Name, Field::Stem]);
        let key = self.pick(&[SortKey::Name, SortKey::Relevance, SortKey::Best]);
        Search {
            filter: match self.below(8) {
                0 => self.fuzzy(),
                1 => Filter::EVERYTHING,
                _ => Filter::Text(field, self.pattern(field)),
            },
            sort: Sort { key, descending: self.below(3) == 0 },
            page: Page { offset: 0, limit: Some(3) },
            facets: true,
            ..Search::default()
        }
    }

    pub fn search(&mut self) -> Search {
        use SortKey::*;
        let rule = |field, text| {
            let pattern = Pattern::literal(Anchor::Component, text, Anchor::Edge);
            PathRule { written: String::new(), field, pattern }
        };
        let rules = vec![rule(Field::Name, "lib"), rule(Field::Path, "src/e")];
        let keys =
            [Name, Path, Size, Modified, Extension, Attributes, Relevance, Relevance, Best, Best];
        Search {
            denied: self.pick(&[rules, Vec::new()]),
            filter: self.filter(2),
            outermost: self.below(10) == 0,
            dupes: if self.below(8) == 0 {
                self.pick(&[Dupes::NAME, Dupes::SIZE])
            } else {
                Dupes::empty()
            },
            sort: Sort { key: self.pick(&keys), descending: self.below(2) == 0 },
            max_results: self.pick(&[None, None, None, Some(9)]),
            page: Page {
                offset: self.pick(&[0, 0, 5]),
                limit: self.pick(&[Some(3), Some(25), None]),
            },
            grouping: self.pick(&[None, Some(Grouping::Extension), Some(Grouping::Folder)]),
            facets: true,
            ..Search::default()
        }
    }
}

pub struct Model {
    pub index: Index,
    entries: BTreeMap<RawPath, Meta>,
}

impl Model {
    pub fn new() -> Model {
        Model {
            index: Index::new(RawPath::from(&[RawPath::SEPARATOR, b'q'][..])),
            entries: BTreeMap::new(),
        }
    }

    fn id(&self, path: &RawPath) -> u32 {
        self.index.find(path.below(self.index.root()).unwrap()).unwrap()
    }

    fn some_entry(&self, rng: &mut Rng) -> Option<(RawPath, Meta)> {
        let chosen = self.entries.iter().nth(rng.below(self.entries.len() + 1));
        chosen.map(|(path, meta)| (path.clone(), *meta))
    }

    pub fn some_folder(&self, rng: &mut Rng) -> RawPath {
        match self.some_entry(rng).filter(|_| rng.below(2) == 0) {
            Some((path, meta)) if meta.flags.is_folder() => path,
            Some((path, _)) => path.split().0.into(),
            None => self.index.root().clone(),
        }
    }

    fn free_path(&self, rng: &mut Rng) -> Option<RawPath> {
        let parent = self.some_entry(rng).filter(|(_, meta)| meta.flags.is_folder());
        let parent = parent.map_or_else(|| self.some_folder(rng), |(path, _)| path);
        Some(parent.join(rng.name().as_bytes())).filter(|path| !self.entries.contains_key(path))
    }

    pub fn grow(&mut self, rng: &mut Rng, entries: usize) {
        for _ in 0..entries {
            let Some(path) = self.free_path(rng) else { continue };
            let is_folder = rng.below(4) == 0;
            let meta = rng.meta(is_folder);
            self.index.add(self.id(&path.split().0.into()), [(path.name(), meta)]);
            self.entries.insert(path, meta);
        }
    }

    /// Adds a folder with many entries, quickly.
    pub fn add_wide_folder(&mut self, rng: &mut Rng, name: &str, entries: usize) -> RawPath {
        let (folder, meta) = (self.index.root().join(name.as_bytes()), rng.meta(true));
        let id = self.index.add(ROOT, [(name.as_bytes(), meta)]);
        self.entries.insert(folder.clone(), meta);
        for _ in 0..entries {
            let name = (0..rng.below(4)).fold(rng.name(), |name, _| name + &rng.name());
            if let Entry::Vacant(place) = self.entries.entry(folder.join(name.as_bytes())) {
                let is_folder = rng.below(8) == 0;
                self.index.add(id, [(name.as_bytes(), *place.insert(rng.meta(is_folder)))]);
            }
        }
        folder
    }

    /// Gives one entry in `step` a size and a time that few others have, or no time.
    pub fn scatter(&mut self, rng: &mut Rng, step: usize) {
        for (path, meta) in self.entries.iter_mut().step_by(step) {
            let time = rng.below(9000) as i64 - 4500;
            meta.modified = if time % 3000 == 0 { Meta::UNKNOWN_TIME } else { time };
            meta.size = if meta.flags.is_folder() { 0 } else { (rng.below(9000) as u64) << 20 };
            let id = self.index.find(path.below(self.index.root()).unwrap()).unwrap();
            self.index.update(id, *meta);
        }
    }

    pub fn churn(&mut self, rng: &mut Rng, steps: usize) {
        for _ in 0..steps {
            self.grow(rng, 2);
            let Some((path, old)) = self.some_entry(rng) else { continue };
            let id = self.id(&path);
            match (rng.below(3), self.free_path(rng)) {
                (0, _) => {
                    self.index.remove(id);
                    self.entries.retain(|other, _| other.below(&path).is_none());
                }
                (1, Some(to)) if to.below(&path).is_none() => {
                    self.index.relocate(id, self.id(&to.split().0.into()), to.name());
                    let moved = |(at, meta): (RawPath, _)| {
                        (at.below(&path).map_or(at.clone(), |rest| to.join(rest)), meta)
                    };
                    self.entries =
                        std::mem::take(&mut self.entries).into_iter().map(moved).collect();
                }
                _ => {
                    let meta = rng.meta(old.flags.is_folder());
                    self.index.update(id, meta);
                    self.entries.insert(path, meta);
                }
            }
        }
    }

    pub fn compact_while(&mut self, meanwhile: impl FnOnce(&mut Model)) {
        let mut bytes = Vec::new();
        let renumbering = self.index.write(b"", &mut bytes).unwrap();
        meanwhile(self);
        self.index = renumbering.carry_over(Snapshot::from_bytes(&bytes).unwrap(), &self.index);
        assert_eq!(self.index.entries(), self.entries.len());
    }

    pub fn visible(&self, scope: &RawPath, denied: &[PathRule]) -> Vec<Row> {
        let denied = Rules::new(denied).unwrap();
        let mut rows = BTreeMap::<RawPath, Row>::new();
        for (path, meta) in self.entries.iter().filter(|(path, _)| denied.covering(path).is_none())
        {
            let Some(rest) = path.below(scope).filter(|rest| !rest.is_empty()) else { continue };
            let depth = rest.split(|&byte| byte == RawPath::SEPARATOR).count() as u32;
            let (size, modified) = (Some(meta.size), Some(meta.modified));
            let modified = modified.filter(|&time| time != Meta::UNKNOWN_TIME);
            let row = Row {
                path: path.clone(),
                flags: meta.flags,
                depth,
                size,
                modified,
                ..Row::default()
            };
            for folder in ancestors(path) {
                rows.entry(folder).and_modify(|row| row.size = row.size.map(|sum| sum + meta.size));
            }
            rows.insert(path.clone(), row);
        }
        rows.into_values().collect()
    }
}

pub fn matches(filter: &Filter, visible: &[Row]) -> Vec<Row> {
    let verdicts = visible.iter().zip(judge(filter, visible));
    verdicts.filter(|(_, holds)| *holds).map(|(row, _)| row.clone()).collect()
}

fn ancestors(path: &RawPath) -> impl Iterator<Item = RawPath> {
    let parent = |path: &RawPath| Some(RawPath::from(path.split().0)).filter(|up| !up.0.is_empty());
    std::iter::successors(parent(path), parent)
}

fn judge(filter: &Filter, rows: &[Row]) -> Vec<bool> {
    let each = |test: &dyn Fn(&Row) -> bool| rows.iter().map(test).collect::<Vec<_>>();
    let joined = |parts: &[Filter], all: bool| {
        let parts: Vec<_> = parts.iter().map(|part| judge(part, rows)).collect();
        (0..rows.len()).map(|at| parts.iter().all(|part| part[at] == all) == all).collect()
    };
    // How many of the chosen rows have each path as their parent, or with `deep` as any ancestor.
    let tally = |chosen: Vec<bool>, deep: bool| {
        let mut counts = BTreeMap::<RawPath, i64>::new();
        for (row, _) in rows.iter().zip(chosen).filter(|(_, chosen)| *chosen) {
            let above = ancestors(&row.path).take(if deep { usize::MAX } else { 1 });
            above.for_each(|folder| *counts.entry(folder).or_default() += 1);
        }
        move |path: &RawPath| counts.get(path).copied().unwrap_or(0)
    };
    match filter {
        Filter::All(parts) => joined(parts, true),
        Filter::Any(parts) => joined(parts, false),
        Filter::Not(inner) => judge(inner, rows).into_iter().map(|holds| !holds).collect(),
        Filter::Flags(flags) => each(&|row| row.flags.contains(*flags)),
        Filter::Text(field, pattern) => {
            let matcher = Matcher::new(*field, pattern).unwrap();
            let scratch = std::cell::RefCell::new(Scratch::default());
            each(&|row| {
                let parent = RawPath::from(row.path.split().0);
                let text = match field {
                    Field::Extension if row.flags.is_folder() => return false,
                    Field::Extension => row.extension(),
                    Field::Stem => stem(row.path.name(), row.flags.is_folder()),
                    Field::Path => row.path.as_bytes(),
                    Field::RelativePath => row.relative_path(),
                    Field::ParentName => parent.name(),
                    _ => row.path.name(),
                };
                matcher.is_match(text, &mut scratch.borrow_mut())
            })
        }
        Filter::Number(property @ (Property::Children | Property::ChildFiles), range) => {
            let count = tally(
                each(&|row| *property == Property::Children || !row.flags.is_folder()),
                false,
            );
            each(&|row| row.flags.is_folder() && range.contains(&count(&row.path)))
        }
        Filter::Number(property, range) => each(&|row| {
            range.contains(&match property {
                Property::Size => row.size.unwrap() as i64,
                Property::Modified => row.modified.unwrap(),
                Property::Depth => row.depth.into(),
                _ => utf16_length(row.path.name()) as i64,
            })
        }),
        Filter::Related(Relation::Sibling, inner) => {
            let chosen = judge(inner, rows);
            let count = tally(chosen.clone(), false);
            let has_other =
                |(row, itself): (&Row, bool)| count(&row.path.split().0.into()) > itself.into();
            rows.iter().zip(chosen).map(has_other).collect()
        }
        Filter::Related(relation, inner) => {
            let count = tally(judge(inner, rows), *relation == Relation::Descendant);
            each(&|row| count(&row.path) > 0)
        }
        Filter::Fuzzy(words) => {
            let fuzzy = Fuzzy::new(words);
            each(&|row| fuzzy.is_match(row.relative_path(), &mut Default::default()))
        }
        Filter::Foreign(_) => unreachable!("the dice never choose one"),
    }
}
