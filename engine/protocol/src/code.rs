//! A plan as it ran: cut into pipelines, with the code that was generated for them.

use serde::{Deserialize, Serialize};

/// The values of `exec.mode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExecMode {
    Interpreted,
    /// Code is generated for all that the generator covers.
    Compiled,
    /// Code is generated for the pipelines where it is expected to pay.
    #[default]
    Auto,
}

impl ExecMode {
    pub const ALL: [ExecMode; 3] = [ExecMode::Interpreted, ExecMode::Compiled, ExecMode::Auto];

    pub fn name(self) -> &'static str {
        match self {
            ExecMode::Interpreted => "interpreted",
            ExecMode::Compiled => "compiled",
            ExecMode::Auto => "auto",
        }
    }
}

/// One run of the last step of a trace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CodeRun {
    pub mode: ExecMode,
    /// In the order in which they began. Those that never did come last.
    pub pipelines: Vec<PipelineRun>,
    /// After the run.
    pub cache: CodeCache,
    pub elapsed_ms: f64,
}

/// Operators that a row passes through without being held.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PipelineRun {
    /// Its source first. A hash join among them is probed.
    pub nodes: Vec<u32>,
    /// The operator that takes its rows. None if they are the result.
    pub consumer: Option<u32>,
    /// Such as "Scan sales → probe shops → HashAgg".
    pub title: String,
    /// How its filters and projections became Calc programs.
    pub calc_steps: Vec<CalcStep>,
    /// The rows that its source read, before any condition of a scan.
    pub source_rows: u64,
    /// How many of those went through generated code.
    pub compiled_rows: u64,
    pub routines: Vec<Routine>,
    /// Sentences on why it, or a part of it, was interpreted.
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CalcStep {
    /// `filter_to_calc`, `project_to_calc` or `merge_calcs`.
    pub rule: String,
    pub reason: String,
    /// The operators that the program now stands for, the lowest first.
    pub nodes: Vec<u32>,
    /// The program after the step.
    pub program: Vec<CodeLine>,
}

/// One generated function, which is a WebAssembly module of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Routine {
    /// Such as "Scan sales → probe shops → HashAgg", or "Index the rows of shops".
    pub title: String,
    /// The operators that are fused in it.
    pub nodes: Vec<u32>,
    pub listing: Vec<CodeLine>,
    /// The module in WebAssembly's text format.
    pub wasm_text: Vec<CodeLine>,
    pub wasm_bytes: u32,
    /// The query's constants, which are not in the code: each one's name there, and its value.
    pub parameters: Vec<(String, String)>,
    /// Whether the module was compiled before.
    pub is_cache_hit: bool,
    /// For making the IR and its bytes.
    pub generate_ms: f64,
    /// For the runtime to compile and link them. Zero after a hit.
    pub compile_ms: f64,
    /// Inside the function, over all calls.
    pub run_ms: f64,
    pub calls: u32,
    /// The calls whose rows it handed back to the interpreter, as after an overflow.
    pub declined_calls: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CodeLine {
    /// With its indentation.
    pub text: String,
    /// The operator that it is there for.
    pub node: Option<u32>,
}

/// The compiled modules that the engine keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeCache {
    pub entries: u32,
    pub capacity: u32,
    /// Since the engine started.
    pub hits: u64,
    pub misses: u64,
    pub evictions: u64,
}
