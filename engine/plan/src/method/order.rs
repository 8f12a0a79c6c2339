//! The orders that methods need and deliver.

use std::fmt;

use smallvec::SmallVec;

use crate::{
    Column, ColumnSet, Comparison, Conjunct, Exchange, Expr, ExprKind, HasProps, Join, JoinKey, JoinKind,
    Method, NamedExpr, Op, OrderedExpr, Plan, Props, Risk, Routing, Side, SortKey,
};

/// Whether an operator's rows come in some order.
#[derive(Clone, Debug, PartialEq)]
pub enum Delivery {
    /// Yes, once its inputs have the orders that [`Op::needed_order`] names.
    Certain,
    /// If the input with this number has this order too.
    IfInput(usize, Vec<OrderedExpr>),
    Never,
}

impl OrderedExpr {
    /// With NULLs last, as in an index.
    pub fn ascending(expr: Expr) -> OrderedExpr {
        OrderedExpr { expr, descending: false, nulls_first: false }
    }

    /// The keys of a Limit or an Output.
    pub fn of_keys(keys: &[SortKey]) -> Vec<OrderedExpr> {
        let ordered = |SortKey { column, descending, nulls_first }: &SortKey| OrderedExpr {
            expr: Expr::column(column),
            descending: *descending,
            nulls_first: *nulls_first,
        };
        keys.iter().map(ordered).collect()
    }

    fn with_expr(&self, expr: Expr) -> OrderedExpr {
        OrderedExpr { expr, ..*self }
    }
}

impl fmt::Display for OrderedExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.expr, crate::text::direction(self.descending, self.nulls_first))
    }
}

impl Props {
    /// Whether these rows, if they are in the order `given`, are in the order `wanted` too.
    pub fn order_implies(&self, given: &[OrderedExpr], wanted: &[OrderedExpr]) -> bool {
        if wanted.is_empty() {
            return true;
        }
        let (given, wanted) = (self.deciding_keys(given), self.deciding_keys(wanted));
        let agree = |(a, b): (&&OrderedExpr, &&OrderedExpr)| {
            self.tie_together(&a.expr, &b.expr)
                && a.descending == b.descending
                && (a.nulls_first == b.nulls_first || a.expr.is_never_null(&self.not_null))
        };
        given.len() >= wanted.len() && given.iter().zip(&wanted).all(agree)
    }

    /// Leaves out the keys that can break no tie: constants, repeats, and those after a unique key.
    fn deciding_keys<'a>(&self, order: &'a [OrderedExpr]) -> SmallVec<[&'a OrderedExpr; 4]> {
        let (mut deciding, mut columns) = (SmallVec::<[&OrderedExpr; 4]>::new(), ColumnSet::new());
        for key in order {
            if self.is_unique_on(&columns) {
                break;
            }
            if !key.expr.is_constant()
                && !deciding.iter().any(|earlier| self.tie_together(&earlier.expr, &key.expr))
            {
                columns.extend(key.expr.unwidened().as_column());
                deciding.push(key);
            }
        }
        deciding
    }

    fn tie_together(&self, a: &Expr, b: &Expr) -> bool {
        let (a, b) = (a.unwidened(), b.unwidened());
        let are_equal = |(a, b)| self.equivalences.iter().any(|class| class.contains(a) && class.contains(b));
        a == b || a.as_column().zip(b.as_column()).is_some_and(are_equal)
    }
}

impl<C: HasProps> Op<C> {
    /// The order that a method needs of the input with this number. A streaming aggregate takes its keys in any
    /// sequence and direction, and this is one of them.
    pub fn needed_order(&self, method: &Method, input: usize) -> Vec<OrderedExpr> {
        match (self, method) {
            (_, Method::MergeJoin { keys }) => JoinKey::order(keys, [Side::Left, Side::Right][input]),
            (Op::Aggregate(aggregate), Method::StreamAggregate) => {
                aggregate.keys.iter().map(|key| OrderedExpr::ascending(key.expr.clone())).collect()
            }
            (Op::Exchange(_), _) | (_, Method::InOrder) => self.own_order(method),
            _ => Vec::new(),
        }
    }

    /// Whether the rows, of which `props` holds, come in the order `wanted` when the operator runs by `method`.
    pub fn delivery(&self, method: &Method, props: &Props, wanted: &[OrderedExpr]) -> Delivery {
        let varies = |key: &OrderedExpr| !is_fixed_by(self.filtering(), &key.expr, props);
        let wanted: SmallVec<[OrderedExpr; 2]> =
            props.deciding_keys(wanted).into_iter().filter(|key| varies(key)).cloned().collect();
        let own: Vec<OrderedExpr> = self.own_order(method).into_iter().filter(varies).collect();
        if props.order_implies(&own, &wanted) {
            return Delivery::Certain;
        }
        // A merge join keeps all of its left input's order, which must begin with its keys.
        let Some(input) = self.ordering_input(method).filter(|_| props.order_implies(&wanted, &own)) else {
            return Delivery::Never;
        };
        let below = wanted.iter().map(|key| Some(key.with_expr(self.in_terms_of(input, &key.expr, props)?)));
        below.collect::<Option<_>>().map_or(Delivery::Never, |order| Delivery::IfInput(input, order))
    }

    /// The order that the method makes, or is sure of by what it needs.
    fn own_order(&self, method: &Method) -> Vec<OrderedExpr> {
        match (self, method) {
            (Op::Scan(scan), Method::IndexScan { path, backward }) => scan.path_order(*path, *backward),
            (Op::Join(join), Method::MergeJoin { keys }) if !join.kind.keeps_unmatched(Side::Right) => {
                JoinKey::order(keys, Side::Left)
            }
            (Op::Sort(sort), _) => sort.order.clone(),
            (Op::Exchange(Exchange { routing: Routing::Merge(order), .. }), _) => order.clone(),
            (Op::Limit(limit), _) => OrderedExpr::of_keys(&limit.order),
            (Op::Output(output), _) => OrderedExpr::of_keys(&output.order),
            _ => Vec::new(),
        }
    }

    /// The number of the input whose order the method keeps.
    fn ordering_input(&self, method: &Method) -> Option<usize> {
        match (self, method) {
            (Op::Filter(_) | Op::Project(_), _) | (_, Method::StreamAggregate) => Some(0),
            (Op::Limit(_) | Op::Output(_), _) => self.own_order(method).is_empty().then_some(0),
            (Op::With(_), _) => Some(1),
            (Op::Join(join), Method::HashJoin | Method::NestedLoop) => {
                ordering_side(join, join.build).map(|side| usize::from(side == Side::Right))
            }
            (Op::Join(join), Method::MergeJoin { .. } | Method::IndexJoin { .. }) => {
                ordering_side(join, Side::Right).map(|_| 0)
            }
            (Op::DependentJoin(dependent), _) => (!dependent.join.kind.pads(Side::Right)).then_some(0),
            _ => None,
        }
    }

    /// An expression of one input that orders the operator's rows as `expr` does.
    fn in_terms_of(&self, input: usize, expr: &Expr, props: &Props) -> Option<Expr> {
        if let Some(items) = self.items() {
            let item = |column: &Column| items.iter().find(|item| item.column == *column);
            let is_made_of_items = props.columns_in(expr.columns()).all(|column| item(column).is_some());
            let below = expr.substitute(|column| item(column).map(|item| item.expr.clone()));
            return (is_made_of_items && !below.is_volatile()).then_some(below);
        }
        let below = self.inputs()[input].props();
        if expr.columns().intersection(&props.column_set).is_subset(&below.column_set) {
            // Below, it would be computed for rows that the operator keeps from it.
            return (expr.risk() == Risk::Never).then(|| expr.clone());
        }
        let equal = props.with_equals(&[expr.unwidened().as_column()?].into_iter().collect());
        below.columns_in(&equal).next().map(Expr::column)
    }

    fn items(&self) -> Option<&[NamedExpr]> {
        match self {
            Op::Project(project) => Some(&project.items),
            Op::Aggregate(aggregate) => Some(&aggregate.keys),
            _ => None,
        }
    }

    /// Conditions that are true of every row.
    fn filtering(&self) -> &[Conjunct] {
        if self.any_join().is_some() { &[] } else { self.conjuncts() }
    }
}

/// A join that only judges its left rows emits them in their order, held or not. Otherwise the streamed side's
/// order lasts, unless held rows without a match follow at the end.
fn ordering_side<C>(join: &Join<C>, held: Side) -> Option<Side> {
    match join.kind {
        JoinKind::Semi | JoinKind::Anti | JoinKind::Mark { .. } => Some(Side::Left),
        _ => (!join.kind.keeps_unmatched(held)).then(|| held.other()),
    }
}

/// Whether one of the conditions leaves `key` a single value.
fn is_fixed_by(conditions: &[Conjunct], key: &Expr, props: &Props) -> bool {
    let fixes = |own: &Expr, value: &Expr| {
        own.unwidened() == key.unwidened()
            && !value.is_volatile()
            && !value.columns().intersects(&props.column_set)
    };
    conditions.iter().flat_map(|conjunct| conjunct.expr.and_terms()).any(|term| {
        match (term.kind(), term.args()) {
            (ExprKind::Compare(Comparison::Equal | Comparison::NotDistinct), [a, b]) => {
                fixes(a, b) || fixes(b, a)
            }
            (ExprKind::IsNull, [own]) => own == key,
            _ => false,
        }
    })
}

impl Plan {
    /// Whether its rows certainly come in this order.
    pub fn delivers(&self, wanted: &[OrderedExpr]) -> bool {
        let (mut node, mut wanted, mut passed) = (self, wanted.to_vec(), Vec::new());
        loop {
            match node.op().delivery(node.method(), node.props(), &wanted) {
                Delivery::Certain => return true,
                Delivery::Never => break,
                Delivery::IfInput(input, order) => {
                    passed.push((node, wanted));
                    (node, wanted) = (node.op().inputs()[input], order);
                }
            }
        }
        // An operator on the way may make another order do: by dropping NULLs, or by making two columns equal.
        passed.iter().any(|(node, wanted)| node.props().order_implies(&node.order(), wanted))
    }

    /// The order that its rows certainly come in, as far as its own columns can say it.
    pub fn order(&self) -> Vec<OrderedExpr> {
        let (op, props) = (self.op(), self.props());
        let own = op.own_order(self.method());
        let Some(input) = op.ordering_input(self.method()).filter(|_| own.is_empty()) else { return own };
        let input = op.inputs()[input];
        let Some(items) = op.items() else { return input.order() };
        let above = |key: &OrderedExpr| {
            let item = items.iter().find(|item| input.props().tie_together(&item.expr, &key.expr));
            let is_kept = key.expr.columns().is_subset(&props.column_set);
            item.map(|item| key.with_expr(Expr::column(&item.column)))
                .or_else(|| is_kept.then(|| key.clone()))
        };
        input.order().iter().map_while(above).collect()
    }

    /// Whether rows that agree on all of `keys` certainly come together.
    pub fn is_grouped_by(&self, keys: &[Expr]) -> bool {
        let (mut order, mut rest) = (Vec::new(), keys.to_vec());
        while !rest.is_empty() {
            let mut extends = |expr: &Expr| {
                [(false, false), (true, true), (false, true), (true, false)].into_iter().any(
                    |(descending, nulls_first)| {
                        order.push(OrderedExpr { expr: expr.clone(), descending, nulls_first });
                        self.delivers(&order) || order.pop().is_none()
                    },
                )
            };
            let Some(next) = rest.iter().position(&mut extends) else { return false };
            rest.remove(next);
        }
        true
    }
}
