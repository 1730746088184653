//! Colours a path as `ls` would, from what the row says: the disk is not asked.

use std::ops::Range;

use bstr::ByteSlice;
use everfind_core::{Flags, Row};
use lscolors::{Color, FontStyle, Indicator, LsColors, Style};

use everfind_core::host::name_start;

pub struct Palette {
    colours: LsColors,
    /// Underlined as well as red, since `ls` gives red to archives.
    mark: Style,
}

impl Palette {
    /// The colours of `LS_COLORS`, or else the usual ones.
    pub fn from_env() -> Palette {
        let font_style = FontStyle { bold: true, underline: true, ..FontStyle::default() };
        let mark = Style { foreground: Some(Color::Red), font_style, ..Style::default() };
        Palette { colours: LsColors::from_env().unwrap_or_default(), mark }
    }

    /// Cuts one part of the row's path into runs of one style each.
    pub fn paint<'a>(
        &'a self,
        row: &'a Row,
        part: Range<usize>,
        marks: &[Range<usize>],
    ) -> Vec<(&'a [u8], Option<&'a Style>)> {
        let path = row.path.as_bytes();
        let name_start = name_start(path);
        let mut cuts = vec![part.start, name_start, part.end];
        cuts.extend(marks.iter().flat_map(|mark| [mark.start, mark.end]));
        cuts.retain(|cut| (part.start..=part.end).contains(cut));
        cuts.sort_unstable();
        cuts.dedup();
        let style = |at: usize| {
            if marks.iter().any(|mark| mark.contains(&at)) {
                Some(&self.mark)
            } else if at < name_start {
                self.colours.style_for_indicator(Indicator::Directory)
            } else {
                self.name_style(row, &path[name_start..])
            }
        };
        cuts.windows(2).map(|run| (&path[run[0]..run[1]], style(run[0]))).collect()
    }

    fn name_style(&self, row: &Row, name: &[u8]) -> Option<&Style> {
        if row.flags.contains(Flags::LINK) {
            self.colours.style_for_indicator(Indicator::SymbolicLink)
        } else if row.flags.is_folder() {
            self.colours.style_for_indicator(Indicator::Directory)
        } else {
            let by_name = self.colours.style_for_str(&name.to_str_lossy());
            by_name.or(self.colours.style_for_indicator(Indicator::RegularFile))
        }
    }
}
