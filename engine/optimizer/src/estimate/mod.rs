//! Row estimates, each with its working. They steer choices and never justify a rewrite.

mod block;
mod class;
mod columns;
mod composite;
mod computed;
mod counts;
mod dependence;
mod distribution;
mod domain;
mod groups;
mod joins;
mod memory;
mod operators;
mod partners;
mod range;
mod sample;
mod scope;
mod selectivity;
mod signature;
mod textbook;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use block::Block;
pub use counts::{CountedRun, TrueCounts};
use domain::Domain;
use memory::Memory;
use planlab_plan::{ColumnId, Conjunct, Expr, Join, JoinKind, Op, Plan, WithId};
use signature::Signatures;

use crate::Profile;
use crate::formula::{Formula, Sheet, Term};

/// The formulas of a profile that estimates as another system does.
pub trait RowModel {
    /// A node's rows, given those of its inputs, with any lines that lead to them. They are taken as they are:
    /// nothing is rounded or bounded afterwards. None leaves the node to the textbook's formulas.
    fn rows(&self, plan: &Plan, inputs: &[f64], sheet: &mut Sheet) -> Option<Term>;

    /// The share of a table's rows that these conditions keep.
    fn share(&self, conditions: &[&Expr]) -> f64;
}

/// Remembers what it has worked out, so one serves a whole query. Ask it about a root before its subtrees.
#[derive(Default)]
pub struct Estimator {
    profile: Profile,
    counts: Option<Rc<TrueCounts>>,
    /// Whether to pass over the figures that a search left in the nodes.
    ignores_plans: bool,
    /// By [`address`].
    known: HashMap<usize, Rc<Estimate>>,
    definitions: HashMap<WithId, (Plan, f64)>,
    memory: Rc<Memory>,
    signatures: Signatures,
}

struct Estimate {
    /// Keeps its address from being used again.
    _plan: Plan,
    rows: f64,
    /// What the operators above go by. A join's rows are not rounded up to 1 here, or the order of joins would matter.
    unrounded: f64,
    /// The factor by which counted joins within it have corrected it.
    correction: f64,
    block: OnceCell<Rc<Block>>,
    /// Those that it decides, as far as they were asked for.
    columns: RefCell<Vec<(ColumnId, Rc<Domain>)>>,
}

impl Estimator {
    pub fn new(profile: Profile) -> Estimator {
        Estimator { profile, ..Estimator::default() }
    }

    pub fn with_counts(self, counts: Option<Rc<TrueCounts>>) -> Estimator {
        Estimator { counts, ..self }
    }

    /// One that estimates in the same way, for other plans of the same query. It knows no node yet.
    pub fn fresh(&self) -> Estimator {
        Estimator { counts: self.counts.clone(), memory: self.memory.clone(), ..Estimator::new(self.profile) }
    }

    /// One of the same profile, for a plan whose ids are from another source.
    pub fn unrelated(&self) -> Estimator {
        Estimator::new(self.profile)
    }

    /// The rows that one run of the subtree produces, whatever its methods.
    pub fn rows(&mut self, plan: &Plan) -> f64 {
        self.estimate(plan).rows
    }

    /// The working of the node's estimate. The last line is its rows.
    pub fn explain(&mut self, plan: &Plan) -> Vec<Formula> {
        self.estimate(plan);
        let mut sheet = Sheet::written();
        self.work_out(plan, &mut sheet);
        let mut lines: Vec<Formula> = Vec::new();
        for line in sheet.into_lines() {
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines
    }

    /// Whether its rows were counted in an earlier run.
    pub fn is_counted(&mut self, plan: &Plan) -> bool {
        self.counts.as_ref().is_some_and(|counts| counts.rows(&self.signatures.of(plan)).is_some())
    }

    /// The share of the rows of a Scan's table that `conditions` keep, whatever the scan's own filter.
    pub fn scan_share(&mut self, plan: &Plan, conditions: &[&Expr]) -> f64 {
        match (self.profile.row_model(), plan.op()) {
            (Some(model), _) => model.share(conditions),
            (None, Op::Scan(scan)) => {
                let scope = self.table_scope(plan, scan, conditions);
                self.share(conditions, &scope, &mut Sheet::silent()).value
            }
            _ => 1.0,
        }
    }

    /// The sum of the rows that all operators produce, over all their runs.
    pub fn work(&mut self, plan: &Plan) -> f64 {
        let own = self.rows(plan);
        let below = match plan.op() {
            Op::DependentJoin(dependent) => {
                let Join { left, right, .. } = &dependent.join;
                self.work(left) + self.rows(left) * self.work(right)
            }
            op => op.inputs().into_iter().map(|input| self.work(input)).sum(),
        };
        (own + below).min(f64::MAX)
    }

    /// The rows of an inner join that has not been built.
    pub(crate) fn pair_count(&mut self, left: &Plan, right: &Plan, conditions: &[&Expr]) -> f64 {
        let share = Term::from(self.pair_share(left, right, conditions));
        (share * self.estimate(left).unrounded * self.estimate(right).unrounded).value
    }

    /// The share of all pairs of rows that meet the conditions.
    pub(crate) fn pair_share(&mut self, left: &Plan, right: &Plan, conditions: &[&Expr]) -> f64 {
        self.combine(&[left, right], conditions, &mut Sheet::silent()).0.value
    }

    /// How many values the rows of `plan` have for the key.
    pub(crate) fn distinct_values(&mut self, plan: &Plan, key: &Expr) -> f64 {
        self.groups(plan, &[key], &mut Sheet::silent()).value
    }

    pub(crate) fn profile(&self) -> Profile {
        self.profile
    }

    fn is_textbook(&self) -> bool {
        self.profile != Profile::Default
    }

    fn estimate(&mut self, plan: &Plan) -> Rc<Estimate> {
        if let Some(known) = self.known.get(&address(plan)) {
            return known.clone();
        }
        if self.counts.is_some() {
            self.signatures.of(plan);
        }
        // The inputs come first, so that the frames that pile up on the stack are these small ones.
        for (index, input) in plan.op().inputs().into_iter().enumerate() {
            self.estimate(input);
            match plan.op() {
                Op::With(with) if index == 0 => self.define(with.id, input),
                Op::Recursive(recursive) if index == 0 => self.define(recursive.id, input),
                _ => {}
            }
        }
        let estimate = self.work_out(plan, &mut Sheet::silent());
        self.known.insert(address(plan), estimate.clone());
        estimate
    }

    /// A rewrite may have changed the query's rows, and with them all that reads it.
    fn define(&mut self, id: WithId, definition: &Plan) {
        let rows = self.rows(definition);
        if self
            .definitions
            .insert(id, (definition.clone(), rows))
            .is_some_and(|(_, earlier)| differs(earlier, rows))
        {
            self.known.clear();
        }
    }

    #[inline(never)]
    fn work_out(&mut self, plan: &Plan, sheet: &mut Sheet) -> Rc<Estimate> {
        let (mut rows, block) = match self.modelled(plan, sheet) {
            Some(rows) => (rows, self.derive(plan, &mut Sheet::silent()).1),
            None => self.derive(plan, sheet),
        };
        let is_join = block.as_ref().is_some_and(|block| block.is_join);
        let mut correction = 1.0;
        if let Some(counts) = self.counts.clone().filter(|_| is_join && self.profile.row_model().is_none()) {
            correction = counts.error(&self.signatures.of(plan));
            let below: f64 =
                carried_on(plan).into_iter().map(|input| self.estimate(input).correction).product();
            if differs(correction, below) {
                rows = rows * sheet.term("how far off the counted joins within it were", correction / below);
            }
        }
        let mut unrounded = rows.value;
        if self.profile == Profile::Default && rows.value < 1.0 && plan.props().max_rows != Some(0) {
            rows = rows.max(1.0);
            // A subquery that finds no row for most outer rows must not count as finding one.
            if !is_join && plan.props().outer.is_empty() {
                unrounded = 1.0;
            }
        }
        let counted = self.counts.as_ref().and_then(|counts| counts.rows(&self.signatures.of(plan)));
        let planned =
            plan.planned_rows().filter(|planned| !self.ignores_plans && differs(*planned, rows.value));
        let counted = counted.filter(|counted| {
            plan.planned_rows().is_none_or(|planned| self.ignores_plans || planned == *counted)
        });
        let overruled = counted
            .map(|rows| ("counted in a run", rows))
            .or(planned.map(|rows| ("the estimate of its group in the search", rows)));
        if let Some((why, figure)) = overruled {
            if counted.is_none() || !is_join || self.profile.row_model().is_some() {
                unrounded = figure;
            }
            if differs(figure, rows.value) {
                sheet.line("rows by the formula", rows);
            }
            rows = sheet.term(why, figure);
        }
        Rc::new(Estimate {
            _plan: plan.clone(),
            rows: sheet.line("rows", rows).value,
            unrounded,
            correction,
            block: block.map_or_else(OnceCell::new, |block| Rc::new(block).into()),
            columns: RefCell::default(),
        })
    }

    fn modelled(&mut self, plan: &Plan, sheet: &mut Sheet) -> Option<Term> {
        let model = self.profile.row_model()?;
        let inputs: Vec<f64> = plan.op().inputs().into_iter().map(|input| self.rows(input)).collect();
        model.rows(plan, &inputs, sheet)
    }

    fn block(&mut self, plan: &Plan) -> Rc<Block> {
        let estimate = self.estimate(plan);
        if let Some(block) = estimate.block.get() {
            return block.clone();
        }
        let block = Rc::new(self.lone_block(plan));
        estimate.block.get_or_init(|| block).clone()
    }

    /// An input's rows, for a formula.
    fn input(&mut self, name: &str, input: &Plan, sheet: &Sheet) -> Term {
        let estimate = self.estimate(input);
        let note = if estimate.unrounded < estimate.rows.min(1.0) { " before rounding" } else { "" };
        sheet.term(format_args!("{name}{note}"), estimate.unrounded)
    }
}

/// The inputs whose blocks are part of the node's.
fn carried_on(plan: &Plan) -> Vec<&Plan> {
    match plan.op().any_join().map(|join| (&join.kind, join)) {
        Some((JoinKind::Inner, join)) => vec![&join.left, &join.right],
        Some((JoinKind::Right, join)) => vec![&join.right],
        Some((_, join)) => vec![&join.left],
        None => plan.op().inputs().pop().into_iter().collect(),
    }
}

/// The same for the very same subtree, and for no other while that one lives.
fn address(plan: &Plan) -> usize {
    std::ptr::from_ref(plan.op()) as usize
}

/// By more than the order of some multiplications explains.
fn differs(a: f64, b: f64) -> bool {
    (a - b).abs() > 1e-9 * a.max(b)
}

fn terms_of(condition: &Expr) -> Vec<&Expr> {
    condition.and_terms().iter().collect()
}

fn conditions_of(conjuncts: &[Conjunct]) -> Vec<&Expr> {
    conjuncts.iter().flat_map(|conjunct| conjunct.expr.and_terms()).collect()
}

fn product(factors: Vec<Term>) -> Term {
    factors.into_iter().reduce(|all, factor| all * factor).unwrap_or(1.0.into())
}

fn sum(terms: Vec<Term>) -> Term {
    terms.into_iter().reduce(|all, term| all + term).unwrap_or(0.0.into())
}
