//! Building plans over tables in memory, and running them.

use std::sync::Arc;

use planlab_exec::{Budget, Execution, JoinFilters, Tactics};
use planlab_plan::{
    Aggregate, AggregateCall, Column, ColumnDef, ColumnStats, Comparison, Conjunct, Expr, Filter, Ids, Join,
    JoinKind, NamedExpr, Op, Output, OutputColumn, Plan, Project, Result, Scan, ScanColumn, SortKey,
    TableDef, TableId, Type, Value, verify,
};
use planlab_protocol::ExecMode;
use planlab_storage::{Draft, Table, TableBuilder};

use crate::model::Model;
use crate::samples::Random;

pub type Row = Vec<Value>;

pub const AMPLE: Budget = Budget { rows: u64::MAX, memory_bytes: 1 << 30 };

#[derive(Default)]
pub struct Fixture {
    pub ids: Ids,
    tables: Vec<Arc<Table>>,
    rows: Vec<Vec<Row>>,
}

impl Fixture {
    /// A scan of a new table with these columns.
    pub fn table(&mut self, columns: Vec<(Type, Vec<Value>)>) -> Plan {
        let define = |(ty, _): &(Type, _)| ColumnDef {
            name: "c".into(),
            ty: *ty,
            not_null: false,
            stats: ColumnStats::default(),
        };
        let mut builder = TableBuilder::new(columns.iter().map(define).collect());
        let row = |at: usize| columns.iter().map(|(_, values)| values[at].clone()).collect();
        let rows: Vec<Row> = (0..columns[0].1.len()).map(row).collect();
        rows.iter().for_each(|row| builder.push_row(row));
        self.rows.push(rows);
        self.scan(builder.finish())
    }

    fn scan(&mut self, table: Table) -> Plan {
        let (id, columns) = (TableId(self.tables.len() as u32), table.columns().to_vec());
        let read = |(index, def): (usize, &ColumnDef)| ScanColumn { column: self.column(def.ty), index };
        let reads = columns.iter().enumerate().map(read).collect();
        let def = TableDef::new(id, "t", columns, table.rows());
        self.tables.push(Arc::new(table));
        self.node(Scan {
            table: Arc::new(def),
            alias: format!("t{}", id.0),
            columns: reads,
            filter: Vec::new(),
            beside_star: None,
        })
    }

    /// Gives the table of a scan its next version, without telling the model.
    pub fn replace(&mut self, scan: &Plan, change: impl FnOnce(&Table) -> Draft) -> usize {
        let Op::Scan(scan) = scan.op() else { panic!("{scan} is no scan") };
        let at = scan.table.id.0 as usize;
        self.tables[at] = Arc::new(change(&self.tables[at]).finish());
        at
    }

    /// The same, and the model gets the rows that the scan now reads.
    pub fn change(&mut self, scan: &Plan, change: impl FnOnce(&Table) -> Draft) {
        let at = self.replace(scan, change);
        self.rows[at] = self.run(scan, AMPLE).unwrap();
    }

    /// A scan of one BIGINT column that counts from 0.
    pub fn numbers(&mut self, rows: i128) -> Plan {
        self.table(vec![(Type::BigInt, crate::samples::integers(0..rows))])
    }

    /// A scan of BIGINT columns that hold NULLs and numbers below these bounds.
    pub fn small_numbers(&mut self, random: &mut Random, rows: usize, bounds: &[usize]) -> Plan {
        let mut value = |bound: usize| match random.below(bound + 1) {
            0 => Value::Null,
            number => Value::Integer(number as i128 - 1),
        };
        self.table(
            bounds.iter().map(|&bound| (Type::BigInt, (0..rows).map(|_| value(bound)).collect())).collect(),
        )
    }

    pub fn column(&mut self, ty: Type) -> Column {
        self.ids.column("c", "c", ty)
    }

    pub fn node(&mut self, op: impl Into<Op<Plan>>) -> Plan {
        self.ids.node(op, None)
    }

    pub fn conjuncts(&mut self, exprs: Vec<Expr>) -> Vec<Conjunct> {
        exprs.into_iter().map(|expr| self.ids.conjunct(expr)).collect()
    }

    pub fn filter(&mut self, input: &Plan, conditions: Vec<Expr>) -> Plan {
        let conjuncts = self.conjuncts(conditions);
        self.node(Filter { input: input.clone(), conjuncts })
    }

    pub fn project(&mut self, input: &Plan, exprs: Vec<Expr>) -> Plan {
        let items = self.named(exprs);
        self.node(Project { input: input.clone(), items })
    }

    pub fn aggregate(&mut self, input: &Plan, keys: Vec<Expr>, calls: Vec<AggregateCall>) -> Plan {
        let (keys, calls) =
            (self.named(keys), calls.into_iter().map(|call| (self.column(call.ty), call)).collect());
        self.node(Aggregate { input: input.clone(), keys, calls })
    }

    pub fn join(&mut self, kind: JoinKind, left: &Plan, right: &Plan, on: Vec<Expr>) -> Join<Plan> {
        Join::new(kind, left.clone(), right.clone(), self.conjuncts(on))
    }

    pub fn named(&mut self, exprs: Vec<Expr>) -> Vec<NamedExpr> {
        exprs.into_iter().map(|expr| NamedExpr { column: self.column(expr.ty()), expr }).collect()
    }

    /// The root over all of the input's columns.
    pub fn output(&mut self, input: &Plan, order: Vec<SortKey>) -> Plan {
        let shown = |column: &Column| OutputColumn { name: "c".into(), column: column.clone() };
        let columns = input.props().columns.iter().map(shown).collect();
        self.node(Output { input: input.clone(), columns, order })
    }

    pub fn start(&self, root: &Plan, budget: Budget) -> Execution {
        self.start_with(root, budget, tactics(ExecMode::Interpreted, JoinFilters::Off))
    }

    pub fn start_with(&self, root: &Plan, budget: Budget, tactics: Tactics) -> Execution {
        verify(root).unwrap();
        Execution::start(root, &|id| self.tables.get(id.0 as usize).cloned(), budget, tactics).unwrap()
    }

    pub fn run(&mut self, plan: &Plan, budget: Budget) -> Result<Vec<Row>> {
        let root = self.output(plan, Vec::new());
        finish(&mut self.start(&root, budget))
    }

    pub fn model(&self, plan: &Plan) -> Result<Vec<Row>> {
        Model::new(&self.rows).rows(plan)
    }

    /// Holds the executor to the model's rows in any order, or to failing as it does, and generated code to the
    /// executor. Gives the rows.
    #[track_caller]
    pub fn check(&mut self, plan: &Plan) -> Option<Vec<Row>> {
        self.check_as(plan, |_| {})
    }

    /// The same, but to six decimals, for statistics whose last digits depend on the order of their steps.
    #[track_caller]
    pub fn check_roughly(&mut self, plan: &Plan) -> Option<Vec<Row>> {
        self.check_as(plan, |value| match value {
            Value::Double(number) if number.is_nan() => *number = f64::NAN,
            Value::Double(number) => *number = (*number * 1e6 + 0.123).floor() / 1e6 + 0.0,
            _ => {}
        })
    }

    #[track_caller]
    fn check_as(&mut self, plan: &Plan, blur: fn(&mut Value)) -> Option<Vec<Row>> {
        crate::compiled::agree(self, plan);
        let in_order = |mut rows: Vec<Row>| {
            rows.iter_mut().flatten().for_each(blur);
            rows.sort_by_cached_key(|row| format!("{row:?}"));
            rows
        };
        match (self.run(plan, AMPLE).map(in_order), self.model(plan).map(in_order)) {
            (Err(got), Err(wanted)) => {
                assert_eq!(got.kind, wanted.kind, "{plan}");
                None
            }
            (got, wanted) => {
                assert_eq!(format!("{got:?}"), format!("{wanted:?}"), "{plan}");
                got.ok()
            }
        }
    }
}

pub fn tactics(mode: ExecMode, join_filters: JoinFilters) -> Tactics {
    Tactics { mode, join_filters, keeps_code: true, clock: || 0.0 }
}

pub fn finish(execution: &mut Execution) -> Result<Vec<Row>> {
    loop {
        if let Some(result) = execution.advance()? {
            return Ok((0..result.len()).map(|index| result.row(index)).collect());
        }
    }
}

/// The rows that a node produced, and its runs.
pub fn counts(execution: &Execution, node: &Plan) -> (u64, u64) {
    let counts = execution.node_rows().into_iter().find(|counts| counts.node == node.id().0).unwrap();
    (counts.rows, counts.runs)
}

pub fn at(plan: &Plan, position: usize) -> Expr {
    Expr::column(&plan.props().columns[position])
}

pub fn integer(number: i128) -> Expr {
    Expr::literal(Value::Integer(number), Type::BigInt)
}

pub fn compare(a: Expr, comparison: Comparison, b: Expr) -> Expr {
    Expr::compare(comparison, a, b).unwrap()
}

pub fn call(function: planlab_plan::Function, args: impl Into<Vec<Expr>>) -> Expr {
    Expr::call(function, args.into()).unwrap()
}
