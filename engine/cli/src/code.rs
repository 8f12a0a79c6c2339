//! `planlab code`.

use std::io::{self, Write};
use std::process::ExitCode;

use planlab_protocol::{CodeLine, ExecMode, PipelineRun, Routine};

use crate::input::Loaded;
use crate::report::{guarded, report};
use crate::trace::trace_last;

pub fn run(
    Loaded { mut session, script }: Loaded,
    as_wasm: bool,
    out: &mut dyn Write,
) -> io::Result<ExitCode> {
    let run = match guarded(|| trace_last(&mut session, &script)?.code(ExecMode::Compiled)) {
        Ok(run) => run,
        Err(error) => return report(&error, &script, false, out).map(|()| ExitCode::FAILURE),
    };
    for (number, pipeline) in (1..).zip(&run.pipelines) {
        write_pipeline(number, pipeline, as_wasm, out)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn write_pipeline(
    number: usize,
    pipeline: &PipelineRun,
    as_wasm: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let PipelineRun { title, compiled_rows, source_rows, .. } = pipeline;
    writeln!(
        out,
        "Pipeline {number}: {title}\n  {compiled_rows} of {source_rows} rows went through generated code."
    )?;
    pipeline.remarks.iter().try_for_each(|remark| writeln!(out, "  {remark}"))?;
    writeln!(out)?;
    for step in &pipeline.calc_steps {
        writeln!(out, "  {}: {}", step.rule, step.reason)?;
        write_lines(&step.program, out)?;
    }
    for Routine { title, wasm_bytes, is_cache_hit, parameters, listing, wasm_text, .. } in &pipeline.routines
    {
        let origin = if *is_cache_hit { "from the cache" } else { "compiled now" };
        writeln!(out, "  Code for {title}: {wasm_bytes} bytes, {origin}")?;
        parameters.iter().try_for_each(|(name, value)| writeln!(out, "  {name} = {value}"))?;
        write_lines(if as_wasm { wasm_text } else { listing }, out)?;
    }
    Ok(())
}

fn write_lines(lines: &[CodeLine], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out)?;
    lines.iter().try_for_each(|line| writeln!(out, "    {}", line.text))?;
    writeln!(out)
}
