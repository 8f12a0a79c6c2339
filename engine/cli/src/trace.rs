//! `planlab trace`.

use std::collections::HashSet;
use std::io::{self, Write};
use std::process::ExitCode;

use planlab_protocol::{ReflectionVerdict, StopCause, Verdict};
use planlab_session::{Error, ErrorKind, Result, Session, Statement, StepCheck, Traced, parse_script};
use serde::Serialize;

use crate::args::TextFormat;
use crate::input::Loaded;
use crate::report::{guarded, report};

#[derive(Serialize)]
struct Trace {
    steps: Vec<Step>,
    declined: Vec<Decline>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stopped: Vec<Stop>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reflections: Vec<Reflection>,
}

#[derive(Serialize)]
struct Reflection {
    name: String,
    anchor: String,
    stage: &'static str,
    code: Option<String>,
    reason: String,
    compensation: Vec<String>,
}

#[derive(Serialize)]
struct Stop {
    step: usize,
    cause: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    back_to: Option<u32>,
    message: String,
}

#[derive(Serialize)]
struct Step {
    phase: String,
    rule: Option<String>,
    reason: String,
    plan: String,
    sql: String,
    #[serde(flatten)]
    checked: Option<Checked>,
}

#[derive(Serialize)]
struct Checked {
    check: &'static str,
    /// What qualifies the verdict, such as a comparison with a later step than step 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Serialize)]
struct Decline {
    rule: String,
    reason: String,
    step: usize,
}

pub fn run(
    Loaded { mut session, script }: Loaded,
    format: TextFormat,
    check: bool,
    out: &mut dyn Write,
) -> io::Result<ExitCode> {
    match guarded(|| Ok(describe(&trace_last(&mut session, &script)?, check))) {
        Ok(trace) if format == TextFormat::Json => writeln!(out, "{}", serde_json::to_string(&trace)?)?,
        Ok(trace) => write_text(&trace, out)?,
        Err(error) => {
            report(&error, &script, format == TextFormat::Json, out)?;
            return Ok(ExitCode::FAILURE);
        }
    }
    Ok(ExitCode::SUCCESS)
}

pub fn trace_last(session: &mut Session, script: &str) -> Result<Traced> {
    let mut statements = parse_script(script).into_iter().collect::<Result<Vec<_>>>()?;
    let no_query = || Error::unsupported("the last statement must be a query, since that is what is traced");
    let is_traced = |last: &Statement| {
        matches!(
            last,
            Statement::Query(_) | Statement::Explain(..) | Statement::Execute(_) | Statement::Plan(_)
        )
    };
    let last = statements.pop().filter(is_traced).ok_or_else(no_query)?;
    for earlier in &statements {
        session.execute(earlier)?;
    }
    match &*session.resolve(&last)? {
        Statement::Query(query) | Statement::Explain(query, _) => session.trace(query),
        Statement::Plan(text) => session.trace_plan(text),
        _ => Err(no_query()),
    }
}

fn describe(traced: &Traced, check: bool) -> Trace {
    let summary = traced.summary(0);
    let steps = summary.steps.into_iter().enumerate().map(|(index, step)| Step {
        phase: step.phase,
        rule: step.rule,
        reason: step.reason,
        plan: traced.plan(index).to_string(),
        sql: traced.sql(index),
        checked: check.then(|| verdict(traced.check(index))),
    });
    let stopped = summary.stops.into_iter().map(|stop| {
        let (cause, back_to) = match stop.cause {
            StopCause::MatchLimit => ("match-limit", None),
            StopCause::Cycle { back_to } => ("cycle", Some(back_to)),
            StopCause::Budget => ("budget", None),
        };
        Stop { step: stop.step as usize, cause, back_to, message: stop.message }
    });
    let reflections = traced.reflection_verdicts().into_iter().map(|verdict| {
        let ReflectionVerdict { name, anchor, stage, code, reason, compensation, .. } = verdict;
        Reflection { name, anchor, stage: stage.word(), code, reason, compensation }
    });
    Trace {
        steps: steps.collect(),
        declined: declines(traced),
        stopped: stopped.collect(),
        reflections: reflections.collect(),
    }
}

/// Those of the last rewritten plan come first. One that is listed there is not listed again for an earlier step.
fn declines(traced: &Traced) -> Vec<Decline> {
    let (last, mut listed) = (traced.last_rewrite(), HashSet::new());
    let by_step = [last]
        .into_iter()
        .chain(0..last)
        .flat_map(|step| traced.declined(step).into_iter().map(move |decline| (step, decline)));
    by_step
        .filter(|(_, decline)| listed.insert((decline.rule.clone(), decline.node, decline.reason.clone())))
        .map(|(step, decline)| Decline { rule: decline.rule, reason: decline.reason, step })
        .collect()
}

fn verdict(outcome: StepCheck) -> Checked {
    let (check, note) = match outcome {
        StepCheck::Failed(error, _) if error.kind == ErrorKind::Limit => ("over-budget", Some(error.message)),
        StepCheck::Failed(error, true) => {
            ("same", Some(format!("it fails, as step 0 does: {}", error.message)))
        }
        StepCheck::Failed(error, false) => ("differs", Some(format!("it fails: {}", error.message))),
        StepCheck::Unmatched(first) if first.kind == ErrorKind::Limit => {
            ("over-budget", Some("it ran, but no earlier step ends within the budget".to_owned()))
        }
        StepCheck::Unmatched(first) => {
            ("differs", Some(format!("it ran, but step 0 fails: {}", first.message)))
        }
        StepCheck::Compared(compared) => match compared.verdict {
            Verdict::Differs { missing, extra } => (
                "differs",
                Some(format!(
                    "{missing} rows of step {} are missing, and {extra} are extra",
                    compared.baseline
                )),
            ),
            Verdict::Undetermined(why) => ("same", Some(why)),
            Verdict::Same if compared.baseline == 0 => ("same", None),
            Verdict::Same => (
                "same",
                Some(format!("compared with step {}, since step 0 is over budget", compared.baseline)),
            ),
        },
    };
    Checked { check, note }
}

fn write_text(trace: &Trace, out: &mut dyn Write) -> io::Result<()> {
    for (index, step) in trace.steps.iter().enumerate() {
        let rule = step.rule.as_ref().map(|rule| format!(": {rule}")).unwrap_or_default();
        writeln!(out, "Step {index}  {}{rule}\n  {}\n", step.phase, step.reason)?;
        step.plan.lines().try_for_each(|line| writeln!(out, "    {line}"))?;
        if let Some(Checked { check, note }) = &step.checked {
            writeln!(
                out,
                "\n  check: {check}{}",
                note.as_ref().map(|note| format!("; {note}")).unwrap_or_default()
            )?;
        }
        writeln!(out)?;
        for decline in trace.declined.iter().filter(|decline| decline.step == index) {
            writeln!(out, "  Declined {}: {}\n", decline.rule, decline.reason)?;
        }
        for stop in trace.stopped.iter().filter(|stop| stop.step == index) {
            writeln!(out, "{}\n", stop.message)?;
        }
    }
    for Reflection { name, anchor, stage, reason, compensation, .. } in &trace.reflections {
        writeln!(out, "Reflection {name} on {anchor}: {stage}\n  {reason}")?;
        compensation.iter().try_for_each(|sentence| writeln!(out, "  {sentence}"))?;
    }
    Ok(())
}
