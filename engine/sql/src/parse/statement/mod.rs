//! Statements that define, change or describe tables, and EXPLAIN, read straight from their tokens.

mod columns;
mod define;
mod explain;
mod prepared;
mod reader;
mod reflections;
mod rows;
mod statistics;

use planlab_plan::Result;
use sqlparser::tokenizer::Token;

use super::cursor::Cursor;
use crate::Statement;
use crate::fragment::Splice;
use reader::Reader;
pub use reflections::parse_reflection;
pub use statistics::parse_statistic_value;

/// None if the statement is of another kind.
pub(super) fn read<'a>(script: &'a str, cursor: Cursor<'a>) -> Result<Option<Statement>> {
    let mut reader = Reader { script, cursor };
    if reader.eat("EXPLAIN") {
        return reader.explain().map(Some);
    }
    if reader.eat("PREPARE") {
        return reader.prepare().map(Some);
    }
    let Some(statement) = reader.statement()? else { return Ok(None) };
    reader.end(statement).map(Some)
}

impl Reader<'_> {
    fn end(&self, statement: Statement) -> Result<Statement> {
        self.refuse(&["RETURNING", "ON CONFLICT", "ON DUPLICATE"])?;
        match self.cursor.token() {
            Token::EOF => Ok(statement),
            _ => Err(self.cursor.expected("a semicolon")),
        }
    }

    fn statement(&mut self) -> Result<Option<Statement>> {
        let start = self.cursor.index();
        let with = self.with_before_change();
        let change = if self.eat("INSERT") {
            self.insert(with)?
        } else if self.eat("UPDATE") {
            self.update(with)?
        } else if self.eat("DELETE") {
            self.delete(with)?
        } else if self.eat("TRUNCATE") {
            self.truncate()?
        } else if self.eat("CREATE") {
            self.create()?
        } else if self.eat("ALTER") {
            self.alter()?
        } else if self.eat("DROP") {
            self.drop()?
        } else if self.eat_one_of(&["ANALYZE", "ANALYSE"]) {
            self.analyze()?
        } else if self.eat_one_of(&["DESCRIBE", "DESC", "SHOW COLUMNS FROM"]) {
            return self.describe().map(Some);
        } else if self.eat("EXECUTE") {
            return self.execute(None).map(Some);
        } else if self.eat("DEALLOCATE") {
            return self.deallocate().map(Some);
        } else if self.eat("SHOW") {
            return self.show().map(Some);
        } else {
            return Ok(None);
        };
        Ok(Some(Statement::Change(Box::new(change), self.cursor.since(start))))
    }

    /// Moves past a WITH clause if INSERT, UPDATE or DELETE follows it, and gives it to begin their queries.
    fn with_before_change(&mut self) -> Splice {
        let (start, mut ahead) = (self.cursor.index(), *self);
        if ahead.is_at("WITH") {
            let begins_change = |reader: &Reader| {
                *reader.previous() == Token::RParen
                    && reader.is_at_one_of(&["INSERT INTO", "UPDATE", "DELETE FROM"])
            };
            ahead.skip_until(|reader| begins_change(reader) || reader.is_at("SELECT"));
            if begins_change(&ahead) {
                *self = ahead;
                return Splice::default().copy(self.script, self.cursor.since(start)).write(" ");
            }
        }
        Splice::default()
    }

    fn describe(&mut self) -> Result<Statement> {
        if !self.eat("TABLE") && self.is_at_query() {
            return Ok(Statement::Describe { table: None, query: self.query(Splice::default())? });
        }
        let table = self.table_name()?;
        let query = Splice::default().write("SELECT * FROM ").copy(self.script, table.span).parse()?;
        Ok(Statement::Describe { table: Some(table), query })
    }

    fn show(&mut self) -> Result<Statement> {
        match self.eat_one_of(&["TABLES", "ALL TABLES"]) {
            true => Ok(Statement::ShowTables),
            false => Err(self.unknown_object("SHOW", &["TABLES"])),
        }
    }
}
