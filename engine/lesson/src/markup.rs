//! Prose, as the few things that the page will draw. HTML stays text, and an image becomes its description.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag};

use crate::Fault;

const DEEPEST: usize = 24;
const LIVE_BLOCKS: [&str; 5] = ["setup", "query", "counter-example", "predict", "exercise"];

#[derive(Clone, Debug, PartialEq)]
pub enum Markup {
    Text(String),
    Code(String),
    /// A block of text to be shown as it is, and the word after its fence.
    Listing {
        language: String,
        text: String,
    },
    /// Its position among the lesson's citations.
    Citation(usize),
    LineBreak,
    Element(Element, Vec<Markup>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Element {
    Paragraph,
    Heading,
    Quote,
    Bullets,
    Numbers,
    Item,
    Emphasis,
    Strong,
    /// To an http or https address.
    Link(String),
    Table,
    HeadRow,
    Row,
    Cell,
    /// Only its contents are shown.
    Plain,
}

/// What stands at the top of a text, with its line.
pub(crate) enum Part {
    /// A heading of the first or second level.
    Title(String),
    Markup(Markup),
}

/// Takes a run of text at a line, and gives it back with its citations picked out.
pub(crate) type Cite<'a> = dyn FnMut(&str, u32) -> Result<Vec<Markup>, Fault> + 'a;

/// Reads Markdown one top-level part at a time, since a citation belongs to the query block before it.
pub(crate) struct Reader<'a> {
    events: pulldown_cmark::OffsetIter<'a>,
    text: &'a str,
    /// The line at this offset.
    place: (usize, u32),
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, first_line: u32) -> Reader<'a> {
        Reader {
            events: Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter(),
            text,
            place: (0, first_line),
        }
    }

    pub fn next_part(&mut self, cite: &mut Cite) -> Result<Option<(Part, u32)>, Fault> {
        while let Some((event, line)) = self.next_event() {
            let Event::Start(tag) = event else { continue };
            let part = match tag {
                Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. } => {
                    Part::Title(self.plain_text())
                }
                tag => Part::Markup(self.element(tag, line, 0, cite)?),
            };
            return Ok(Some((part, line)));
        }
        Ok(None)
    }

    fn next_event(&mut self) -> Option<(Event<'a>, u32)> {
        let (event, range) = self.events.next()?;
        if let Some(passed) = self.text.get(self.place.0..range.start) {
            self.place = (range.start, self.place.1 + passed.matches('\n').count() as u32);
        }
        Some((event, self.place.1))
    }

    fn element(&mut self, tag: Tag, line: u32, depth: usize, cite: &mut Cite) -> Result<Markup, Fault> {
        let element = match tag {
            _ if depth > DEEPEST => return Err(Fault::at(line, "the text is nested too deeply")),
            Tag::CodeBlock(CodeBlockKind::Fenced(language)) => {
                let language = language.trim().to_lowercase();
                if depth > 0 && LIVE_BLOCKS.contains(&language.as_str()) {
                    let advice = format!(
                        "a {language} block cannot stand in a list or a quotation: remove its indent"
                    );
                    return Err(Fault::at(line, advice));
                }
                return Ok(Markup::Listing { language, text: self.plain_text() });
            }
            Tag::CodeBlock(_) | Tag::HtmlBlock => {
                return Ok(Markup::Listing { language: String::new(), text: self.plain_text() });
            }
            Tag::Paragraph => Element::Paragraph,
            Tag::Heading { .. } => Element::Heading,
            Tag::BlockQuote(_) => Element::Quote,
            Tag::List(None) => Element::Bullets,
            Tag::List(Some(_)) => Element::Numbers,
            Tag::Item => Element::Item,
            Tag::Emphasis => Element::Emphasis,
            Tag::Strong => Element::Strong,
            Tag::Link { dest_url, .. } if is_web_address(&dest_url) => Element::Link(dest_url.to_string()),
            Tag::Table(_) => Element::Table,
            Tag::TableHead => Element::HeadRow,
            Tag::TableRow => Element::Row,
            Tag::TableCell => Element::Cell,
            _ => Element::Plain,
        };
        Ok(Markup::Element(element, self.contents(depth, cite)?))
    }

    /// Up to the end of the open element.
    fn contents(&mut self, depth: usize, cite: &mut Cite) -> Result<Vec<Markup>, Fault> {
        let (mut contents, mut run, mut run_line) = (Vec::new(), String::new(), 0);
        while let Some((event, line)) = self.next_event() {
            if run.is_empty() {
                run_line = line;
            }
            match event {
                Event::Text(text) | Event::InlineHtml(text) | Event::Html(text) => run += &text,
                Event::SoftBreak => run.push('\n'),
                other => {
                    contents.extend(cite(&std::mem::take(&mut run), run_line)?);
                    match other {
                        Event::End(_) => break,
                        Event::Start(tag) => contents.push(self.element(tag, line, depth + 1, cite)?),
                        Event::Code(code) => contents.push(Markup::Code(code.to_string())),
                        _ => contents.push(Markup::LineBreak),
                    }
                }
            }
        }
        Ok(contents)
    }

    fn plain_text(&mut self) -> String {
        let (mut text, mut open) = (String::new(), 1_usize);
        while open > 0
            && let Some((event, _)) = self.next_event()
        {
            match event {
                Event::Start(_) => open += 1,
                Event::End(_) => open -= 1,
                Event::Text(own) | Event::Code(own) | Event::Html(own) | Event::InlineHtml(own) => {
                    text += &own
                }
                _ => text.push(' '),
            }
        }
        text.trim_end().to_owned()
    }
}

fn is_web_address(address: &str) -> bool {
    ["https://", "http://"].iter().any(|scheme| address.starts_with(scheme))
}
