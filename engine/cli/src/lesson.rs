//! `planlab lesson`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use planlab_lesson::{Fault, Lesson, Trial};
use planlab_protocol::ImportOptions;
use planlab_session::{Session, parse_script};

use crate::args::Tables;
use crate::disk::unreadable;
use crate::report::{guarded, printable};

pub fn run(files: &[PathBuf], out: &mut dyn Write) -> io::Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    for path in files {
        let read = Lesson::read(&std::fs::read(path).map_err(|error| unreadable(path, &error))?);
        let faults = match &read {
            Ok(lesson) => faults_of(lesson, path.parent().unwrap_or(Path::new("")))?,
            Err(fault) => vec![fault.clone()],
        };
        for Fault { line, message } in &faults {
            writeln!(out, "{}:{line}: {}", path.display(), printable(message))?;
        }
        match read.ok().filter(|_| faults.is_empty()) {
            Some(lesson) => summarize(&lesson, path, out)?,
            None => status = ExitCode::FAILURE,
        }
    }
    Ok(status)
}

fn faults_of(lesson: &Lesson, folder: &Path) -> io::Result<Vec<Fault>> {
    let mut loader = Tables { sample: true, ..Tables::default() }.load()?;
    for name in &lesson.data {
        loader.load_path(None, &folder.join(name), &ImportOptions::default())?;
    }
    let mut session = loader.session;
    for statement in parse_script(&lesson.setup) {
        if let Err(error) = guarded(|| session.run(&statement?)) {
            return Ok(vec![Fault {
                line: lesson.setup_line,
                message: format!("in the set-up, {}", error.message),
            }]);
        }
    }
    let mut faults: Vec<Fault> = lesson.trials().iter().flat_map(|trial| tried(trial, &session)).collect();
    faults.sort_by_key(|fault| fault.line);
    Ok(faults)
}

fn tried(trial: &Trial, session: &Session) -> Vec<Fault> {
    trial.faults(&guarded(|| session.examine(&trial.examination)).map_err(|error| error.message))
}

fn summarize(lesson: &Lesson, path: &Path, out: &mut dyn Write) -> io::Result<()> {
    for (line, number) in &lesson.unchecked {
        writeln!(
            out,
            "{}:{line}: note: {} is no citation, so it is not checked",
            path.display(),
            printable(number)
        )?;
    }
    let (queries, citations) = (lesson.queries.len(), lesson.citations.len());
    writeln!(out, "{}: ok (queries: {queries}, citations: {citations})", path.display())
}
