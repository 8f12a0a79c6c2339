//! The rows that leave one operator.

use planlab_plan::{Column, Error, Exchange, Ids, NodeId, Op, Plan, Result, Routing};
use planlab_protocol::Situation;

use crate::Traced;
use crate::probe::{probe, supplies};
use crate::run::{Allowance, Ran};
use crate::task::Monitor;

impl Traced {
    /// An operator inside a subquery gives its rows for each outer row, after the outer columns that it reads.
    pub(crate) async fn run_node(&self, situation: &Situation, node: u32, monitor: &Monitor) -> Result<Ran> {
        let mut board = self.board(situation)?;
        if *situation != self.logical(situation) {
            board.ids = self.searched()?.ids().clone();
        }
        let path = board.plan.path_to(NodeId(node));
        let path = path.ok_or_else(|| Error::runtime(format!("the plan has no operator {node}")))?;
        let (root, part) = (path[0], path[path.len() - 1]);
        let whole = if path.len() == 1 {
            root.clone()
        } else {
            let (suppliers, mut columns) = suppliers_of(&path);
            columns.extend(part.props().columns.iter().cloned());
            let part = gathered(&path, &mut board.ids);
            probe(root, &suppliers, part, &columns, &[], &mut board.ids)?
        };
        self.runner.aside().run(&whole, Allowance::Step, "Running the operator", monitor).await
    }
}

/// The end of a path, with the rows of all minor fragments that run it.
fn gathered(path: &[&Plan], ids: &mut Ids) -> Plan {
    let (input, above) = (path[path.len() - 1].clone(), &path[..path.len() - 1]);
    match above.iter().rev().find_map(|node| node.as_exchange()) {
        Some(own) if own.senders > 1 && !input.is_broadcast() => {
            let first_phase = own.first_phase.filter(|_| own.input.is(&input));
            ids.node(Exchange { input, routing: Routing::Union, senders: own.senders, first_phase }, None)
        }
        _ => input,
    }
}

/// The operators above the end of a path that it cannot run without, and the outer columns that it reads itself.
fn suppliers_of<'a>(path: &[&'a Plan]) -> (Vec<&'a Plan>, Vec<Column>) {
    let part = path[path.len() - 1];
    let (mut suppliers, mut parameters, mut readers) = (Vec::new(), Vec::new(), vec![part]);
    for pair in path.windows(2).rev().filter(|pair| supplies(pair[0].op(), pair[0].position_of(pair[1]))) {
        let (supplier, source) = (pair[0], pair[0].op().inputs()[0]);
        let is_read_by = |reader: &&Plan| match supplier.op() {
            Op::With(planlab_plan::With { id, .. }) | Op::Recursive(planlab_plan::Recursive { id, .. }) => {
                reader.nodes().any(|node| matches!(node.op(), Op::WithRef(reference) if reference.id == *id))
            }
            _ => reader.props().outer.intersects(&source.props().column_set),
        };
        if readers.iter().any(is_read_by) {
            parameters.splice(..0, source.props().columns_in(&part.props().outer).cloned());
            suppliers.insert(0, supplier);
            readers.push(if matches!(supplier.op(), Op::With(_)) { source } else { supplier });
        }
    }
    (suppliers, parameters)
}
