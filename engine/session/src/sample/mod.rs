//! The built-in tables, and the example queries on them.

mod articles;
mod examples;
mod lessons;
mod search_examples;
mod shop;

pub use examples::examples;
use planlab_plan::{ColumnDef, ColumnStats, Type, Value};
use planlab_protocol::{Constraint, ConstraintKind, Reference, ReferenceAction};
use planlab_storage::{Table, TableBuilder};

pub(crate) struct Sample {
    pub name: &'static str,
    /// Each column's name and type, and whether it is declared NOT NULL.
    columns: &'static [(&'static str, Type, bool)],
    key: &'static [usize],
    /// Columns that hold the `id` of another sample.
    references: &'static [(usize, &'static str)],
    pub rows: fn() -> u64,
    fill: fn(&mut TableBuilder),
    /// That of the file which it stands for.
    pub format: Option<&'static str>,
}

/// Three tables small enough for a slide, whose NULLs and repeats break the tempting rewrites,
/// and a shop large enough for the rewrites to pay.
pub(crate) const TABLES: [Sample; 7] =
    [EMP, DEPT, BONUS, shop::CUSTOMERS, shop::PRODUCTS, shop::ORDERS, shop::ITEMS];

/// The tables of some examples. Like those of `sys`, they are in no workspace, and any query may read them.
pub(crate) fn unlisted() -> impl Iterator<Item = &'static Sample> {
    [articles::EMPS, articles::DEPTS, articles::NATION, articles::REGION].iter().chain(&lessons::TABLES)
}

const EMP: Sample = Sample {
    name: "emp",
    columns: &[
        ("id", Type::BigInt, true),
        ("name", Type::Text, true),
        ("dept_id", Type::BigInt, false),
        ("sal", Type::BigInt, false),
    ],
    key: &[0],
    references: &[(2, "dept")],
    rows: || 4,
    fill: |table| {
        let optional = |number: Option<i128>| number.map_or(Value::Null, Value::Integer);
        let rows = [
            (1, "Ada", Some(1), Some(100)),
            (2, "Bo", Some(1), Some(100)),
            (3, "Cy", Some(2), Some(40)),
            (4, "Di", None, None),
        ];
        for (id, name, dept, sal) in rows {
            table.push_row(&[Value::Integer(id), Value::text(name), optional(dept), optional(sal)]);
        }
    },
    ..Sample::BLANK
};

const DEPT: Sample = Sample {
    name: "dept",
    columns: &[("id", Type::BigInt, true), ("name", Type::Text, true), ("quota", Type::BigInt, true)],
    key: &[0],
    rows: || 3,
    fill: |table| {
        for (id, name, quota) in [(1, "Eng", 2), (2, "Ops", 1), (3, "Lab", 0)] {
            table.push_row(&[Value::Integer(id), Value::text(name), Value::Integer(quota)]);
        }
    },
    ..Sample::BLANK
};

const BONUS: Sample = Sample {
    name: "bonus",
    columns: &[("emp_id", Type::BigInt, true), ("amt", Type::BigInt, true)],
    references: &[(0, "emp")],
    rows: || 3,
    fill: |table| {
        [[1, 10], [1, 20], [3, 60]].into_iter().for_each(|row| table.push_row(&row.map(Value::Integer)))
    },
    ..Sample::BLANK
};

impl Sample {
    const BLANK: Sample =
        Sample { name: "", columns: &[], key: &[], references: &[], rows: || 0, fill: |_| {}, format: None };

    pub fn named(name: &str) -> Option<&'static Sample> {
        TABLES.iter().find(|sample| sample.name == name)
    }

    pub fn columns(&self) -> Vec<ColumnDef> {
        let column = |&(name, ty, not_null): &(&str, Type, bool)| ColumnDef {
            name: name.into(),
            ty,
            not_null,
            stats: ColumnStats::default(),
        };
        self.columns.iter().map(column).collect()
    }

    pub fn constraints(&self) -> Vec<Constraint> {
        let names =
            |columns: &[usize]| columns.iter().map(|&column| self.columns[column].0.to_owned()).collect();
        let key = (!self.key.is_empty()).then(|| Constraint {
            name: format!("{}_pkey", self.name),
            columns: names(self.key),
            kind: ConstraintKind::PrimaryKey,
        });
        let foreign_keys = self.references.iter().map(|&(column, table)| Constraint {
            name: format!("{}_{}_fkey", self.name, self.columns[column].0),
            columns: names(&[column]),
            kind: ConstraintKind::ForeignKey(Reference {
                table: table.to_owned(),
                columns: vec!["id".to_owned()],
                on_delete: ReferenceAction::Refuse,
                on_update: ReferenceAction::Refuse,
            }),
        });
        key.into_iter().chain(foreign_keys).collect()
    }

    pub fn table(&self) -> Table {
        let mut table = TableBuilder::new(self.columns());
        (self.fill)(&mut table);
        table.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_has_the_rows_that_it_lists() {
        for sample in TABLES.iter().chain(unlisted()) {
            assert_eq!(sample.table().rows(), (sample.rows)(), "{}", sample.name);
        }
    }
}
