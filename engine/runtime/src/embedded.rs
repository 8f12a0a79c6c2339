//! Outside a browser: each instance has a memory of its own, and buffers are copied in and out.

use std::rc::Rc;

use wasmi::{Engine, Memory, MemoryType, Store, TypedFunc};

use crate::{Argument, PAGE_BYTES, SLACK_BYTES};

/// Fills the slack, so that a stray write shows, and a stray read changes an answer.
const GUARD: u8 = 0xA5;

pub struct Module(wasmi::Module);

pub struct Instance {
    store: Store<()>,
    memory: Memory,
    run: TypedFunc<u32, u32>,
    /// The address of each resident buffer, once they have been copied in, and where the last one ends.
    residents: Option<(Vec<usize>, usize)>,
}

fn words(error: impl ToString) -> String {
    error.to_string()
}

impl Module {
    /// An engine never frees code, so each module has its own.
    pub(crate) fn compile(bytes: &[u8]) -> Result<Module, String> {
        wasmi::Module::new(&Engine::default(), bytes).map(Module).map_err(words)
    }
}

impl Instance {
    pub fn new(module: Rc<Module>) -> Result<Instance, String> {
        let mut store = Store::new(module.0.engine(), ());
        let memory = Memory::new(&mut store, MemoryType::new(0, None)).map_err(words)?;
        let instance = wasmi::Instance::new(&mut store, &module.0, &[memory.into()]).map_err(words)?;
        let run = instance.get_typed_func(&store, "run").map_err(words)?;
        Ok(Instance { store, memory, run, residents: None })
    }

    pub fn call(&mut self, arguments: &mut [Argument]) -> Result<u32, String> {
        let (mut slots, mut end) = match self.residents.clone() {
            Some(residents) => residents,
            None => self.copy_residents(arguments)?,
        };
        let mut frame = Vec::new();
        for (argument, slot) in arguments.iter().zip(&mut slots) {
            match argument {
                Argument::Read(bytes) => *slot = self.append(bytes, &mut end)?,
                Argument::Write(bytes) => *slot = self.append(bytes, &mut end)?,
                Argument::Word(_) | Argument::Resident(_) => {}
            }
            frame
                .extend(if let Argument::Word(word) = argument { *word } else { *slot as u64 }.to_le_bytes());
        }
        let frame = self.append(&frame, &mut end)?;
        let status = self.run.call(&mut self.store, frame as u32).map_err(words)?;
        let memory = self.memory.data(&self.store);
        for (argument, address) in arguments.iter_mut().zip(slots) {
            if let Argument::Write(bytes) = argument {
                let (written, slack) = memory[address..].split_at(bytes.len());
                if slack[..SLACK_BYTES].iter().any(|byte| *byte != GUARD) {
                    return Err("it wrote past the end of a buffer".to_owned());
                }
                bytes.copy_from_slice(written);
            }
        }
        Ok(status)
    }

    fn copy_residents(&mut self, arguments: &[Argument]) -> Result<(Vec<usize>, usize), String> {
        let mut end = 0;
        let place = |argument: &Argument| match argument {
            Argument::Resident(bytes) => self.append(bytes, &mut end),
            _ => Ok(0),
        };
        let addresses = arguments.iter().map(place).collect::<Result<_, _>>()?;
        Ok(self.residents.insert((addresses, end)).clone())
    }

    /// Copies bytes to `end`, and moves that past them. Gives their address.
    fn append(&mut self, bytes: &[u8], end: &mut usize) -> Result<usize, String> {
        let start = *end;
        *end = (start + bytes.len() + SLACK_BYTES).next_multiple_of(16);
        let lacking = end.saturating_sub(self.memory.data_size(&self.store));
        self.memory.grow(&mut self.store, lacking.div_ceil(PAGE_BYTES) as u64).map_err(words)?;
        let (own, slack) = self.memory.data_mut(&mut self.store)[start..*end].split_at_mut(bytes.len());
        own.copy_from_slice(bytes);
        slack.fill(GUARD);
        Ok(start)
    }
}
