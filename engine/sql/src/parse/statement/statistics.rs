//! ANALYZE, and the clauses that set and reset statistics.

use planlab_plan::{Result, Span};
use sqlparser::tokenizer::Token;

use super::reader::Reader;
use crate::Word;
use crate::parse::cursor::Cursor;
use crate::parse::tokens::Tokens;
use crate::statement::{Alteration, Change, StatisticItem, StatisticName, StatisticValue};

/// Reads again what a workspace keeps of [`StatisticValue::written`].
pub fn parse_statistic_value(script: &str) -> Result<StatisticValue> {
    let tokens = Tokens::read(script, Span { start: 0, end: script.len() })?;
    Reader { script, cursor: Cursor::new(&tokens) }.statistic_value()
}

impl Reader<'_> {
    pub(super) fn analyze(&mut self) -> Result<Change> {
        self.eat("VERBOSE");
        if !self.eat("TABLE") && *self.cursor.token() == Token::EOF {
            return Ok(Change::Analyze(Vec::new()));
        }
        let tables = self.list(|this| {
            let (table, mut columns) = (this.table_name()?, this.column_names()?);
            this.refuse(&["ESTIMATE STATISTICS", "REFRESH METADATA"])?;
            if this.eat("COMPUTE STATISTICS") && columns.is_empty() && !this.eat("FOR ALL COLUMNS") {
                columns = match this.eat("FOR COLUMNS") && !this.is_at("(") {
                    true => this.list(|this| this.name("a column"))?,
                    false => this.column_names()?,
                };
            }
            this.refuse(&["SAMPLE"])?;
            Ok((table, columns))
        });
        tables.map(Change::Analyze)
    }

    /// SET STATISTICS or RESET STATISTICS, of a table or one of its columns, if that comes next.
    pub(super) fn statistics_alteration(&mut self, column: Option<&Word>) -> Result<Option<Alteration>> {
        if self.eat("SET STATISTICS") {
            return self.statistics(column).map(Some);
        }
        if !self.eat("RESET STATISTICS") {
            return Ok(None);
        }
        let names = match self.is_at("(") {
            true => self.parenthesized_list(|this| this.statistic_name(column))?,
            false => Vec::new(),
        };
        Ok(Some(Alteration::ResetStatistics { column: column.cloned(), names }))
    }

    /// The same in CREATE TABLE.
    pub(super) fn statistics_clause(&mut self, column: Option<&Word>) -> Result<Option<Alteration>> {
        self.eat_one_of(&["STATISTICS", "WITH STATISTICS"]).then(|| self.statistics(column)).transpose()
    }

    fn statistics(&mut self, column: Option<&Word>) -> Result<Alteration> {
        if !self.is_at("(") {
            let example = if column.is_some() { "(distinct = 100)" } else { "(rows = 1000)" };
            return Err(self.cursor.expected(&format!("a list such as {example}")));
        }
        let setting = |this: &mut Self| {
            let name = this.statistic_name(column)?;
            this.expect("=")?;
            Ok((name, this.statistic_value()?))
        };
        self.parenthesized_list(setting).map(Alteration::SetStatistics)
    }

    fn statistic_name(&mut self, column: Option<&Word>) -> Result<StatisticName> {
        let first = self.name("a statistic")?;
        Ok(match column.is_none() && self.eat(".") {
            true => StatisticName { column: Some(first), name: self.name("a statistic")? },
            false => StatisticName { column: column.cloned(), name: first },
        })
    }

    fn statistic_value(&mut self) -> Result<StatisticValue> {
        let (start, is_list) = (self.cursor.index(), self.is_at("("));
        let items = if self.eat("( )") {
            Vec::new()
        } else if is_list {
            self.parenthesized_list(Self::statistic_item)?
        } else {
            vec![StatisticItem { value: self.constant()?, upto: None, amount: None }]
        };
        let written = Word { text: self.cursor.text_since(start), span: self.cursor.since(start) };
        Ok(StatisticValue { written, is_list, items })
    }

    fn statistic_item(&mut self) -> Result<StatisticItem> {
        let value = self.constant()?;
        let upto = self.eat("TO").then(|| self.constant()).transpose()?;
        Ok(StatisticItem { value, upto, amount: self.eat("=").then(|| self.constant()).transpose()? })
    }

    /// The text of a literal, which the column's type gives its meaning, or a percentage.
    fn constant(&mut self) -> Result<Word> {
        let start = self.cursor.index();
        self.eat_one_of(&["DATE", "TIME", "TIMESTAMP", "INTERVAL"]);
        let sign = if self.eat("-") { "-" } else { "" };
        let mut text = match self.cursor.token() {
            Token::SingleQuotedString(text) if sign.is_empty() => text.clone(),
            Token::Number(..) => format!("{sign}{}", self.cursor.text().replace('_', "")),
            _ if sign.is_empty() && self.is_at_one_of(&["TRUE", "FALSE"]) => {
                self.cursor.text().to_lowercase()
            }
            _ => return Err(self.cursor.expected("a number or a value in single quotes")),
        };
        self.cursor.skip(1);
        text.extend(self.eat("%").then_some('%'));
        Ok(Word { text, span: self.cursor.since(start) })
    }
}
