//! One page of lines for a caller that may write its pattern in another dialect, such as a model.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use everfind_content::lines::{Line, Pattern};
use everfind_query::{CancelToken, Warning};

use super::line_ends;
use super::matches::{FileMatches, Matches};
use super::repair::{self, Repair};
use super::request::{GrepRequest, Report};
use super::summary::GrepSummary;
use crate::error::{Error, Result};
use crate::everfind::Everfind;

/// What [`Everfind::grep_page`] takes. A [`GrepRequest`] converts into one.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PageRequest {
    /// The search, with its `offset` and `limit`.
    pub grep: GrepRequest,
    /// A line that matches this regex too is no match. That takes a second reading of the files,
    /// for every page.
    pub except: Option<String>,
    /// Once the page holds so much text, the other files are left to the next.
    pub max_bytes: Option<usize>,
}

impl From<GrepRequest> for PageRequest {
    fn from(grep: GrepRequest) -> PageRequest {
        PageRequest { grep, ..PageRequest::default() }
    }
}

/// A page of a search for lines, from [`Everfind::grep_page`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GrepPage {
    /// The files that have a part in it.
    pub files: Vec<FileMatches>,
    /// The totals, and the notes. The first note says so if the pattern was repaired.
    pub summary: GrepSummary,
    /// What is given of each file.
    pub report: Report,
    /// How many items come before it.
    pub offset: u64,
    /// The lines of context before and after a match.
    pub context: (usize, usize),
}

impl Everfind {
    /// Like [`grep`](Everfind::grep), but it returns one page, and searches for what was meant by an
    /// invalid regex such as `update(`, by grep's `a\|b` and by a type such as `rs`. A note says so.
    /// `$` and `\n` also fit a line that ends in CRLF.
    ///
    /// ```
    /// # use everfind_core::{CancelToken, Everfind, grep::GrepRequest};
    /// # let (data, folder) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # std::fs::write(folder.path().join("main.rs"), "update(state);\n")?;
    /// # let everfind = Everfind::builder().data_dir(data.path()).build()?;
    /// let request = GrepRequest::new("update(").scope(folder.path()).limit(50);
    /// let page = everfind.grep_page(request, &CancelToken::default())?;
    /// assert_eq!(page.files[0].lines[0].text, b"update(state);");
    /// assert!(page.summary.notes[0].contains("plain text"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn grep_page(
        &self,
        request: impl Into<PageRequest>,
        cancel: &CancelToken,
    ) -> Result<GrepPage> {
        let mut request: PageRequest = request.into();
        let mut notes = repair::file_types(&mut request.grep.types);
        // All the readings share one deadline.
        let search = Search { everfind: self, cancel: self.0.deadline(cancel)?, request };
        let mut pattern = search.request.grep.pattern.clone();
        let mut outcome = search.page(&pattern);
        if matches!(outcome, Err(Error::RegexNeedsMultiline)) {
            pattern.multiline = true;
            notes.push("The pattern holds a line break, so `multiline` was set.".to_owned());
            outcome = search.page(&pattern);
        }
        let mut page = match outcome {
            Err(Error::Regex { cause }) => search.after_error(&pattern, cause)?,
            Ok(page) if page.found_nothing() => search.after_nothing(&pattern, page)?,
            outcome => outcome?,
        };
        page.summary.notes.splice(..0, notes);
        Ok(page)
    }
}

impl GrepPage {
    /// The items on every page together: matching lines under [`Report::Lines`], and else files.
    pub fn total(&self) -> u64 {
        if self.report == Report::Lines { self.summary.lines } else { self.summary.files }
    }

    /// The items on this page.
    pub fn items(&self) -> usize {
        match self.report {
            Report::Lines => {
                self.files.iter().flat_map(|file| &file.lines).filter(|it| !it.is_context).count()
            }
            _ => self.files.len(),
        }
    }

    /// Keeps the first so many items, and leaves the others to the next page.
    pub fn truncate(&mut self, items: usize) {
        if self.report == Report::Lines {
            let mut wanted = 0..items;
            for file in &mut self.files {
                retain_matches(&mut file.lines, self.context, |_| wanted.next().is_some());
            }
            self.files.retain(|file| !file.lines.is_empty());
        } else {
            self.files.truncate(items);
        }
        let end = self.offset.saturating_add(self.items() as u64);
        self.summary.next_offset = (end < self.total()).then_some(end);
    }

    /// Keeps at most so many lines of context on each side of a match.
    pub fn narrow_context(&mut self, lines: usize) {
        self.context = (self.context.0.min(lines), self.context.1.min(lines));
        self.truncate(usize::MAX);
    }

    /// Whether there were files to read, and time to read them, yet nothing matches.
    fn found_nothing(&self) -> bool {
        self.summary.files == 0 && self.summary.searched > 0 && self.summary.total_is_exact
    }
}

/// Keeps the matching lines that `keep` holds for, and their context.
fn retain_matches(
    lines: &mut Vec<Line>,
    (before, after): (usize, usize),
    mut keep: impl FnMut(&Line) -> bool,
) {
    for line in lines.iter_mut().filter(|line| !line.is_context) {
        line.is_context = !keep(line);
    }
    let matches: Vec<u64> = lines.iter().filter(|it| !it.is_context).map(|it| it.number).collect();
    lines.retain(|line| {
        let nearest = matches.partition_point(|&at| at.saturating_add(after as u64) < line.number);
        matches.get(nearest).is_some_and(|&at| at <= line.number.saturating_add(before as u64))
    });
}

/// One call, which may try several readings of its pattern.
struct Search<'a> {
    everfind: &'a Everfind,
    request: PageRequest,
    cancel: CancelToken,
}

impl Search<'_> {
    /// The first reading of an invalid regex that finds something, or else the likeliest.
    fn after_error(&self, pattern: &Pattern, cause: String) -> Result<GrepPage> {
        let page = self.best(repair::of_invalid(pattern, &cause))?;
        // "No match" would be a wrong answer to a look-ahead.
        page.filter(|page| page.summary.files > 0 || !repair::is_unsupported(pattern))
            .ok_or(Error::Regex { cause })
    }

    /// Another reading's page if that finds something, or else the `empty` one.
    fn after_nothing(&self, pattern: &Pattern, mut empty: GrepPage) -> Result<GrepPage> {
        if let Some(page) = self.best(repair::of_empty_result(pattern))?
            && !page.found_nothing()
        {
            return Ok(page);
        }
        if let Some(literal) = repair::unescaped_code(pattern)
            && self.page(&literal).is_ok_and(|page| page.summary.files > 0)
        {
            let note = "The pattern is a regex. As plain text it has matches: set `literal`.";
            empty.summary.notes.insert(0, note.to_owned());
        }
        Ok(empty)
    }

    /// The page of the first repair that finds something, or else that of the first.
    fn best(&self, repairs: Vec<Repair>) -> Result<Option<GrepPage>> {
        let mut first = None;
        for Repair { pattern, note } in repairs {
            let mut page = match self.page(&pattern) {
                Err(Error::Regex { .. } | Error::RegexNeedsMultiline) => continue,
                page => page?,
            };
            page.summary.notes.insert(0, note);
            if !page.found_nothing() {
                return Ok(Some(page));
            }
            first.get_or_insert(page);
        }
        Ok(first)
    }

    fn page(&self, pattern: &Pattern) -> Result<GrepPage> {
        let request =
            GrepRequest { pattern: line_ends::either(pattern), ..self.request.grep.clone() };
        let GrepRequest { report, offset, before_context, after_context, .. } = request;
        let (mut files, mut bytes) = (Vec::new(), 0);
        let mut keep = |file: FileMatches| {
            if self.request.max_bytes.is_none_or(|max| bytes <= max) {
                bytes += file.lines.iter().map(|line| line.text.len() + 1).sum::<usize>();
                files.push(file);
            }
        };
        let summary = match &self.request.except {
            Some(except) => self.read_except(request, except, &mut keep)?,
            None => self.read(request, &mut keep)?,
        };
        let context = (before_context, after_context);
        let mut page = GrepPage { files, summary, report, offset, context };
        page.truncate(usize::MAX);
        Ok(page)
    }

    fn read(&self, request: GrepRequest, mut take: impl FnMut(FileMatches)) -> Result<GrepSummary> {
        // Listing all the files for a common word takes longer than filling its first page.
        let first_files =
            request.offset == 0 && request.limit.is_some() && request.counting_time.is_some();
        let instance = &self.everfind.0;
        let mut matches =
            Matches::start_with(instance, request.clone(), first_files, &self.cancel)?;
        if matches.is_cut() {
            let files: Vec<_> = matches.by_ref().collect::<Result<_>>()?;
            let summary = matches.summary()?;
            if !summary.total_is_exact {
                files.into_iter().for_each(take);
                return Ok(summary);
            }
            matches = Matches::start(instance, request, &self.cancel)?;
        }
        for file in &mut matches {
            take(file?);
        }
        matches.summary()
    }

    /// The regex engine cannot say "and not", so the lines of one search are taken from another's.
    fn read_except(
        &self,
        request: GrepRequest,
        except: &str,
        mut take: impl FnMut(FileMatches),
    ) -> Result<GrepSummary> {
        let all = GrepRequest { report: Report::Lines, offset: 0, limit: None, ..request.clone() };
        let unwanted = self.line_numbers(&all, except)?;
        let wanted =
            request.offset..request.offset.saturating_add(request.limit.unwrap_or(u64::MAX));
        let context = (request.before_context, request.after_context);
        let (mut lines, mut files) = (0, 0);
        let summary = self.read(all, |mut file| {
            let (unwanted, first) = (unwanted.get(&file.path), lines);
            retain_matches(&mut file.lines, context, |line| {
                let is_match = unwanted.is_none_or(|numbers| !numbers.contains(&line.number));
                lines += u64::from(is_match);
                is_match && request.report == Report::Lines && wanted.contains(&(lines - 1))
            });
            file.count = lines - first;
            files += u64::from(file.count > 0);
            let is_listed = request.report != Report::Lines && file.count > 0;
            if !file.lines.is_empty() || (is_listed && wanted.contains(&(files - 1))) {
                take(file);
            }
        })?;
        Ok(GrepSummary { lines, files, ..summary })
    }

    /// The lines that match `regex` in the files of `request`.
    fn line_numbers(
        &self,
        request: &GrepRequest,
        regex: &str,
    ) -> Result<HashMap<PathBuf, HashSet<u64>>> {
        let mut pattern = Pattern::new(regex);
        pattern.case = request.pattern.case;
        pattern.literal = regex_syntax::parse(regex).is_err();
        let pattern = line_ends::either(&pattern);
        let request =
            GrepRequest { pattern, max_line_bytes: Some(0), max_count: None, ..request.clone() };
        let mut numbers = HashMap::new();
        let summary = self.read(request.context(0), |file| {
            numbers.insert(file.path, file.lines.iter().map(|line| line.number).collect());
        })?;
        match summary.warnings.contains(&Warning::OutOfTime) {
            true => Err(everfind_query::Error::TimedOut.into()),
            false => Ok(numbers),
        }
    }
}
