//! The verifier's checks of methods: each fits its operator, and gets the order that it needs.

use crate::verify::{Checked, require};
use crate::{Expr, Method, Op, Plan, comma_separated};

pub(crate) fn check_method(plan: &Plan) -> Checked {
    require(fits(plan), || "its method cannot run it".into())?;
    if let (Op::Aggregate(aggregate), Method::StreamAggregate) = (plan.op(), plan.method()) {
        let keys: Vec<Expr> = aggregate.keys.iter().map(|key| key.expr.clone()).collect();
        return require(aggregate.input.is_grouped_by(&keys), || {
            "its input is not ordered by its keys".into()
        });
    }
    plan.op().inputs().into_iter().enumerate().try_for_each(|(number, input)| {
        let needed = plan.op().needed_order(plan.method(), number);
        require(input.delivers(&needed), || {
            format!("an input is not ordered by {}", comma_separated(&needed))
        })
    })
}

fn fits(plan: &Plan) -> bool {
    match (plan.op(), plan.method()) {
        (Op::Sort(sort), Method::Unchosen | Method::Plain) => {
            !sort.order.is_empty() && sort.order.iter().all(|key| !key.expr.is_volatile())
        }
        (_, Method::Unchosen) | (Op::Join(_), Method::NestedLoop) | (Op::Scan(_), Method::IndexLookup) => {
            true
        }
        (Op::Scan(scan), Method::IndexScan { path, .. }) => *path < scan.table.access_paths().count(),
        (Op::Join(join), Method::HashJoin) => !join.hash_keys().is_empty(),
        (Op::Join(join), Method::MergeJoin { keys }) => {
            let possible = join.merge_keys();
            !keys.is_empty() && keys.iter().all(|key| possible.contains(key))
        }
        (Op::Join(join), Method::IndexJoin { path, keys }) => match join.right.op() {
            Op::Scan(scan) => !keys.is_empty() && join.index_keys(scan, *path).starts_with(keys),
            _ => false,
        },
        (Op::Aggregate(aggregate), Method::StreamAggregate) => {
            aggregate.keys.iter().all(|key| !key.expr.is_volatile())
        }
        (Op::Aggregate(_) | Op::GroupingSets(_), Method::HashAggregate) => true,
        (Op::Limit(limit), Method::InOrder) => !limit.top_n,
        (Op::Output(_), Method::InOrder) => true,
        (op, Method::Plain) => !matches!(op, Op::Join(_) | Op::Aggregate(_)),
        _ => false,
    }
}
