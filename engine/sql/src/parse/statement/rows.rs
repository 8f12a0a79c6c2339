//! INSERT, UPDATE, DELETE and TRUNCATE. What they compute becomes a SELECT.

use planlab_plan::{Error, Result};

use super::reader::Reader;
use crate::fragment::Splice;
use crate::statement::{Cell, Change, InsertSource, ROW_NUMBER, TARGET, ValuesRow};
use crate::words::identifier;
use crate::{Fragment, Word};

/// The table of an UPDATE or a DELETE.
struct Target {
    table: Word,
    alias: String,
}

impl Reader<'_> {
    pub(super) fn insert(&mut self, with: Splice) -> Result<Change> {
        self.refuse(&["OR REPLACE", "OR IGNORE"])?;
        self.expect("INTO")?;
        let table = self.table_name()?;
        let columns = if self.is_at_query() { Vec::new() } else { self.column_names()? };
        self.refuse(&["BY NAME"])?;
        let source = if columns.is_empty() && self.eat("DEFAULT VALUES") {
            InsertSource::DefaultValues
        } else if self.is_at_plain_values() {
            self.expect("VALUES")?;
            InsertSource::Values(self.list(|this| this.values_row(&with))?)
        } else if self.is_at_query() {
            InsertSource::Query(self.query(with)?)
        } else {
            return Err(self.expected_one_of(&["VALUES", "SELECT"]));
        };
        Ok(Change::Insert { table, columns, source })
    }

    /// Rows that are sorted, limited or combined with others are a query like any.
    fn is_at_plain_values(&self) -> bool {
        let continues = |reader: &Reader| {
            reader.is_at_one_of(&["ORDER", "LIMIT", "OFFSET", "UNION", "INTERSECT", "EXCEPT"])
        };
        let mut ahead = *self;
        ahead.skip_until(continues);
        self.is_at("VALUES") && !continues(&ahead)
    }

    fn values_row(&mut self, with: &Splice) -> Result<ValuesRow> {
        let start = self.cursor.index();
        let cells = self.parenthesized_list(Self::cell)?;
        let mut given = cells.iter().filter(|cell| !cell.is_default);
        let query = given.next().map(|first| {
            let select = with.clone().write("SELECT ").expression(self.script, first.span);
            self.append_cells(select, given).parse()
        });
        Ok(ValuesRow { query: query.transpose()?, cells, span: self.cursor.since(start) })
    }

    fn cell(&mut self) -> Result<Cell> {
        let (start, is_default) = (self.cursor.index(), self.is_at("DEFAULT"));
        let ends = |reader: &Reader| {
            let follows_distinct =
                reader.cursor.tokens().text(reader.cursor.index() - 1).eq_ignore_ascii_case("DISTINCT");
            reader.is_at_one_of(&[",", "WHERE", "RETURNING"]) || (reader.is_at("FROM") && !follows_distinct)
        };
        let span = self.part("a value", ends)?;
        Ok(Cell { is_default: is_default && self.cursor.index() == start + 1, span })
    }

    fn append_cells<'c>(&self, select: Splice, cells: impl Iterator<Item = &'c Cell>) -> Splice {
        let given = cells.filter(|cell| !cell.is_default);
        given.fold(select, |select, cell| select.write(", ").expression(self.script, cell.span))
    }

    pub(super) fn update(&mut self, with: Splice) -> Result<Change> {
        let target = self.target()?;
        self.expect("SET")?;
        let columns = self.list(Self::assignment)?.concat();
        let cells: Vec<Cell> = columns.iter().map(|(_, cell)| *cell).collect();
        let rows = self.chosen_rows(with, &target, &cells, "FROM")?;
        Ok(Change::Update { table: target.table, columns, rows })
    }

    /// `a = 1`, or `(a, b) = (1, 2)`.
    fn assignment(&mut self) -> Result<Vec<(Word, Cell)>> {
        let (start, columns) = (self.cursor.index(), self.column_names()?);
        if columns.is_empty() {
            let column = self.name("a column")?;
            self.expect("=")?;
            return Ok(vec![(column, self.cell()?)]);
        }
        self.expect("=")?;
        if self.is_at("( SELECT") {
            return Err(self.cursor.unsupported("setting a list of columns from one subquery", 2));
        }
        self.eat("ROW");
        let cells = self.parenthesized_list(Self::cell)?;
        if cells.len() != columns.len() {
            return Err(Error::syntax("SET needs as many values as columns").at(self.cursor.since(start)));
        }
        Ok(columns.into_iter().zip(cells).collect())
    }

    pub(super) fn delete(&mut self, with: Splice) -> Result<Change> {
        self.expect("FROM")?;
        let target = self.target()?;
        let is_limited = self.is_at_one_of(&["USING", "WHERE"]);
        let rows = is_limited.then(|| self.chosen_rows(with, &target, &[], "USING")).transpose()?;
        Ok(Change::Delete { table: target.table, rows })
    }

    pub(super) fn truncate(&mut self) -> Result<Change> {
        self.eat("TABLE");
        let tables = self.list(Self::table_name)?;
        Ok(Change::Truncate { tables, cascade: self.cascade() })
    }

    fn target(&mut self) -> Result<Target> {
        let table = self.table_name()?;
        let mut ahead = *self;
        let is_aliased = ahead.eat("AS") || !ahead.is_at_one_of(&["SET", "USING", "WHERE", "RETURNING"]);
        // Any other word is more likely a misspelt keyword, unless the statement goes on well after it.
        let alias = ahead.cursor.word().filter(|_| {
            is_aliased && (ahead.cursor.text().is_empty() || ahead.is_at_one_of(&["SET", "USING", "WHERE"]))
        });
        let Some(alias) = alias else { return Ok(Target { alias: table.text.clone(), table }) };
        *self = ahead;
        Ok(Target { table, alias: alias.text })
    }

    /// The number of each row that WHERE picks, with `cells`. `others` introduces further tables.
    fn chosen_rows(
        &mut self,
        with: Splice,
        target: &Target,
        cells: &[Cell],
        others: &str,
    ) -> Result<Fragment> {
        let select = with.write(&format!("SELECT \"{ROW_NUMBER}\""));
        let from = format!(" FROM \"{TARGET}\" AS {}", identifier(&target.alias));
        let mut select = self.append_cells(select, cells.iter()).write(&from);
        if self.eat(others) {
            let tables = self.part("a table", |reader| reader.is_at_one_of(&["WHERE", "RETURNING"]))?;
            select = select.write(", ").copy(self.script, tables);
        }
        select = match self.eat("WHERE") {
            true => {
                let ends = |reader: &Reader| reader.is_at_one_of(&["RETURNING", "ORDER BY", "LIMIT"]);
                select.write(" WHERE ").expression(self.script, self.part("a condition", ends)?)
            }
            false => select.write(" WHERE true"),
        };
        select.write(" ORDER BY 1").parse()
    }
}
