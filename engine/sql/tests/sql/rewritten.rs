//! Plans that no query binds to, but that rewrites make, as SQL.

use insta::assert_snapshot;
use planlab_plan::{
    DependentJoin, Expr, Ids, Join, JoinKind, Op, Plan, Project, Scan, Type, Value, Values, verify,
};

use crate::{printed, try_bind};

/// Binds `sql`, applies `change` to each operator from the leaves up, and prints the result.
fn rewritten(sql: &str, change: impl Fn(Op<Plan>, &mut Ids) -> Op<Plan>) -> String {
    fn walk(plan: &Plan, ids: &mut Ids, change: &dyn Fn(Op<Plan>, &mut Ids) -> Op<Plan>) -> Plan {
        let mut op = plan.op().clone();
        op.inputs_mut().into_iter().for_each(|input| *input = walk(input, ids, change));
        plan.with_op(change(op, ids))
    }
    let (plan, mut ids) = try_bind(sql).unwrap();
    let plan = walk(&plan, &mut ids, &change);
    verify(&plan).unwrap();
    format!("{plan}\n\n{}", printed(&plan))
}

fn fold(mut op: Op<Plan>, _: &mut Ids) -> Op<Plan> {
    for expr in op.exprs_mut() {
        *expr = expr.replace(&mut |part| Some(Expr::literal(part.constant_value()?, part.ty())));
    }
    op
}

/// Moves a filter into the scan below it, and drops a Project that keeps all of a scan.
fn filter_into_scan(op: Op<Plan>, _: &mut Ids) -> Op<Plan> {
    let input = op.inputs().first().map(|input| input.op().clone());
    match (op, input) {
        (Op::Filter(filter), Some(Op::Scan(scan))) => Scan { filter: filter.conjuncts, ..scan }.into(),
        (Op::Project(project), Some(Op::Scan(scan))) if project.items.len() == scan.columns.len() => {
            scan.into()
        }
        (op, _) => op,
    }
}

/// Gives each join the kind that `kind` makes from its condition, which a mark join takes as its test.
fn with_kind(sql: &str, guard: Option<bool>, kind: impl Fn(&Join<Plan>, &mut Ids) -> JoinKind) -> String {
    rewritten(sql, |op, ids| {
        let Op::Join(join) = op else { return op };
        let join = Join { kind: kind(&join, ids), ..join };
        let first = Expr::column(&join.left.props().columns[0]);
        match guard {
            Some(is_guarded) => {
                DependentJoin { join, guard: is_guarded.then(|| Expr::not_null_test(first)) }.into()
            }
            None => join.into(),
        }
    })
}

#[test]
fn a_filter_in_a_scan_is_a_derived_table_with_its_alias() {
    let sql = "SELECT e.name FROM emp e JOIN (SELECT * FROM dept d WHERE d.quota > 1) d ON d.id = e.dept_id";
    assert_snapshot!(rewritten(sql, filter_into_scan));
}

#[test]
fn folded_constants_keep_their_types() {
    let sql = "SELECT id * CAST(2000000000 AS BIGINT) AS big, id / CAST(2 AS DOUBLE) AS half, 1 - 0.06 AS rate, \
        CAST('NaN' AS DOUBLE) AS nan, CAST(0.1 AS REAL) AS tenth, -(1e0 / 3) AS third, id - (1 - 2) AS next, \
        CAST(NULL AS DATE) AS never, coalesce(CAST(NULL AS BIGINT), id) AS wide, CAST('a''' AS BLOB) AS bytes \
        FROM emp WHERE sal < 1 - 0.06 AND id < CAST(5 AS BIGINT) ORDER BY 1 + 1, id";
    assert_snapshot!(rewritten(sql, fold));
}

#[test]
fn semi_and_anti_joins() {
    let sql = "SELECT d.name FROM dept d JOIN (SELECT DISTINCT emp_id FROM bonus) b ON emp_id = d.id";
    let texts = [(JoinKind::Semi, None), (JoinKind::Anti, Some(true))];
    assert_snapshot!(texts.map(|(kind, guard)| with_kind(sql, guard, |_, _| kind.clone())).join("\n\n"));
}

#[test]
fn single_joins() {
    let queries = [
        "SELECT d.name, amt FROM dept d JOIN bonus ON emp_id = d.id",
        "SELECT d.name, emp_id, amt FROM dept d JOIN bonus ON emp_id = d.id",
        "SELECT d.name FROM dept d JOIN bonus ON emp_id = d.id",
        "SELECT d.name, n FROM dept d JOIN (SELECT emp_id, count(*) AS n FROM bonus GROUP BY emp_id) b ON emp_id = d.id",
    ];
    assert_snapshot!(queries.map(|sql| with_kind(sql, None, |_, _| JoinKind::Single)).join("\n\n"));
}

#[test]
fn a_mark_join_with_a_condition_and_any_test() {
    let sql = "SELECT d.id IN (SELECT emp_id FROM bonus) AS found FROM dept d";
    let with_test = |test: fn(Expr) -> Expr| {
        rewritten(sql, |op, ids| {
            let Op::DependentJoin(DependentJoin { mut join, .. }) = op else { return op };
            if let JoinKind::Mark { test: Some(own), .. } = &mut join.kind {
                join.on.push(ids.conjunct(Expr::not_null_test(own.args()[1].clone())));
                *own = test(own.clone());
            }
            join.into()
        })
    };
    assert_snapshot!([with_test(|test| test), with_test(Expr::negation)].join("\n\n"));
}

#[test]
fn outer_joins_without_a_condition() {
    let sql = "SELECT d.name, amt FROM dept d, bonus";
    assert_snapshot!(with_kind(sql, None, |_, _| JoinKind::Full));
}

#[test]
fn no_columns_and_no_rows() {
    let without_columns = |op: Op<Plan>, ids: &mut Ids| match op {
        Op::Union(mut union) => {
            union.columns.clear();
            for input in &mut union.inputs {
                input.columns.clear();
                input.input = ids.node(Project { input: input.input.clone(), items: Vec::new() }, None);
            }
            union.into()
        }
        op => op,
    };
    let without_rows = |op: Op<Plan>, _: &mut Ids| match op {
        Op::Scan(scan) if scan.alias == "bonus" => {
            Values { columns: scan.columns.into_iter().map(|read| read.column).collect(), rows: Vec::new() }
                .into()
        }
        op => op,
    };
    assert_snapshot!(
        [
            rewritten("SELECT count(*) AS n FROM (SELECT id FROM emp UNION SELECT 1) t", without_columns),
            rewritten("SELECT name, amt FROM dept LEFT JOIN bonus ON emp_id = id", without_rows),
        ]
        .join("\n\n")
    );
}

#[test]
fn an_aggregate_without_keys_or_calls_is_one_row() {
    let sql = rewritten("SELECT count(*) AS n FROM emp", |op, _| match op {
        Op::Aggregate(mut aggregate) => {
            aggregate.calls.clear();
            aggregate.into()
        }
        Op::Project(mut project) => {
            project.items[0].expr = Expr::literal(Value::Integer(7), Type::BigInt);
            project.into()
        }
        op => op,
    });
    assert!(sql.ends_with("SELECT CAST(7 AS BIGINT) AS n\nFROM emp\nGROUP BY ()"), "{sql}");
}
