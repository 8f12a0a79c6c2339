//! What became of a pipeline, over all of its runs.

use std::cell::{Cell, RefCell};

use planlab_codegen::Calc;
use planlab_plan::{NodeId, Op, Plan};
use planlab_protocol::{PipelineRun, Routine};

use crate::meter::Meter;
use crate::node::Node;

/// A subquery that runs again and again is not noted each time.
const MOST_ROUTINES: usize = 32;

#[derive(Default)]
pub(crate) struct Journal {
    /// The source first.
    pub operators: RefCell<Vec<Plan>>,
    /// How many pipelines had rows before it did.
    pub began: Cell<Option<u32>>,
    /// Why it was not compiled when its first rows came.
    pub objection: Cell<Option<&'static str>>,
    /// The aggregate that its code made groups for.
    pub grouped_for: Cell<Option<NodeId>>,
    pub compiled_rows: Cell<u64>,
    source_rows: Cell<u64>,
    routines: RefCell<Vec<Routine>>,
    remarks: RefCell<Vec<String>>,
}

impl Journal {
    pub fn begin(&self, meter: &Meter) {
        if self.began.get().is_none() {
            self.began.set(Some(meter.begun.replace(meter.begun.get() + 1)));
        }
    }

    pub fn note_source(&self, node: &Node) {
        let counts = &node.ports[0].counts;
        self.source_rows.set(counts.rows.get().max(counts.read.get()));
    }

    pub fn remark(&self, words: String) {
        let mut remarks = self.remarks.borrow_mut();
        if !remarks.contains(&words) {
            remarks.push(words);
        }
    }

    /// Gives its place. Code that is made again for wider rows and comes out the same stays one routine.
    pub fn add(&self, routine: Routine) -> usize {
        let mut routines = self.routines.borrow_mut();
        let is_same = |own: &Routine| {
            routine.is_cache_hit
                && (&own.nodes, own.wasm_bytes, &own.title)
                    == (&routine.nodes, routine.wasm_bytes, &routine.title)
        };
        match routines
            .iter()
            .rposition(is_same)
            .or((routines.len() == MOST_ROUTINES).then_some(MOST_ROUTINES - 1))
        {
            Some(at) => {
                routines[at].generate_ms += routine.generate_ms;
                at
            }
            None => {
                routines.push(routine);
                routines.len() - 1
            }
        }
    }

    pub fn note_call(&self, routine: usize, milliseconds: f64, is_declined: bool) {
        let routine = &mut self.routines.borrow_mut()[routine];
        routine.run_ms += milliseconds;
        routine.calls += 1;
        routine.declined_calls += u32::from(is_declined);
    }

    pub fn report(&self, root: &Plan, with_steps: bool) -> PipelineRun {
        let operators = self.operators.borrow();
        let last = operators[operators.len() - 1].id();
        let consumer = root.nodes().find(|node| node.op().inputs().iter().any(|input| input.id() == last));
        let mut calc_steps = Vec::new();
        for calcs in operators.split(|plan| matches!(plan.op(), Op::Join(_))).filter(|_| with_steps) {
            // One that is too large has a remark of its own.
            Calc::of(&Vec::from_iter(calcs), Some(&mut calc_steps)).ok();
        }
        let titled = |routine: &Routine| {
            let fused = routine
                .nodes
                .iter()
                .filter_map(|id| operators.iter().chain(consumer).find(|plan| plan.id().0 == *id));
            let title =
                if routine.title.is_empty() { title(fused, &operators[1..]) } else { routine.title.clone() };
            Routine { title, ..routine.clone() }
        };
        let (routines, mut remarks) =
            (Vec::from_iter(self.routines.borrow().iter().map(titled)), self.remarks.borrow().clone());
        if self.compiled_rows.get() == 0 && remarks.is_empty() {
            remarks.push(self.objection.get().unwrap_or(self.other_cause(&routines)).to_owned());
        }
        PipelineRun {
            nodes: operators.iter().map(|plan| plan.id().0).collect(),
            consumer: consumer.map(|plan| plan.id().0),
            title: title(operators.iter().chain(consumer), &operators[1..]),
            calc_steps,
            source_rows: self.source_rows.get(),
            compiled_rows: self.compiled_rows.get(),
            routines,
            remarks,
        }
    }

    fn other_cause(&self, routines: &[Routine]) -> &'static str {
        match self.source_rows.get() {
            0 => "No rows reached it.",
            _ if routines.iter().any(|routine| routine.declined_calls > 0) => {
                "Its code handed every morsel back."
            }
            _ => "It only passes rows on, so there is nothing to compile.",
        }
    }
}

fn title<'a>(operators: impl Iterator<Item = &'a Plan>, stages: &[Plan]) -> String {
    let titled = |plan: &Plan| match (plan.op(), stages.iter().any(|stage| stage.id() == plan.id())) {
        (Op::Join(_), true) => format!("probe {}", plan.describe().title()),
        _ => plan.describe().title(),
    };
    operators.map(titled).collect::<Vec<_>>().join(" → ")
}
