//! What some conditions make certain of each row: equal columns, constants, and other conditions.

use std::cell::Cell;

use planlab_plan::{Column, ColumnSet, Comparison, Expr, ExprKind, Function};

use super::points::{Point, add_tests, points};
use crate::rules::lineage::equal_means_same;

/// How often an OR that is known may be split into its cases.
const MOST_SPLITS: usize = 2;
/// In tests that are looked at, for all proofs from some facts. Planning cannot be canceled.
const BUDGET: usize = 2_000_000;

#[derive(Clone, Default)]
pub(super) struct Facts {
    /// Columns that are equal in every row. The first of each stands for the others.
    classes: Vec<Vec<Column>>,
    /// Canonical.
    conditions: Vec<Expr>,
    /// Canonical.
    not_null: ColumnSet,
    spent: Cell<usize>,
}

impl Facts {
    pub fn new(conditions: &[Expr], not_null: &[Column]) -> Facts {
        let mut facts = Facts::default();
        for (a, b) in conditions.iter().filter_map(equated_columns) {
            let has_one = |class: &mut Vec<Column>| class.contains(a) || class.contains(b);
            let mut class: Vec<Column> = facts.classes.extract_if(.., has_one).flatten().collect();
            class.extend([a.clone(), b.clone()]);
            facts.classes.push(class);
        }
        facts.conditions = conditions.iter().map(|condition| facts.canonical(condition)).collect();
        facts.not_null = not_null.iter().map(|column| facts.leader(column)).collect();
        for condition in &facts.conditions {
            let mut seen = facts.not_null.clone();
            for column in condition.parts().filter_map(Expr::as_column) {
                let is_new = !seen.contains(column);
                seen.insert(column);
                if is_new && condition.rejects_nulls(&ColumnSet::from_iter([column])) {
                    facts.not_null.insert(column);
                }
            }
        }
        let plain = |condition: &Expr| facts.as_equality(condition).unwrap_or_else(|| condition.clone());
        match conditions.iter().any(|condition| facts.as_equality(condition).is_some()) {
            true => Facts::new(&Vec::from_iter(conditions.iter().map(plain)), not_null),
            false => facts,
        }
    }

    /// IS NOT DISTINCT FROM as `=`, where one side is never NULL.
    fn as_equality(&self, condition: &Expr) -> Option<Expr> {
        let (Comparison::NotDistinct, a, b) = condition.as_comparison()? else { return None };
        (self.is_never_null(a) || self.is_never_null(b))
            .then(|| Expr::comparison(Comparison::Equal, a.clone(), b.clone()))
    }

    /// One spelling for all that differ by equal columns or by the order of operands. It is only for comparing.
    pub fn canonical(&self, expr: &Expr) -> Expr {
        let mut args: Vec<Expr> = expr.args().iter().map(|arg| self.canonical(arg)).collect();
        let rank = |arg: &Expr| (arg.as_literal().is_some(), arg.fingerprint());
        let is_backward = matches!(&args[..], [a, b] if rank(a) > rank(b));
        let kind = match expr.kind() {
            ExprKind::Column(column) if self.leader(column) != column => {
                return Expr::column(self.leader(column));
            }
            ExprKind::Cast { implicit: false } => ExprKind::Cast { implicit: true },
            ExprKind::Compare(comparison) if is_backward => {
                args.reverse();
                ExprKind::Compare(comparison.flipped())
            }
            kind => {
                let commutes = matches!(
                    kind,
                    ExprKind::And | ExprKind::Or | ExprKind::Call(Function::Add | Function::Multiply)
                );
                if commutes && is_backward {
                    args.reverse();
                }
                if args == expr.args() {
                    return expr.clone();
                }
                kind.clone()
            }
        };
        Expr::new(kind, args, expr.ty())
    }

    pub fn are_same(&self, a: &Expr, b: &Expr) -> bool {
        a.ty() == b.ty() && (a == b || self.canonical(a) == self.canonical(b))
    }

    /// The constant that the expression is in every row.
    pub fn constant(&self, expr: &Expr) -> Option<&Expr> {
        let term = Some(self.canonical(expr)).filter(|term| equal_means_same(term.ty()))?;
        self.conditions.iter().find_map(|condition| match condition.as_comparison()? {
            (Comparison::Equal, own, value) if *own == term && value.as_literal().is_some() => Some(value),
            _ => None,
        })
    }

    pub fn is_never_null(&self, expr: &Expr) -> bool {
        self.canonical(expr).is_never_null(&self.not_null)
    }

    pub fn imply(&self, condition: &Expr) -> bool {
        self.proves(&Vec::from_iter(&self.conditions), &self.canonical(condition), MOST_SPLITS)
    }

    /// Whether no row can pass the condition too.
    pub fn exclude(&self, condition: &Expr) -> bool {
        let condition = self.canonical(condition);
        let fails = |term: &Expr, point: Point| !point.outcomes(term, &condition).passes;
        self.at_every_point(&Vec::from_iter(&self.conditions), &condition, &fails)
    }

    /// Whether rows that agree on all of `known` agree on `expr`. `keys` are those of the tables, with their columns.
    pub fn determine(&self, known: &[&Expr], keys: &[(&ColumnSet, &[Column])], expr: &Expr) -> bool {
        let mut known: Vec<Expr> = known.iter().map(|own| self.canonical(own)).collect();
        for _ in 0..keys.len() {
            for (key, columns) in keys {
                let mut parts = columns.iter().filter(|column| key.contains(column));
                if parts.all(|column| self.follows(&known, &self.canonical(&Expr::column(column)), true)) {
                    known.extend(columns.iter().map(|column| self.canonical(&Expr::column(column))));
                }
            }
        }
        self.follows(&known, &self.canonical(expr), true)
    }

    fn follows(&self, known: &[Expr], expr: &Expr, is_whole: bool) -> bool {
        (known.contains(expr) && (is_whole || equal_means_same(expr.ty())))
            || self.constant(expr).is_some()
            || (expr.as_column().is_none() && expr.args().iter().all(|arg| self.follows(known, arg, false)))
    }

    fn leader<'a>(&'a self, column: &'a Column) -> &'a Column {
        self.classes.iter().find(|class| class.contains(column)).map_or(column, |class| &class[0])
    }

    fn proves(&self, known: &[&Expr], goal: &Expr, splits: usize) -> bool {
        let is_proved_by_shape = || match (goal.kind(), goal.args()) {
            (ExprKind::And, terms) => terms.iter().all(|term| self.proves(known, term, splits)),
            (ExprKind::Or, terms) => terms.iter().any(|term| self.proves(known, term, 0)),
            (ExprKind::IsNotNull, [value]) => value.is_never_null(&self.not_null),
            (ExprKind::Compare(Comparison::NotDistinct), [a, b]) => {
                a == b || self.proves(known, &Expr::comparison(Comparison::Equal, a.clone(), b.clone()), 0)
            }
            (ExprKind::Compare(Comparison::Equal), [a, b]) if a == b => a.is_never_null(&self.not_null),
            (ExprKind::Compare(Comparison::Equal), [a, b]) => {
                self.constant(a).is_some_and(|value| self.constant(b) == Some(value))
            }
            _ => false,
        };
        let holds_in_each_case = |cases: &&Expr| {
            *cases.kind() == ExprKind::Or
                && cases.columns().intersects(goal.columns())
                && self.affords(cases.args().len() * known.len())
                && cases.args().iter().all(|case| {
                    let others = known.iter().copied().filter(|own| own != cases);
                    self.proves(&others.chain(case.and_terms()).collect::<Vec<_>>(), goal, splits - 1)
                })
        };
        known.contains(&goal)
            || is_proved_by_shape()
            || self.at_every_point(known, goal, &|term, point| point.outcomes(term, goal).must_pass())
            || (splits > 0 && known.iter().any(holds_in_each_case))
    }

    /// Once the budget is spent, only what is known word for word is proved.
    fn affords(&self, work: usize) -> bool {
        let fits = self.spent.get().saturating_add(work) <= BUDGET;
        self.spent.update(|spent| if fits { spent + work } else { BUDGET });
        fits
    }

    /// Whether `goal` tests some term at whose every possible value `holds` is true.
    fn at_every_point(&self, known: &[&Expr], goal: &Expr, holds: &dyn Fn(&Expr, Point) -> bool) -> bool {
        if !self.affords(known.len()) {
            return false;
        }
        let mut tests = Vec::new();
        add_tests(goal, &mut tests);
        let own = tests.len();
        known.iter().for_each(|condition| add_tests(condition, &mut tests));
        if !self.affords(tests.len()) {
            return false;
        }
        let size: usize = tests.iter().map(|(_, constants)| 1 + constants.len() / 8).sum();
        let mut terms =
            (0..own).filter(|at| tests[..*at].iter().all(|(earlier, _)| *earlier != tests[*at].0));
        terms.any(|at| {
            let term = tests[at].0;
            let is_possible = |point: &Point| {
                !(matches!(point, Point::Null) && term.is_never_null(&self.not_null))
                    && known.iter().all(|condition| point.outcomes(term, condition).passes)
            };
            let points = points(term, &tests).filter(|points| self.affords(points.len() * size));
            points
                .is_some_and(|points| points.into_iter().filter(is_possible).all(|point| holds(term, point)))
        })
    }
}

/// The sides of `a = b`, if either can stand for the other.
pub(super) fn equated_columns(condition: &Expr) -> Option<(&Column, &Column)> {
    let (Comparison::Equal, a, b) = condition.as_comparison()? else { return None };
    a.as_column().zip(b.as_column()).filter(|_| equal_means_same(a.ty()) && !a.ty().holds_json())
}
