//! Tables, references to WITH queries and derived tables.

use std::sync::Arc;

use planlab_plan::{
    ColumnSet, Error, Result, Scan, ScanColumn, Span, TableDef, WithColumn, WithRef, comma_separated,
    same_name,
};

use super::lookup::suggest;
use super::query::{WithTable, rename};
use super::scope::{Field, Relation, Scope, TableName};
use super::unnest::UNNEST;
use super::{Binder, Request};
use crate::Word;
use crate::syntax::{Alias, QueryExpr, Source, Table};
use crate::words::table_identifier;

/// An unknown table's error lists the tables if there are no more than this.
const LISTED_TABLES: usize = 10;

impl Binder<'_> {
    /// A comma list is a chain of products. Without FROM there is one row, which is placed at `select`.
    pub(super) fn from(&mut self, tables: &[Table], select: Span) -> Result<Relation> {
        let Some((first, others)) = tables.split_first() else {
            let plan = self.one_row(select)?;
            return Ok(Relation { plan, fields: Vec::new(), order: Vec::new() });
        };
        let mut relation = self.table(first, &[])?;
        for table in others {
            let right = self.table(table, &[&relation.fields])?;
            relation = self.product(relation, right, first.span.to(table.span))?;
        }
        Ok(relation)
    }

    /// `preceding` holds the fields of the tables before it in FROM, which LATERAL can read.
    pub(super) fn table(&mut self, table: &Table, preceding: &[&[Field]]) -> Result<Relation> {
        let mut relation = match &table.source {
            Source::Named(name) => self.named_table(name, table)?,
            Source::Derived { query, lateral: false } => self.derived_table(query, table)?,
            Source::Derived { query, lateral: true } => {
                self.within(Scope::new(preceding.concat(), Some("FROM")), |this| {
                    this.derived_table(query, table)
                })?
                .0
            }
            Source::Function { name, args, with_ordinality } => {
                let scope = Scope::new(preceding.concat(), Some("FROM"));
                let bind = |this: &mut Self| match same_name(&name.text, UNNEST) {
                    true => this.unnest_table(name, args, *with_ordinality, table),
                    false => this.table_function(name, args, table),
                };
                self.within(scope, bind)?.0
            }
            Source::Joined { first, joins } => self.nested(|this| {
                let first = this.table(first, preceding)?;
                joins.iter().try_fold(first, |left, join| this.join(left, join, preceding))
            })?,
        };
        if let Some(alias) = &table.alias {
            relation.fields.retain(|field| !field.is_merged);
            rename(relation.fields.iter_mut().map(|field| &mut field.name).collect(), alias)?;
            for field in &mut relation.fields {
                let hidden = field.table.take().map(|table| table.visible.text);
                field.table = Some(TableName { visible: alias.name.clone(), hidden });
            }
        }
        Ok(relation)
    }

    fn derived_table(&mut self, query: &QueryExpr, table: &Table) -> Result<Relation> {
        let labels = table.alias.as_ref().map(Alias::column_names).unwrap_or_default();
        self.query(query, Request::ordered(&labels)).map(Relation::from)
    }

    fn named_table(&mut self, name: &Word, table: &Table) -> Result<Relation> {
        let with =
            self.with_tables.iter().rev().find(|with| same_name(&with.written_name, &name.text)).cloned();
        let own_name = without_schema(&name.text);
        let stored = self.catalog.table(&name.text).or_else(|| self.catalog.table(own_name));
        let view = self.catalog.view(&name.text).or_else(|| self.catalog.view(own_name));
        let mut visible = name.clone();
        let mut relation = match (with, stored, view) {
            (Some(with), ..) if !with.is_readable => return Err(early_self_reference(name)),
            (Some(with), ..) => self.with_reference(with, table)?,
            (None, Some(definition), _) => self.scan(definition, table)?,
            (None, None, Some(view)) => self.view(view, table.span)?,
            (None, None, None) => {
                let definition =
                    self.catalog.table_of_file(&name.text).ok_or_else(|| self.unknown_table(name))?;
                visible.text.clone_from(&definition.name);
                self.scan(definition, table)?
            }
        };
        for field in &mut relation.fields {
            field.table = Some(TableName { visible: visible.clone(), hidden: None });
        }
        Ok(relation)
    }

    pub(super) fn knows_table(&self, name: &str) -> bool {
        self.with_tables.iter().any(|with| same_name(&with.written_name, name))
            || self.catalog.table(name).or(self.catalog.table_of_file(name)).is_some()
            || self.catalog.view(name).is_some()
    }

    fn unique_alias(&mut self, table: &Table, own_name: &str) -> String {
        self.ids.alias(table.alias.as_ref().map_or(own_name, |alias| &alias.name.text))
    }

    fn scan(&mut self, definition: &Arc<TableDef>, table: &Table) -> Result<Relation> {
        let alias = self.unique_alias(table, &definition.name);
        let always_qualifies = table.alias.is_some() || alias != definition.name;
        let (mut columns, mut fields) = (Vec::<ScanColumn>::new(), Vec::new());
        for (index, column) in definition.columns.iter().enumerate() {
            let name = &column.name;
            let qualifies = always_qualifies || self.labels.is_shared(name);
            let column = self.ids.column(
                name,
                if qualifies { format!("{alias}.{name}") } else { name.clone() },
                column.ty,
            );
            fields.push(Field::new(None, name, &column));
            columns.push(ScanColumn { column, index });
        }
        let is_sure = |key: &&Vec<usize>| key.iter().all(|index| definition.columns[*index].not_null);
        let key_columns = |key: &Vec<usize>| key.iter().map(|index| &columns[*index].column).collect();
        let keys: Arc<[ColumnSet]> = definition.keys.iter().filter(is_sure).map(key_columns).collect();
        fields.iter_mut().for_each(|field| field.table_keys = keys.clone());
        let scan = Scan { table: definition.clone(), alias, columns, filter: Vec::new(), beside_star: None };
        Ok(Relation { plan: self.node(scan, table.span)?, fields, order: Vec::new() })
    }

    fn with_reference(&mut self, with: WithTable, table: &Table) -> Result<Relation> {
        let alias = self.unique_alias(table, &with.unique_name);
        let (mut columns, mut fields) = (Vec::new(), Vec::new());
        for named in with.columns {
            let column = self.ids.column(&named.name, format!("{alias}.{}", named.name), named.column.ty());
            fields.push(Field::new(None, &named.name, &column));
            columns.push(WithColumn { column, source: named.column });
        }
        let mut order = with.order;
        for key in &mut order {
            let source = key.column.clone();
            match columns.iter().find(|own| own.source == source) {
                Some(own) => key.column = own.column.clone(),
                None => {
                    let name = source.name();
                    key.column = self.ids.column(name, format!("{alias}.{name}"), source.ty());
                    columns.push(WithColumn { column: key.column.clone(), source });
                }
            }
        }
        let reference = WithRef { id: with.id, name: with.unique_name, alias, columns };
        Ok(Relation { plan: self.node(reference, table.span)?, fields, order })
    }

    fn unknown_table(&self, name: &Word) -> Error {
        let withs = self.with_tables.iter().map(|with| with.written_name.as_str());
        let tables = self.catalog.tables().iter().map(|table| table.name.as_str());
        let views = self.catalog.views().iter().map(|view| view.name.as_str());
        let known: Vec<&str> = withs.chain(tables).chain(views).collect();
        if name.text.contains(['.', '/']) {
            let unknown = Error::binding(format!("no file {} has been loaded", name.text));
            let error = suggest(unknown, name, self.catalog.file_names(), |path| {
                format!("'{}'", path.replace('\'', "''"))
            });
            if error.suggestion.is_some() {
                return error;
            }
        }
        if name.text.contains('*') {
            let advice = "a path cannot have wildcards; load the folder, whose parts make one table";
            return Error::unsupported(advice).at(name.span);
        }
        let unknown = Error::binding(format!("there is no table {}", name.text));
        let mut error = suggest(unknown, name, known.iter().copied(), table_identifier);
        // A schema before a table's name, or a file's extension after it.
        for part in name.text.split('.') {
            if error.suggestion.is_none() && self.catalog.table(part).is_some() {
                error = suggest(
                    error,
                    &Word { text: part.to_owned(), span: name.span },
                    known.iter().copied(),
                    table_identifier,
                );
            }
        }
        if error.suggestion.is_none() && (1..=LISTED_TABLES).contains(&known.len()) {
            error.message += &format!("; the tables are {}", comma_separated(known));
        }
        error
    }
}

/// There is one schema, which may go by PostgreSQL's name for it or by DuckDB's.
fn without_schema(name: &str) -> &str {
    match name.split_once('.') {
        Some((schema, table)) if same_name(schema, "public") || same_name(schema, "main") => table,
        _ => name,
    }
}

fn early_self_reference(name: &Word) -> Error {
    let message = format!(
        "{0} cannot read itself here; write it as a query that does not read {0}, then UNION [ALL], then one that does",
        name.text
    );
    Error::binding(message).at(name.span)
}
