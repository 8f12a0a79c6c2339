//! In a browser: a module shares the engine's memory, and is called through a slot of its function table.
//!
//! This is the only `unsafe` code of the project. It is sound while these hold:
//!
//! 1. A slot holds its module's `run`, of type `(i32) -> i32`, for as long as the [`Module`] lives. It is given out
//!    again only after that. WebAssembly checks the type at each call.
//! 2. The code is `planlab-codegen`'s, and gets the arguments that it was generated for. It then writes only within
//!    [`Argument::Write`] buffers, which hold integers, keeps no address, and calls nothing. The embedded runtime
//!    checks the writes of the same code in every native test.
//! 3. It reads within its buffers and [`SLACK_BYTES`] past them, which [`Instance::call`] makes sure are in memory.

use std::arch::wasm32::{memory_grow, memory_size};
use std::cell::RefCell;
use std::rc::Rc;

use js_sys::WebAssembly::{self, Table};
use js_sys::{Function, Object, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};

use crate::{Argument, PAGE_BYTES, SLACK_BYTES};

thread_local! {
    static FREE_SLOTS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

pub struct Module {
    slot: u32,
}

pub struct Instance(Rc<Module>);

fn table() -> Table {
    wasm_bindgen::function_table().unchecked_into()
}

fn with_member(name: &str, value: &JsValue) -> Result<Object, JsValue> {
    let object = Object::new();
    Reflect::set(&object, &name.into(), value)?;
    Ok(object)
}

impl Module {
    pub(crate) fn compile(bytes: &[u8]) -> Result<Module, String> {
        Module::link(bytes).map_err(|error| error.unchecked_into::<js_sys::Error>().message().into())
    }

    fn link(bytes: &[u8]) -> Result<Module, JsValue> {
        let module = WebAssembly::Module::new(&Uint8Array::from(bytes))?;
        let imports = with_member("engine", &with_member("memory", &wasm_bindgen::memory())?.into())?;
        let exports = WebAssembly::Instance::new(&module, &imports)?.exports();
        let run: Function = Reflect::get(&exports, &"run".into())?.unchecked_into();
        let slot = FREE_SLOTS.with_borrow_mut(Vec::pop).map_or_else(|| table().grow(1), Ok)?;
        let module = Module { slot };
        table().set(slot, &run)?;
        Ok(module)
    }
}

/// An empty slot lets the browser collect the code.
impl Drop for Module {
    fn drop(&mut self) {
        if table().set(self.slot, JsValue::NULL.unchecked_ref()).is_ok() {
            FREE_SLOTS.with_borrow_mut(|free| free.push(self.slot));
        }
    }
}

impl Instance {
    pub fn new(module: Rc<Module>) -> Result<Instance, String> {
        Ok(Instance(module))
    }

    #[expect(unsafe_code, reason = "a function pointer can only be made from a table slot by transmuting")]
    pub fn call(&mut self, arguments: &mut [Argument]) -> Result<u32, String> {
        let mut end = 0;
        let slot = |argument: &mut Argument| {
            let (address, bytes) = match argument {
                Argument::Word(word) => return *word,
                Argument::Read(bytes) | Argument::Resident(bytes) => (bytes.as_ptr() as u64, bytes.len()),
                Argument::Write(bytes) => (bytes.as_mut_ptr() as u64, bytes.len()),
            };
            end = end.max(address + (bytes + SLACK_BYTES) as u64);
            address
        };
        let frame: Vec<u64> = arguments.iter_mut().map(slot).collect();
        if end > memory_size::<0>() as u64 * PAGE_BYTES as u64 && memory_grow::<0>(1) == usize::MAX {
            return Err("the memory is full".to_owned());
        }
        // SAFETY: on wasm32 a function pointer is a slot's number. See the invariants above.
        let run =
            unsafe { std::mem::transmute::<usize, extern "C" fn(*const u64) -> u32>(self.0.slot as usize) };
        Ok(run(frame.as_ptr()))
    }
}
