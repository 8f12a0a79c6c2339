//! The plans that lost a search give the same rows as the one that won.

use std::collections::{BTreeSet, HashSet};

use planlab_optimizer::search::MemberId;
use planlab_plan::{Method, Plan};
use planlab_session::{ErrorKind, Rows, Traced};

use super::Tally;
use super::difference::difference;
use super::fault::{Checked, Fault, fail};

/// How many members of a memo are drawn, evenly spread. Shrinking needs more, so as not to lose the one at fault.
const DRAWN: usize = 12;
const DRAWN_WHILE_SHRINKING: usize = 300;

pub(super) fn check_alternatives(
    traced: &Traced,
    expected: &Rows,
    is_shrinking: bool,
    tally: &mut Tally,
) -> Checked {
    let Ok(searched) = traced.searched() else { return Ok(()) };
    let members = searched.memo().members.len();
    let stride = members.div_ceil(if is_shrinking { DRAWN_WHILE_SHRINKING } else { DRAWN }).max(1);
    let drawn =
        (0..members).rev().step_by(stride).filter_map(|member| traced.alternative(MemberId(member as u32)));
    let mut seen = HashSet::new();
    for plan in [searched.plan().clone()].into_iter().chain(drawn).filter(|plan| seen.insert(plan.clone())) {
        let flaw = match planlab_plan::verify(&plan).and_then(|()| traced.rows_of(&plan)) {
            Err(error) if error.kind == ErrorKind::Limit => continue,
            Err(error) => Some(format!("fails: {}", error.message)),
            Ok(rows) => difference(traced.plan(0), rows.cells_from(0).collect(), expected),
        };
        if let Some(flaw) = flaw {
            return fail(Fault::Alternative, format!("it {flaw}\n{plan}"));
        }
        tally.losers += u64::from(plan != *searched.plan());
        methods_in(&plan).into_iter().for_each(|name| *tally.operators.entry(name).or_default() += 1);
    }
    Ok(())
}

/// The first word of each operator that could have run in another way.
fn methods_in(plan: &Plan) -> BTreeSet<String> {
    let is_plain = |node: &Plan| matches!(node.method(), Method::Plain | Method::InOrder);
    let chosen = plan.nodes().filter(|node| !is_plain(node) || node.as_exchange().is_some());
    chosen.filter_map(|node| Some(node.describe().operator.split(' ').next()?.to_owned())).collect()
}
