//! From the reports of all minor fragments to one count for each operator.

use std::collections::{BTreeMap, HashMap};

use planlab_plan::Plan;
use planlab_protocol::{Fate, FragmentState, MinorReport, NodeRows, Tally};

/// For every node of the plan.
pub fn node_rows(plan: &Plan, reports: &[MinorReport]) -> Vec<NodeRows> {
    let mut nodes: Vec<NodeRows> =
        plan.nodes().map(|node| NodeRows { node: node.id().0, ..NodeRows::default() }).collect();
    let places: HashMap<u32, usize> = (0..).zip(&nodes).map(|(at, own)| (own.node, at)).collect();
    for report in reports {
        for counted in report.run.operators.iter().map(|operator| &operator.counted) {
            places.get(&counted.node).into_iter().for_each(|at| nodes[*at].add(counted));
        }
        for at in report.thinned.iter().filter_map(|node| places.get(node)) {
            (nodes[*at].is_thinned, nodes[*at].is_partial) = (true, true);
        }
    }
    for (major, fragment) in (0..).zip(plan.fragments()) {
        let runs = || reports.iter().map(|report| &report.run).filter(|run| run.major == major);
        let is_whole = runs().filter(|run| run.state == FragmentState::Finished).count() == fragment.width;
        for node in fragment.operators() {
            let node = &mut nodes[places[&node.id().0]];
            node.is_partial |= !is_whole || node.runs == 0;
            if let Some(figures) = node.scan.as_mut().filter(|_| fragment.width > 1) {
                figures.files = files_of(node.node, reports);
            }
        }
        let Some((exchange, _)) = fragment.exchange else { continue };
        let sent = nodes[places[&fragment.top.id().0]].rows;
        let node = &mut nodes[places[&exchange.id().0]];
        node.shipped_bytes = runs().flat_map(|run| &run.sent).map(|traffic| traffic.bytes).sum();
        // The estimate is of the rows, and not of their copies.
        node.rows = node.rows.min(sent);
    }
    nodes
}

/// Several minor fragments may each have had a part of a file.
fn files_of(scan: u32, reports: &[MinorReport]) -> Tally {
    let mut fates: BTreeMap<u32, Fate> = BTreeMap::new();
    for &(_, file, fate) in reports.iter().flat_map(|report| &report.files).filter(|(own, ..)| *own == scan) {
        let known = fates.entry(file).or_insert(fate);
        *known = Fate::foremost([*known, fate].into_iter()).unwrap_or(fate);
    }
    let mut tally = Tally::default();
    fates.into_values().for_each(|fate| tally.add(fate, 1));
    tally
}
