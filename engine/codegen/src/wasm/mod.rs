//! The IR as a WebAssembly module. One walk gives the bytes or the text, so the text is that of the code that runs.

mod code;
mod statements;
mod values;

use code::Code;
use planlab_protocol::CodeLine;
use wasm_encoder::{
    CodeSection, ExportKind, ExportSection, FunctionSection, ImportSection, MemoryType, Module, TypeSection,
    ValType,
};

use crate::ir::{Function, Ty};
use crate::listing::names;

pub(crate) fn bytes(function: &Function) -> Vec<u8> {
    let locals = local_types(function).map(|ty| (1, [ValType::I32, ValType::I64, ValType::F64][ty as usize]));
    let mut body = wasm_encoder::Function::new(locals.collect::<Vec<_>>());
    body.raw(Code::of(function, None).bytes).instructions().end();

    let (mut types, mut imports, mut functions) =
        (TypeSection::new(), ImportSection::new(), FunctionSection::new());
    let (mut exports, mut codes, mut module) = (ExportSection::new(), CodeSection::new(), Module::new());
    types.ty().function([ValType::I32], [ValType::I32]);
    let memory =
        MemoryType { minimum: 0, maximum: None, memory64: false, shared: false, page_size_log2: None };
    imports.import("engine", "memory", memory);
    functions.function(0);
    exports.export("run", ExportKind::Func, 0);
    codes.function(&body);
    module.section(&types).section(&imports).section(&functions).section(&exports).section(&codes);
    module.finish()
}

pub(crate) fn text(function: &Function) -> Vec<CodeLine> {
    let mut locals = vec!["frame".to_owned()];
    locals.extend(names(function));
    locals.push("simd:row".to_owned());
    let line = |text: &str| CodeLine { text: text.to_owned(), node: None };
    let mut lines = vec![
        line("(module"),
        line("  (import \"engine\" \"memory\" (memory 0))"),
        line("  (func (export \"run\") (param $frame i32) (result i32)"),
    ];
    for (name, ty) in locals[1..].iter().zip(local_types(function)) {
        lines.push(line(&format!("    (local ${name} {})", ["i32", "i64", "f64"][ty as usize])));
    }
    lines.extend(Code::of(function, Some(&locals)).lines);
    lines.extend([line("  )"), line(")")]);
    lines
}

/// The function's variables, and a counter for the SIMD loops.
fn local_types(function: &Function) -> impl Iterator<Item = Ty> {
    function.vars.iter().map(|(_, ty)| *ty).chain([Ty::I32])
}
