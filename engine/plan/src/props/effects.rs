//! What running a subtree involves besides its rows: outer columns, chance, errors and open choices.

use super::{HasProps, Props};
use crate::{Aggregate, ColumnSet, Contents, GroupingSets, JoinKind, Op, Risk, Side, Value};

impl Props {
    /// Works out what the subtree reads from outside, and whether it is volatile or can fail.
    pub(super) fn add_effects<C: HasProps>(&mut self, op: &Op<C>) {
        let exprs = op.exprs();
        self.outer = op.reads();
        self.contents = Contents::of_all(exprs.iter().copied());
        self.volatile = exprs.iter().any(|expr| expr.is_volatile());
        self.can_fail = exprs.iter().any(|expr| expr.risk() == Risk::BadValue) || fails_by_itself(op);
        self.arbitrary = makes_a_choice(op);
        let mut own = if matches!(op, Op::Scan(_)) { self.column_set.clone() } else { ColumnSet::new() };
        for input in op.inputs() {
            let input = input.props();
            own.insert_all(&input.column_set);
            self.outer.insert_all(&input.outer);
            self.volatile |= input.volatile;
            self.can_fail |= input.can_fail;
            self.arbitrary |= input.arbitrary;
        }
        self.outer = self.outer.difference(&own);
    }
}

fn fails_by_itself<C: HasProps>(op: &Op<C>) -> bool {
    match op {
        Op::Window(window) => window.calls.iter().any(|(_, call)| call.can_fail()),
        Op::Series(series) => match series.step.as_literal() {
            Some(Value::Interval(step)) => step.nominal_micros() == 0,
            Some(step) => *step == Value::Integer(0),
            None => true,
        },
        // It may not end.
        Op::Recursive(_) => true,
        _ => op
            .any_join()
            .is_some_and(|join| join.kind == JoinKind::Single && !join.matches_at_most_one(Side::Right)),
    }
}

fn makes_a_choice<C: HasProps>(op: &Op<C>) -> bool {
    match op {
        Op::Limit(limit) => {
            !limit.input.props().is_unique_on(&limit.order.iter().map(|key| &key.column).collect())
        }
        Op::Window(window) => {
            let place = window.partition.iter().chain(window.order.iter().map(|key| &key.column)).collect();
            window.calls.iter().any(|(_, call)| call.tells_peers_apart())
                && !window.input.props().is_unique_on(&place)
        }
        Op::Aggregate(Aggregate { calls, .. }) | Op::GroupingSets(GroupingSets { calls, .. }) => {
            calls.iter().any(|(_, call)| call.is_arbitrary())
        }
        _ => false,
    }
}
