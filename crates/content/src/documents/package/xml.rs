//! Takes the text out of XML, given what each element means to a reader.

use quick_xml::escape::resolve_html5_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::name::QName;
use quick_xml::{Reader, XmlVersion};

use crate::documents::ExtractError;
use crate::documents::builder::Builder;

/// What an element does to the text.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Nothing: a change of font, say.
    Inline,
    /// It holds text, in a [`Dialect`] where other elements do not.
    Text,
    /// It stands for this text.
    Literal(&'static str),
    Paragraph,
    Row,
    Cell,
    /// A note or a text box. It follows the paragraph that it would otherwise cut in two.
    Aside,
    /// Nothing in it is read.
    Hidden,
}

/// A kind of XML.
pub struct Dialect {
    pub role: fn(QName<'_>) -> Role,
    /// Whether there is text outside [`Role::Text`] too.
    pub text_anywhere: bool,
}

/// Appends the text of `xml`.
pub fn read(xml: &str, dialect: &Dialect, builder: &mut Builder) -> Result<(), ExtractError> {
    read_with(xml, dialect, builder, |_, _| {})
}

/// The same, and shows `observe` each element that starts outside asides and hidden elements.
pub fn read_with(
    xml: &str,
    dialect: &Dialect,
    builder: &mut Builder,
    mut observe: impl FnMut(&BytesStart<'_>, &mut Builder),
) -> Result<(), ExtractError> {
    let mut flow = Flow { builder, open: Open::default(), asides: String::new(), dialect };
    let mut reader = reader(xml);
    loop {
        match reader.read_event().map_err(|_| ExtractError::Broken)? {
            Event::Start(element) => {
                if flow.open.hidden == 0 && flow.open.asides == 0 {
                    observe(&element, flow.builder);
                }
                flow.start((dialect.role)(element.name()))?;
            }
            Event::End(element) => flow.end((dialect.role)(element.name()))?,
            Event::Text(text) => flow.text(&text)?,
            Event::CData(text) => flow.text(&text)?,
            Event::GeneralRef(name) => match name.resolve_char_ref() {
                Ok(Some(c)) => flow.text(c.encode_utf8(&mut [0; 4]))?,
                // Entities that the document defines are never expanded.
                _ => flow.text(resolve_html5_entity(&name).unwrap_or(" "))?,
            },
            Event::Eof if flow.open.hidden > 0 => return Err(ExtractError::Broken),
            Event::Eof => return flow.end_line(),
            _ => {}
        }
    }
}

/// Every element of `xml`, up to the first error.
fn all_elements(xml: &str) -> impl Iterator<Item = BytesStart<'_>> {
    let mut reader = reader(xml);
    let events = std::iter::from_fn(move || reader.read_event().ok().filter(|e| *e != Event::Eof));
    events.filter_map(|event| if let Event::Start(element) = event { Some(element) } else { None })
}

/// The elements with this name.
pub fn elements<'a>(xml: &'a str, name: &'a str) -> impl Iterator<Item = BytesStart<'a>> {
    all_elements(xml).filter(move |element| element.local_name().into_inner() == name)
}

/// The name of the outermost element.
pub fn root(xml: &str) -> Option<String> {
    Some(all_elements(xml).next()?.local_name().into_inner().to_owned())
}

/// What the first element with this name holds.
pub fn content(xml: &str, name: &str) -> Option<String> {
    let mut reader = reader(xml);
    loop {
        match reader.read_event().ok()? {
            Event::Start(element) if element.local_name().into_inner() == name => {
                return Some(reader.read_text(element.name()).ok()?.trim().to_owned());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// The value of an attribute. `:name` asks for one with a prefix, and `name` takes any.
pub fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    let attribute = element.attributes().flatten().find(|attribute| {
        let key = attribute.key;
        key.local_name().into_inner() == name || (name.starts_with(':') && key.0.ends_with(name))
    })?;
    Some(attribute.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

/// Lenient, because the HTML in books is often not well formed.
fn reader(xml: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(xml);
    let config = reader.config_mut();
    config.expand_empty_elements = true;
    config.check_end_names = false;
    config.allow_unmatched_ends = true;
    config.allow_dangling_amp = true;
    reader
}

/// How many elements of each role are open. Counts, unlike a stack, make any depth harmless.
#[derive(Default)]
struct Open {
    hidden: usize,
    texts: usize,
    cells: usize,
    asides: usize,
}

struct Flow<'a> {
    builder: &'a mut Builder,
    dialect: &'a Dialect,
    open: Open,
    /// The lines of the asides that wait for this line to end.
    asides: String,
}

impl Flow<'_> {
    fn start(&mut self, role: Role) -> Result<(), ExtractError> {
        match role {
            Role::Hidden => self.open.hidden += 1,
            _ if self.open.hidden > 0 => {}
            Role::Inline => {}
            Role::Text => self.open.texts += 1,
            Role::Literal(text) => self.push(text)?,
            Role::Paragraph | Role::Row => self.end_paragraph()?,
            Role::Cell => self.open.cells += 1,
            Role::Aside => self.open.asides += 1,
        }
        Ok(())
    }

    fn end(&mut self, role: Role) -> Result<(), ExtractError> {
        let close = |count: &mut usize| *count = count.saturating_sub(1);
        match role {
            Role::Hidden => close(&mut self.open.hidden),
            _ if self.open.hidden > 0 => {}
            Role::Inline | Role::Literal(_) => {}
            Role::Text => close(&mut self.open.texts),
            Role::Paragraph | Role::Row => self.end_paragraph()?,
            Role::Cell => {
                close(&mut self.open.cells);
                if self.open.asides == 0 {
                    self.builder.end_cell();
                }
            }
            Role::Aside => {
                close(&mut self.open.asides);
                self.asides.push('\n');
                if self.open.asides == 0 && self.builder.at_line_start() {
                    self.end_line()?;
                }
            }
        }
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<(), ExtractError> {
        if self.open.hidden == 0 && (self.dialect.text_anywhere || self.open.texts > 0) {
            self.push(text)?;
        }
        Ok(())
    }

    fn push(&mut self, text: &str) -> Result<(), ExtractError> {
        if self.open.asides == 0 {
            return self.builder.push(text);
        }
        self.asides.extend(text.chars().map(|c| if c == '\n' { ' ' } else { c }));
        Ok(())
    }

    /// A row is one line, however many paragraphs its cells have.
    fn end_paragraph(&mut self) -> Result<(), ExtractError> {
        if self.open.asides > 0 {
            self.asides.push('\n');
        } else if self.open.cells > 0 {
            self.builder.end_word();
        } else {
            self.end_line()?;
        }
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), ExtractError> {
        self.builder.end_line();
        for line in self.asides.lines() {
            self.builder.push(line)?;
            self.builder.end_line();
        }
        self.asides.clear();
        Ok(())
    }
}
