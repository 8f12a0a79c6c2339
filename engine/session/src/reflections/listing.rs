//! How each reflection stands: for the page, `sys.reflections` and `sys.materializations`.

use planlab_plan::{ColumnDef, ColumnStats, Type, Value, comma_separated};
use planlab_protocol::{ReflectionInfo, ReflectionState};
use planlab_storage::{Table, TableBuilder};

use super::{Build, SourceTable, StoredJoin};
use crate::tables::Tables;

type Cells = Vec<(&'static str, Type, Value)>;

impl Tables {
    pub fn reflection_infos(&self, now: f64) -> Vec<ReflectionInfo> {
        let expansions = self.expansions();
        let each = self.reflections().iter().enumerate().map(|(position, reflection)| {
            let (state, reason) =
                expansions.at(position, self, now).err().unwrap_or((ReflectionState::Active, String::new()));
            let build = reflection.descriptor.build.as_ref();
            ReflectionInfo {
                name: reflection.name.clone(),
                anchor: reflection.anchor.clone(),
                definition: reflection.descriptor.definition.clone(),
                state,
                reason,
                rows: build.map_or(0, |build| build.rows),
                bytes: build.iter().flat_map(|build| &build.files).sum(),
                age_ms: build.map(|build| (now - build.refreshed_at).max(0.0)),
                build_ms: build.map_or(0.0, |build| build.took_ms),
                hits: reflection.hits.get(),
                refresh: build
                    .map(|build| format!("{}: {}", build.method.word(), build.why))
                    .unwrap_or_default(),
            }
        });
        each.collect()
    }
}

pub(crate) fn system_tables(tables: &Tables, now: f64) -> [(&'static str, Table); 2] {
    let infos = tables.reflection_infos(now);
    let builds = infos
        .iter()
        .zip(tables.reflections())
        .filter_map(|(info, own)| Some(of_build(Some(info), Some(own.descriptor.build.as_ref()?))));
    [
        ("sys.reflections", table(of_reflection(None), infos.iter().map(|info| of_reflection(Some(info))))),
        ("sys.materializations", table(of_build(None, None), builds)),
    ]
}

/// Without a reflection, the cells are NULL and only say what the columns are.
fn of_reflection(info: Option<&ReflectionInfo>) -> Cells {
    let kind = info.and_then(|info| info.definition.split(' ').next()).map(str::to_lowercase);
    let mut cells = vec![text("name", info.map(|info| &*info.name))];
    cells.extend(common(info));
    cells.extend([
        text("reason", info.map(|info| &*info.reason).filter(|reason| !reason.is_empty())),
        text("kind", kind.as_deref()),
        text("definition", info.map(|info| &*info.definition)),
    ]);
    cells
}

fn of_build(info: Option<&ReflectionInfo>, build: Option<&Build>) -> Cells {
    let moment = |name, time: Option<f64>| {
        (name, Type::Timestamp, time.map_or(Value::Null, |ms| Value::Timestamp((ms * 1000.0) as i64)))
    };
    let mut cells = vec![text("reflection", info.map(|info| &*info.name))];
    cells.extend(common(info));
    cells.extend([
        count("files", build.map(|build| build.files.len() as u64)),
        text("refresh", build.map(|build| build.method.word())),
        text("refresh_reason", build.map(|build| &*build.why)),
        count("refresh_ms", build.map(|build| build.took_ms.round() as u64)),
        moment("refreshed_at", build.map(|build| build.refreshed_at)),
        moment("expires_at", build.and_then(|build| build.expires_at)),
        text("sources", build.map(|build| comma_separated(build.tables.iter().map(source))).as_deref()),
        text(
            "joins",
            build
                .map(|build| comma_separated(build.joins.iter().map(join)))
                .as_deref()
                .filter(|own| !own.is_empty()),
        ),
        count("normalization", build.map(|build| build.normalization.into())),
        text("plan_hash", build.map(|build| &*build.hash)),
    ]);
    cells
}

fn common(info: Option<&ReflectionInfo>) -> Cells {
    vec![
        text("anchor", info.map(|info| &*info.anchor)),
        text("state", info.map(|info| info.state.word())),
        count("row_count", info.map(|info| info.rows)),
        count("bytes", info.map(|info| info.bytes)),
        count("age_seconds", info.and_then(|info| info.age_ms).map(|age| (age / 1000.0) as u64)),
        count("hits", info.map(|info| info.hits)),
    ]
}

fn source(table: &SourceTable) -> String {
    let method = if table.needs_full.is_some() { "full" } else { "incremental" };
    format!("{} ({} rows; {method} for new ones)", table.name, table.rows)
}

fn join(StoredJoin { table, parent, with_null, unmatched, repeated, .. }: &StoredJoin) -> String {
    format!("{table} to {parent} ({unmatched} unmatched; {repeated} repeated; {with_null} with NULL)")
}

fn text(name: &'static str, value: Option<&str>) -> (&'static str, Type, Value) {
    (name, Type::Text, value.map_or(Value::Null, Value::text))
}

fn count(name: &'static str, value: Option<u64>) -> (&'static str, Type, Value) {
    (name, Type::BigInt, value.map_or(Value::Null, |number| Value::Integer(number.into())))
}

fn table(blank: Cells, rows: impl Iterator<Item = Cells>) -> Table {
    let column = |(name, ty, _): (&str, Type, Value)| ColumnDef {
        name: name.into(),
        ty,
        not_null: false,
        stats: ColumnStats::default(),
    };
    let mut table = TableBuilder::new(blank.into_iter().map(column).collect());
    rows.for_each(|row| table.push_row(&row.into_iter().map(|(.., value)| value).collect::<Vec<_>>()));
    table.finish()
}
