//! What a reflection's partitions and order save a scan.

use planlab_plan::{ColumnSet, Expr, ExprKind, Plan, Scan};

use super::points::as_test;
use crate::Estimator;

/// The share of the table's rows that are in row groups which the scan cannot skip.
pub(crate) fn share_read(node: &Plan, scan: &Scan, estimator: &mut Estimator) -> f64 {
    let Some(reflected) = &scan.table.reflection else { return 1.0 };
    let clustered = scan.columns.iter().filter(|own| reflected.clustered.contains(&own.index));
    let clustered: ColumnSet = clustered.map(|own| &own.column).collect();
    let conditions = scan.filter.iter().map(|conjunct| &conjunct.expr);
    let prunable: Vec<&Expr> = conditions.filter(|condition| prunes(condition, &clustered)).collect();
    if prunable.is_empty() {
        return 1.0;
    }
    // The rows that pass begin and end somewhere inside a row group.
    (estimator.scan_share(node, &prunable) + 0.5 / reflected.row_groups.max(1) as f64).min(1.0)
}

fn prunes(condition: &Expr, clustered: &ColumnSet) -> bool {
    match condition.kind() {
        ExprKind::And | ExprKind::Or => condition.args().iter().all(|term| prunes(term, clustered)),
        _ => as_test(condition)
            .and_then(|(term, _)| term.unwidened().as_column())
            .is_some_and(|column| clustered.contains(column)),
    }
}
