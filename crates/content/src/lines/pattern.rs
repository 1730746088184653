//! What a line must match, in ripgrep's dialect.

use everfind_query::RequiredText;
use grep_regex::{ErrorKind, RegexMatcher, RegexMatcherBuilder};

/// What a line must match: ripgrep's pattern, and the flags that change its meaning.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Pattern {
    /// Regular expressions, of which one must match. With none, no line matches.
    pub alternatives: Vec<String>,
    /// They are plain text (`-F`).
    pub literal: bool,
    /// Whether letter case must agree.
    pub case: Case,
    /// A match is a whole word (`-w`).
    pub word: bool,
    /// A match is a whole line (`-x`).
    pub whole_line: bool,
    /// A match may span lines (`-U`).
    pub multiline: bool,
    /// A line may end in CRLF, whose CR is then no part of it (`--crlf`).
    pub crlf: bool,
    /// The lines that do not match are wanted (`-v`).
    pub invert: bool,
}

/// Whether letter case must agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Case {
    /// It must.
    #[default]
    Sensitive,
    /// It need not.
    Insensitive,
    /// It must if the pattern has a capital letter.
    Smart,
}

/// Why a [`Pattern`] cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PatternError {
    /// It is malformed or too large, for this reason.
    Invalid(String),
    /// It holds a line break, but is not multiline.
    LineBreak,
    /// It holds a NUL, which only binary files have, and those are not searched as text.
    Nul,
}

/// The limit on a compiled pattern, which is ripgrep's.
const MAX_PROGRAM_BYTES: usize = 100 << 20;

impl Pattern {
    /// One regular expression, in which case must agree.
    pub fn new(regex: impl Into<String>) -> Pattern {
        Pattern { alternatives: vec![regex.into()], ..Pattern::default() }
    }

    /// Whether it names no character beyond ASCII.
    pub fn is_ascii(&self) -> bool {
        let has_code = |text: &str| [r"\p", r"\x", r"\u", r"\U"].iter().any(|it| text.contains(it));
        self.alternatives.iter().all(|text| text.is_ascii() && (self.literal || !has_code(text)))
    }

    /// What a text must contain for a line of it to be found.
    #[doc(hidden)]
    pub fn required_text(&self) -> RequiredText {
        if self.invert {
            return RequiredText::anything();
        }
        // They are joined as the matcher joins them, which makes `a)(b` valid.
        let group = |text: &String| match self.literal {
            true => format!("(?:{})", regex_syntax::escape(text)),
            false => format!("(?:{text})"),
        };
        let regex = Vec::from_iter(self.alternatives.iter().map(group)).join("|");
        let ignores_case: &[bool] = match self.case {
            Case::Sensitive => &[false],
            Case::Insensitive => &[true],
            Case::Smart => &[false, true],
        };
        RequiredText::any(ignores_case.iter().map(|&it| RequiredText::of_regex(&regex, it)))
    }

    pub(super) fn compile(&self, allows_nul: bool) -> Result<RegexMatcher, PatternError> {
        let mut builder = RegexMatcherBuilder::new();
        builder
            .multi_line(true)
            .fixed_strings(self.literal)
            .case_insensitive(self.case == Case::Insensitive)
            .case_smart(self.case == Case::Smart)
            .word(self.word && !self.whole_line)
            .whole_line(self.whole_line)
            .crlf(self.crlf)
            .ban_byte((!allows_nul).then_some(0))
            .size_limit(MAX_PROGRAM_BYTES);
        if self.multiline || !self.crlf {
            builder.line_terminator((!self.multiline).then_some(b'\n'));
        }
        builder.build_many(&self.alternatives).map_err(|error| match error.kind() {
            ErrorKind::NotAllowed(_) => PatternError::LineBreak,
            ErrorKind::Banned(_) => PatternError::Nul,
            // The lines before the last quote the pattern as the builder rewrote it.
            _ => {
                let text = error.to_string();
                let cause = text.lines().last().unwrap_or_default();
                PatternError::Invalid(cause.trim_start_matches("error: ").to_owned())
            }
        })
    }
}
