//! A routine that is ready to be called, and keeps its pipeline's journal.

use std::rc::Rc;

use planlab_codegen::{Lack, Pipeline, Routine, Status, generate};
use planlab_plan::{Error, NodeId, Result};
use planlab_runtime::{Argument, Instance, RUNS_NATIVELY};

use super::{Attempt, Feeding};
use crate::meter::Meter;
use crate::pipeline::Journal;

/// The work of generating and compiling, for each slot of the frame.
const WORK_PER_SLOT: usize = 5000;

pub(super) struct Linked {
    pub routine: Routine,
    pub caller: Caller,
}

pub(super) struct Caller {
    instance: Instance,
    journal: Rc<Journal>,
    place: usize,
}

impl Linked {
    /// Without a title, it is named after its `nodes`.
    pub fn new(
        pipeline: &Pipeline,
        feeding: &mut Feeding,
        nodes: Vec<NodeId>,
        title: String,
    ) -> Attempt<Linked> {
        let (tactics, journal) = (feeding.account.meter.tactics, feeding.node.journal.clone());
        let began = (tactics.clock)();
        let generated = generate(pipeline, feeding);
        feeding.failure.take().map_or(Ok(()), Err)?;
        let routine = match generated {
            Ok(routine) => routine,
            Err(lack) => return Ok(Err(lack)),
        };
        let bytes = routine.wasm_bytes();
        let generated = (tactics.clock)();
        let loaded =
            planlab_runtime::load(&bytes).and_then(|(module, is_hit)| Ok((Instance::new(module)?, is_hit)));
        let (instance, is_cache_hit) = match loaded {
            Ok(loaded) => loaded,
            Err(why) if RUNS_NATIVELY => {
                return Ok(Err(Lack {
                    node: pipeline.node,
                    what: format!("the browser, which says: {why}"),
                }));
            }
            Err(why) => return Err(failure(&why)),
        };
        let mut report = planlab_protocol::Routine {
            title,
            nodes: nodes.iter().map(|node| node.0).collect(),
            wasm_bytes: bytes.len() as u32,
            is_cache_hit,
            generate_ms: generated - began,
            compile_ms: if is_cache_hit { 0.0 } else { (tactics.clock)() - generated },
            ..Default::default()
        };
        if tactics.keeps_code {
            (report.listing, report.wasm_text) = (routine.listing(), routine.wasm_text());
            report.parameters.clone_from(&routine.parameters);
        }
        Ok(Ok(Linked { routine, caller: Caller { instance, place: journal.add(report), journal } }))
    }

    pub fn work(&self) -> usize {
        WORK_PER_SLOT * self.routine.slots.len()
    }
}

impl Caller {
    pub fn call(&mut self, arguments: &mut [Argument], meter: &Meter) -> Result<Status> {
        let now = || if meter.tactics.keeps_code { (meter.tactics.clock)() } else { 0.0 };
        let began = now();
        let status = Status::of(self.instance.call(arguments).map_err(|why| failure(&why))?);
        self.journal.note_call(self.place, now() - began, status == Status::Declined);
        Ok(status)
    }
}

fn failure(why: &str) -> Error {
    Error::internal(format!("generated code failed: {why} (SET exec.mode = 'interpreted' avoids it)"))
}
