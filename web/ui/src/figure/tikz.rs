//! A figure as a TikZ picture, which needs no package but tikz.

use super::{Anchor, Colour, EDGE, Face, Figure, Run, Shape};
use crate::scene::Point;

/// At this unit, a cell of a label is as wide as a letter of the 8-point typewriter font.
const HEAD: &str = "% A query plan, drawn by planlab. It needs \\usepackage{tikz}.\n\
                    % Text in a script other than Latin needs LuaLaTeX or XeLaTeX, and a font that has it.\n\
                    \\begin{tikzpicture}[x=0.59pt, y=-0.59pt, inner sep=0pt]\n";
/// The two strokes that an outer join's symbol has beside the bow tie.
const WINGS: &str = r"\rlap{\rule[-0.02ex]{0.3em}{0.4pt}}\rule[1.14ex]{0.3em}{0.4pt}";

impl Figure {
    pub fn tikz(&self) -> String {
        let mut colours: Vec<Colour> = vec![EDGE];
        for shape in &self.shapes {
            let own = match shape {
                Shape::Box { fill, line, .. } => [Some(*fill), *line],
                Shape::Text { colour, .. } => [Some(*colour), None],
                Shape::Edge { .. } => [None, None],
            };
            colours.extend(own.into_iter().flatten());
        }
        colours.sort_unstable();
        colours.dedup();
        let colours: String =
            colours.iter().map(|own| format!("\\definecolor{{plan{own}}}{{HTML}}{{{own}}}\n")).collect();
        let shapes: String = self.shapes.iter().map(|shape| command(shape) + ";\n").collect();
        format!("{HEAD}{colours}{shapes}\\end{{tikzpicture}}\n")
    }
}

fn at(x: f64, y: f64) -> String {
    format!("({x:.1},{y:.1})")
}

fn command(shape: &Shape) -> String {
    match shape {
        Shape::Box { rect, radius, fill, line } => {
            let draw = line.map(|line| format!(", draw=plan{line}")).unwrap_or_default();
            let (from, to) = (at(rect.x, rect.y), at(rect.right(), rect.bottom()));
            format!(
                "\\path[fill=plan{fill}{draw}, rounded corners={:.1}pt] {from} rectangle {to}",
                radius * 0.58
            )
        }
        Shape::Edge { curve, width, is_dashed } => {
            let (Point { x, y }, end, (bend, middle)) = (curve.start, curve.end, curve.bend());
            let (controls, dashes) =
                ([at(x, middle), at(end.x, middle)].join(" and "), if *is_dashed { ", dashed" } else { "" });
            let (from, turn, to) = (at(x, y), at(x, bend), at(end.x, end.y));
            format!(
                "\\draw[plan{EDGE}, line width={:.1}pt{dashes}] {from} -- {turn} .. controls {controls} .. {to}",
                width * 0.59
            )
        }
        Shape::Text { at: place, anchor, face, colour, runs } => {
            let anchor = match anchor {
                Anchor::Start => "base west",
                Anchor::Middle => "base",
                Anchor::End => "base east",
            };
            let font = match face {
                Face::Label => r"\fontsize{8}{9}\ttfamily",
                Face::Note => r"\fontsize{7}{8}\sffamily",
                Face::Title => r"\fontsize{9}{10}\sffamily",
            };
            let text: String = runs.iter().map(styled).collect();
            format!(
                "\\node[anchor={anchor}, text=plan{colour}, font={font}] at {} {{{text}}}",
                at(place.x, place.y)
            )
        }
    }
}

fn styled(Run { text, is_bold, is_underlined }: &Run) -> String {
    match (is_bold, is_underlined) {
        (_, true) => format!("\\underline{{{}}}", escaped(text)),
        (true, false) => format!("\\textbf{{{}}}", escaped(text)),
        (false, false) => escaped(text),
    }
}

/// No character of the user's can be a command, a comment or a ligature.
pub(super) fn escaped(text: &str) -> String {
    let written = |letter: char| {
        let math = match letter {
            '\\' | '{' | '}' | '$' | '&' | '#' | '^' | '_' | '%' | '<' | '>' | '|' | '"' | '`' | '-' => {
                return format!("{{\\char{}}}", letter as u32);
            }
            '\'' => return r"{\textquotesingle}".to_owned(),
            '…' => return r"\makebox[0.53em]{\scalebox{0.4}[1]{...}}".to_owned(),
            _ if letter.is_whitespace() || letter.is_control() => return "~".to_owned(),
            '⟕' => return format!("${WINGS}\\mkern-2mu{{\\bowtie}}$"),
            '⟖' => return format!("${{\\bowtie}}\\mkern-2mu{WINGS}$"),
            '⟗' => return format!("${WINGS}\\mkern-2mu{{\\bowtie}}\\mkern-2mu{WINGS}$"),
            '⋈' => r"\bowtie",
            '⋉' => r"{\triangleright}\mkern-3mu{\scriptstyle<}",
            '▷' => r"\triangleright",
            '×' => r"\times",
            '∪' => r"\cup",
            '⊎' => r"\uplus",
            '∩' => r"\cap",
            '−' => "-",
            '~' => r"\sim",
            '·' => r"\cdot",
            '↓' => r"\downarrow",
            'σ' => r"\sigma",
            'π' => r"\pi",
            'γ' => r"\gamma",
            'δ' => r"\delta",
            'ω' => r"\omega",
            'τ' => r"\tau",
            _ => return letter.to_string(),
        };
        format!("${{{math}}}$")
    };
    text.chars().map(written).collect()
}
