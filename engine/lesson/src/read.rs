//! From a file's bytes to a lesson.

use planlab_protocol::{CodeView, MainTab, Mistake, Moment};

use crate::claim::moment;
use crate::fields::{Field, Fields};
use crate::markup::{Part, Reader};
use crate::{
    Block, Check, Citation, Cited, Element, Exercise, Fault, Goal, Lesson, Markup, Predict, Query, Section,
};

/// The field that makes a text file a lesson, and gives its format's version.
pub const SIGNATURE: &str = "planlab-lesson";
const VERSION: u32 = 1;
pub const MOST_BYTES: usize = 1 << 20;

const QUERY_FIELDS: [&str; 6] = ["sql", "name", "show", "tab", "view", "select"];
const NUMBER_WORDS: [&str; 12] =
    ["zero", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

impl Lesson {
    pub fn read(bytes: &[u8]) -> Result<Lesson, Fault> {
        if bytes.len() > MOST_BYTES {
            return Err(Fault::at(1, "a lesson has at most 1 MB; put its data in files of their own"));
        }
        let text = decoded(bytes).replace("\r\n", "\n").replace('\r', "\n");
        let (mut draft, body, first_line) = Draft::begin(&text)?;
        let mut reader = Reader::new(body, first_line);
        while let Some((part, line)) = reader.next_part(&mut |text, line| draft.cite(text, line))? {
            draft.add(part, line)?;
        }
        draft.finish()
    }
}

/// UTF-16 by its byte order mark, else UTF-8, else Latin-1.
fn decoded(bytes: &[u8]) -> String {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(
            &rest.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect::<Vec<_>>(),
        )
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => str::from_utf8(rest)
            .map_or_else(|_| rest.iter().copied().map(char::from).collect(), str::to_owned),
    }
}

#[derive(Default)]
struct Draft {
    lesson: Lesson,
    /// For each citation, the query that it names, which may come later.
    names: Vec<Option<String>>,
    /// The last query that the reader has seen. A solution is not one.
    latest_query: usize,
}

impl Draft {
    /// Reads the heading, and gives the rest with its first line.
    fn begin(text: &str) -> Result<(Draft, &str, u32), Fault> {
        let unsigned =
            || Fault::at(1, format!("a lesson begins with the lines \"---\" and \"{SIGNATURE}: {VERSION}\""));
        let rest = text.trim_start().strip_prefix("---").ok_or_else(unsigned)?;
        let (head, body) =
            rest.split_once("\n---").ok_or_else(|| Fault::at(1, "the heading lacks its closing \"---\""))?;
        let version = head.lines().find_map(|line| line.strip_prefix(SIGNATURE)?.strip_prefix(':'));
        match version.and_then(|version| version.trim().parse::<u32>().ok()) {
            Some(VERSION) => {}
            Some(later @ 2..) => {
                return Err(Fault::at(2, format!("it is of version {later}, and needs a newer planlab")));
            }
            _ => return Err(unsigned()),
        }
        let line_of = |rest: &str| text[..text.len() - rest.len()].matches('\n').count() as u32;
        let fields =
            Fields::read(head, line_of(rest), "the heading", &[SIGNATURE, "title", "question", "data"])?;
        let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let data = fields.text("data")?.unwrap_or_default();
        let lesson = Lesson {
            title: one_line(&fields.required("title")?.value),
            question: one_line(&fields.text("question")?.unwrap_or_default()),
            data: data
                .split([',', '\n'])
                .map(str::trim)
                .filter(|name| !name.is_empty())
                .map(str::to_owned)
                .collect(),
            ..Lesson::default()
        };
        if let Some(path) =
            lesson.data.iter().find(|name| name.contains(['/', '\\', ':']) || name.starts_with('.'))
        {
            let line = fields.required("data")?.line;
            return Err(Fault::at(
                line,
                format!("\"{path}\" is not the plain name of a file beside the lesson"),
            ));
        }
        Ok((Draft { lesson, ..Draft::default() }, body, line_of(body) + 1))
    }

    fn add(&mut self, part: Part, line: u32) -> Result<(), Fault> {
        let block = match part {
            Part::Title(title) => {
                self.lesson.sections.push(Section { title, blocks: Vec::new() });
                return Ok(());
            }
            Part::Markup(Markup::Listing { language, text }) => {
                let fields = |owner, own: &[&str]| Fields::read(&text, line, owner, own);
                let with_query = |owner, own: &[&str]| fields(owner, &[own, &QUERY_FIELDS].concat());
                match language.as_str() {
                    "setup" if !self.lesson.setup.is_empty() => {
                        return Err(Fault::at(line, "a lesson has only one set-up"));
                    }
                    "setup" => {
                        (self.lesson.setup, self.lesson.setup_line) = (text, line);
                        return Ok(());
                    }
                    "query" => Block::Query(self.query(&with_query("a query", &[])?)?),
                    "counter-example" => Block::CounterExample(
                        self.query(&with_query("a counter-example", &["rule", "wrong"])?)?,
                    ),
                    "predict" => {
                        self.predict(&with_query("a prediction", &["ask", "choice", "answer", "because"])?)?
                    }
                    "exercise" => {
                        let own = [
                            "task", "start", "solution", "name", "show", "check", "answer", "hint", "because",
                        ];
                        self.exercise(&fields("an exercise", &own)?)?
                    }
                    _ => Block::Text(Markup::Listing { language, text }),
                }
            }
            Part::Markup(markup) => Block::Text(markup),
        };
        match self.lesson.sections.last_mut() {
            Some(section) => section.blocks.push(block),
            None => self.lesson.sections.push(Section { title: String::new(), blocks: vec![block] }),
        }
        Ok(())
    }

    fn query(&mut self, fields: &Fields) -> Result<usize, Fault> {
        self.latest_query = self.keep_query(fields, "sql")?;
        Ok(self.latest_query)
    }

    fn keep_query(&mut self, fields: &Fields, script: &str) -> Result<usize, Fault> {
        let tab = |name: &str| {
            let known = MainTab::ALL.map(MainTab::title).join(", ");
            MainTab::named(name).ok_or_else(|| format!("there is no tab \"{name}\"; they are {known}"))
        };
        let view = |name: &str| {
            let known = CodeView::ALL.map(CodeView::title).join(", ");
            let found = CodeView::ALL.into_iter().find(|view| view.title().eq_ignore_ascii_case(name));
            found.ok_or_else(|| format!("there is no view \"{name}\"; they are {known}"))
        };
        let moment = fields.optional("show")?.map_or(Ok(Moment::Number(0)), |field| field.parsed(moment))?;
        let mistake = match (fields.text("rule")?, fields.text("wrong")?) {
            (Some(_), Some(_)) => {
                return Err(Fault::at(fields.line, "give \"rule:\" or \"wrong:\", and not both"));
            }
            (rule, wrong) => {
                rule.map(|rule| Mistake::Rule(rule, moment.clone())).or(wrong.map(Mistake::Query))
            }
        };
        let name = fields.text("name")?;
        if let Some(twin) = self.lesson.queries.iter().find(|query| name.is_some() && query.name == name) {
            return Err(Fault::at(
                fields.line,
                format!("the query at line {} has this name already", twin.line),
            ));
        }
        self.lesson.queries.push(Query {
            line: fields.line,
            name,
            sql: fields.required(script)?.value.clone(),
            tab: fields.optional("tab")?.map_or(Ok(MainTab::Rewrite), |field| field.parsed(tab))?,
            view: fields.optional("view")?.map_or(Ok(CodeView::default()), |field| field.parsed(view))?,
            moment,
            select: fields.text("select")?,
            mistake,
        });
        Ok(self.lesson.queries.len() - 1)
    }

    fn predict(&mut self, fields: &Fields) -> Result<Block, Fault> {
        let query = fields.optional("sql")?.map(|_| self.query(fields)).transpose()?;
        let (ask, answer) = (self.prose(Some(fields.required("ask")?))?, fields.required("answer")?.line);
        let offered: Vec<&Field> =
            fields.all.iter().filter(|field| matches!(&*field.name, "choice" | "answer")).collect();
        if offered.len() < 2 {
            return Err(Fault::at(fields.line, "a prediction needs a \"choice:\" besides its \"answer:\""));
        }
        let mut choices = Vec::new();
        for field in &offered {
            let known = self.lesson.unchecked.len();
            choices.push(self.prose(Some(field))?);
            // A wrong choice is meant to be false.
            if field.line != answer {
                self.lesson.unchecked.truncate(known);
            }
        }
        let right = offered.iter().position(|field| field.line == answer).unwrap_or(0);
        Ok(Block::Predict(Predict {
            ask,
            query,
            choices,
            right,
            because: self.prose(fields.optional("because")?)?,
        }))
    }

    fn exercise(&mut self, fields: &Fields) -> Result<Block, Fault> {
        let goal = match fields.optional("answer")? {
            Some(answer) => match self.prose(Some(answer))?.as_slice() {
                [Markup::Citation(cited)]
                    if matches!(self.lesson.citations[*cited].cited, Cited::Value(..)) =>
                {
                    Goal::Value(*cited)
                }
                _ => return Err(Fault::at(answer.line, "the answer is one citation, such as {{3: rows}}")),
            },
            None => {
                let solution = self.keep_query(fields, "solution")?;
                let check = |field: &Field| {
                    field.parsed(|text| Check::parse(text, &self.lesson.queries[solution].sql))
                };
                let checks = fields.all.iter().filter(|field| field.name == "check").map(check);
                let checks = checks.collect::<Result<Vec<_>, _>>()?;
                if checks.is_empty() {
                    return Err(Fault::at(
                        fields.line,
                        "an exercise needs a \"check:\", such as \"same rows\"",
                    ));
                }
                Goal::Script { start: fields.text("start")?.unwrap_or_default(), solution, checks }
            }
        };
        let task = self.prose(Some(fields.required("task")?))?;
        let (hint, because) =
            (self.prose(fields.optional("hint")?)?, self.prose(fields.optional("because")?)?);
        Ok(Block::Exercise(Exercise { line: fields.line, task, hint, because, goal }))
    }

    /// A single paragraph is given without its wrapping, so that it can stand in a button.
    fn prose(&mut self, field: Option<&Field>) -> Result<Vec<Markup>, Fault> {
        let Some(field) = field else { return Ok(Vec::new()) };
        let (mut reader, mut parts) = (Reader::new(&field.value, field.line), Vec::new());
        while let Some((part, _)) = reader.next_part(&mut |text, line| self.cite(text, line))? {
            parts.push(match part {
                Part::Title(text) => Markup::Text(text),
                Part::Markup(markup) => markup,
            });
        }
        match parts.as_mut_slice() {
            [Markup::Element(Element::Paragraph, contents)] => Ok(std::mem::take(contents)),
            _ => Ok(parts),
        }
    }

    fn cite(&mut self, mut text: &str, mut line: u32) -> Result<Vec<Markup>, Fault> {
        let mut parts = Vec::new();
        while !text.is_empty() {
            let (plain, rest) =
                text.split_once("{{").map_or((text, None), |(plain, rest)| (plain, Some(rest)));
            self.note_numbers(plain, line);
            line += plain.matches('\n').count() as u32;
            parts.extend((!plain.is_empty()).then(|| Markup::Text(plain.to_owned())));
            let Some(rest) = rest else { break };
            let unclosed =
                || Fault::at(line, "a citation lacks its \"}}\", or has emphasis or code inside it");
            let (claim, after) = rest.split_once("}}").ok_or_else(unclosed)?;
            let words = claim.replace('\n', " ");
            let (cited, name) = Cited::parse(&words).map_err(|message| Fault::at(line, message))?;
            self.names.push(name.map(str::to_owned));
            parts.push(Markup::Citation(self.lesson.citations.len()));
            self.lesson.citations.push(Citation { line, query: self.latest_query, cited });
            (text, line) = (after, line + claim.matches('\n').count() as u32);
        }
        Ok(parts)
    }

    /// Step 0 and the numbers of other lessons are names, and not figures.
    fn note_numbers(&mut self, text: &str, line: u32) {
        let text = text.to_lowercase();
        let words: Vec<&str> =
            text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        for (at, word) in words.iter().enumerate() {
            let (before, after) = (at.checked_sub(1).map(|before| words[before]), words.get(at + 1));
            let is_name = matches!((before, *word), (Some("step"), "0") | (Some("lesson" | "lessons"), _));
            let counts_rows = NUMBER_WORDS.contains(word) && after == Some(&"rows");
            if counts_rows || (word.starts_with(|first: char| first.is_ascii_digit()) && !is_name) {
                self.lesson.unchecked.push((line, (*word).to_owned()));
            }
        }
    }

    fn finish(mut self) -> Result<Lesson, Fault> {
        let Lesson { citations, queries, sections, .. } = &mut self.lesson;
        for (citation, name) in citations.iter_mut().zip(&self.names) {
            let unknown = |what: String| Fault::at(citation.line, format!("the lesson has no query {what}"));
            citation.query = match name {
                Some(own) => queries
                    .iter()
                    .position(|query| query.name == *name)
                    .ok_or_else(|| unknown(format!("named {own}")))?,
                None if queries.is_empty() => return Err(unknown("to cite".to_owned())),
                None => citation.query,
            };
        }
        sections.retain(|section| !section.blocks.is_empty());
        if sections.is_empty() {
            return Err(Fault::at(1, "the lesson has nothing after its heading"));
        }
        Ok(self.lesson)
    }
}
