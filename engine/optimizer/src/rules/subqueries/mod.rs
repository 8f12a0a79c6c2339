//! Rules that turn subqueries, which run once for each outer row, into joins that run once.

mod correlation;
mod decorrelate;
mod marks;
mod scalar;

pub(crate) use decorrelate::*;
pub(crate) use marks::*;
use planlab_plan::{Join, Plan};
pub(crate) use scalar::*;

/// The same node, dependent or not, with its join changed.
fn edit_join(node: &Plan, edit: impl FnOnce(&mut Join<Plan>)) -> Plan {
    let mut op = node.op().clone();
    if let Some(join) = op.any_join_mut() {
        edit(join);
    }
    node.with_op(op)
}
