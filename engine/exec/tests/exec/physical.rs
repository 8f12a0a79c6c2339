//! Building physical plans, and holding them to the order that they promise.

use std::sync::Arc;

use planlab_plan::{Expr, Index, Join, JoinKey, Method, Op, OrderedExpr, Plan, Scan, Side, Sort, TableDef};

use crate::fixture::{AMPLE, Fixture, Row};
use crate::model::compare_directed;

impl Fixture {
    pub fn physical(&mut self, op: impl Into<Op<Plan>>, method: Method) -> Plan {
        let node = self.node(op);
        node.implemented(node.op().clone(), method)
    }

    pub fn sort(&mut self, input: &Plan, order: Vec<OrderedExpr>) -> Plan {
        self.physical(Sort { input: input.clone(), order }, Method::Plain)
    }

    /// Over a Sort of each side.
    pub fn merge_join(&mut self, join: &Join<Plan>, keys: Vec<JoinKey>) -> Plan {
        let [left, right] =
            [Side::Left, Side::Right].map(|side| self.sort(join.input(side), JoinKey::order(&keys, side)));
        self.physical(Join { left, right, ..join.clone() }, Method::MergeJoin { keys })
    }

    /// The same scan with conditions, of a table whose only index is on these columns.
    pub fn indexed(&mut self, table: &Plan, columns: &[usize], filter: Vec<Expr>) -> Scan {
        let Op::Scan(scan) = table.op() else { panic!("{table} is no scan") };
        let indexes = vec![Index { name: "i".into(), columns: columns.to_vec(), unique: false }];
        let table = Arc::new(TableDef { indexes, ..TableDef::clone(&scan.table) });
        Scan { table, filter: self.conjuncts(filter), ..scan.clone() }
    }

    pub fn index_scan(&mut self, table: &Plan, columns: &[usize], filter: Vec<Expr>, backward: bool) -> Plan {
        let scan = self.indexed(table, columns, filter);
        self.physical(scan, Method::IndexScan { path: 0, backward })
    }

    /// None if the index is of no use to the join.
    pub fn index_join(&mut self, join: &Join<Plan>, columns: &[usize], filter: Vec<Expr>) -> Option<Plan> {
        let scan = self.indexed(&join.right, columns, filter);
        let keys = Some(join.index_keys(&scan, 0)).filter(|keys| !keys.is_empty())?;
        let right = self.physical(scan, Method::IndexLookup);
        Some(self.physical(Join { right, ..join.clone() }, Method::IndexJoin { path: 0, keys }))
    }

    /// [`Fixture::check`], and that the rows come in the order that the plan promises.
    #[track_caller]
    pub fn check_with_order(&mut self, plan: &Plan) {
        let order = plan.order();
        assert!(plan.delivers(&order), "{plan}");
        if self.check(plan).is_none() || order.is_empty() {
            return;
        }
        let columns = &plan.props().columns;
        let value = |key: &OrderedExpr, row: &Row| {
            key.expr
                .eval(&|column| row[columns.iter().position(|own| own == column).unwrap()].clone())
                .unwrap()
        };
        let ascends = |a: &Row, b: &Row| {
            let by_key =
                |key| compare_directed(&value(key, a), &value(key, b), key.descending, key.nulls_first);
            order.iter().map(by_key).find(|order| order.is_ne()).is_none_or(|order| order.is_lt())
        };
        assert!(self.run(plan, AMPLE).unwrap().is_sorted_by(ascends), "{plan}");
    }
}
