//! CREATE, ALTER and DROP.

use planlab_plan::{Error, Result};

use super::columns::needs_type;
use super::reader::Reader;
use crate::fragment::Splice;
use crate::statement::{Alteration, Change, Constraint, ConstraintKind, CreateTable, IfExists, ObjectKind};

impl Reader<'_> {
    pub(super) fn create(&mut self) -> Result<Change> {
        let replaces = self.eat("OR REPLACE");
        // Every table lasts as long as the session.
        self.eat_one_of(&["TEMPORARY", "TEMP", "GLOBAL TEMPORARY", "LOCAL TEMPORARY", "UNLOGGED"]);
        if self.eat("TABLE") {
            self.create_table(replaces).map(Change::CreateTable)
        } else if self.eat("VIEW") {
            let (if_exists, name) = (self.if_exists(replaces)?, self.table_name()?);
            let columns = self.column_names()?;
            self.expect("AS")?;
            let query = self.query(Splice::default())?;
            self.refuse(&["WITH CHECK OPTION"])?;
            Ok(Change::CreateView { name, if_exists, columns, query })
        } else if self.is_at_one_of(&["INDEX", "UNIQUE INDEX"]) {
            self.create_index(replaces)
        } else {
            Err(self.unknown_object("CREATE", &["TABLE", "VIEW", "INDEX"]))
        }
    }

    fn if_exists(&mut self, replaces: bool) -> Result<IfExists> {
        let start = self.cursor.index();
        match (replaces, self.eat("IF NOT EXISTS")) {
            (true, true) => {
                Err(Error::syntax("OR REPLACE and IF NOT EXISTS exclude each other")
                    .at(self.cursor.since(start)))
            }
            (true, false) => Ok(IfExists::Replace),
            (false, true) => Ok(IfExists::Keep),
            (false, false) => Ok(IfExists::Fail),
        }
    }

    fn create_table(&mut self, replaces: bool) -> Result<CreateTable> {
        let (if_exists, name) = (self.if_exists(replaces)?, self.table_name()?);
        let mut table =
            CreateTable { name, if_exists, columns: Vec::new(), alterations: Vec::new(), query: None };
        let is_listed = self.is_at("(");
        if is_listed {
            self.parenthesized_list(|this| this.table_element(&mut table))?;
        }
        table.alterations.extend(self.statistics_clause(None)?);
        if self.eat("AS") {
            table.query = Some(self.query(Splice::default())?);
            self.refuse(&["WITH NO DATA"])?;
            self.eat("WITH DATA");
        } else if !is_listed {
            return Err(self.expected_one_of(&["(", "AS"]));
        } else if let Some((untyped, _)) = table.columns.iter().find(|(_, ty)| ty.is_none()) {
            return Err(needs_type(untyped));
        } else if table.columns.is_empty() {
            return Err(Error::syntax("a table needs a column").at(table.name.span));
        }
        Ok(table)
    }

    fn create_index(&mut self, replaces: bool) -> Result<Change> {
        let unique = self.eat("UNIQUE");
        self.expect("INDEX")?;
        let if_exists = self.if_exists(replaces)?;
        let name = if self.is_at("ON") { None } else { Some(self.table_name()?) };
        self.expect("ON")?;
        let table = self.table_name()?;
        if self.eat("USING") {
            self.name("a kind of index")?;
        }
        let columns = self.key_columns()?;
        if self.is_at("WHERE") {
            return Err(self.cursor.unsupported("a partial index", 1));
        }
        let kind = ConstraintKind::Index { unique };
        Ok(Change::CreateIndex {
            table,
            if_exists,
            index: Constraint { name, columns, kind, span: self.cursor.since(0) },
        })
    }

    pub(super) fn alter(&mut self) -> Result<Change> {
        let mut ahead = *self;
        if ahead.eat_one_of(&["TABLE", "VIEW", "DATASET", "VDS", "PDS"])
            && let Ok(anchor) = ahead.table_name()
            && let Some(action) = ahead.reflection_action()?
        {
            *self = ahead;
            return Ok(Change::Reflection { anchor, action });
        }
        if self.is_at("VIEW") {
            return Err(self.cursor.unsupported("ALTER VIEW, other than for its reflections,", 1));
        } else if !self.eat("TABLE") {
            return Err(self.unknown_object("ALTER", &["TABLE", "VIEW", "SESSION"]));
        }
        let if_exists = self.eat("IF EXISTS");
        self.eat("ONLY");
        let table = self.table_name()?;
        Ok(Change::AlterTable { table, if_exists, alterations: self.list(Self::alteration)? })
    }

    fn alteration(&mut self) -> Result<Alteration> {
        if let Some(alteration) = self.statistics_alteration(None)? {
            Ok(alteration)
        } else if self.eat("ADD") {
            match self.table_constraint()? {
                Some(constraint) => Ok(Alteration::Add(constraint)),
                None => self.new_column().map(Alteration::AddColumn),
            }
        } else if self.eat("DROP CONSTRAINT") {
            let (if_exists, name) = (self.eat("IF EXISTS"), self.name("a constraint")?);
            Ok(Alteration::DropConstraint { name, if_exists, cascade: self.cascade() })
        } else if self.eat("RENAME TO") {
            self.table_name().map(Alteration::Rename)
        } else if self.eat("ALTER") {
            self.eat("COLUMN");
            self.column_alteration()
        } else if self.is_at_one_of(&["DROP", "RENAME"]) {
            let what = if self.is_at("DROP") { "dropping a column" } else { "renaming a column" };
            Err(self.cursor.unsupported(what, 1))
        } else {
            Err(self.unknown_object(
                "ALTER TABLE",
                &[
                    "ADD",
                    "ALTER COLUMN",
                    "DROP CONSTRAINT",
                    "RENAME TO",
                    "SET STATISTICS",
                    "RESET STATISTICS",
                ],
            ))
        }
    }

    fn column_alteration(&mut self) -> Result<Alteration> {
        let column = self.name("a column")?;
        let not_null = self.is_at("SET");
        if let Some(alteration) = self.statistics_alteration(Some(&column))? {
            Ok(alteration)
        } else if self.eat_one_of(&["SET NOT NULL", "DROP NOT NULL"]) {
            Ok(Alteration::NotNull { column, not_null })
        } else if self.eat("SET DEFAULT") {
            Ok(Alteration::Default {
                column,
                expression: Some(self.stored_expression(|next| next.is_at(","))?),
            })
        } else if self.eat("DROP DEFAULT") {
            Ok(Alteration::Default { column, expression: None })
        } else if self.is_at_one_of(&["TYPE", "SET DATA TYPE"]) {
            Err(self.cursor.unsupported("changing a column's type", 1))
        } else {
            Err(self.expected_one_of(&[
                "SET NOT NULL",
                "DROP NOT NULL",
                "SET DEFAULT",
                "DROP DEFAULT",
                "SET STATISTICS",
            ]))
        }
    }

    pub(super) fn drop(&mut self) -> Result<Change> {
        let kinds = [("TABLE", ObjectKind::Table), ("VIEW", ObjectKind::View), ("INDEX", ObjectKind::Index)];
        let Some((_, kind)) = kinds.into_iter().find(|(word, _)| self.eat(word)) else {
            return Err(self.unknown_object("DROP", &kinds.map(|(word, _)| word)));
        };
        let (if_exists, names) = (self.eat("IF EXISTS"), self.list(Self::table_name)?);
        Ok(Change::Drop { kind, names, if_exists, cascade: self.cascade() })
    }

    pub(super) fn cascade(&mut self) -> bool {
        !self.eat("RESTRICT") && self.eat_one_of(&["CASCADE CONSTRAINTS", "CASCADE"])
    }
}
