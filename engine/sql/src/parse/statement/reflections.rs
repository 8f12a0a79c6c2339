//! What ALTER TABLE and ALTER VIEW can do with reflections.

use planlab_plan::{DatePart, Error, Interval, Result, Span};
use sqlparser::tokenizer::Token;

use super::reader::Reader;
use crate::Word;
use crate::parse::cursor::Cursor;
use crate::parse::tokens::Tokens;
use crate::reflection::{Action, Definition, Measure, Transform};

const MEASURES: [(&str, Measure); 7] = [
    ("MIN", Measure::Min),
    ("MAX", Measure::Max),
    ("SUM", Measure::Sum),
    ("COUNT DISTINCT", Measure::CountDistinct),
    ("COUNT", Measure::Count),
    ("APPROX COUNT DISTINCT", Measure::CountDistinct),
    ("APPROXIMATE COUNT DISTINCT", Measure::CountDistinct),
];
const TIME_UNITS: [DatePart; 4] = [DatePart::Year, DatePart::Month, DatePart::Day, DatePart::Hour];

/// Reads again what a workspace keeps of [`Definition::text`].
pub fn parse_reflection(script: &str) -> Result<Definition> {
    let tokens = Tokens::read(script, Span { start: 0, end: script.len() })?;
    let mut reader = Reader { script, cursor: Cursor::new(&tokens) };
    let is_aggregate = reader.reflection_kind()?;
    let definition = reader.definition(is_aggregate)?;
    if *reader.cursor.token() == Token::EOF { Ok(definition) } else { Err(reader.cursor.expected("its end")) }
}

impl Reader<'_> {
    /// None if another kind of alteration comes next.
    pub(super) fn reflection_action(&mut self) -> Result<Option<Action>> {
        let is_on = self.is_at("ENABLE");
        Ok(Some(if self.eat("CREATE") {
            let (or_replace, is_aggregate) = (self.eat("OR REPLACE"), self.reflection_kind()?);
            self.expect("REFLECTION")?;
            Action::Create {
                name: self.reflection_name()?,
                definition: self.definition(is_aggregate)?,
                or_replace,
            }
        } else if self.eat("DROP REFLECTION") {
            Action::Drop { if_exists: self.eat("IF EXISTS"), name: self.reflection_name()? }
        } else if self.eat_one_of(&["ENABLE REFLECTION", "DISABLE REFLECTION"]) {
            Action::Switch { name: self.reflection_name()?, is_on }
        } else if self.eat("REFRESH") {
            let name = match self.eat("REFLECTIONS") {
                true => None,
                false if self.eat("REFLECTION") => Some(self.reflection_name()?),
                false => return Err(self.unknown_object("REFRESH", &["REFLECTIONS", "REFLECTION"])),
            };
            Action::Refresh { name, is_full: self.eat("FULL") }
        } else {
            return Ok(None);
        }))
    }

    fn reflection_name(&mut self) -> Result<Word> {
        if self.is_at("USING") {
            Err(self.cursor.expected("the name of a reflection"))
        } else {
            self.name("a reflection")
        }
    }

    /// Whether it is AGGREGATE.
    fn reflection_kind(&mut self) -> Result<bool> {
        self.refuse(&["EXTERNAL REFLECTION"])?;
        match self.eat_one_of(&["AGGREGATE", "AGGREGATION"]) {
            false if !self.eat("RAW") => {
                Err(self.expected_one_of(&["RAW REFLECTION", "AGGREGATE REFLECTION"]))
            }
            is_aggregate => Ok(is_aggregate),
        }
    }

    fn definition(&mut self, is_aggregate: bool) -> Result<Definition> {
        let (start, mut definition) =
            (self.cursor.index(), Definition { is_aggregate, ..Definition::default() });
        self.expect("USING")?;
        if !is_aggregate {
            self.expect("DISPLAY")?;
            definition.columns = self.parenthesized_list(|this| Ok((this.name("a column")?, false)))?;
        } else if !self.is_at_one_of(&["DIMENSIONS", "MEASURES"]) {
            return Err(self.expected_one_of(&["DIMENSIONS", "MEASURES"]));
        }
        if is_aggregate && self.eat("DIMENSIONS") && !self.eat("( )") {
            definition.columns =
                self.parenthesized_list(|this| Ok((this.name("a column")?, this.eat("BY DAY"))))?;
        }
        if is_aggregate && self.eat("MEASURES") && !self.eat("( )") {
            definition.measures = self.parenthesized_list(Self::measure)?;
        }
        if definition.columns.is_empty() && definition.measures.is_empty() {
            return Err(
                Error::syntax("a reflection needs a dimension or a measure").at(self.cursor.since(start))
            );
        }
        self.layout(&mut definition)?;
        let kind = if is_aggregate { "AGGREGATE" } else { "RAW" };
        Ok(Definition { text: format!("{kind} {}", self.cursor.text_since(start)), ..definition })
    }

    fn measure(&mut self) -> Result<(Word, Vec<Measure>)> {
        let kind = |this: &mut Self| match MEASURES.into_iter().find(|(words, _)| this.eat(words)) {
            Some((_, kind)) => Ok(kind),
            None if this.is_at("AVG") => {
                let start = this.cursor.index();
                this.cursor.skip(1);
                let advice = "AVG is not stored; write SUM, COUNT, from which it is computed";
                Err(Error::syntax(advice).at(this.cursor.since(start)))
            }
            None => Err(this.expected_one_of(&["MIN", "MAX", "SUM", "COUNT", "COUNT DISTINCT"])),
        };
        Ok((
            self.name("a column")?,
            if self.is_at("(") { self.parenthesized_list(kind)? } else { Vec::new() },
        ))
    }

    /// The clauses may come in any order, each once.
    fn layout(&mut self, definition: &mut Definition) -> Result<()> {
        let names = |this: &mut Self| this.parenthesized_list(|this| this.name("a column"));
        let partitions = ["PARTITION BY", "STRIPED PARTITION BY", "CONSOLIDATED PARTITION BY"];
        loop {
            if definition.distribute.is_empty() && self.eat("DISTRIBUTE BY") {
                definition.distribute = names(self)?;
            } else if definition.partitions.is_empty() && self.eat_one_of(&partitions) {
                definition.partitions = self.parenthesized_list(Self::partition)?;
            } else if definition.sort.is_empty() && self.eat("LOCALSORT BY") {
                definition.sort = names(self)?;
            } else if definition.lifetime_ms.is_none() && self.eat("EXPIRE AFTER") {
                definition.lifetime_ms = Some(self.lifetime()?);
            } else if !self.eat("ARROW CACHE") {
                return Ok(());
            }
        }
    }

    fn partition(&mut self) -> Result<(Word, Transform)> {
        let first = self.name("a column")?;
        if !self.eat("(") {
            return Ok((first, Transform::Identity));
        }
        let transform = match first.text.to_lowercase().as_str() {
            "identity" => Transform::Identity,
            "bucket" => Transform::Bucket(self.size()?),
            "truncate" => Transform::Truncate(self.size()?),
            other => Transform::Time(
                DatePart::named(other).filter(|unit| TIME_UNITS.contains(unit)).ok_or_else(|| {
                    let known = "identity, year, month, day, hour, bucket and truncate";
                    Error::syntax(format!("{} is no partition transform; they are {known}", first.text))
                        .at(first.span)
                })?,
            ),
        };
        let column = self.name("a column")?;
        self.expect(")").map(|()| (column, transform))
    }

    /// The first argument of bucket or truncate.
    fn size(&mut self) -> Result<u32> {
        let size = self.cursor.text().parse().ok().filter(|size| (1..=i32::MAX as u32).contains(size));
        let size = size.ok_or_else(|| self.cursor.expected("a whole number from 1 up"))?;
        self.cursor.skip(1);
        self.expect(",").map(|()| size)
    }

    fn lifetime(&mut self) -> Result<f64> {
        self.eat("INTERVAL");
        let length = if let Token::SingleQuotedString(text) = self.cursor.token() {
            Interval::parse(text)
        } else {
            None
        };
        let micros = length.map(Interval::nominal_micros).filter(|micros| *micros > 0);
        let micros = micros.ok_or_else(|| self.cursor.expected("a length of time such as '3 hours'"))?;
        self.cursor.skip(1);
        Ok(micros as f64 / 1000.0)
    }
}
