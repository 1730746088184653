//! The switches that choose changes.

use everfind_core::changes::Since;
use everfind_core::{Micros, language};
use jiff::ZonedDateTime;

use super::{JOURNAL_ID, actions};
use crate::compat::es::error::{Error, Result};
use crate::compat::es::words::{Words, items};

#[derive(Default)]
pub struct Selection {
    from: Bound,
    to: Bound,
    actions: Option<Vec<&'static str>>,
    /// `-watch`: the position of the first match is all that is printed.
    pub watches: bool,
}

/// What was said of one end of the range. All of it holds.
#[derive(Default)]
struct Bound {
    journal: Option<u64>,
    change: Option<Micros>,
    date: Option<Micros>,
    is_now: bool,
}

impl Selection {
    /// Says whether it knew the switch, whose `name` has no dashes.
    pub fn switch(&mut self, name: &str, words: &mut Words) -> Result<bool> {
        match name {
            "watch" => self.watches = true,
            "actionfilter" => {
                self.actions =
                    Some(items(&words.string()?).map(actions::named).collect::<Result<_>>()?);
            }
            "afterjournalpos" => {
                self.from.switch("journalpos", words)?;
                let change = self.from.change.ok_or(Error::bad_value("Invalid change-id", "0"))?;
                self.from.change = Some(change.saturating_add(1));
            }
            "changedtoday" => (self.from.date, self.to.date) = (date("today")?, date("tomorrow")?),
            "changedyesterday" => {
                (self.from.date, self.to.date) = (date("yesterday")?, date("today")?);
            }
            _ if let Some(rest) = name.strip_prefix("from") => {
                return self.from.switch(rest, words);
            }
            _ if let Some(rest) = name.strip_prefix("to") => return self.to.switch(rest, words),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn since(&self, now: Micros) -> Result<Since> {
        Ok(match self.from.instants(now)?.max() {
            None => Since::First,
            Some(_) if self.from.is_now && self.from.change.or(self.from.date).is_none() => {
                Since::Now
            }
            Some(time) => Since::Time(time),
        })
    }

    /// The first instant that is left out.
    pub(super) fn end(&self, now: Micros) -> Result<Option<Micros>> {
        // A journal ID alone ends the range before that journal's first change.
        let is_empty = self.to.journal.is_some() && self.to.change.is_none();
        Ok(self.to.instants(now)?.chain(is_empty.then_some(0)).min())
    }

    pub(super) fn wants(&self, action: &str) -> bool {
        self.actions.as_ref().is_none_or(|actions| actions.contains(&action))
    }
}

impl Bound {
    fn switch(&mut self, name: &str, words: &mut Words) -> Result<bool> {
        // Zero stands for the first change there is.
        let change = |id: u64| (id > 0).then(|| id.try_into().unwrap_or(Micros::MAX));
        match name {
            "journalid" => self.journal = Some(words.integer()?),
            "changeid" => self.change = change(words.integer()?),
            "journalpos" => {
                (self.journal, self.change) = (Some(words.integer()?), change(words.integer()?));
            }
            "date" => self.date = date(&words.string()?)?,
            "yesterday" | "today" | "tomorrow" => self.date = date(name)?,
            "now" => self.is_now = true,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn instants(&self, now: Micros) -> Result<impl Iterator<Item = Micros>> {
        match (self.journal, self.change) {
            (None, Some(_)) => {
                Err(Error::BadValue("Change ID specified without a Journal ID.".into()))
            }
            (Some(other), _) if other != JOURNAL_ID => Err(Error::bad_value(
                "Unknown journal ID, as -get-journal-pos did not give it",
                &other.to_string(),
            )),
            _ => Ok([self.change, self.date, self.is_now.then_some(now)].into_iter().flatten()),
        }
    }
}

fn date(text: &str) -> Result<Option<Micros>> {
    let instant = language::instant(text, &ZonedDateTime::now());
    instant.map(Some).map_err(|_| Error::bad_value("Unable to parse date", text))
}
