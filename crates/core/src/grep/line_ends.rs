//! Has a pattern find in a file with CRLF what it finds in the same file with LF.

use std::ops::Range;

use everfind_content::lines::Pattern;
use regex_syntax::ParserBuilder;
use regex_syntax::ast::{self, Ast};

/// The pattern with `$` and `\n` fitting either line end. It stays as it is if it names a CR, or
/// has `\A` or `\z` and is not multiline.
pub fn either(pattern: &Pattern) -> Pattern {
    let mut pattern = pattern.clone();
    let as_regex = |text: &String| match pattern.literal {
        true => regex_syntax::escape(text),
        false => text.clone(),
    };
    let regexes: Vec<_> = pattern.alternatives.iter().map(as_regex).collect();
    // Under `crlf`, ripgrep's searcher tests such anchors against a line that still has its lone LF.
    let has_text_anchor = !pattern.multiline && regexes.iter().any(|it| has_text_anchor(it));
    pattern.crlf = !has_text_anchor && regexes.iter().all(|it| places(it, '\r').is_empty());
    let has_line_break = |regex: &String| !places(regex, '\n').is_empty();
    if pattern.crlf && pattern.multiline && regexes.iter().any(has_line_break) {
        pattern.literal = false;
        pattern.alternatives = regexes.into_iter().map(with_optional_cr).collect();
    }
    pattern
}

/// Whether it has `\A` or `\z`.
fn has_text_anchor(regex: &str) -> bool {
    let parsed = ParserBuilder::new().multi_line(true).utf8(false).build().parse(regex);
    parsed.is_ok_and(|it| it.properties().look_set().contains_anchor_haystack())
}

fn with_optional_cr(mut regex: String) -> String {
    for place in places(&regex, '\n').into_iter().rev() {
        regex.replace_range(place, r"(?:\r?\n)");
    }
    regex
}

/// Where the regex has this character, however it is spelled, outside its classes.
fn places(regex: &str, character: char) -> Vec<Range<usize>> {
    let parsed = ast::parse::Parser::new().parse(regex).ok();
    let found =
        parsed.and_then(|it| ast::visit(&it, Finder { character, places: Vec::new() }).ok());
    found.unwrap_or_default()
}

struct Finder {
    character: char,
    places: Vec<Range<usize>>,
}

impl ast::Visitor for Finder {
    type Output = Vec<Range<usize>>;
    type Err = ();

    fn visit_pre(&mut self, node: &Ast) -> Result<(), ()> {
        if let Ast::Literal(literal) = node
            && literal.c == self.character
        {
            self.places.push(literal.span.start.offset..literal.span.end.offset);
        }
        Ok(())
    }

    fn finish(self) -> Result<Self::Output, ()> {
        Ok(self.places)
    }
}
