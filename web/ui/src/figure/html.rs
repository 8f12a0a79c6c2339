//! A whole trace as one HTML file, which fetches nothing: to print, or to step through.

use super::Figure;
use super::svg::escaped;

const STYLE: &str = include_str!("../../export/trace.css");
const STEPPER: &str = include_str!("../../export/stepper.js");
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; font-src data:";

/// One step.
pub struct Sheet {
    pub heading: String,
    pub phase: String,
    pub reason: String,
    /// Each with its name.
    pub figures: Vec<(&'static str, String)>,
    pub plan: Figure,
}

pub struct Handout {
    pub sql: String,
    /// The settings that differ from their defaults, as SQL.
    pub settings: Vec<String>,
    /// As HTML.
    sheets: String,
    count: usize,
}

impl Handout {
    pub fn new(sql: String, settings: Vec<String>) -> Handout {
        Handout { sql, settings, sheets: String::new(), count: 0 }
    }

    pub fn add(&mut self, Sheet { heading, phase, reason, figures, plan }: &Sheet) {
        let figures: Vec<String> =
            figures.iter().map(|(name, value)| format!("{name}: <b>{}</b>", escaped(value))).collect();
        let [heading, phase, reason] = [heading, phase, reason].map(|text| escaped(text));
        self.sheets += &format!(
            "<section id=\"step-{}\">\n<p class=\"phase\">{phase}</p>\n<h2>{heading}</h2>\n<p>{reason}</p>\n\
             <p class=\"figures\">{}</p>\n<figure>{}</figure>\n</section>\n",
            self.count,
            figures.join(" · "),
            plan.svg(""),
        );
        self.count += 1;
    }

    /// One that steps shows all steps too, on paper or where scripts are off.
    pub fn html(&self, fonts: &str, steps: bool) -> String {
        let script: Vec<&str> = self.settings.iter().chain([&self.sql]).map(String::as_str).collect();
        let (script, sheets) = (escaped(&script.join("\n")), &self.sheets);
        let (controls, code) = match steps {
            true => (
                "<nav hidden><button id=\"previous\">Previous</button><button id=\"next\">Next</button>\
                 <input id=\"step\" type=\"range\" aria-label=\"Step\"><output aria-live=\"polite\"></output></nav>",
                format!("<script>\n{STEPPER}</script>\n"),
            ),
            false => ("<nav><button onclick=\"print()\">Print</button></nav>", String::new()),
        };
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>A query, step by step</title>\n<style>\n{STYLE}{fonts}</style>\n</head>\n<body>\n\
             <header>\n<h1>A query, step by step</h1>\n<pre tabindex=\"0\">{script}</pre>\n\
             <p class=\"figures\">Rows flow up. ↓ moved, + new, ~ edited, − removed, · matched. Traced by planlab.</p>\n\
             {controls}\n</header>\n<main>\n{sheets}</main>\n{code}</body>\n</html>\n"
        )
    }
}
