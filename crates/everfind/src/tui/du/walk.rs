//! Where the user is, and where each action leads.

use std::cmp::Reverse;

use everfind_core::{DiskUsage, Error, Measure, RawPath};

use super::keys::Action;

/// The lines of the screen above the first child.
pub const HEADING_LINES: u16 = 2;

/// A folder that is to be measured.
#[derive(Clone)]
pub struct Step {
    pub folder: RawPath,
    pub measure: Measure,
    pub fresh: bool,
    /// The child to highlight there.
    selected: Option<RawPath>,
}

pub struct Walk {
    /// The walk goes no higher, as that might index a whole disk.
    top: RawPath,
    pub usage: DiskUsage,
    pub selected: usize,
    pub first_shown: usize,
    pub height: usize,
    pub pending: Option<Step>,
    /// Why the last action changed nothing.
    pub message: Option<String>,
    is_by_name: bool,
}

impl Walk {
    pub fn new(usage: DiskUsage) -> Walk {
        let (selected, first_shown, height, pending, message, is_by_name) = Default::default();
        let top = usage.folder.clone();
        Walk { top, usage, selected, first_shown, height, pending, message, is_by_name }
    }

    /// Scrolls so that the highlight is among `height` rows.
    pub fn fit(&mut self, height: usize) {
        let count = self.usage.children.len();
        self.height = height.max(1);
        self.selected = self.selected.min(count.saturating_sub(1));
        let first = self.first_shown.min(count.saturating_sub(self.height));
        self.first_shown =
            first.clamp((self.selected + 1).saturating_sub(self.height), self.selected);
    }

    /// Returns the step that the action needs, whose outcome goes to [`Walk::arrive`].
    pub fn apply(&mut self, action: Action) -> Option<Step> {
        let DiskUsage { folder, measure, children, .. } = &self.usage;
        let child = children.get(self.selected);
        let selected = child.map(|child| child.path.clone());
        let here = Step { folder: folder.clone(), measure: *measure, fresh: false, selected };
        self.message = None;
        match action {
            Action::Move(rows) => self.selected = self.selected.saturating_add_signed(rows),
            Action::Page(pages) => return self.apply(Action::Move(pages * self.height as isize)),
            Action::Point(line) => {
                let row = line.checked_sub(HEADING_LINES).map(usize::from);
                self.selected = self.first_shown + row.filter(|&row| row < self.height)?;
            }
            Action::Open => {
                let folder = child.filter(|child| child.flags.is_folder())?.path.clone();
                self.pending = Some(Step { folder, selected: None, ..here });
            }
            Action::Back => match folder.to_path().parent().filter(|_| self.is_below_top()) {
                Some(parent) => {
                    let selected = Some(folder.clone());
                    self.pending = Some(Step { folder: parent.into(), selected, ..here });
                }
                None => self.message = Some("This is the folder that you started in.".to_owned()),
            },
            Action::SortByName(is_by_name) => {
                self.is_by_name = is_by_name;
                self.arrange(here.selected);
            }
            Action::SwitchMeasure => {
                let is_apparent = *measure == Measure::Apparent;
                let measure = if is_apparent { Measure::Allocated } else { Measure::Apparent };
                self.pending = Some(Step { measure, ..here });
            }
            Action::Refresh => self.pending = Some(Step { fresh: true, ..here }),
            Action::Leave => {}
        }
        self.fit(self.height);
        self.pending.clone()
    }

    pub fn arrive(&mut self, outcome: Result<DiskUsage, Error>) {
        let selected = self.pending.take().and_then(|step| step.selected);
        match outcome {
            Ok(usage) => {
                self.usage = usage;
                self.arrange(selected);
            }
            Err(error) => {
                self.message = Some(error.to_string());
                // The way back leads on through a folder that has been deleted.
                if let Error::NotFound { path, .. } = error
                    && self.usage.folder.to_path().starts_with(&path)
                {
                    self.usage.folder = path.as_path().into();
                    self.usage.children.clear();
                    (self.usage.bytes, self.usage.entries) = (0, 0);
                }
            }
        }
    }

    fn is_below_top(&self) -> bool {
        self.usage.folder.below(&self.top).is_some_and(|rest| !rest.is_empty())
    }

    fn arrange(&mut self, selected: Option<RawPath>) {
        let children = &mut self.usage.children;
        match self.is_by_name {
            true => children.sort_by_cached_key(|child| child.path.to_string().to_lowercase()),
            false => children.sort_by_key(|child| Reverse(child.size)),
        }
        let position = children.iter().position(|child| Some(&child.path) == selected.as_ref());
        self.selected = position.unwrap_or_default();
    }
}
