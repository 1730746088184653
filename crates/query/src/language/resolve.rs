//! Resolves a syntax tree to a filter, and to the order, limit and duplicates that it asks for.

use jiff::ZonedDateTime;

use super::error::excerpt;
use super::functions::keyword::{Role, Switch, is_same_name};
use super::globs::builder::{PatternBuilder, Target};
use super::limits::{MAX_FUZZY_LETTERS, MAX_FUZZY_WORDS};
use super::lookup::EmptyScope;
use super::values::{comparison, date_formats, dates, sizes, sort};
use super::{Context, Dialect, Expr, Keyword, Lookup, Modifiers, Query, QueryError, Syntax, Term};
use crate::model::joined;
use crate::{Anchor, Dupes, Field, Filter, Flags, Pattern, Property, Relation, Sort, SortKey};

impl Syntax {
    /// Checks every value, and works out what the query would ask for in an empty scope.
    pub fn resolve(&self, context: &Context) -> Result<Query, QueryError> {
        self.resolve_in(context, &EmptyScope)
    }

    /// Checks every value, and works out what the query asks for in the scope that `lookup` sees.
    pub fn resolve_in(&self, context: &Context, lookup: &dyn Lookup) -> Result<Query, QueryError> {
        let mut resolver = Resolver {
            text: &self.text,
            patterns: PatternBuilder::new(context, lookup, self.dialect),
            now: context.now.clone(),
            query: Query::default(),
            fuzzy_words: 0,
        };
        let filter = resolver.expr(&self.root, false)?;
        let mut query = Query { filter, guesses: resolver.patterns.guesses, ..resolver.query };
        query.unknown_functions.dedup();
        for note in resolver.patterns.notes {
            if query.notes.len() < MAX_NOTES && !query.notes.contains(&note) {
                query.notes.push(note);
            }
        }
        Ok(query)
    }
}

const MAX_NOTES: usize = 4;

struct Resolver<'a> {
    text: &'a str,
    patterns: PatternBuilder<'a>,
    now: Option<ZonedDateTime>,
    query: Query,
    fuzzy_words: usize,
}

impl Resolver<'_> {
    fn expr(&mut self, expr: &Expr, negated: bool) -> Result<Filter, QueryError> {
        if let Expr::Or(_) = expr
            && let Some((term, _)) =
                expr.terms().into_iter().find(|(term, _)| applies_to_all_matches(term))
        {
            let message = "this applies to all matches, so it cannot be one side of a `|`; \
                       put it outside the group, as in `<a|b> dupe:`";
            return Err(QueryError::new(self.text, term.span.clone(), message.to_owned()));
        }
        let mut each = |parts: &[Expr]| -> Result<Vec<Filter>, QueryError> {
            parts.iter().map(|part| self.expr(part, negated)).collect()
        };
        match expr {
            Expr::And(parts) => each(parts).map(all),
            Expr::Or(parts) => each(parts).map(any),
            Expr::Not(inner) => {
                if let Expr::Term(term) = &**inner
                    && term.function.is_some_and(|function| function.role.finds_dupes())
                {
                    self.query.dupes |= Dupes::UNIQUE;
                    return self.expr(inner, negated);
                }
                if **inner == Expr::Term(Term::default()) {
                    self.note("A lone `!` matches nothing; leave no space after it: `!test`.");
                }
                Ok(!self.expr(inner, !negated)?)
            }
            Expr::Term(term) => {
                let filter = match (&term.relative, term.function.map(|function| function.role)) {
                    (Some(inner), Some(Role::Related(relation))) => {
                        related(relation, self.expr(inner, negated)?)
                    }
                    _ => self.term(term, negated),
                };
                let filter = filter
                    .map_err(|message| QueryError::new(self.text, term.span.clone(), message))?;
                let folder = Filter::Flags(Flags::FOLDER);
                let files = term.on.contains(Modifiers::FILE).then(|| !folder.clone());
                let folders = term.on.contains(Modifiers::FOLDER).then_some(folder);
                Ok(all(files.into_iter().chain(folders).chain([filter]).collect()))
            }
        }
    }

    fn term(&mut self, term: &Term, negated: bool) -> Result<Filter, String> {
        self.patterns.negated = negated;
        self.patterns.quoted = self.text.get(term.span.clone()).is_some_and(|it| it.contains('"'));
        let Some(function) = term.function else { return self.text(term) };
        let is_for_all_matches = applies_to_all_matches(term);
        if is_for_all_matches && negated {
            return Err(format!("this cannot be negated here; write `{}`", function.example));
        }
        let is_extension = matches!(function.role, Role::Extensions);
        let items: Vec<_> = term.items().filter(|item| is_extension || !item.is_empty()).collect();
        match (function.role, &items[..]) {
            (Role::Foreign, _) => Ok(Filter::Foreign(term.to_string())),
            (role, []) => Ok(self.without_value(role, term)),
            // Ties always fall back to the name, so only the first key counts.
            (Role::Sort, [first, ..]) => self.item(function, term, first),
            _ => {
                let parts = items.iter().map(|item| self.item(function, term, item));
                parts.collect::<Result<_, _>>().map(if is_for_all_matches { all } else { any })
            }
        }
    }

    fn text(&mut self, term: &Term) -> Result<Filter, String> {
        if term.value.is_empty() {
            return Ok(Filter::EVERYTHING);
        }
        let word = leading_word(&term.value).filter(|_| !term.on.contains(Modifiers::REGEX));
        let unknown = word.filter(|word| word.len() > 1 && Keyword::named(word).is_none());
        self.query.unknown_functions.extend(unknown.map(excerpt));
        self.patterns.filter(Target::NameOrPath, term, &term.value)
    }

    /// With no value, a function matches whatever has its property.
    fn without_value(&mut self, role: Role, term: &Term) -> Filter {
        match role {
            Role::Switch(switch) => self.switch(switch, term),
            Role::Dupes => self.switch(Switch::Dupes(Dupes::NAME), term),
            Role::Extensions => extension("", false),
            Role::Text(Field::Extension) => {
                all(vec![!Filter::Flags(Flags::FOLDER), !extension("", false)])
            }
            Role::Text(Field::Content) => all(vec![
                !Filter::Flags(Flags::FOLDER),
                Filter::Number(Property::Size, 1..=i64::MAX),
            ]),
            Role::Related(relation) => Filter::Related(relation, Box::default()),
            Role::Number(Property::Children | Property::ChildFiles | Property::ChildFolders) => {
                Filter::Flags(Flags::FOLDER)
            }
            _ => Filter::EVERYTHING,
        }
    }

    /// One item of a function's `;` list.
    fn item(&mut self, function: &Keyword, term: &Term, item: &str) -> Result<Filter, String> {
        let example = function.example;
        // `ext:` and `filelist:` compare whole texts, whatever else is asked.
        let on = term.on & (Modifiers::CASE | Modifiers::DIACRITICS | Modifiers::REGEX);
        let whole = |more| Term { on: on | Modifiers::WHOLE | more, ..Term::default() };
        match function.role {
            Role::On(_) | Role::Off(_) | Role::Hint | Role::Switch(_) | Role::Foreign => {
                Ok(Filter::EVERYTHING)
            }
            Role::NameOrPath => self.patterns.filter(Target::NameOrPath, term, item),
            Role::Text(field) => self.patterns.filter(Target::Field(field), term, item),
            Role::Fuzzy
                if term.on.intersects(
                    Modifiers::CASE | Modifiers::REGEX | Modifiers::WHOLE | Modifiers::WHOLE_WORD,
                ) =>
            {
                Err("`fuzzy:` does not go with `case:`, `regex:`, `wfn:` or `ww:`; drop one".into())
            }
            Role::Fuzzy => self.fuzzy(item),
            Role::Extensions => {
                self.patterns.filter(Target::Extension, &whole(Modifiers::empty()), item)
            }
            Role::WholeNames => {
                self.patterns.filter(Target::NameOrPath, &whole(Modifiers::DIACRITICS), item)
            }
            Role::Inside => self.patterns.filter(Target::Inside, term, item),
            Role::Parent => self.patterns.filter(Target::Below { deep: false }, term, item),
            Role::Ancestor => self.patterns.filter(Target::Below { deep: true }, term, item),
            Role::Related(relation) => {
                related(relation, self.patterns.filter(Target::Field(Field::Name), term, item)?)
            }
            Role::Number(property) => comparison::filter(property, item, comparison::number)
                .ok_or_else(|| format!("this needs a whole number, as in `{example}`")),
            Role::Size => comparison::filter(Property::Size, item, sizes::read).ok_or_else(|| {
                "this is not a size; write `size:>10mb`, `size:1kb..2gb` or `size:empty`, \
                 with no space"
                    .to_owned()
            }),
            Role::Date(property) => self.date(function.name(), property, item),
            Role::Attributes => Ok(self.attributes(item)),
            Role::Dupes => Ok(self.switch(Switch::Dupes(shared_property(item)?), term)),
            Role::Count => {
                let limit =
                    comparison::digits(item).ok_or("this needs a number, as in `count:10`")?;
                self.query.max_results = Some(limit.unsigned_abs());
                Ok(Filter::EVERYTHING)
            }
            Role::Sort => {
                self.query.sort = Some(sort::read(item)?);
                Ok(Filter::EVERYTHING)
            }
        }
    }

    fn fuzzy(&mut self, text: &str) -> Result<Filter, String> {
        let words = text.split(|c: char| c.is_whitespace() || matches!(c, '/' | '\\'));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).map(str::to_owned).collect();
        self.fuzzy_words += words.len();
        if self.fuzzy_words > MAX_FUZZY_WORDS
            || words.iter().any(|word| word.chars().count() > MAX_FUZZY_LETTERS)
        {
            return Err(format!(
                "`fuzzy:` takes at most {MAX_FUZZY_WORDS} words of {MAX_FUZZY_LETTERS} characters; \
                 give only a few parts of the name"
            ));
        }
        Ok(if words.is_empty() { Filter::EVERYTHING } else { Filter::Fuzzy(words) })
    }

    fn date(&mut self, name: &str, property: Property, item: &str) -> Result<Filter, String> {
        if let Some([month_first, day_first]) = date_formats::ambiguous_days(item) {
            if self.patterns.dialect == Dialect::Everfind {
                return Err(format!(
                    "this date is ambiguous, as the month or the day could come first; write it as \
                     `{name}:{month_first}` or `{name}:{day_first}`"
                ));
            }
            self.note(&format!("The date was read as {month_first}, not as {day_first}."));
        }
        let now = self.now.get_or_insert_with(ZonedDateTime::now);
        comparison::filter(property, item, |text| dates::read(text, now)).ok_or_else(|| {
            format!(
                "this is not a date; write `{name}:today`, `{name}:last7days` \
                 or `{name}:>=2024-07-15`, and quote one that has spaces"
            )
        })
    }

    fn switch(&mut self, switch: Switch, term: &Term) -> Filter {
        let case = term.on.contains(Modifiers::CASE);
        match switch {
            Switch::Type(extensions) => {
                any(extensions.split(' ').map(|text| extension(text, case)).collect())
            }
            Switch::Flagged(flag) => Filter::Flags(flag),
            Switch::Project => {
                all(vec![!Filter::Flags(Flags::IGNORED), !Filter::Flags(Flags::VENDORED)])
            }
            Switch::Empty => Filter::Number(Property::Children, 0..=0),
            Switch::Root => Filter::Number(Property::Depth, 0..=0),
            Switch::Outermost => {
                self.query.outermost = true;
                Filter::EVERYTHING
            }
            Switch::Dupes(shared) => {
                self.query.dupes |= shared;
                self.query.dupes.set(Dupes::CASE, case);
                let key = match shared {
                    Dupes::SIZE | Dupes::CONTENT => SortKey::Size,
                    Dupes::MODIFIED => SortKey::Modified,
                    _ => SortKey::Name,
                };
                self.query.sort.get_or_insert(Sort { descending: key.descends_by_default(), key });
                Filter::EVERYTHING
            }
        }
    }

    fn attributes(&mut self, letters: &str) -> Filter {
        let mut flags = Flags::empty();
        for letter in letters.chars() {
            match Flags::of_letter(letter) {
                Some(flag) => flags |= flag,
                None => self.note(
                    "`attrib:` ignored characters other than the letters RHSDAVNTLCOIE; \
                     to exclude an attribute, write `!attrib:H`.",
                ),
            }
        }
        Filter::Flags(flags)
    }

    fn note(&mut self, sentence: &str) {
        self.patterns.notes.push(sentence.to_owned());
    }
}

/// The word before a colon at the start of `text`, if it is spelled as a keyword could be.
fn leading_word(text: &str) -> Option<&str> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_'))?;
    text[end..].starts_with(':').then(|| &text[..end])
}

/// Whether a term is about the whole list of matches, as `sort:` is, and not about each entry.
fn applies_to_all_matches(term: &Term) -> bool {
    term.function.is_some_and(|Keyword { role, .. }| {
        role.finds_dupes()
            || matches!(role, Role::Count | Role::Sort | Role::Switch(Switch::Outermost))
    })
}

fn extension(text: &str, case: bool) -> Filter {
    let pattern = Pattern::literal(Anchor::Edge, text, Anchor::Edge);
    Filter::Text(Field::Extension, Pattern { case, ..pattern })
}

fn related(relation: Relation, inner: Filter) -> Result<Filter, String> {
    if inner.reads_disk() {
        return Err(
            "`child:`, `descendant:` and `sibling:` cannot contain `content:`, `dc:` or `da:`; \
             use terms such as `child:<*.rs size:>1mb>`"
                .into(),
        );
    }
    Ok(Filter::Related(relation, Box::new(inner)))
}

fn shared_property(name: &str) -> Result<Dupes, String> {
    match name.parse() {
        Ok(SortKey::Name) => Ok(Dupes::NAME),
        Ok(SortKey::Size) => Ok(Dupes::SIZE),
        Ok(SortKey::Modified) => Ok(Dupes::MODIFIED),
        _ if is_same_name(name, "stem") || is_same_name(name, "namepart") => Ok(Dupes::STEM),
        _ if name.eq_ignore_ascii_case("content") => Ok(Dupes::CONTENT),
        _ => Err("`dupe:` can compare only `name`, `stem`, `size`, `dm` and `content`, as in \
                  `dupe:name;size`"
            .into()),
    }
}

fn all(parts: Vec<Filter>) -> Filter {
    let parts = parts.into_iter().flat_map(|part| match part {
        Filter::All(inner) => inner,
        other => vec![other],
    });
    // `fuzzy:a fuzzy:b` is `fuzzy:"a b"`, in which one word may name a folder above the other.
    let (mut kept, mut words) = (Vec::new(), Vec::new());
    for part in parts {
        match part {
            Filter::Fuzzy(more) => words.extend(more),
            other => kept.push(other),
        }
    }
    kept.extend((!words.is_empty()).then_some(Filter::Fuzzy(words)));
    joined(kept, Filter::All)
}

fn any(parts: Vec<Filter>) -> Filter {
    let parts = parts.into_iter().flat_map(|part| match part {
        Filter::Any(inner) => inner,
        other => vec![other],
    });
    joined(parts.collect(), Filter::Any)
}
