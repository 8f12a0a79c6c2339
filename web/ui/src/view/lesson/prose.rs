//! A lesson's prose. Every piece of it becomes a text node, so nothing that a file holds is ever read as HTML.

use leptos::prelude::*;
use planlab_lesson::{Citation, Cited, Element, Lesson, Markup};
use planlab_protocol::Moment;

use crate::state::App;
use crate::view::widgets::{button, sql_listing};

#[derive(Clone, Copy)]
pub struct Prose<'a> {
    pub lesson: &'a Lesson,
    /// Inside a choice, a rule or a link is only named, and nothing marks the value that is right.
    pub has_links: bool,
}

impl Prose<'_> {
    pub fn all(self, parts: &[Markup]) -> AnyView {
        parts.iter().map(|part| self.one(part)).collect_view().into_any()
    }

    pub fn one(self, part: &Markup) -> AnyView {
        match part {
            Markup::Text(text) => text.clone().into_any(),
            Markup::Code(code) => view! { <code>{code.clone()}</code> }.into_any(),
            Markup::Listing { language, text } if language == "sql" => sql_listing(text.clone()),
            Markup::Listing { text, .. } => view! { <pre>{text.clone()}</pre> }.into_any(),
            Markup::Citation(number) => self.citation(&self.lesson.citations[*number]),
            Markup::LineBreak => view! { <br /> }.into_any(),
            Markup::Element(Element::HeadRow, cells) => {
                let heading = |cell: &Markup| match cell {
                    Markup::Element(_, contents) => {
                        view! { <th scope="col">{self.all(contents)}</th> }.into_any()
                    }
                    other => self.one(other),
                };
                view! { <tr>{cells.iter().map(heading).collect_view()}</tr> }.into_any()
            }
            Markup::Element(element, contents) => self.wrapped(element, self.all(contents)),
        }
    }

    fn wrapped(self, element: &Element, contents: AnyView) -> AnyView {
        let tag = match element {
            Element::Link(address) if self.has_links => {
                return view! { <a href=address.clone() target="_blank" rel="noopener noreferrer">{contents}</a> }.into_any();
            }
            Element::Paragraph => "p",
            Element::Heading => "h3",
            Element::Quote => "blockquote",
            Element::Bullets => "ul",
            Element::Numbers => "ol",
            Element::Item => "li",
            Element::Emphasis => "em",
            Element::Strong => "strong",
            Element::Table => "table",
            Element::HeadRow | Element::Row => "tr",
            Element::Cell => "td",
            Element::Link(_) | Element::Plain => "span",
        };
        leptos::html::custom(tag).child(contents).into_any()
    }

    fn citation(self, Citation { query, cited, .. }: &Citation) -> AnyView {
        let (app, query) = (App::get(), *query);
        match cited.clone() {
            Cited::Value(value, _) if !self.has_links => value.into_any(),
            Cited::Value(value, _) => view! { <strong>{value}</strong> }.into_any(),
            Cited::Fires(rule) | Cited::Declines(rule) | Cited::Rule(rule) if !self.has_links => {
                app.rule_title(&rule).into_any()
            }
            Cited::Fires(rule) => button("rule-link", app.rule_title(&rule), move || {
                app.show_lesson_query(query, Some(Moment::After(rule.clone())), false)
            }),
            Cited::Declines(rule) | Cited::Rule(rule) => {
                button("rule-link", app.rule_title(&rule), move || app.panes.show_rule(rule.clone()))
            }
        }
    }
}
