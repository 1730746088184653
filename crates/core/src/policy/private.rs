//! Decides which files are private: their names are visible, but no tool shows or tests their
//! contents.
//!
//! The answer depends on paths alone, so saying that a file is private tells nothing of its text.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use everfind_query::language::Context;
use everfind_query::{Anchor, Evaluator, Field, Filter, PathRule, Pattern, RawPath, Scope};

use super::copies;
use crate::config::{Config, Dirs, defaults};
use crate::environment::Environment;
use crate::error::Result;
use crate::paths::{self, Place, PlaceKind, resolved};

/// The entries of one folder that are looked through for links.
const MAX_LISTED: usize = 10_000;

/// The `private` rules in force for one caller.
pub struct PrivateRules {
    filter: Filter,
    test: Evaluator,
    /// Key stores, secret files and everfind's own folder. What such a link leads to is private too.
    is_secret: Evaluator,
    home: Option<PathBuf>,
    /// The secrets that have a usual place in the home folder.
    usual_places: Vec<&'static str>,
}

/// The private files, as the disk's links are now.
pub struct PrivateFiles {
    rules: Arc<PrivateRules>,
    targets: Vec<RawPath>,
}

impl PrivateRules {
    /// The rules of `config`, for a caller whose owner allowed these resolved roots.
    pub fn new(
        config: &Config,
        own: &Dirs,
        environment: &Environment,
        roots: &[PathBuf],
    ) -> Result<PrivateRules> {
        let home = environment.home.as_deref().map(resolved);
        let context = Context::new(home.clone());
        // With no home folder, the rules that start at it do not parse, and have nothing to cover.
        let parse = |glob: &&str| PathRule::parse(glob, &context).ok();
        let any = |globs: &[&str], reach: fn(&PathRule) -> Filter| {
            Filter::Any(globs.iter().filter_map(parse).map(|rule| reach(&rule)).collect())
        };
        let kept = |globs: &[&'static str]| -> Vec<&'static str> {
            globs.iter().copied().filter(|glob| config.private.defaults.contains(glob)).collect()
        };

        let (stores, tokens) = (kept(&defaults::KEY_STORES), kept(&defaults::TOKEN_FILES));
        let files = any(&[&kept(defaults::SECRET_FILES)[..], &tokens].concat(), PathRule::matched);
        let files = Filter::All(vec![files, !any(defaults::PUBLIC_FILES, PathRule::matched)]);
        let mut secrets = vec![files, any(&stores, PathRule::covered)];
        if !config.private.defaults.is_empty() {
            secrets.extend([&own.config, &own.state].map(|folder| at_or_below(&resolved(folder))));
        }

        let program_data = any(&kept(&defaults::PROGRAM_DATA), PathRule::covered);
        let mut exempt = vec![any(defaults::SOURCE_STORES, PathRule::covered)];
        let one_program =
            vec![program_data.clone(), !any(defaults::SHARED_FOLDERS, PathRule::matched)];
        let one_program = Evaluator::new(&Filter::All(one_program))?;
        let named = roots.iter().filter(|root| one_program.matches_path(&root.as_path().into()));
        exempt.extend(named.map(|root| at_or_below(root)));

        let secrets = Filter::Any(secrets);
        let mut all = vec![secrets.clone(), Filter::All(vec![program_data, !Filter::Any(exempt)])];
        all.extend(config.private.own.iter().map(PathRule::covered));
        let filter = Filter::Any(all);
        Ok(PrivateRules {
            test: Evaluator::new(&filter)?,
            filter,
            is_secret: Evaluator::new(&secrets)?,
            home,
            usual_places: [stores, tokens].concat(),
        })
    }
}

impl PrivateFiles {
    /// What the rules cover, and the targets of the secrets that are links: those in the home
    /// folder's usual places, and those among `links`.
    pub fn new(rules: Arc<PrivateRules>, mut links: Vec<PathBuf>) -> PrivateFiles {
        links.extend(rules.home.iter().flat_map(|home| links_in(home)));
        links.retain(|link| rules.is_secret.matches_path(&link.as_path().into()));
        for home in rules.home.iter() {
            let found = paths::locate(home, &Default::default());
            for place in rules.usual_places.iter().map(Path::new) {
                let written: PathBuf = home.join(place).components().collect();
                // Most are absent, and this tells so with one system call.
                let is_absent = found.kind == PlaceKind::Folder
                    && paths::locate_in(&found.path, place, &Default::default())
                        == Place { path: written.clone(), kind: PlaceKind::Missing };
                if !is_absent {
                    links.extend(links_in(&written));
                    links.push(written);
                }
            }
        }
        // A link to a folder above itself would make all of that private.
        let target = |link: &PathBuf| Some(resolved(link)).filter(|to| !link.starts_with(to));
        let targets = links.iter().filter_map(target).map(|to| to.as_path().into()).collect();
        PrivateFiles { rules, targets }
    }

    /// Whether the file at a resolved path is private.
    pub fn contains(&self, path: &RawPath) -> bool {
        self.targets.iter().any(|target| path.below(target).is_some())
            || self.rules.test.matches_path(path)
            || copies::originals(path).any(|original| self.rules.test.matches_path(&original))
    }

    /// The places in and around these scopes that only a link makes private. The link may be
    /// younger than what a content index holds of them.
    pub fn link_targets(&self, scopes: &[Scope]) -> Vec<RawPath> {
        let is_near = |target: &&RawPath| {
            scopes.iter().any(|scope| everfind_fs::paths::overlap(target, &scope.path))
        };
        // A rule on a file's name says nothing of what lies in a folder of that name.
        let is_covered =
            |target: &RawPath| self.rules.test.matches_path(target) && target.to_path().is_file();
        self.targets.iter().filter(is_near).filter(|it| !is_covered(it)).cloned().collect()
    }

    /// The same as a filter, for a backend that reads files itself. `copies` are the files in scope
    /// that match [`copies::filter`].
    pub fn filter<'a>(&'a self, copies: impl Iterator<Item = &'a RawPath>) -> Filter {
        let only_as_copy =
            |path: &&RawPath| !self.rules.test.matches_path(path) && self.contains(path);
        let targets = self.targets.iter().chain(copies.filter(only_as_copy));
        let targets = targets.map(|target| at_or_below(&target.to_path()));
        Filter::Any(targets.chain([self.rules.filter.clone()]).collect())
    }
}

/// The links directly in a folder, unless it is on a mount that may hang.
pub fn links_in(folder: &Path) -> Vec<PathBuf> {
    if paths::locate(folder, &Default::default()).kind != PlaceKind::Folder {
        return Vec::new();
    }
    let entries = folder.read_dir().into_iter().flatten().flatten().take(MAX_LISTED);
    let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    links.map(|link| link.path()).collect()
}

fn at_or_below(place: &Path) -> Filter {
    let written = place.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    let pattern = Pattern::literal(Anchor::Edge, written.trim_end_matches('/'), Anchor::Edge);
    PathRule { written, field: Field::Path, pattern }.covered()
}
