//! Made-up rows for the tables that some plans read. They keep NOT NULL, the keys and the foreign keys.

use std::sync::Arc;

use fastrand::Rng;
use planlab_plan::{ColumnSet, Expr, Op, Plan, Scan, TableDef, Type, Value};
use planlab_protocol::SmallTable;
use planlab_storage::{Table, TableBuilder};

use crate::rows::result_column;

const USUAL_MOST_ROWS: usize = 4;
/// For a query whose LIMIT or count needs more rows to matter.
const MOST_ROWS: usize = 12;

/// The rows of each table, in the order of [`Schema::tables`].
pub(super) type Database = Vec<Vec<Vec<Value>>>;

pub(super) struct Schema {
    pub tables: Vec<Shape>,
    pub most_rows: usize,
}

pub(super) struct Shape {
    pub def: Arc<TableDef>,
    /// For each column, the constants that it is compared with, and their neighbours.
    telling: Vec<Vec<Value>>,
    is_read: Vec<bool>,
}

impl Schema {
    /// `conditions` are plans whose constants matter too, although their tables are not shown for them.
    pub fn of(plans: &[&Plan], conditions: &[Plan]) -> Schema {
        let own = || plans.iter().flat_map(|plan| plan.nodes());
        let mut tables: Vec<Shape> = Vec::new();
        for (plan, is_shown) in
            plans.iter().map(|plan| (*plan, true)).chain(conditions.iter().map(|plan| (plan, false)))
        {
            let mut read = ColumnSet::new();
            plan.nodes().filter(|_| is_shown).for_each(|node| read.insert_all(&node.op().reads()));
            for node in plan.nodes() {
                let Op::Scan(scan) = node.op() else { continue };
                let known = tables.iter().position(|table| table.def == scan.table).unwrap_or_else(|| {
                    tables.push(Shape::of(&scan.table));
                    tables.len() - 1
                });
                tables[known].learn(scan, plan, &read);
            }
        }
        let cuts = own().filter_map(|node| match node.op() {
            Op::Limit(limit) => Some(limit.offset.saturating_add(limit.fetch.unwrap_or(0))),
            _ => None,
        });
        let past_the_cut = cuts.max().unwrap_or(0).min(MOST_ROWS as u64) as usize + 1;
        Schema { tables, most_rows: past_the_cut.clamp(USUAL_MOST_ROWS, MOST_ROWS) }
    }

    /// Few values make rows that match and repeat, and many make rows that differ, so both are tried.
    pub fn database(&self, random: &mut Rng) -> Database {
        let (variety, null_share) = (random.usize(2..=self.most_rows), [0.0, 0.15, 0.4][random.usize(..3)]);
        let table = |shape: &Shape| {
            let rows = random.usize(0..=self.most_rows).max(random.usize(0..=self.most_rows));
            (0..rows).filter_map(|_| shape.row(variety, null_share, random)).collect()
        };
        let mut database: Database = self.tables.iter().map(table).collect();
        self.point_at_parents(&mut database, random);
        self.drop_illegal_rows(&mut database);
        database
    }

    /// Without one row, and those that referred to it.
    pub fn without(&self, database: &Database, table: usize, row: usize) -> Database {
        let mut smaller = database.clone();
        smaller[table].remove(row);
        self.drop_illegal_rows(&mut smaller);
        smaller
    }

    /// Each foreign key between these tables, as its child, its columns, its parent and that one's columns.
    fn references(&self) -> impl Iterator<Item = (usize, &[usize], usize, &[usize])> {
        self.tables.iter().enumerate().flat_map(move |(child, shape)| {
            shape.def.foreign_keys.iter().filter_map(move |key| {
                let parent = self.tables.iter().position(|table| table.def.id == key.table)?;
                Some((child, key.columns.as_slice(), parent, key.referenced.as_slice()))
            })
        })
    }

    fn point_at_parents(&self, database: &mut Database, random: &mut Rng) {
        for (child, columns, parent, referenced) in self.references() {
            let keys: Vec<_> = database[parent].iter().filter_map(|row| key_of(row, referenced)).collect();
            for row in &mut database[child] {
                if key_of(row, columns).is_some_and(|own| !keys.contains(&own))
                    && let Some(key) = random.choice(&keys)
                {
                    for (&column, value) in columns.iter().zip(key) {
                        let ty = self.tables[child].def.columns[column].ty;
                        row[column] = value.cast(ty).unwrap_or_else(|_| row[column].clone());
                    }
                }
            }
        }
    }

    fn drop_illegal_rows(&self, database: &mut Database) {
        for (shape, rows) in self.tables.iter().zip(database.iter_mut()) {
            for columns in &shape.def.keys {
                let mut seen = Vec::new();
                rows.retain(|row| {
                    let key = key_of(row, columns);
                    let is_new = key.is_none() || !seen.contains(&key);
                    seen.push(key);
                    is_new
                });
            }
        }
        let size = |database: &Database| database.iter().map(Vec::len).sum::<usize>();
        let mut before = usize::MAX;
        while std::mem::replace(&mut before, size(database)) > before {
            for (child, columns, parent, referenced) in self.references() {
                let keys: Vec<_> =
                    database[parent].iter().filter_map(|row| key_of(row, referenced)).collect();
                database[child].retain(|row| key_of(row, columns).is_none_or(|own| keys.contains(&own)));
            }
        }
    }
}

/// None if a part of it is NULL.
fn key_of(row: &[Value], columns: &[usize]) -> Option<Vec<Value>> {
    columns.iter().map(|&column| Some(row[column].clone()).filter(|value| !value.is_null())).collect()
}

impl Shape {
    fn of(def: &Arc<TableDef>) -> Shape {
        let mut is_read = vec![false; def.columns.len()];
        def.keys.iter().flatten().for_each(|&column| is_read[column] = true);
        Shape { def: def.clone(), telling: vec![Vec::new(); def.columns.len()], is_read }
    }

    fn learn(&mut self, scan: &Scan, plan: &Plan, read: &ColumnSet) {
        let conditions: Vec<&Expr> =
            plan.nodes().flat_map(|node| node.op().exprs()).flat_map(Expr::parts).collect();
        let scanned: ColumnSet = plan
            .nodes()
            .filter(|node| matches!(node.op(), Op::Scan(_)))
            .flat_map(|node| &node.props().columns)
            .collect();
        for own in scan.columns.iter().filter(|own| self.def.columns.len() > own.index) {
            self.is_read[own.index] |= read.contains(&own.column);
            // A computed column may stand for this one.
            let bears_on_it = |part: &&&Expr| {
                part.columns().contains(&own.column)
                    || (read.contains(&own.column)
                        && !part.columns().is_empty()
                        && !part.columns().intersects(&scanned))
            };
            let constants = conditions.iter().filter(bears_on_it).flat_map(|part| part.args());
            for value in constants.filter_map(constant).flat_map(|value| around(&value, own.column.ty())) {
                if !self.telling[own.index].contains(&value) {
                    self.telling[own.index].push(value);
                }
            }
        }
    }

    /// None if a column that must not be NULL has a type for which no value can be made up.
    fn row(&self, variety: usize, null_share: f64, random: &mut Rng) -> Option<Vec<Value>> {
        let cell = |(column, telling): (&planlab_plan::ColumnDef, &Vec<Value>)| {
            let value = match random.choice(telling).filter(|_| random.f64() < 0.7) {
                _ if !column.not_null && random.f64() < null_share => None,
                Some(value) => Some(value.clone()),
                None => plain(column.ty, random.usize(..variety)),
            };
            value.or((!column.not_null).then_some(Value::Null))
        };
        self.def.columns.iter().zip(&self.telling).map(cell).collect()
    }

    pub fn table(&self, rows: &[Vec<Value>]) -> Table {
        let mut table = TableBuilder::new(self.def.columns.clone());
        rows.iter().for_each(|row| table.push_row(row));
        table.finish()
    }

    pub fn shown(&self, rows: &[Vec<Value>]) -> SmallTable {
        let is_shown =
            |column: &usize| self.is_read[*column] || (*column == 0 && !self.is_read.contains(&true));
        let shown = || (0..self.is_read.len()).filter(is_shown);
        let cell = |value: &Value| (!value.is_null()).then(|| value.to_string());
        SmallTable {
            name: self.def.name.clone(),
            columns: shown()
                .map(|at| result_column(&self.def.columns[at].name, self.def.columns[at].ty))
                .collect(),
            rows: rows.iter().map(|row| shown().map(|at| cell(&row[at])).collect()).collect(),
        }
    }
}

fn constant(expr: &Expr) -> Option<Value> {
    let is_constant = expr.columns().is_empty() && !expr.is_volatile();
    is_constant.then(|| expr.eval(&|_| Value::Null).ok())?.filter(|value| !value.is_null())
}

/// A constant and its neighbours, as far as a column of this type can hold them.
fn around(value: &Value, ty: Type) -> Vec<Value> {
    let near = match value {
        Value::Text(text) if ty == Type::Text => {
            vec![value.clone(), Value::text(text.replace('%', "").replace('_', "a"))]
        }
        Value::Date(days) if matches!(ty, Type::Date | Type::Timestamp) => {
            [0, -1, 1].map(|step| Value::Date(days.saturating_add(step))).into()
        }
        Value::Timestamp(_) if matches!(ty, Type::Date | Type::Timestamp) => vec![value.clone()],
        Value::Time(_) if ty == Type::Time => vec![value.clone()],
        _ => match value.as_f64().filter(|_| ty.is_numeric()) {
            Some(number) => vec![value.clone(), Value::Double(number - 1.0), Value::Double(number + 1.0)],
            None => Vec::new(),
        },
    };
    near.iter().filter_map(|value| value.cast(ty).ok()).collect()
}

/// One of the first few values of a type.
fn plain(ty: Type, number: usize) -> Option<Value> {
    let text = match ty {
        Type::Text | Type::Blob => char::from(b'a' + number as u8).to_string(),
        Type::Boolean => (number % 2).to_string(),
        Type::Date | Type::Timestamp => format!("2024-01-{:02}", number + 1),
        Type::Time => format!("{number:02}:00:00"),
        Type::Interval => format!("{number} days"),
        Type::Nested(_) if ty.item().is_some() => "[]".to_owned(),
        Type::Nested(_) => "{}".to_owned(),
        // Zero comes last, as tables that begin at 1 read more naturally.
        _ => [1, 2, 0].get(number).copied().unwrap_or(number).to_string(),
    };
    Value::parse(&text, ty).ok()
}
