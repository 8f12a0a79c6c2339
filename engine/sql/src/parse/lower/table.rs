//! What stands in FROM: tables, derived tables and joins.

use planlab_plan::{Error, JoinKind, Result, Value, same_name};
use sqlparser::ast;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::Lowering;
use crate::syntax::{Alias, Expr, Form, Join, JoinCondition, Source, Table};
use crate::words::FILE_READERS;
use crate::{Word, limits};

/// Drill's names for where a file is, as in ``dfs.`nation.parquet` ``.
const STORAGE_PLUGINS: [&str; 2] = ["dfs", "cp"];

impl Lowering<'_> {
    pub(super) fn joined_table(&mut self, table: ast::TableWithJoins) -> Result<Table> {
        let ast::TableWithJoins { relation, joins } = table;
        let start = self.cursor.index();
        let first = self.table(relation)?;
        if joins.is_empty() {
            return Ok(first);
        }
        let joins = joins.into_iter().map(|join| self.join(join)).collect::<Result<_>>()?;
        let source = Source::Joined { first: Box::new(first), joins };
        Ok(Table { source, alias: None, span: self.cursor.since(start) })
    }

    fn table(&mut self, table: ast::TableFactor) -> Result<Table> {
        let start = self.cursor.index();
        let (source, alias, is_sampled) = match table {
            ast::TableFactor::Table {
                name,
                alias,
                args,
                with_hints,
                version: None,
                with_ordinality,
                partitions,
                json_path: None,
                sample,
                index_directives,
                inheritance: None,
            } => {
                let has_hints =
                    !(with_hints.is_empty() && partitions.is_empty() && index_directives.is_empty());
                self.refuse(has_hints, "a table with hints", 1)?;
                let name = without_plugin(self.object_name(&name)?, &name);
                let source = match args {
                    Some(call) => self.table_function(name, call.args, with_ordinality)?,
                    None => self.named_table(name)?,
                };
                (source, alias, sample.is_some())
            }
            ast::TableFactor::Function { lateral, name, args, with_ordinality, alias } => {
                self.cursor.skip(lateral.into());
                let name = self.object_name(&name)?;
                (self.table_function(name, args, with_ordinality)?, alias, false)
            }
            ast::TableFactor::Derived { lateral, subquery, alias, sample } => {
                self.cursor.skip(lateral.into());
                let query = Box::new(self.perhaps_parenthesized(|this| this.query(*subquery))?);
                (Source::Derived { query, lateral }, alias, sample.is_some())
            }
            ast::TableFactor::NestedJoin { table_with_joins, alias } => {
                let inside = self.parenthesized(|this| this.joined_table(*table_with_joins))?;
                (Source::Joined { first: Box::new(inside), joins: Vec::new() }, alias, false)
            }
            ast::TableFactor::Pivot { table, .. } | ast::TableFactor::Unpivot { table, .. } => {
                self.table(*table)?;
                return Err(self.cursor.unsupported(&self.cursor.text().to_uppercase(), 1));
            }
            _ => return Err(self.cursor.unsupported("a table function", 1)),
        };
        let alias = alias.map(|alias| self.alias(alias)).transpose()?;
        self.refuse(is_sampled, "sampling", 1)?;
        Ok(Table { source, alias, span: self.cursor.since(start) })
    }

    /// A function that reads a file only names a table.
    fn table_function(
        &mut self,
        name: Word,
        args: Vec<ast::FunctionArg>,
        with_ordinality: bool,
    ) -> Result<Source> {
        let args = self.parenthesized(|this| this.plain_arguments(args))?;
        let can_count = same_name(&name.text, "unnest") && args.len() == 1;
        self.refuse(
            with_ordinality && !can_count,
            "WITH ORDINALITY after anything but the UNNEST of one list",
            2,
        )?;
        self.cursor.skip(2 * usize::from(with_ordinality));
        match args.as_slice() {
            [Expr { form: Form::Literal(Value::Text(file), _), span, .. }]
                if FILE_READERS.iter().any(|reader| same_name(reader, &name.text)) =>
            {
                self.named_table(Word { text: file.to_string(), span: *span })
            }
            _ => Ok(Source::Function { name, args, with_ordinality }),
        }
    }

    pub(super) fn named_table(&mut self, name: Word) -> Result<Source> {
        self.tables.push(name.text.clone());
        limits::check(self.tables.len(), limits::TABLES, "tables", name.span)?;
        Ok(Source::Named(name))
    }

    pub(super) fn alias(&mut self, alias: ast::TableAlias) -> Result<Alias> {
        let ast::TableAlias { explicit, name, columns, at } = alias;
        self.cursor.skip(explicit.into());
        let name = self.word(&name)?;
        let column = |this: &mut Self, column: ast::TableAliasColumnDef| {
            let name = this.word(&column.name)?;
            this.refuse(column.data_type.is_some(), "a type in a list of column names", 1).map(|()| name)
        };
        let columns = match columns.is_empty() {
            true => Vec::new(),
            false => self.parenthesized(|this| this.list(columns, column))?,
        };
        self.refuse_unknown(at.is_some())?;
        Ok(Alias { name, columns })
    }

    fn join(&mut self, join: ast::Join) -> Result<Join> {
        use Keyword::{ANTI, CROSS, FULL, INNER, LEFT, NATURAL, OUTER, RIGHT, SEMI};
        let ast::Join { relation, global, join_operator } = join;
        let start = self.cursor.index();
        self.refuse_unknown(global)?;
        let is_cross = self.cursor.is_at(CROSS);
        let (kind, constraint) = self.join_kind(join_operator)?;
        self.cursor.eat_any(&[ANTI, CROSS, FULL, INNER, LEFT, NATURAL, OUTER, RIGHT, SEMI]);
        self.cursor.skip(1);
        let takes_condition = !is_cross && !matches!(constraint, ast::JoinConstraint::Natural);
        let table = match relation {
            ast::TableFactor::NestedJoin { table_with_joins, alias: None }
                if takes_condition && self.meets_join_before_condition() =>
            {
                self.joined_table(*table_with_joins)?
            }
            table => self.table(table)?,
        };
        if takes_condition && matches!(constraint, ast::JoinConstraint::None) {
            let message = "this join needs ON or USING; for all pairs of rows, write CROSS JOIN";
            return Err(Error::syntax(message).at(self.cursor.since(start)));
        }
        let condition = self.join_condition(constraint)?;
        Ok(Join { kind, table, condition, span: self.cursor.since(start) })
    }

    fn join_kind(&self, operator: ast::JoinOperator) -> Result<(JoinKind, ast::JoinConstraint)> {
        use ast::JoinOperator::*;
        Ok(match operator {
            Join(constraint) | Inner(constraint) | CrossJoin(constraint) => (JoinKind::Inner, constraint),
            Left(constraint) | LeftOuter(constraint) => (JoinKind::Left, constraint),
            Right(constraint) | RightOuter(constraint) => (JoinKind::Right, constraint),
            FullOuter(constraint) => (JoinKind::Full, constraint),
            Semi(constraint) | LeftSemi(constraint) => (JoinKind::Semi, constraint),
            Anti(constraint) | LeftAnti(constraint) => (JoinKind::Anti, constraint),
            RightSemi(_) | RightAnti(_) => {
                return Err(self.cursor.unsupported("a right semi or anti join", 3));
            }
            CrossApply | OuterApply => return Err(self.cursor.unsupported_spelling("APPLY", 2, "LATERAL")),
            AsOf { .. } => return Err(self.cursor.unsupported("ASOF JOIN", 2)),
            StraightJoin(_) | ArrayJoin | LeftArrayJoin | InnerArrayJoin => return Err(self.unknown_syntax()),
        })
    }

    /// Whether joins are nested here without parentheses, as in `a JOIN b JOIN c ON x ON y`.
    fn meets_join_before_condition(&self) -> bool {
        let mut ahead = self.cursor;
        loop {
            match (ahead.token(), ahead.keyword()) {
                (_, Keyword::JOIN) => return true,
                (Token::EOF | Token::RParen | Token::Comma, _) | (_, Keyword::ON | Keyword::USING) => {
                    return false;
                }
                (Token::LParen, _) => ahead.eat_group(),
                _ => ahead.skip(1),
            }
        }
    }

    fn join_condition(&mut self, constraint: ast::JoinConstraint) -> Result<JoinCondition> {
        Ok(match constraint {
            ast::JoinConstraint::None => JoinCondition::Always,
            ast::JoinConstraint::Natural => JoinCondition::Natural,
            ast::JoinConstraint::On(condition) => {
                self.cursor.skip(1);
                JoinCondition::On(self.expr(condition)?)
            }
            ast::JoinConstraint::Using(names) => {
                self.cursor.skip(1);
                JoinCondition::Using(
                    self.parenthesized(|this| this.list(names, |this, name| this.object_name(&name)))?,
                )
            }
            ast::JoinConstraint::UsingAlias(..) => {
                return Err(self.cursor.unsupported("USING with an alias", 1));
            }
        })
    }
}

/// Only the path is left of ``dfs.`path` `` and ``dfs.workspace.`path` ``.
fn without_plugin(name: Word, written: &ast::ObjectName) -> Word {
    let parts: Vec<&ast::Ident> = written.0.iter().filter_map(ast::ObjectNamePart::as_ident).collect();
    match parts.as_slice() {
        [plugin, .., last] if STORAGE_PLUGINS.iter().any(|known| same_name(known, &plugin.value)) => {
            let path =
                if last.quote_style.is_some() { &last.value } else { &name.text[plugin.value.len() + 1..] };
            Word { text: path.to_owned(), span: name.span }
        }
        _ => name,
    }
}
