//! Drill's search always builds on the right, and leaves it to this pass to look at the sizes.

use planlab_plan::{Ids, Join, JoinKind, Method, Op, Plan, Side};

use super::{Firing, replace};
use crate::formula::figure;
use crate::rule::{Family, NO_MATCH, Rule};
use crate::search::SearchOptions;

/// The inputs are swapped unless the left one is this many times as large as the right.
const MARGIN: f64 = 1.1;

pub(super) const SWAP_HASH_JOIN: Rule = Rule {
    name: "swap_hash_join",
    title: "Swap the sides of a hash join",
    family: Family::Physical,
    summary: "Under the drill profile, builds an inner hash join on its left input, unless that has 10% more rows than the right.",
    conditions: &[
        "the profile is drill",
        "the join is inner, and nothing relies on the order of its rows",
        "the left input has fewer than 1.1 times the rows of the right",
    ],
    gain: "The hash table is built of the input that is not clearly the larger.",
    example: "SET planner.profile = 'drill';\nSELECT count(*) FROM drill.region a JOIN drill.region b ON a.R_REGIONKEY = b.R_REGIONKEY",
    counter_example: "-- The left input has five times the rows of the right.\nSET planner.profile = 'drill';\nSELECT count(*) FROM drill.nation JOIN drill.region ON N_REGIONKEY = R_REGIONKEY",
    apply: |_, _| NO_MATCH,
};

pub(super) fn swap_hash_join(root: &Plan, options: &SearchOptions, _: &mut Ids) -> Option<Firing> {
    root.nodes().filter(|_| options.hash_join_swap).find_map(|node| {
        let Op::Join(join @ Join { kind: JoinKind::Inner, build: Side::Right, .. }) = node.op() else { return None };
        let (left, right) = (join.left.planned_rows()?, join.right.planned_rows()?);
        let may_not_end = join.left.nodes().any(|own| matches!(own.op(), Op::Recursive(_) | Op::WithRef(_)));
        if *node.method() != Method::HashJoin || left >= MARGIN * right || may_not_end {
            return None;
        }
        let swapped = node.remade(Join { build: Side::Left, ..join.clone() }, Method::HashJoin);
        let plan = replace(root, node, swapped)?;
        // The rows now come in the right input's order, which may not be the one that is needed above.
        planlab_plan::verify(&plan).ok()?;
        let reason = format!(
            "An inner join gives the same rows whichever input it holds, and the left one's {} rows are fewer than {MARGIN} times the right one's {}.",
            figure(left),
            figure(right)
        );
        Some(Firing { matched: node.clone(), plan, reason })
    })
}
