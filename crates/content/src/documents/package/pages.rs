//! Numbers the pages of a word processor's document.
//!
//! Such a file has no pages until it is laid out, but its writer may have marked where they broke.
//! Some writers mark only some breaks. So the numbers are kept only if they come to the count of
//! pages that the file states: no number is better than a wrong one.

use crate::documents::Location;
use crate::documents::builder::Builder;

pub struct Pages {
    number: u32,
    /// Where in the text the author last forced a break.
    forced_at: Option<usize>,
}

impl Pages {
    pub fn start(builder: &mut Builder) -> Pages {
        builder.move_to(Some(Location::Page(1)));
        Pages { number: 1, forced_at: None }
    }

    /// A break that the author asked for.
    pub fn forced_break(&mut self, builder: &mut Builder) {
        self.forced_at = Some(builder.len());
        self.turn(builder);
    }

    /// A break that the writer marked, which may be the forced one just before it.
    pub fn marked_break(&mut self, builder: &mut Builder) {
        // At most the end of a paragraph lies between the two.
        if self.forced_at.take().is_none_or(|offset| builder.len() > offset + 1) {
            self.turn(builder);
        }
    }

    fn turn(&mut self, builder: &mut Builder) {
        self.number += 1;
        builder.move_to(Some(Location::Page(self.number)));
    }

    /// Ends the body. Headers and notes that follow are on no one page.
    pub fn finish(self, stated_count: Option<u32>, builder: &mut Builder) {
        if stated_count != Some(self.number) {
            builder.forget_locations();
        }
        builder.move_to(None);
    }
}
