//! The `name: value` lines of the heading and of a block. A value goes on in the indented lines below it.

use crate::Fault;

pub(crate) struct Field {
    pub name: String,
    pub value: String,
    pub line: u32,
}

pub(crate) struct Fields {
    /// "a query block", for messages.
    owner: &'static str,
    pub line: u32,
    pub all: Vec<Field>,
}

impl Fields {
    /// `line` is the one before the text.
    pub fn read(text: &str, line: u32, owner: &'static str, known: &[&str]) -> Result<Fields, Fault> {
        let mut found: Vec<(Field, Vec<&str>)> = Vec::new();
        for (number, text) in (line + 1..).zip(text.lines()) {
            if text.trim().is_empty() || text.starts_with([' ', '\t']) {
                found.last_mut().into_iter().for_each(|(_, more)| more.push(text));
                continue;
            }
            let Some((name, value)) = text.split_once(':').filter(|(name, _)| known.contains(name)) else {
                let known = known.join(", ");
                let advice = format!(
                    "a line of {owner} is indented, or begins with one of these and a colon: {known}"
                );
                return Err(Fault::at(number, advice));
            };
            found.push((
                Field { name: name.to_owned(), value: value.trim().to_owned(), line: number },
                Vec::new(),
            ));
        }
        let whole = |(field, more): (Field, Vec<&str>)| Field {
            value: format!("{}\n{}", field.value, unindented(&more)).trim().to_owned(),
            ..field
        };
        Ok(Fields { owner, line, all: found.into_iter().map(whole).collect() })
    }

    pub fn optional(&self, name: &str) -> Result<Option<&Field>, Fault> {
        let mut named = self.all.iter().filter(|field| field.name == name);
        match (named.next(), named.next()) {
            (_, Some(second)) => {
                Err(Fault::at(second.line, format!("{} has only one \"{name}:\"", self.owner)))
            }
            (first, None) => Ok(first.filter(|field| !field.value.is_empty())),
        }
    }

    pub fn required(&self, name: &str) -> Result<&Field, Fault> {
        self.optional(name)?.ok_or_else(|| Fault::at(self.line, format!("{} needs \"{name}:\"", self.owner)))
    }

    pub fn text(&self, name: &str) -> Result<Option<String>, Fault> {
        Ok(self.optional(name)?.map(|field| field.value.clone()))
    }
}

impl Field {
    pub fn parsed<T>(&self, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T, Fault> {
        parse(&self.value).map_err(|message| Fault::at(self.line, message))
    }
}

fn unindented(lines: &[&str]) -> String {
    let indent = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let common = lines.iter().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    lines.iter().map(|line| line.get(common..).unwrap_or("").trim_end()).collect::<Vec<_>>().join("\n")
}
