//! The compiled modules, found by their bytes. Those hold a pipeline's shape and none of its constants.

use std::cell::RefCell;
use std::rc::Rc;

use planlab_protocol::CodeCache;

use crate::Module;

const CAPACITY: usize = 512;

#[derive(Default)]
struct Cache {
    /// The one that was used last comes last.
    entries: Vec<(Box<[u8]>, Rc<Module>)>,
    figures: CodeCache,
}

thread_local! {
    static CACHE: RefCell<Cache> = RefCell::default();
}

/// Also says whether it was in the cache.
pub fn load(bytes: &[u8]) -> Result<(Rc<Module>, bool), String> {
    CACHE.with_borrow_mut(|Cache { entries, figures }| {
        if let Some(at) = entries.iter().rposition(|(own, _)| **own == *bytes) {
            figures.hits += 1;
            let entry = entries.remove(at);
            let module = entry.1.clone();
            entries.push(entry);
            return Ok((module, true));
        }
        figures.misses += 1;
        if entries.len() == CAPACITY {
            figures.evictions += 1;
            entries.remove(0);
        }
        let module = Rc::new(Module::compile(bytes)?);
        entries.push((bytes.into(), module.clone()));
        Ok((module, false))
    })
}

/// So that the next run has to compile, as the first of a race must.
pub fn empty_cache() {
    CACHE.with_borrow_mut(|cache| cache.entries.clear());
}

pub fn cache_figures() -> CodeCache {
    CACHE.with_borrow(|cache| CodeCache {
        entries: cache.entries.len() as u32,
        capacity: CAPACITY as u32,
        ..cache.figures
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Argument, Instance};

    fn module(body: &str) -> Vec<u8> {
        let head = r#"(import "engine" "memory" (memory 0)) (func (export "run") (param i32) (result i32)"#;
        wat::parse_str(format!("(module {head} {body}))")).unwrap()
    }

    fn returning(status: usize) -> Vec<u8> {
        module(&format!("i32.const {status}"))
    }

    #[test]
    fn the_module_that_was_used_longest_ago_goes_first_and_is_freed() {
        let (first, _) = load(&returning(0)).unwrap();
        let second = Rc::downgrade(&load(&returning(1)).unwrap().0);
        for status in 2..CAPACITY + 10 {
            assert!(!load(&returning(status)).unwrap().1);
            assert!(load(&returning(0)).unwrap().1);
        }
        assert!(second.upgrade().is_none());
        assert_eq!((cache_figures().entries, cache_figures().evictions), (CAPACITY as u32, 10));
        assert_eq!(Instance::new(first).unwrap().call(&mut []), Ok(0));
    }

    #[test]
    fn a_write_past_the_end_of_a_buffer_is_caught() {
        let (module, _) =
            load(&module("local.get 0 i32.load i32.const 7 i32.store offset=4 i32.const 0")).unwrap();
        let (mut instance, mut buffer) = (Instance::new(module).unwrap(), [0; 8]);
        assert_eq!(instance.call(&mut [Argument::Write(&mut buffer)]), Ok(0));
        assert_eq!(buffer[4], 7);
        assert!(
            instance.call(&mut [Argument::Write(&mut buffer[..4])]).unwrap_err().contains("past the end")
        );
    }
}
