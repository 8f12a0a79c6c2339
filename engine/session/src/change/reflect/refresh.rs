//! Building a reflection's data: from all rows, or from those that are new.

use std::rc::Rc;
use std::sync::Arc;

use planlab_optimizer::reflection::{Upkeep, obstacle, upkeep};
use planlab_plan::{Error, Result, Type, comma_separated};
use planlab_protocol::TableSource;
use planlab_sql::parse_query;
use planlab_sql::reflection::Definition;
use planlab_storage::Table;

use super::Work;
use crate::files::Loader;
use crate::quote::quoted;
use crate::reflections::{
    Blueprint, Build, Drift, Method, NORMALIZATION, Opened, Part, Reflection, SourceTable, hash_of,
    normalized,
};
use crate::statistics::collect;
use crate::tables::Tables;
use crate::{Rows, Session};

/// An appended file past these is written together with them.
const MOST_FILES: usize = 8;
/// The stored rows, in the query that adds new ones to them.
const STORED: &str = "#stored";

/// The new rows of one table, and what to do with them.
pub(super) struct Increment {
    pub table: String,
    /// In which that table has only its new rows.
    pub tables: Tables,
    upkeep: Upkeep,
}

enum Course {
    Full,
    Incremental(Box<Increment>),
    Skipped,
}

impl Work<'_> {
    /// The reflection as it is after a refresh. Nothing else changes, but for the stamps of its tables.
    pub(super) async fn build(
        &mut self,
        old: &Reflection,
        blueprint: &Blueprint,
        definition: &Definition,
        is_full: bool,
    ) -> Result<Reflection> {
        let mut new = Reflection {
            hits: old.hits.clone(),
            ..Reflection::new(&old.name, &old.anchor, &definition.text)
        };
        new.descriptor.enabled = old.descriptor.enabled;
        if let Some(why) = obstacle(&blueprint.plan) {
            new.descriptor.refusal = Some(why.to_owned());
            return Ok(new);
        }
        let failed = |error: Error| {
            Error::new(error.kind, format!("while building the reflection {}: {}", old.name, error.message))
        };
        let (build, parts, data) =
            self.materialize(old, blueprint, definition, is_full).await.map_err(failed)?;
        new.descriptor.build = Some(build);
        Ok(Reflection { parts, data: Ok(data), ..new })
    }

    async fn materialize(
        &mut self,
        old: &Reflection,
        blueprint: &Blueprint,
        definition: &Definition,
        is_full: bool,
    ) -> Result<(Build, Vec<Rc<Part>>, Rc<Opened>)> {
        let began = (self.session.clock)();
        let (formats, later) = self
            .session
            .formats
            .clone()
            .ok_or_else(|| Error::unsupported("this session cannot write Parquet"))?;
        let loader = Loader { formats: &*formats, later, monitor: self.monitor };
        let (course, why) = self.course(old, blueprint, is_full)?;
        let (sources, before) = (self.sources(blueprint)?, old.descriptor.build.as_ref());
        let (method, parts, rows, joins) = match &course {
            Course::Skipped => {
                let (rows, joins) = before.map(|build| (build.rows, build.joins.clone())).unwrap_or_default();
                (Method::Skipped, old.parts.clone(), rows, joins)
            }
            Course::Full => {
                let (part, rows) =
                    self.write(&self.session.tables, &blueprint.sql, blueprint, &loader).await?;
                (Method::Full, vec![part], rows, self.measure_joins(blueprint, None).await?)
            }
            Course::Incremental(increment) => {
                let (parts, rows) = self.add_increment(old, increment, blueprint, &loader).await?;
                (
                    Method::Incremental,
                    parts,
                    rows,
                    self.measure_joins(blueprint, before.zip(Some(increment))).await?,
                )
            }
        };
        let mut build = Build {
            plan: blueprint.sql.clone(),
            views: views_behind(&old.anchor, &self.session.tables),
            normalization: NORMALIZATION,
            hash: hash_of(&blueprint.plan),
            columns: blueprint.typed_columns(),
            dimensions: blueprint.dimensions.clone(),
            clustered: blueprint.clustered.clone(),
            buckets: blueprint.buckets.clone(),
            tables: sources,
            joins,
            files: parts.iter().map(|part| part.bytes.size()).collect(),
            rows,
            refreshed_at: self.start,
            expires_at: definition.lifetime_ms.map(|lifetime| (self.session.clock)() + lifetime),
            took_ms: 0.0,
            method,
            why,
        };
        let data = match (&old.data, course) {
            (Ok(data), Course::Skipped) => data.clone(),
            _ => Opened::of(&old.name, &build, &parts, &loader).await?.into(),
        };
        build.took_ms = (self.session.clock)() - began;
        Ok((build, parts, data))
    }

    /// With the reason for it.
    fn course(&mut self, old: &Reflection, blueprint: &Blueprint, is_full: bool) -> Result<(Course, String)> {
        let full = |why: &str| Ok((Course::Full, why.to_owned()));
        let Some(build) = &old.descriptor.build else { return full("it is the first build") };
        let drift = build.drift(&self.session.tables);
        let is_same_plan = (build.normalization, &build.plan, &build.hash, &build.columns)
            == (NORMALIZATION, &blueprint.sql, &hash_of(&blueprint.plan), &blueprint.typed_columns());
        let (news, appended) = (
            drift.words().unwrap_or_default(),
            if let Drift::Appended(own) = &drift { &own[..] } else { &[] },
        );
        let (source, data) = match (appended, &old.data) {
            _ if is_full => return full("that was asked for"),
            _ if matches!(drift, Drift::Other(_)) => return full(&news),
            (_, Err(why)) => return full(why),
            _ if !is_same_plan => return full("its plan is no longer the stored one"),
            ([], _) => return Ok((Course::Skipped, "nothing has changed".to_owned())),
            ([(source, _)], Ok(data)) => (*source, data),
            _ => return full(&format!("{news}, and only one table's can be added at a time")),
        };
        let (entry, all) = self.session.tables.read(&source.name)?;
        let upkeep = match upkeep(&blueprint.plan, entry.def.id) {
            Ok(upkeep) => upkeep,
            Err(why) => return full(&format!("{news}, and {why}")),
        };
        let Some(new_rows) = all.rows_from(source.rows) else {
            return full(&format!("{news}, among the old ones"));
        };
        // As a new table it has no keys, and no foreign key refers to it: they would not hold for these rows alone.
        let mut tables = self.session.tables.clone();
        let put = |tables: &mut Tables, name: &str, rows: Table, source| {
            tables
                .put(name, rows, source)
                .def_mut()
                .columns
                .iter_mut()
                .for_each(|column| column.not_null = false)
        };
        put(&mut tables, entry.name(), new_rows, entry.source.clone());
        put(&mut tables, STORED, Arc::unwrap_or_clone(data.table.clone()), TableSource::Created);
        if normalized(&blueprint.sql, NORMALIZATION, &tables, self.start).is_err() {
            return full(&format!("{news}, and its query relies on a key of that table"));
        }
        Ok((Course::Incremental(Increment { table: entry.name().to_owned(), tables, upkeep }.into()), news))
    }

    /// Gives all files, and the rows that they hold.
    async fn add_increment(
        &self,
        old: &Reflection,
        increment: &Increment,
        blueprint: &Blueprint,
        loader: &Loader<'_>,
    ) -> Result<(Vec<Rc<Part>>, u64)> {
        let both =
            format!("SELECT * FROM ({}) fresh UNION ALL SELECT * FROM {}", blueprint.sql, quoted(STORED));
        let (sql, mut kept) = match &increment.upkeep {
            Upkeep::Append if old.parts.len() < MOST_FILES => (blueprint.sql.clone(), old.parts.clone()),
            Upkeep::Append => (both, Vec::new()),
            Upkeep::Merge(mergers) => (merged(&both, &blueprint.columns, mergers), Vec::new()),
        };
        let earlier =
            old.descriptor.build.as_ref().filter(|_| !kept.is_empty()).map_or(0, |build| build.rows);
        let (part, rows) = self.write(&increment.tables, &sql, blueprint, loader).await?;
        kept.extend((rows > 0 || kept.is_empty()).then_some(part));
        Ok((kept, earlier + rows))
    }

    fn sources(&mut self, blueprint: &Blueprint) -> Result<Vec<SourceTable>> {
        let mut sources: Vec<SourceTable> = Vec::new();
        for table in blueprint.plan.scans().map(|scan| &scan.table) {
            if sources.iter().all(|known| known.name != table.name) {
                let (stamp, needs_full) =
                    (self.session.tables.stamp(&table.name)?, upkeep(&blueprint.plan, table.id).err());
                sources.push(SourceTable { name: table.name.clone(), stamp, rows: table.rows, needs_full });
            }
        }
        Ok(sources)
    }

    /// At the statement's moment, and on the base tables, so that no reflection rests on another.
    pub(super) async fn rows_of(&self, tables: &Tables, sql: &str) -> Result<Rc<Rows>> {
        let mut session = Session { tables: tables.clone(), ..self.session.scratch() };
        session.options.limit_as(&self.session.options);
        session.options.reflections.is_off = true;
        let query = parse_query(sql)?;
        collect(&session.needs_of(&query), self.monitor).await;
        let traced = session.trace_at(&query, self.start)?;
        Ok(traced.run(traced.step_count() - 1, self.monitor).await?.rows)
    }
}

/// The query that makes one group of each stored one and the new one with its keys.
fn merged(
    both: &str,
    columns: &[(String, Type)],
    mergers: &[Option<planlab_plan::AggregateFunction>],
) -> String {
    let item =
        |((name, ty), merger): (&(String, Type), &Option<planlab_plan::AggregateFunction>)| match merger {
            Some(function) => {
                format!("CAST({}({}) AS {ty}) AS {}", function.name(), quoted(name), quoted(name))
            }
            None => quoted(name),
        };
    let keys = comma_separated((1..).zip(mergers).filter(|(_, merger)| merger.is_none()).map(|(at, _)| at));
    let grouping = if keys.is_empty() { keys } else { format!(" GROUP BY {keys}") };
    format!("SELECT {} FROM ({both}) parts{grouping}", comma_separated(columns.iter().zip(mergers).map(item)))
}

/// The anchor if it is a view, and each view that it names, at any depth.
fn views_behind(anchor: &str, tables: &Tables) -> Vec<(String, Vec<String>, String)> {
    let (mut views, mut waiting) = (Vec::<(String, Vec<String>, String)>::new(), vec![anchor.to_owned()]);
    while let Some(name) = waiting.pop() {
        if let Some(view) =
            tables.view(&name).filter(|view| views.iter().all(|(known, ..)| *known != view.name))
        {
            waiting.extend(parse_query(&view.sql).iter().flat_map(|query| query.table_names()).cloned());
            views.push((view.name.clone(), view.columns.clone(), view.sql.clone()));
        }
    }
    views
}
