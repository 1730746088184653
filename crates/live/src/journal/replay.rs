//! Brings a saved index up to the end of its journal.

use everfind_index::Index;

use super::net::Net;

impl Net {
    /// Folder stamps are not journalled, so the rescan lists each folder whose names have changed.
    pub fn replay(&self, index: &mut Index) {
        let mut differences = Vec::from_iter(&self.0);
        // That puts a folder's entries side by side, and after the folder itself.
        differences.sort_unstable_by_key(|(path, _)| path.split());
        for siblings in differences.chunk_by(|a, b| a.0.split().0 == b.0.split().0) {
            let parent = index.find(siblings[0].0.split().0).filter(|&id| index.is_folder(id));
            let Some(parent) = parent else { continue };
            let mut added = Vec::new();
            for (path, difference) in siblings {
                let known =
                    if path.0.is_empty() { Some(parent) } else { index.child(parent, path.name()) };
                match (known, difference.after) {
                    (Some(id), Some(meta)) if index.is_folder(id) == meta.flags.is_folder() => {
                        index.update(id, meta);
                    }
                    // The root stays a folder.
                    _ if path.0.is_empty() => {}
                    (known, after) => {
                        known.into_iter().for_each(|id| index.remove(id));
                        added.extend(after.map(|meta| (path.name(), meta)));
                    }
                }
            }
            index.add(parent, added);
        }
    }
}

#[cfg(test)]
mod tests {
    use everfind_index::{Meta, ROOT};
    use everfind_query::RawPath;

    use super::super::record::{Difference, Marks};
    use super::*;

    #[test]
    fn a_record_that_calls_the_root_a_file_adds_no_entry() {
        let (mut net, mut index) = (Net::default(), Index::new(b"/src"[..].into()));
        let (after, marks) = (Some(Meta::default()), Marks::empty());
        net.add(&RawPath::default(), Difference { before: None, after, time: 0, marks });
        net.replay(&mut index);
        assert_eq!((index.is_folder(ROOT), index.children(ROOT).count()), (true, 0));
    }
}
