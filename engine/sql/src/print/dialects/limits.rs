//! The shapes of plans that an engine refuses, or runs in another way.

use planlab_plan::{
    Bound, ColumnSet, Comparison, Exclusion, Expr, FrameUnit, Join, JoinKind, Op, Plan, Recursive, Risk,
    Side, SortKey, Type, Value, Window,
};

use super::{Dialect, Target};

impl Target {
    pub(in crate::print) fn check_plan(&self, plan: &Plan) {
        if self.dialect != Dialect::Portable {
            plan.nodes().for_each(|node| self.check_operator(node));
        }
    }

    fn check_operator(&self, node: &Plan) {
        let (op, is_spark) = (node.op(), self.is_spark());
        if op.conjuncts().iter().any(|conjunct| conjunct.expr.risk() == Risk::BadValue) {
            self.may_differ(
                "A condition that can fail",
                "it may be tested on rows that another condition drops here",
            );
        }
        match op {
            Op::Output(output) => {
                for named in &output.columns {
                    self.check_type(named.column.ty());
                    self.check_result_name(&named.name);
                }
                self.check_order(&output.order);
            }
            Op::Limit(limit) => self.check_order(&limit.order),
            Op::Window(window) if is_spark => self.check_spark_window(window),
            Op::Recursive(recursive) => self.check_recursion(node, recursive),
            Op::GroupingSets(grouping) if is_spark && grouping.sets.iter().any(Vec::is_empty) => {
                self.may_differ(
                    "A grand total among grouping sets",
                    "over no rows, Spark gives no row for it",
                );
            }
            Op::Join(join) if self.dialect == Dialect::Postgres && is_full_without_equality(join) => {
                self.lacks("A full join without an equality", "PostgreSQL cannot run it");
            }
            Op::DependentJoin(dependent)
                if dependent.guard.is_some() && self.dialect != Dialect::Postgres =>
            {
                let join = &dependent.join;
                if join.right.props().can_fail
                    || (join.kind == JoinKind::Single && !join.matches_at_most_one(Side::Right))
                {
                    self.may_differ(
                        "A subquery under CASE",
                        "it runs for all rows, and may fail on those that CASE keeps from it",
                    );
                }
            }
            _ => {}
        }
        if is_spark {
            self.check_spark_correlation(node);
            if compared_types(node).into_iter().any(has_map) {
                self.lacks("Grouping or comparing rows with maps", "Spark cannot compare maps");
            }
        }
    }

    fn check_order(&self, order: &[SortKey]) {
        for ty in order.iter().map(|key| key.column.ty()).filter(|ty| self.is_spark() && ty.is_nested()) {
            match has_map(ty) {
                true => self.lacks("Sorting by a map", "Spark cannot compare maps"),
                false => self.may_differ("Sorting by a nested value", "Spark sorts a NULL inside it first"),
            }
        }
    }

    fn check_spark_window(&self, window: &Window<Plan>) {
        self.check_order(&window.order);
        for frame in window.calls.iter().map(|(_, call)| &call.frame) {
            if frame.unit == FrameUnit::Groups || frame.exclude != Exclusion::NoOthers {
                self.lacks("A frame with GROUPS or EXCLUDE", "Spark has neither");
            }
            let has_time = |bound: &Bound| match bound {
                Bound::Preceding(distance) | Bound::Following(distance) => {
                    matches!(distance.as_literal(), Some(Value::Interval(length)) if length.micros != 0)
                }
                _ => false,
            };
            let is_by_date = window.order.iter().any(|key| key.column.ty() == Type::Date);
            if is_by_date && (has_time(&frame.start) || has_time(&frame.end)) {
                self.lacks("A frame of hours over dates", "Spark takes only whole days there");
            }
        }
    }

    fn check_recursion(&self, node: &Plan, recursive: &Recursive<Plan>) {
        if self.is_spark() && !recursive.all {
            self.lacks("Recursion with UNION", "Spark has only UNION ALL there");
        }
        let is_round = |node: &&Plan| matches!(node.op(), Op::WithRef(read) if read.id == recursive.id);
        let rounds: Vec<&Plan> = node.nodes().filter(is_round).collect();
        let is_plain = |pair: &[&Plan]| match (pair[0].op(), pair[0].op().any_join()) {
            (_, Some(join)) if join.left.is(pair[1]) => {
                !matches!(join.kind, JoinKind::Right | JoinKind::Full)
            }
            (_, Some(join)) => matches!(join.kind, JoinKind::Inner | JoinKind::Right),
            (Op::Aggregate(aggregate), _) => aggregate.calls.is_empty() && !self.is_spark(),
            (op, _) => !matches!(op, Op::GroupingSets(_) | Op::SetOperation(_)),
        };
        let is_read_plainly =
            |round: &&Plan| node.path_to(round.id()).unwrap_or_default().windows(2).all(is_plain);
        if self.is_foreign() && (rounds.len() > 1 || !rounds.iter().all(is_read_plainly)) {
            let why =
                "the last round can be read only once, and not in a subquery, an aggregate or a padded side";
            self.lacks("This recursion", why);
        }
    }

    /// Spark turns each subquery into a join, and refuses those for which it has no way.
    fn check_spark_correlation(&self, node: &Plan) {
        let (op, outer) = (node.op(), &node.props().outer);
        let is_correlated = |input: &Plan| !input.props().outer.is_empty();
        let reads_outer = |expr: &&Expr| expr.columns().intersects(outer);
        let place = match (op, op.any_join()) {
            _ if outer.is_empty() => return,
            (_, Some(join)) => match join.kind {
                JoinKind::Inner if !join.right.props().outer.intersects(&join.left.props().column_set) => {
                    return;
                }
                JoinKind::Left | JoinKind::Right | JoinKind::Full if matches!(op, Op::Join(_)) => {
                    let pads_left = join.kind != JoinKind::Left && is_correlated(&join.left);
                    let pads_right = join.kind != JoinKind::Right && is_correlated(&join.right);
                    (pads_left || pads_right).then_some("on the padded side of a join")
                }
                _ => (join.right.props().outer.intersects(outer) || op.exprs().iter().any(reads_outer))
                    .then_some("two subqueries down"),
            },
            (Op::Window(_), _) => op.reads().intersects(outer).then_some("in a window"),
            (Op::GroupingSets(_), _) => Some("below grouping sets"),
            (Op::With(_) | Op::Recursive(_), _) => {
                op.inputs().into_iter().take(1).any(is_correlated).then_some("in WITH")
            }
            _ => None,
        };
        if let Some(place) = place {
            self.lacks(
                &format!("An outer query's column {place}"),
                "Spark refuses that, but a later step may not have it",
            );
        }
    }
}

fn is_full_without_equality(join: &Join<Plan>) -> bool {
    let (left, right) = (&join.left.props().column_set, &join.right.props().column_set);
    let is_of =
        |value: &Expr, side: &ColumnSet| !value.columns().is_empty() && value.columns().is_subset(side);
    let is_key = |term: &Expr| {
        matches!(term.as_comparison(), Some((Comparison::Equal, a, b))
            if (is_of(a, left) && is_of(b, right)) || (is_of(a, right) && is_of(b, left)))
    };
    let mut terms = join.on.iter().flat_map(|conjunct| conjunct.expr.and_terms());
    join.kind == JoinKind::Full && !terms.clone().all(Expr::is_constant) && !terms.any(is_key)
}

/// The types by which an operator tells whole rows apart.
fn compared_types(node: &Plan) -> Vec<Type> {
    let columns = match node.op() {
        Op::Union(union) if !union.all => &union.columns,
        Op::SetOperation(set) => &set.columns,
        Op::Window(window) => &window.partition,
        Op::Aggregate(aggregate) if aggregate.calls.is_empty() => &node.props().columns,
        _ => return Vec::new(),
    };
    columns.iter().map(|column| column.ty()).collect()
}

fn has_map(ty: Type) -> bool {
    match (ty.item(), ty.fields()) {
        (Some(item), _) => has_map(item),
        (_, Some(fields)) => fields.iter().any(|field| has_map(field.ty)),
        _ => ty.is_nested(),
    }
}
