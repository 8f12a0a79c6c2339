//! Single instructions, written as bytes and perhaps as text.

use planlab_protocol::CodeLine;
use wasm_encoder::{BlockType, InstructionSink, MemArg, MemArgTarget};

use crate::ir::{Function, Ty, Var};

/// An instruction without operands: its name in wasm-encoder, and how to write it.
pub(super) type Plain = (&'static str, fn(&mut InstructionSink));
pub(super) type Access = (&'static str, fn(&mut InstructionSink, MemArg));

macro_rules! plain {
    ($name:ident) => {
        (stringify!($name), |sink| _ = sink.$name())
    };
}
macro_rules! access {
    ($name:ident) => {
        (stringify!($name), |sink, at| _ = sink.$name(at))
    };
}
pub(super) use {access, plain};

pub(super) struct Code<'a> {
    pub bytes: Vec<u8>,
    pub lines: Vec<CodeLine>,
    /// Of the locals. Without them no text is written.
    names: Option<&'a [String]>,
    pub node: Option<u32>,
    /// The blocks that are open.
    pub depth: u32,
    /// The local that SIMD loops count with.
    pub lane: Var,
}

impl<'a> Code<'a> {
    pub fn of(function: &Function, names: Option<&'a [String]>) -> Code<'a> {
        let lane = Var(function.vars.len() as u32);
        let mut code = Code { bytes: Vec::new(), lines: Vec::new(), names, node: None, depth: 0, lane };
        code.function(function);
        code
    }

    fn sink(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.bytes)
    }

    pub fn note(&mut self, text: std::fmt::Arguments) {
        if self.names.is_some() {
            let text = format!("{}{text}", "  ".repeat(self.depth as usize + 2));
            self.lines.push(CodeLine { text, node: self.node });
        }
    }

    /// `i32_add` is written `i32.add`.
    fn note_named(&mut self, name: &str, offset: u32) {
        let (ty, rest) = name.split_once('_').unwrap_or((name, ""));
        let dot = if rest.is_empty() { "" } else { "." };
        match offset {
            0 => self.note(format_args!("{ty}{dot}{rest}")),
            _ => self.note(format_args!("{ty}.{rest} offset={offset}")),
        }
    }

    pub fn plain(&mut self, (name, write): Plain) {
        write(&mut self.sink());
        self.note_named(name, 0);
    }

    /// `shift` is the logarithm of the bytes that it moves.
    pub fn access(&mut self, (name, write): Access, shift: u32, offset: u32) {
        write(
            &mut self.sink(),
            MemArg { offset: offset.into(), align: shift, target: MemArgTarget::Memory(0), ordering: None },
        );
        self.note_named(name, offset);
    }

    pub fn constant(&mut self, ty: Ty, bits: i64) {
        let float = f64::from_bits(bits as u64);
        match ty {
            Ty::I32 => _ = self.sink().i32_const(bits as i32),
            Ty::I64 => _ = self.sink().i64_const(bits),
            Ty::F64 => _ = self.sink().f64_const(float.into()),
        }
        match ty {
            Ty::I32 => self.note(format_args!("i32.const {bits}")),
            Ty::I64 => self.note(format_args!("i64.const {bits}")),
            Ty::F64 if float.is_nan() => self.note(format_args!("f64.const nan")),
            Ty::F64 => self.note(format_args!("f64.const {float:?}")),
        }
    }

    pub fn get_frame(&mut self) {
        self.sink().local_get(0);
        self.note(format_args!("local.get $frame"));
    }

    pub fn get(&mut self, var: Var) {
        self.sink().local_get(var.0 + 1);
        self.note_local("get", var);
    }

    pub fn set(&mut self, var: Var) {
        self.sink().local_set(var.0 + 1);
        self.note_local("set", var);
    }

    fn note_local(&mut self, verb: &str, var: Var) {
        if let Some(names) = self.names {
            self.note(format_args!("local.{verb} ${}", names[var.0 as usize + 1]));
        }
    }

    /// Gives the block's depth, for branches to it.
    pub fn open(&mut self, block: Block) -> u32 {
        match block {
            Block::Plain => self.sink().block(BlockType::Empty),
            Block::Loop => self.sink().loop_(BlockType::Empty),
            Block::If => self.sink().if_(BlockType::Empty),
        };
        self.note(format_args!("{}", ["block", "loop", "if"][block as usize]));
        self.depth += 1;
        self.depth
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.plain(plain!(end));
    }

    pub fn branch(&mut self, target: u32) {
        let label = self.depth - target;
        self.sink().br(label);
        self.note(format_args!("br {label}"));
    }

    pub fn branch_if(&mut self, target: u32) {
        let label = self.depth - target;
        self.sink().br_if(label);
        self.note(format_args!("br_if {label}"));
    }
}

#[derive(Clone, Copy)]
pub(super) enum Block {
    Plain,
    Loop,
    If,
}
