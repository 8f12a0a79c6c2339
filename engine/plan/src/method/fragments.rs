//! A plan cut at its exchanges, with Drill's numbers for the parts, and the verifier's checks of them.

use std::collections::VecDeque;

use crate::verify::{Checked, require};
use crate::{
    Aggregate, Distribution, Exchange, Expr, FirstPhase, MOST_WORKERS, Op, Plan, Routing, Spread, WithId,
};

/// A major fragment. Its minor fragments are so many copies of it, each with a share of the rows.
#[derive(Clone, Copy)]
pub struct Fragment<'a> {
    /// The root of the plan, or the input of `exchange`.
    pub top: &'a Plan,
    /// Through which it sends its rows, and the number of the fragment that receives them.
    pub exchange: Option<(&'a Plan, usize)>,
    pub width: usize,
}

impl<'a> Fragment<'a> {
    /// Level by level, from right to left. An exchange belongs to the fragment that receives from it.
    pub fn operators(&self) -> Vec<&'a Plan> {
        let (mut operators, mut waiting) = (Vec::new(), VecDeque::from([self.top]));
        while let Some(node) = waiting.pop_front() {
            operators.push(node);
            waiting.extend(node.op().inputs().into_iter().rev().filter(|_| node.as_exchange().is_none()));
        }
        operators
    }
}

impl Plan {
    pub fn as_exchange(&self) -> Option<&Exchange<Plan>> {
        if let Op::Exchange(exchange) = self.op() { Some(exchange) } else { None }
    }

    pub fn has_exchange(&self) -> bool {
        self.nodes().any(|node| node.as_exchange().is_some())
    }

    /// By their numbers: level by level from the root's, which is 0.
    pub fn fragments(&self) -> Vec<Fragment<'_>> {
        let mut fragments = vec![Fragment { top: self, exchange: None, width: 1 }];
        let mut major = 0;
        while let Some(fragment) = fragments.get(major) {
            let mut waiting = vec![fragment.top];
            while let Some(node) = waiting.pop() {
                match node.as_exchange() {
                    Some(Exchange { input, senders, .. }) => fragments.push(Fragment {
                        top: input,
                        exchange: Some((node, major)),
                        width: *senders as usize,
                    }),
                    None => waiting.extend(node.op().inputs().into_iter().rev()),
                }
            }
            major += 1;
        }
        fragments
    }

    /// Whether each minor fragment gets all of its rows.
    pub fn is_broadcast(&self) -> bool {
        match self.op() {
            Op::Project(project) => project.input.is_broadcast(),
            op => matches!(op, Op::Exchange(Exchange { routing: Routing::Broadcast, .. })),
        }
    }

    /// Whether it reads a WITH query that is defined above it.
    pub fn reads_outer_with(&self) -> bool {
        let mut defined: Vec<WithId> = Vec::new();
        self.nodes().any(|node| {
            match node.op() {
                Op::With(with) => defined.push(with.id),
                Op::Recursive(recursive) => defined.push(recursive.id),
                Op::WithRef(reference) => return !defined.contains(&reference.id),
                _ => {}
            }
            false
        })
    }
}

/// Each fragment runs once, needs nothing but its exchanges, and has its rows where its operators need them.
pub(crate) fn check_fragments(root: &Plan) -> Checked {
    if !root.has_exchange() {
        return Ok(());
    }
    for node in root.nodes() {
        let repeated = match node.op() {
            Op::DependentJoin(dependent) => &dependent.join.right,
            Op::Recursive(recursive) => &recursive.step.input,
            _ => continue,
        };
        require(!repeated.has_exchange(), || {
            format!("at {}: an exchange would have to run again and again", node.describe())
        })?;
    }
    for fragment in root.fragments() {
        let Some(exchange) = fragment.exchange.and_then(|(node, _)| node.as_exchange()) else { continue };
        check_sender(exchange).map_err(|fault| format!("below a {}: {fault}", exchange.routing.name()))?;
    }
    Ok(())
}

fn check_sender(Exchange { input, senders, first_phase, routing }: &Exchange<Plan>) -> Checked {
    require((1..=MOST_WORKERS).contains(senders), || format!("there may be 1 to {MOST_WORKERS} senders"))?;
    require(input.props().outer.is_empty() && !input.reads_outer_with(), || {
        "it reads from another fragment".into()
    })?;
    require(routing.keys().iter().all(|key| !key.is_volatile()), || "a key is volatile".into())?;
    let spread = match (first_phase, input.op()) {
        (None, _) => input,
        (Some(FirstPhase::Aggregate), Op::Aggregate(aggregate)) => &aggregate.input,
        (Some(FirstPhase::Limit), Op::Limit(limit)) => &limit.input,
        _ => return Err("it is not the first phase that the exchange names".into()),
    };
    if *senders == 1 { Ok(()) } else { check_spread(spread, &Distribution::Random) }
}

fn check_spread(node: &Plan, wanted: &Distribution) -> Checked {
    let misplaced = || format!("the rows of {} are not {wanted}", node.describe().title());
    match (node.op(), wanted) {
        (Op::Exchange(Exchange { routing: Routing::Hash(_), .. }), Distribution::Random) => Ok(()),
        (Op::Exchange(exchange), _) => {
            require(exchange.routing == Routing::enforcing(wanted, &[]), misplaced)
        }
        (_, Distribution::Broadcast) => require(node.is_broadcast(), misplaced),
        // The rows of a group are together if those are that agree on one of its keys.
        (Op::Aggregate(Aggregate { keys, .. }), Distribution::Random)
            if keys.len() > 1
                && keys.iter().any(|key| {
                    check_spread(node, &Distribution::Hash(vec![Expr::column(&key.column)])).is_ok()
                }) =>
        {
            Ok(())
        }
        (op, _) => {
            let copied = || op.inputs().into_iter().map(Plan::is_broadcast);
            let fits =
                |spread: &Spread| spread.iter().map(|own| *own == Distribution::Broadcast).eq(copied());
            let spread = op.spreads(node.method(), wanted).into_iter().find(fits).ok_or_else(misplaced)?;
            op.inputs().into_iter().zip(&spread).try_for_each(|(input, wanted)| check_spread(input, wanted))
        }
    }
}
