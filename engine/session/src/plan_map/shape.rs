//! What makes two plans the same on the map, and one plan under the constants of another.

use std::hash::{DefaultHasher, Hash, Hasher};

use planlab_plan::{Arrange, Conjunct, Expr, JoinKind, Method, Op, Plan, Side};
use planlab_protocol::PlanShape;

pub(crate) fn shape(plan: &Plan) -> PlanShape {
    let looked_up = plan.nodes().filter(|node| matches!(node.method(), Method::IndexJoin { .. }));
    let looked_up: Vec<_> = looked_up.filter_map(|join| Some(join.op().any_join()?.right.id())).collect();
    let words = |node: &Plan| if looked_up.contains(&node.id()) { String::new() } else { words(node) };
    let mut operators: Vec<String> = plan.nodes().map(words).collect();
    operators.reverse();
    let hash = |words: &String| {
        let mut hasher = DefaultHasher::new();
        words.hash(&mut hasher);
        hasher.finish()
    };
    // A sum, since a join that is written the other way round may still do the very same.
    PlanShape { key: operators.iter().map(hash).fold(0, u64::wrapping_add), operators }
}

/// An operator and the tables below it, which tell its place in the plan.
fn words(node: &Plan) -> String {
    let description = node.describe();
    let title = description.title();
    match (node.op(), node.method()) {
        (Op::Scan(_), Method::IndexScan { .. }) => {
            format!("{title} {}", description.details.first().map_or("", |path| &path.text))
        }
        (Op::Join(join), method) => {
            let (left, right) = (tables(&join.left), tables(&join.right));
            match method {
                Method::IndexJoin { .. } => format!("{title} from {left} into {right}"),
                Method::MergeJoin { .. } if join.kind == JoinKind::Inner && right < left => {
                    format!("{title} of {right} and {left}")
                }
                Method::MergeJoin { .. } => format!("{title} of {left} and {right}"),
                _ if join.build == Side::Left => format!("{title} of {right}, holding {left}"),
                _ => format!("{title} of {left}, holding {right}"),
            }
        }
        (op, _) if op.inputs().is_empty() || matches!(op, Op::Output(_)) => title,
        _ => format!("{title} of {}", tables(node)),
    }
}

fn tables(plan: &Plan) -> String {
    let aliases = plan.nodes().filter_map(|node| match node.op() {
        Op::Scan(scan) => Some(scan.alias.as_str()),
        Op::WithRef(reference) => Some(reference.alias.as_str()),
        _ => None,
    });
    let mut aliases: Vec<_> = aliases.collect();
    aliases.arrange();
    match aliases[..] {
        [] => "constants".to_owned(),
        [only] => only.to_owned(),
        _ => format!("({})", aliases.join(", ")),
    }
}

/// `plan` with the conditions that `model`, a plan for other constants, has. None if rewriting treated those
/// differently, so that the conditions of the two do not pair up.
pub(super) fn with_constants_of(plan: &Plan, model: &Plan) -> Option<Plan> {
    let (own, wanted) = (conditions_with_constants(plan), conditions_with_constants(model));
    let all_in =
        |some: &[&Conjunct], others: &[&Conjunct]| some.iter().all(|one| partner(one, others).is_some());
    (all_in(&own, &wanted) && all_in(&wanted, &own)).then(|| with_conditions(plan, &wanted))
}

fn conditions_with_constants(plan: &Plan) -> Vec<&Conjunct> {
    let conjuncts = plan.nodes().flat_map(|node| node.op().conjuncts());
    conjuncts.filter(|conjunct| conjunct.expr.parts().any(|part| part.as_literal().is_some())).collect()
}

fn partner<'a>(conjunct: &Conjunct, others: &[&'a Conjunct]) -> Option<&'a Conjunct> {
    others
        .iter()
        .copied()
        .find(|other| other.id == conjunct.id && differ_in_constants_only(&other.expr, &conjunct.expr))
}

fn differ_in_constants_only(a: &Expr, b: &Expr) -> bool {
    let agree = |(a, b): (&Expr, &Expr)| {
        (a.as_literal().is_some() && b.as_literal().is_some())
            || (a.kind() == b.kind() && a.args().len() == b.args().len())
    };
    a.parts().zip(b.parts()).all(agree)
}

/// Without the rows that its search counted on, so that it can be priced by other estimates.
pub(crate) fn without_rows(plan: &Plan) -> Plan {
    with_conditions(plan, &[])
}

fn with_conditions(plan: &Plan, wanted: &[&Conjunct]) -> Plan {
    let mut op = plan.op().clone();
    for input in op.inputs_mut() {
        *input = with_conditions(input, wanted);
    }
    for conjunct in op.conjuncts_mut().into_iter().flatten() {
        if let Some(partner) = partner(conjunct, wanted) {
            conjunct.expr = partner.expr.clone();
        }
    }
    plan.with_op(op)
}
