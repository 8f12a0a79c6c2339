//! The reflections of a session: what is kept of each, and whether it may be used. `docs/reflections.md` is the tour.

mod blueprint;
mod data;
mod descriptor;
mod expand;
mod listing;
mod recommend;
mod report;

use std::cell::Cell;
use std::rc::Rc;

pub(crate) use blueprint::{Blueprint, NORMALIZATION, hash_of, normalized};
pub(crate) use data::{Opened, Part, written_type};
pub(crate) use descriptor::{Build, Descriptor, Drift, Method, SourceTable, StoredJoin};
pub(crate) use expand::Expansions;
pub(crate) use listing::system_tables;
use planlab_protocol::SavedReflection;

#[derive(Clone)]
pub(crate) struct Reflection {
    pub name: String,
    pub anchor: String,
    pub descriptor: Descriptor,
    /// A stored descriptor that this release cannot read. It is kept as it is.
    pub foreign: Option<Rc<SavedReflection>>,
    pub parts: Vec<Rc<Part>>,
    /// The error says why the parts cannot be read.
    pub data: Result<Rc<Opened>, String>,
    /// The queries that have read it since the engine started. A refresh carries it on.
    pub hits: Rc<Cell<u64>>,
}

impl Reflection {
    /// One that is still to be built.
    pub fn new(name: &str, anchor: &str, definition: &str) -> Reflection {
        Reflection {
            name: name.to_owned(),
            anchor: anchor.to_owned(),
            descriptor: Descriptor::new(definition),
            foreign: None,
            parts: Vec::new(),
            data: Err("it has no data".to_owned()),
            hits: Rc::default(),
        }
    }

    /// Its data is still to be opened.
    pub fn restored(saved: SavedReflection, parts: Vec<Rc<Part>>) -> Reflection {
        let mut blank = Reflection { parts, ..Reflection::new(&saved.name, &saved.anchor, "") };
        match Descriptor::read(&saved.descriptor) {
            Ok(descriptor) => Reflection { descriptor, ..blank },
            Err(why) => {
                blank.descriptor.refusal = Some(why.to_owned());
                Reflection { foreign: Some(saved.into()), ..blank }
            }
        }
    }

    /// `save` gives the number under which the page holds a part.
    pub fn saved(&self, save: &mut dyn FnMut(&Part) -> u32) -> SavedReflection {
        let (descriptor, sources) = match &self.foreign {
            Some(saved) => (saved.descriptor.clone(), saved.sources.clone()),
            None => (
                self.descriptor.write(),
                self.descriptor.build.iter().flat_map(Build::source_names).collect(),
            ),
        };
        let parts = self.parts.iter().map(|part| save(part)).collect();
        SavedReflection { name: self.name.clone(), anchor: self.anchor.clone(), sources, descriptor, parts }
    }
}
