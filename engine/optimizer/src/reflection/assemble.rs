//! From leaves and conditions back to a tree. The search orders its joins anew.

use planlab_plan::{ColumnSet, Conjunct, Filter, Ids, Join, JoinKind, Op, Plan, Scan};

/// The conditions must be free to run anywhere.
pub(super) fn joined(mut leaves: Vec<Plan>, mut conditions: Vec<Conjunct>, ids: &mut Ids) -> Plan {
    let all = leaves.iter().fold(ColumnSet::new(), |all, leaf| all.union(&leaf.props().column_set));
    let fits = |condition: &Conjunct, columns: &ColumnSet| {
        condition.expr.columns().intersection(&all).is_subset(columns)
    };
    for leaf in &mut leaves {
        let own = conditions.extract_if(.., |condition| fits(condition, &leaf.props().column_set)).collect();
        *leaf = filtered(leaf.clone(), own, ids);
    }
    let mut plan = leaves.remove(0);
    while !leaves.is_empty() {
        let with = |leaf: &Plan| plan.props().column_set.union(&leaf.props().column_set);
        let is_linked = |leaf: &Plan| conditions.iter().any(|condition| fits(condition, &with(leaf)));
        let next = leaves.remove(leaves.iter().position(is_linked).unwrap_or(0));
        let both = with(&next);
        let on = conditions.extract_if(.., |condition| fits(condition, &both)).collect();
        plan = ids.node(Join::new(JoinKind::Inner, plan, next, on), None);
    }
    plan
}

/// A scan takes the conditions itself, if they read nothing else.
pub(super) fn filtered(input: Plan, conjuncts: Vec<Conjunct>, ids: &mut Ids) -> Plan {
    let is_own = |conjunct: &Conjunct| conjunct.expr.columns().is_subset(&input.props().column_set);
    match input.op() {
        _ if conjuncts.is_empty() => input,
        Op::Scan(scan) if conjuncts.iter().all(is_own) => {
            input.with_op(Scan { filter: [&scan.filter[..], &conjuncts].concat(), ..scan.clone() })
        }
        _ => ids.node(Filter { input, conjuncts }, None),
    }
}
