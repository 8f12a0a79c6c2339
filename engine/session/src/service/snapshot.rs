//! The rows that statements have written. The page holds a copy of them, to give to a restarted worker.
//!
//! A piece never changes, so it is sent once, and the workspace lists the pieces of each table by number.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use planlab_plan::{Error, Result, Type};
use planlab_protocol::Workspace;
use planlab_storage::{ByteSource, Piece, read_up_to};

use crate::reflections::Part;

#[derive(Default)]
pub(super) struct Snapshot {
    last_number: u32,
    /// The pieces that the page holds, or is about to be sent.
    held: BTreeSet<u32>,
    /// What the page has given to a new worker, until no table waits for it.
    attached: HashMap<u32, Arc<dyn ByteSource>>,
    pub to_send: VecDeque<(u32, Vec<u8>)>,
    pub to_release: Vec<u32>,
}

impl Snapshot {
    /// Gives the piece's number. A lesson can bring back one that the page has let go.
    pub fn save(&mut self, piece: &Piece) -> u32 {
        self.hold(&piece.saved_as, &|| piece.encode())
    }

    /// The same for a file of a reflection. One that cannot be read any more is found to be missing later.
    pub fn save_file(&mut self, part: &Part) -> u32 {
        self.hold(&part.saved_as, &|| read_up_to(&*part.bytes, 0, usize::MAX).unwrap_or_default())
    }

    fn hold(&mut self, saved_as: &OnceLock<u32>, bytes: &dyn Fn() -> Vec<u8>) -> u32 {
        let number = *saved_as.get_or_init(|| {
            self.last_number += 1;
            self.last_number
        });
        if self.held.insert(number) {
            self.to_send.push_back((number, bytes()));
        }
        number
    }

    /// It is empty if the page has lost it.
    pub fn file(&self, number: u32) -> Rc<Part> {
        Part::new(self.attached.get(&number).cloned().unwrap_or_else(|| Arc::new(Vec::new())), Some(number))
    }

    /// A table may list rows that the page has lost. New ones must not get their numbers.
    pub fn reserve(&mut self, workspace: &Workspace) {
        self.last_number = workspace.saved_parts().fold(self.last_number, u32::max);
    }

    pub fn attach(&mut self, number: u32, bytes: Arc<dyn ByteSource>) {
        self.last_number = self.last_number.max(number);
        self.held.insert(number);
        self.attached.insert(number, bytes);
    }

    pub fn load(&self, number: u32, types: &[Type]) -> Result<Piece> {
        let source = self.attached.get(&number).ok_or_else(|| Error::data("its saved rows are missing"))?;
        let mut bytes = vec![0; source.size() as usize];
        source.read_at(0, &mut bytes).map_err(|_| Error::data("its saved rows cannot be read"))?;
        let piece = Piece::decode(&bytes, types)?;
        piece.saved_as.get_or_init(|| number);
        Ok(piece)
    }

    /// No statement may be at work, since its pieces are not listed yet.
    pub fn release_all_but(&mut self, workspace: &Workspace) {
        let listed: BTreeSet<u32> = workspace.saved_parts().collect();
        let awaited: BTreeSet<u32> =
            workspace.waiting.iter().flat_map(|waiting| waiting.table.saved_parts()).collect();
        self.to_release.extend(self.held.difference(&listed));
        self.to_send.retain(|(number, _)| listed.contains(number));
        self.attached.retain(|number, _| awaited.contains(number));
        self.held = listed;
    }
}
