//! A figure as SVG. It uses attributes and no style sheet, so that editors and converters draw it alike.

use super::{Anchor, EDGE, Face, Figure, Run, Shape};
use crate::scene::Rect;

const FIXED: &str = "'Plan Symbols', 'JetBrains Mono', 'DejaVu Sans Mono', Menlo, monospace";
const PROPORTIONAL: &str = "Inter, Helvetica, Arial, sans-serif";

/// For text and for attributes, in XML and in HTML. What XML cannot hold at all becomes the replacement character.
pub(super) fn escaped(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => result += "&amp;",
            '<' => result += "&lt;",
            '>' => result += "&gt;",
            '"' => result += "&quot;",
            '\n' | '\t' => result.push(letter),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => result.push(char::REPLACEMENT_CHARACTER),
            _ => result.push(letter),
        }
    }
    result
}

impl Figure {
    /// `fonts` is CSS that holds the fonts themselves, or nothing.
    pub fn svg(&self, fonts: &str) -> String {
        let (Rect { x, y, width, height }, title) = (self.frame, escaped(&self.title));
        let style = if fonts.is_empty() { String::new() } else { format!("<style>{fonts}</style>\n") };
        let shapes: String = self.shapes.iter().map(|shape| element(shape) + "\n").collect();
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{width:.0}\" height=\"{height:.0}\" \
             viewBox=\"{x:.0} {y:.0} {width:.0} {height:.0}\" font-family=\"{FIXED}\" font-size=\"12\" \
             text-rendering=\"geometricPrecision\" style=\"font-variant-ligatures:none\">\n<title>{title}</title>\n{style}\
             <rect x=\"{x:.0}\" y=\"{y:.0}\" width=\"{width:.0}\" height=\"{height:.0}\" fill=\"#fff\"/>\n{shapes}</svg>\n"
        )
    }
}

fn element(shape: &Shape) -> String {
    match shape {
        Shape::Box { rect: Rect { x, y, width, height }, radius, fill, line } => {
            let stroke = line.map(|line| format!(" stroke=\"#{line}\"")).unwrap_or_default();
            format!(
                "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" rx=\"{radius}\" fill=\"#{fill}\"{stroke}/>"
            )
        }
        Shape::Edge { curve, width, is_dashed } => {
            let dashes = if *is_dashed { " stroke-dasharray=\"4 3\"" } else { "" };
            format!(
                "<path d=\"{}\" fill=\"none\" stroke=\"#{EDGE}\" stroke-width=\"{width:.1}\"{dashes}/>",
                curve.path()
            )
        }
        Shape::Text { at, anchor, face, colour, runs } => {
            let anchor = match anchor {
                Anchor::Start => "",
                Anchor::Middle => " text-anchor=\"middle\"",
                Anchor::End => " text-anchor=\"end\"",
            };
            let font = match face {
                Face::Label => String::new(),
                Face::Note => format!(" font-family=\"{PROPORTIONAL}\" font-size=\"11\""),
                Face::Title => format!(" font-family=\"{PROPORTIONAL}\" font-size=\"14\""),
            };
            let text: String = runs.iter().map(span).collect();
            format!(
                "<text x=\"{:.1}\" y=\"{:.1}\" fill=\"#{colour}\"{anchor}{font} xml:space=\"preserve\">{text}</text>",
                at.x, at.y
            )
        }
    }
}

fn span(Run { text, is_bold, is_underlined }: &Run) -> String {
    match (is_bold, is_underlined) {
        (_, true) => {
            format!("<tspan font-weight=\"700\" text-decoration=\"underline\">{}</tspan>", escaped(text))
        }
        (true, false) => format!("<tspan font-weight=\"700\">{}</tspan>", escaped(text)),
        (false, false) => escaped(text),
    }
}
