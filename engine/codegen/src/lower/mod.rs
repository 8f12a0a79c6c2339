//! From a pipeline to the IR, as in Neumann's produce and consume: each stage adds its statements inside the loops that
//! those before it opened, so a row stays in variables from the scan to the sink.

mod arithmetic;
mod compare;
mod dates;
mod groups;
mod inputs;
mod keys;
mod logic;
mod probe;
mod rows;
mod scalar;
mod sift;

use inputs::Input;
use planlab_plan::{Column, Expr, NodeId, Risk};
use scalar::Scalar;
use sift::Walk;

use crate::calc::Action;
use crate::ir::{Builder, Cell, Mutable, Range, Scope, Ty, Val};
use crate::terms::{Aliases, TermId, Terms};
use crate::{
    Calc, Count, Data, Lack, Layout, MOST_ROWS, Operand, Output, Pipeline, Routine, Sink, Slot, Stage, States,
};

/// A longer function would take a browser long to optimize.
const MOST_TERMS: usize = 2500;

type Lowered<T = ()> = Result<T, Lack>;

struct Lowering<'a> {
    code: Builder,
    data: &'a mut dyn Data,
    terms: Terms,
    aliases: Aliases,
    /// The terms that are computed already, and where.
    known: Vec<(TermId, Option<Scope>, Scalar)>,
    inputs: Vec<Input<'a>>,
    /// The columns of mark joins.
    marks: Vec<(Column, Val)>,
    operands: Vec<(Operand, Layout)>,
    slots: Vec<(Slot, Val)>,
    parameters: Vec<(String, String)>,
    walk: Walk,
    counts: Vec<(Count, Val)>,
    /// What has counted the rows that come by here, unless some were dropped or added since.
    counter: Option<Val>,
    /// Whether a row of the morsel may have become several.
    multiplies: bool,
    pairs: Option<Mutable>,
    sieves: usize,
    outputs: Vec<Output>,
    states: States,
}

pub fn generate<'a>(pipeline: &Pipeline<'a>, data: &'a mut dyn Data) -> Result<Routine, Lack> {
    let mut lowering = Lowering::new(pipeline, data);
    let mut goes_on = true;
    for stage in &pipeline.stages {
        match stage {
            _ if !goes_on => {}
            Stage::Calc(calc) => lowering.calc(calc)?,
            Stage::Sieve(sieve) => lowering.sieve(sieve)?,
            Stage::Probe(probe) => goes_on = lowering.probe(probe)?,
        }
    }
    let is_in_step = lowering.is_in_step() && matches!(pipeline.sink, Sink::Rows(..));
    match &pipeline.sink {
        _ if !goes_on => {}
        Sink::Rows(node, columns) => lowering.hand_on(*node, columns)?,
        Sink::Groups(grouping) => lowering.group(grouping)?,
        Sink::Index { node, placing, null_safe } => lowering.index(*node, placing, null_safe)?,
    }
    Ok(lowering.finish(is_in_step))
}

impl<'a> Lowering<'a> {
    fn new(pipeline: &Pipeline<'a>, data: &'a mut dyn Data) -> Lowering<'a> {
        let mut code = Builder::new(pipeline.node);
        let rows = code.slot("rows", Ty::I32, (1, MOST_ROWS as i128));
        Lowering {
            code,
            data,
            terms: Terms::default(),
            aliases: Vec::new(),
            known: Vec::new(),
            inputs: vec![Input::new(pipeline.columns, Val::int(0))],
            marks: Vec::new(),
            operands: Vec::new(),
            slots: vec![(Slot::Rows, rows.clone())],
            parameters: Vec::new(),
            walk: Walk::new(pipeline.node, rows.clone()),
            counts: Vec::new(),
            counter: Some(rows),
            multiplies: false,
            pairs: None,
            sieves: 0,
            outputs: Vec::new(),
            states: States::default(),
        }
    }

    fn calc(&mut self, calc: &Calc) -> Lowered {
        let numbers = self.terms.import(&calc.terms, &self.aliases);
        self.aliases.extend(calc.outputs.iter().map(|(column, term)| (column.clone(), numbers[*term])));
        let mut actions =
            calc.actions.iter().map(|(node, action)| (*node, action.renumbered(&numbers))).peekable();
        while let Some((node, action)) = actions.next() {
            self.code.node = node;
            self.check_size()?;
            match action {
                Action::Test(first) if self.walk.is_sifting() && !self.can_fail(first) => {
                    let mut tests = vec![first];
                    while let Some((_, Action::Test(next))) = actions
                        .next_if(|(_, next)| matches!(next, Action::Test(term) if !self.can_fail(*term)))
                    {
                        tests.push(next);
                    }
                    self.sift(&tests)?;
                }
                Action::Test(term) => {
                    self.enter_rows();
                    let holds = self.truth(term)?;
                    self.drop_row_if(holds.not());
                }
                Action::Compute(term) => {
                    self.enter_rows();
                    self.scalar(term)?;
                }
                Action::Count => self.count(Count::Rows(node)),
            }
        }
        Ok(())
    }

    fn term(&mut self, expr: &Expr) -> Lowered<TermId> {
        if expr.parts().nth(MOST_TERMS).is_some() {
            return Err(self.lack("so many expressions"));
        }
        let term = self.terms.add(expr, self.code.node, &self.aliases);
        self.check_size().map(|()| term)
    }

    fn check_size(&self) -> Lowered {
        if self.terms.0.len() > MOST_TERMS { Err(self.lack("so many expressions")) } else { Ok(()) }
    }

    fn can_fail(&self, term: TermId) -> bool {
        self.terms[term].expr.risk() != Risk::Never
    }

    fn lack(&self, what: &str) -> Lack {
        Lack { node: self.code.node, what: what.to_owned() }
    }

    /// The address or the number that the caller puts into a slot of this kind.
    fn slot(&mut self, slot: Slot, name: &str) -> Val {
        if let Some((_, value)) = self.slots.iter().find(|(own, _)| *own == slot) {
            return value.clone();
        }
        self.new_slot(slot, name, Ty::I32, Ty::I32.range())
    }

    fn new_slot(&mut self, slot: Slot, name: &str, ty: Ty, range: Range) -> Val {
        let value = self.code.slot(name, ty, range);
        self.slots.push((slot, value.clone()));
        value
    }

    /// A number that comes from the data, and so must not be in the code.
    fn passed_in(&mut self, name: &str, ty: Ty, value: i64) -> Val {
        self.new_slot(Slot::Constant(value as u64), name, ty, ty.range())
    }

    fn is_in_step(&self) -> bool {
        self.counter.as_ref() == Some(&self.walk.rows)
    }

    fn count(&mut self, count: Count) {
        let counter = self.counter.clone().unwrap_or_else(|| {
            let counter = self.code.declare("passed", Ty::I32, Ty::I32.range());
            self.code.add_to(&counter, &self.walk.rows_here());
            counter.value
        });
        self.counts.push((count, counter.clone()));
        self.counter = Some(counter);
    }

    fn new_counter(&mut self, count: Count, name: &str) -> Mutable {
        let counter = self.code.declare(name, Ty::I32, Ty::I32.range());
        self.counts.push((count, counter.value.clone()));
        counter
    }

    fn drop_row_if(&mut self, test: Val) {
        if !test.is(0) {
            self.code.skip_if(test, self.walk.innermost());
            self.counter = None;
        }
    }

    fn finish(mut self, is_in_step: bool) -> Routine {
        self.code.close_to(0);
        self.code.node = self.walk.source;
        let (counts, mut stored) = (self.slot(Slot::Counts, "counts"), Vec::new());
        for (count, value) in std::mem::take(&mut self.counts) {
            if let Count::Rows(node) | Count::Rejected(node) = count {
                self.code.node = node;
            }
            self.code.store(counts.at(Cell::I32, &Val::int(stored.len() as i32)), value);
            stored.push(count);
        }
        Routine {
            function: self.code.function,
            slots: self.slots.into_iter().map(|(slot, _)| slot).collect(),
            counts: stored,
            outputs: self.outputs,
            is_in_step,
            states: self.states,
            parameters: self.parameters,
        }
    }

    fn at_node(&mut self, node: NodeId) {
        self.enter_rows();
        self.code.node = node;
    }
}
