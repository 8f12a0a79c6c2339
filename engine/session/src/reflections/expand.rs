//! From what is stored to what the planner may use. Whatever goes wrong here, the query runs on the base tables.

use std::rc::Rc;
use std::sync::Arc;

use planlab_optimizer::reflection::{JoinDependency, Materialized, Normalized, Offers};
use planlab_plan::{Ids, Plan, Reflected, TableDef, TableId};
use planlab_protocol::ReflectionState;
use planlab_sql::{Dialect, print};

use super::blueprint::{hash_of, normalized};
use super::{Build, Reflection, StoredJoin};
use crate::options::ReflectionOptions;
use crate::tables::{Tables, output_columns};

/// A state other than active, and the reason for it.
pub(crate) type Unusable = (ReflectionState, String);

/// Those of all reflections, at one revision of the tables.
pub(crate) struct Expansions {
    each: Vec<Result<Rc<Materialized>, Unusable>>,
    /// The positions of those that can be used, the smallest first.
    by_size: Vec<usize>,
}

/// A reflection's rows have ids that no table gets.
fn table_id(position: usize) -> TableId {
    TableId(u32::MAX - position as u32)
}

impl Expansions {
    pub fn of(tables: &Tables) -> Expansions {
        let reflections = tables.reflections().iter().enumerate();
        let each: Vec<_> =
            reflections.map(|(at, reflection)| expand(reflection, table_id(at), tables)).collect();
        let (mut by_size, rows) = (Vec::new(), |at: usize| each[at].as_ref().map_or(0, |own| own.table.rows));
        for at in (0..each.len()).filter(|at| each[*at].is_ok()) {
            by_size.insert(by_size.partition_point(|earlier| rows(*earlier) <= rows(at)), at);
        }
        Expansions { each, by_size }
    }

    /// For the reflection at this position.
    pub fn at(&self, position: usize, tables: &Tables, now: f64) -> Result<Rc<Materialized>, Unusable> {
        let expiry =
            tables.reflections()[position].descriptor.build.as_ref().and_then(|build| build.expires_at);
        match self.each[position].clone() {
            Ok(_) if expiry.is_some_and(|expiry| now >= expiry) => {
                Err((ReflectionState::Expired, "its lifetime has ended".to_owned()))
            }
            outcome => outcome,
        }
    }
}

impl Tables {
    pub fn reflection_of(&self, id: TableId) -> Option<&Rc<Reflection>> {
        self.reflections().get((u32::MAX - id.0) as usize)
    }

    /// An id for the rows of a reflection that is only thought of.
    pub fn spare_reflection_id(&self) -> TableId {
        table_id(self.reflections().len())
    }

    pub fn offers(&self, options: &ReflectionOptions, now: f64) -> Offers {
        if self.reflections().is_empty() {
            return Offers::default();
        }
        let expansions = self.expansions();
        let allowed = expansions
            .by_size
            .iter()
            .filter(|at| options.objection(&self.reflections()[**at].name).is_none());
        let all: Rc<[Rc<Materialized>]> =
            allowed.filter_map(|at| expansions.at(*at, self, now).ok()).collect();
        let forced =
            all.iter().filter(|own| options.forces(&own.table.name)).map(|own| own.table.id).collect();
        Offers { all, forced }
    }
}

fn expand(reflection: &Reflection, id: TableId, tables: &Tables) -> Result<Rc<Materialized>, Unusable> {
    let (descriptor, invalid) = (&reflection.descriptor, |why: String| (ReflectionState::Invalid, why));
    if !descriptor.enabled {
        return Err((ReflectionState::Disabled, "no query uses it until it is switched on".to_owned()));
    }
    let Some(build) = &descriptor.build else {
        return Err(invalid(descriptor.refusal.clone().unwrap_or_default()));
    };
    if let Some(why) = build.drift(tables).words() {
        return Err((ReflectionState::Stale, descriptor.refusal.clone().unwrap_or(why)));
    }
    let (plan, ids) = checked_plan(build, tables).map_err(invalid)?;
    let data = reflection.data.clone().map_err(invalid)?;
    check_types(build, &plan).map_err(invalid)?;
    let table = TableDef::new(id, &reflection.name, data.columns.clone(), build.rows);
    let joins: Vec<JoinDependency> = build.joins.iter().map(StoredJoin::dependency).collect();
    let layout = Layout {
        clustered: &build.clustered,
        buckets: &build.buckets,
        row_groups: data.table.row_groups().len(),
    };
    Ok(materialized(plan, ids, table, &joins, layout))
}

/// The hash guards against a stored plan that no longer binds as it did when the rows were made.
fn checked_plan(build: &Build, tables: &Tables) -> Result<(Plan, Ids), String> {
    let (plan, ids) = normalized(&build.plan, build.normalization, tables, build.refreshed_at)
        .map_err(|error| format!("its stored plan cannot be read: {}", error.message))?;
    match hash_of(&plan) {
        hash if hash == build.hash => Ok((plan, ids)),
        hash => Err(format!("its plan has the hash {hash}, and its rows were made for {}", build.hash)),
    }
}

fn check_types(build: &Build, plan: &Plan) -> Result<(), String> {
    let columns = output_columns(plan);
    if columns.len() != build.columns.len() {
        return Err("its plan has other columns than its data".to_owned());
    }
    match columns.iter().zip(&build.columns).find(|(named, (_, ty))| named.column.ty().to_string() != *ty) {
        Some((named, (name, ty))) => {
            Err(format!("its data has {name} as {ty}, and its plan as {}", named.column.ty()))
        }
        None => Ok(()),
    }
}

pub(super) struct Layout<'a> {
    pub clustered: &'a [usize],
    pub buckets: &'a [usize],
    pub row_groups: usize,
}

pub(super) fn materialized(
    plan: Plan,
    ids: Ids,
    table: TableDef,
    joins: &[JoinDependency],
    layout: Layout,
) -> Rc<Materialized> {
    let (tables, normalized) =
        (plan.scans().map(|scan| scan.table.name.clone()).collect(), Normalized::new(plan, ids));
    let (sql, clustered) = (print(normalized.plan(), Dialect::default()), layout.clustered.to_vec());
    let reflection = Some(Arc::new(Reflected { sql, tables, clustered, row_groups: layout.row_groups }));
    let buckets = layout.buckets.iter().copied().filter(|at| *at < table.columns.len()).collect();
    Materialized::new(normalized, TableDef { reflection, ..table }.into(), joins, buckets).into()
}
