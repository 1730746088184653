//! The forms that the output can take.

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Layout {
    #[default]
    Columns,
    /// The same columns, with plain numbers.
    Unformatted,
    Csv,
    Tsv,
    Json,
    Efu,
    Txt,
    M3u,
    M3u8,
}

impl Layout {
    pub fn named(name: &str) -> Option<Layout> {
        use Layout::*;
        let all = [
            ("csv", Csv),
            ("tsv", Tsv),
            ("json", Json),
            ("efu", Efu),
            ("txt", Txt),
            ("m3u", M3u),
            ("m3u8", M3u8),
        ];
        all.into_iter().find_map(|(known, layout)| (known == name).then_some(layout))
    }

    pub fn is_columns(self) -> bool {
        matches!(self, Layout::Columns | Layout::Unformatted)
    }
}
