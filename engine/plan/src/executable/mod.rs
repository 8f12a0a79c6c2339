//! The executable plan: a physical plan as JSON, which workers are sent, and users may keep and submit again.
//! `docs/executable-plan.md` describes the format.

mod calls;
mod expressions;
mod fields;
mod methods;
mod read;
mod tables;
mod write;

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::verify::check;
use crate::{Column, ColumnId, Error, Ids, Plan, Result, TableDef};
use fields::{Fields, Read};

const FORMAT: &str = "planlab plan";
/// Every version that was released must go on being read.
const VERSION: u64 = 1;

/// Finds today's table of a name, or else the fresh reflection of that name.
pub type FindTable<'a> = &'a dyn Fn(&str, bool) -> Option<Arc<TableDef>>;

#[derive(Default)]
struct Writer {
    /// Whether it is for another worker of the same session, which needs ids and places in the SQL.
    is_for_worker: bool,
    columns: Vec<Json>,
    numbers: HashMap<ColumnId, usize>,
    tables: Vec<Arc<TableDef>>,
}

struct Reader {
    /// Whether the engine wrote it just now, so that nothing needs checking.
    is_trusted: bool,
    ids: Ids,
    columns: Vec<Column>,
    tables: Vec<Arc<TableDef>>,
    /// The operators that are nobody's input yet.
    unread: Vec<Plan>,
}

impl Plan {
    /// It must have no parameters.
    pub fn to_executable(&self) -> String {
        Writer::default().document(self)
    }

    /// What [`Plan::from_sibling`] reads.
    pub fn for_sibling(&self) -> String {
        Writer { is_for_worker: true, ..Writer::default() }.document(self)
    }

    /// Takes any text, and gives only a plan that is well formed and fits today's tables.
    pub fn from_executable(text: &str, find_table: FindTable) -> Result<(Plan, Ids)> {
        let document: Json = serde_json::from_str(text)
            .map_err(|error| Error::syntax(format!("the plan is not JSON: {error}")))?;
        if document.text("format") != Ok(FORMAT) {
            return Err(Error::syntax(format!("this JSON is no plan: its \"format\" is not \"{FORMAT}\"")));
        }
        if document.number("version") != Ok(VERSION) {
            let version = &document["version"];
            let message = format!("the plan has version {version}, and this planlab reads version {VERSION}");
            return Err(Error::unsupported(message));
        }
        let read = || {
            let (plan, ids) = Reader::document(&document, Some(find_table))?;
            check(&plan)?;
            Read::Ok((plan, ids))
        };
        read().map_err(|fault| Error::binding(format!("the plan is not valid: {fault}")))
    }

    /// Its tables have their ids and what is declared of them, but no statistics.
    pub fn from_sibling(text: &str) -> Result<Plan> {
        let document = serde_json::from_str(text).map_err(|error| error.to_string());
        let read = document.and_then(|document| Reader::document(&document, None));
        read.map(|(plan, _)| plan)
            .map_err(|fault| Error::internal(format!("a worker got a bad plan: {fault}")))
    }
}
