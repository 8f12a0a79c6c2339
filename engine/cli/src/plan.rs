//! `planlab plan`.

use std::io::{self, Write};
use std::process::ExitCode;

use crate::input::Loaded;
use crate::report::{guarded, report};
use crate::trace::trace_last;

pub fn run(Loaded { mut session, script }: Loaded, out: &mut dyn Write) -> io::Result<ExitCode> {
    match guarded(|| Ok(trace_last(&mut session, &script)?.executable())) {
        Ok(plan) => writeln!(out, "{plan}").map(|()| ExitCode::SUCCESS),
        Err(error) => report(&error, &script, false, out).map(|()| ExitCode::FAILURE),
    }
}
