//! What the iterators have done. A full log ends their run, which bounds its time and its memory.

use planlab_plan::{Error, Result, Value};
use planlab_protocol::{Act, IteratorEvent};

pub(super) const MOST_EVENTS: usize = 5000;
const MOST_BYTES: usize = 1 << 20;
const BYTES_OF_A_CELL: usize = 8;

#[derive(Default)]
pub(super) struct Log {
    pub events: Vec<IteratorEvent>,
    pub is_full: bool,
    bytes: usize,
}

impl Log {
    pub fn add(&mut self, node: u32, act: Act, values: &[Value], places: &[usize]) -> Result<()> {
        for value in values {
            self.bytes += BYTES_OF_A_CELL + value.as_bytes().map_or(0, <[u8]>::len);
        }
        self.bytes += BYTES_OF_A_CELL * places.len();
        self.is_full = self.events.len() == MOST_EVENTS || self.bytes > MOST_BYTES;
        if self.is_full {
            return Err(Error::limit("the log of the iterators is full"));
        }
        let row = values.iter().map(|value| (!value.is_null()).then(|| value.to_string())).collect();
        self.events.push(IteratorEvent {
            node,
            act,
            row,
            places: places.iter().map(|&at| at as u32).collect(),
        });
        Ok(())
    }
}
