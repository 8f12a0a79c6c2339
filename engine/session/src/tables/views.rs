//! Views, which are kept as text and bound when they are used.

use std::sync::Arc;

use planlab_plan::{Catalog, Op, OutputColumn, Plan, Result, ViewDef, same_name};
use planlab_protocol::{ColumnInfo, TableInfo, TableSource};
use planlab_sql::{bind, parse_query};

use super::Tables;

impl Tables {
    pub fn views(&self) -> &[Arc<ViewDef>] {
        &self.views
    }

    pub fn view(&self, name: &str) -> Option<&Arc<ViewDef>> {
        self.views.iter().find(|view| same_name(&view.name, name))
    }

    /// Adds a view, in place of any that has its name.
    pub fn put_view(&mut self, view: ViewDef) {
        self.revision += 1;
        match self.views.iter_mut().find(|other| same_name(&other.name, &view.name)) {
            Some(other) => *other = Arc::new(view),
            None => self.views.push(Arc::new(view)),
        }
    }

    /// The names of the views that can be used as things stand.
    pub fn sound_views(&self) -> Vec<String> {
        let catalog = self.catalog();
        self.views.iter().filter(|view| bound(view, &catalog).is_ok()).map(|view| view.name.clone()).collect()
    }

    pub(super) fn view_infos(&self) -> Vec<TableInfo> {
        let catalog = self.catalog();
        let info = |view: &Arc<ViewDef>| {
            let column = |(index, named): (usize, &OutputColumn)| ColumnInfo {
                name: view.columns.get(index).unwrap_or(&named.name).clone(),
                type_name: named.column.ty().to_string(),
                not_null: false,
                in_key: false,
                default: None,
            };
            let plan = bound(view, &catalog);
            TableInfo {
                name: view.name.clone(),
                source: TableSource::View { sql: view.sql.clone(), columns: view.columns.clone() },
                rows: 0,
                columns: plan.iter().flat_map(output_columns).enumerate().map(column).collect(),
                constraints: Vec::new(),
                version: 1,
                stamp: 0,
                parts: None,
                statistics: Default::default(),
            }
        };
        self.views.iter().map(info).collect()
    }
}

fn bound(view: &ViewDef, catalog: &Catalog) -> Result<Plan> {
    Ok(bind(&parse_query(&view.sql)?, catalog)?.0)
}

/// The columns of a whole query's plan.
pub(crate) fn output_columns(plan: &Plan) -> &[OutputColumn] {
    match plan.op() {
        Op::Output(output) => &output.columns,
        _ => &[],
    }
}
