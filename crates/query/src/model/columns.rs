//! Which properties of an entry a search needs, besides its name and whether it is a folder.

use crate::{Dupes, Field, Filter, Flags, Property, Search, SortKey};

bitflags::bitflags! {
    /// A set of properties of an entry.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Columns: u16 {
        /// The size.
        const SIZE = 1;
        /// The modified time.
        const MODIFIED = 1 << 1;
        /// The created time.
        const CREATED = 1 << 2;
        /// The accessed time.
        const ACCESSED = 1 << 3;
        /// The attributes, other than being a folder or a link.
        const ATTRIBUTES = 1 << 4;
        /// Whether it is a link.
        const LINK = 1 << 5;
        /// Whether git ignores it.
        const IGNORED = 1 << 6;
        /// Whether it is in a dependency or cache folder.
        const VENDORED = 1 << 7;
        /// A file's text.
        const CONTENTS = 1 << 8;

        /// What our index holds that can change while the folder's modified time does not. That
        /// time does prove names, kinds, links and vendoring.
        const METADATA = Self::SIZE.bits() | Self::MODIFIED.bits() | Self::ATTRIBUTES.bits();
        /// What sets an entry apart from a project's own files.
        const PROJECT = Self::IGNORED.bits() | Self::VENDORED.bits();
        /// What our index does not hold, so that it must be read from the disk.
        const DISK = Self::CREATED.bits() | Self::ACCESSED.bits() | Self::CONTENTS.bits();
    }
}

impl Columns {
    fn only_if(self, condition: bool) -> Columns {
        if condition { self } else { Columns::empty() }
    }
}

impl Filter {
    /// The columns that it tests.
    pub fn columns(&self) -> Columns {
        match self {
            Filter::All(parts) | Filter::Any(parts) => parts.iter().map(Filter::columns).collect(),
            Filter::Not(inner) | Filter::Related(_, inner) => inner.columns(),
            Filter::Text(Field::Content, _) => Columns::CONTENTS,
            Filter::Flags(flags) => {
                let attributes =
                    (Flags::ATTRIBUTES | Flags::EXECUTABLE) - Flags::FOLDER - Flags::LINK;
                Columns::ATTRIBUTES.only_if(flags.intersects(attributes))
                    | Columns::LINK.only_if(flags.contains(Flags::LINK))
                    | Columns::IGNORED.only_if(flags.contains(Flags::IGNORED))
                    | Columns::VENDORED.only_if(flags.contains(Flags::VENDORED))
            }
            Filter::Number(Property::Size, _) => Columns::SIZE,
            Filter::Number(Property::Modified | Property::RecentChange, _) => Columns::MODIFIED,
            Filter::Number(Property::Created, _) => Columns::CREATED,
            Filter::Number(Property::Accessed, _) => Columns::ACCESSED,
            Filter::Text(..) | Filter::Number(..) | Filter::Foreign(_) | Filter::Fuzzy(_) => {
                Columns::empty()
            }
        }
    }

    /// Whether it has a `content:` term.
    pub fn reads_contents(&self) -> bool {
        self.columns().contains(Columns::CONTENTS)
    }

    /// Whether it tests a column that our index does not hold.
    pub fn reads_disk(&self) -> bool {
        self.columns().intersects(Columns::DISK)
    }
}

impl SortKey {
    /// The columns that it compares.
    pub fn columns(&self) -> Columns {
        match self {
            SortKey::Size => Columns::SIZE,
            SortKey::Modified => Columns::MODIFIED,
            SortKey::Created => Columns::CREATED,
            SortKey::Accessed => Columns::ACCESSED,
            SortKey::Attributes => Columns::ATTRIBUTES | Columns::LINK,
            // A time only nudges a rank, and is not worth a check of every file.
            SortKey::Relevance | SortKey::Best => Columns::PROJECT,
            SortKey::Name | SortKey::Path | SortKey::Extension | SortKey::Foreign(_) => {
                Columns::empty()
            }
        }
    }

    /// Whether our index does not hold it.
    pub fn reads_disk(&self) -> bool {
        self.columns().intersects(Columns::DISK)
    }
}

impl Search {
    /// Every column that the answer depends on.
    pub fn columns(&self) -> Columns {
        self.filter.columns() | self.output_columns()
    }

    /// The columns needed after filtering: to find duplicates, sort, group and show the matches.
    pub fn output_columns(&self) -> Columns {
        self.arranging_columns() | (Columns::METADATA | Columns::LINK).only_if(self.details)
    }

    /// The columns that decide what matches and how it is arranged, so not those only shown.
    pub fn deciding_columns(&self) -> Columns {
        self.filter.columns() | self.arranging_columns()
    }

    fn arranging_columns(&self) -> Columns {
        self.sort.key.columns()
            | Columns::SIZE.only_if(self.grouping.is_some() || self.dupes.contains(Dupes::SIZE))
            | Columns::SIZE.only_if(self.usage.is_some())
            | Columns::CONTENTS.only_if(self.dupes.contains(Dupes::CONTENT))
            | Columns::MODIFIED.only_if(self.dupes.contains(Dupes::MODIFIED))
            | Columns::PROJECT.only_if(self.facets)
    }

    /// Whether it needs a column that our index does not hold.
    pub fn reads_disk(&self) -> bool {
        self.columns().intersects(Columns::DISK)
    }
}
