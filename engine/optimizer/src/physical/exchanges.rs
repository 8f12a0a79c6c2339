//! The search takes each spread fragment to have all workers. These passes settle what it really gets.

use planlab_plan::{Exchange, Fragment, Ids, Plan, comma_separated};

use super::{Firing, replace};
use crate::formula::figure;
use crate::rule::{Family, NO_MATCH, Rule};
use crate::search::SearchOptions;

pub(super) const SET_FRAGMENT_WIDTHS: Rule = Rule {
    name: "set_fragment_widths",
    title: "Set the width of fragments",
    family: Family::Physical,
    summary: "Gives each major fragment one minor fragment for each planner.slice_target rows of its largest operator, as far as workers and row groups go.",
    conditions: &["a fragment has fewer slices of rows, or fewer row groups, than there are workers"],
    gain: "No worker is called on for a few rows.",
    example: "SET exec.workers = 4;\nSET planner.slice_target = 12000;\nSELECT status, count(*) FROM shop_orders GROUP BY status",
    counter_example: "-- The 24,000 rows fill a slice for each of the two workers.\nSET exec.workers = 2;\nSET planner.slice_target = 12000;\nSELECT count(*) FROM shop_orders",
    apply: |_, _| NO_MATCH,
};

pub(super) fn set_fragment_widths(root: &Plan, options: &SearchOptions, _: &mut Ids) -> Option<Firing> {
    let (mut plan, mut matched, mut changes) = (root.clone(), None, Vec::new());
    for (major, fragment) in root.fragments().iter().enumerate() {
        let (width, why) = width_of(fragment, options);
        let Some((node, _)) = fragment.exchange.filter(|_| width < fragment.width) else { continue };
        let node = (*plan.path_to(node.id())?.last()?).clone();
        let narrowed = Exchange { senders: width as u32, ..node.as_exchange()?.clone() };
        plan = replace(&plan, &node, node.remade(narrowed, node.method().clone()))?;
        matched.get_or_insert(node);
        changes.push(format!("fragment {major:02} gets {width} ({why})"));
    }
    let reason = format!(
        "Any number of copies of a fragment give the same rows together. With {} rows to a slice, {}.",
        options.parallel.slice_target,
        comma_separated(changes)
    );
    Some(Firing { matched: matched?, plan, reason })
}

/// Drill's rule, and what decided.
fn width_of(fragment: &Fragment, options: &SearchOptions) -> (usize, String) {
    let operators = fragment.operators();
    let rows_of = |node: &&Plan| match node.as_scan() {
        Some(scan) => options.profile.table_rows(&scan.table),
        None => node.planned_rows().unwrap_or(0.0),
    };
    let rows = operators.iter().map(rows_of).fold(0.0, f64::max);
    let slices = (rows / options.parallel.slice_target.max(1) as f64).ceil().max(1.0) as usize;
    let groups =
        operators.iter().filter_map(|node| node.as_scan()).map(|scan| options.parallel.parts_of(scan));
    match groups.max().filter(|groups| *groups < slices) {
        Some(groups) => (groups.max(1), format!("it reads {groups} row groups")),
        None => (slices, format!("its largest operator has {} rows", figure(rows))),
    }
}

pub(super) const REMOVE_NEEDLESS_EXCHANGE: Rule = Rule {
    name: "remove_needless_exchange",
    title: "Remove a needless exchange",
    family: Family::Physical,
    summary: "Removes an exchange that has one sender and one receiver.",
    conditions: &["the fragments on both sides of it have a width of 1"],
    gain: "Two fragments become one, and no row is moved.",
    example: "SET planner.profile = 'drill';\nSET exec.workers = 2;\nSELECT N_NAME, R_NAME FROM drill.nation JOIN drill.region ON N_REGIONKEY = R_REGIONKEY",
    counter_example: "-- Two minor fragments share the work, so their rows must be brought together.\nSET exec.workers = 2;\nSET planner.slice_target = 1000;\nSELECT count(*) FROM shop_orders",
    apply: |_, _| NO_MATCH,
};

pub(super) fn remove_needless_exchange(root: &Plan, _: &SearchOptions, _: &mut Ids) -> Option<Firing> {
    let fragments = root.fragments();
    let (fragment, node) = fragments.iter().find_map(|fragment| {
        let (node, receiver) = fragment.exchange?;
        (fragment.width == 1 && fragments[receiver].width == 1).then_some((fragment, node))
    })?;
    let reason = format!(
        "The {} has one sender and one receiver, so all rows are already where it would put them.",
        node.describe().title()
    );
    Some(Firing { matched: node.clone(), plan: replace(root, node, fragment.top.clone())?, reason })
}
