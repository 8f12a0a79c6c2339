//! From the engine's own types to the plain data that the page draws.

use planlab_optimizer::formula::{self, figure};
use planlab_optimizer::{Cause, Estimator, all_rules};
use planlab_plan::{Error, ErrorKind, Fragment, Join, JoinKind, Op, Origin, Plan, Result, Span};
use planlab_protocol::{
    Decline, Failure, FailureKind, Formula, FragmentPlace, Line, NodeKind, PlanNode, RuleInfo, Step,
    StepSummary, Stop, StopCause, TextEdit, TextRange, Trace,
};

use planlab_sql::{Dialect, print};

use crate::Traced;

pub fn rule_infos() -> Vec<RuleInfo> {
    let info = |rule: &planlab_optimizer::Rule| RuleInfo {
        name: rule.name.to_owned(),
        title: rule.title.to_owned(),
        family: rule.family.name().to_owned(),
        summary: rule.summary.to_owned(),
        conditions: rule.conditions.iter().map(ToString::to_string).collect(),
        gain: rule.gain.to_owned(),
        example: rule.example.to_owned(),
        on_by_default: rule.is_on_by_default(),
    };
    all_rules().iter().copied().map(info).collect()
}

pub fn failure_kind(kind: ErrorKind) -> FailureKind {
    match kind {
        ErrorKind::Syntax => FailureKind::Syntax,
        ErrorKind::Binding => FailureKind::Binding,
        ErrorKind::Unsupported => FailureKind::Unsupported,
        ErrorKind::Data => FailureKind::Data,
        ErrorKind::Runtime => FailureKind::Runtime,
        ErrorKind::Limit => FailureKind::Limit,
        ErrorKind::Canceled => FailureKind::Canceled,
        ErrorKind::Internal => FailureKind::Internal,
    }
}

pub(crate) fn working(lines: Vec<formula::Formula>) -> Vec<Formula> {
    let line = |formula::Formula { name, symbols, numbers, value }| Formula {
        name,
        symbols,
        numbers,
        value: figure(value),
    };
    lines.into_iter().map(line).collect()
}

/// A submitted script, which turns spans in bytes into ranges in an editor's UTF-16 units.
#[derive(Default)]
pub(crate) struct Script {
    pub text: String,
    /// After each character of several bytes: the byte offset there, and how far UTF-16 has fallen behind.
    lags: Vec<(usize, usize)>,
    /// Set if it executes a query that another script prepared, so that a plan has no places in it.
    pub lacks_query: bool,
}

impl Script {
    pub fn new(text: &str) -> Script {
        let mut lag = 0;
        let lags =
            text.char_indices().filter(|(_, character)| !character.is_ascii()).map(|(offset, character)| {
                lag += character.len_utf8() - character.len_utf16();
                (offset + character.len_utf8(), lag)
            });
        Script { text: text.to_owned(), lags: lags.collect(), lacks_query: false }
    }

    pub fn failure(&self, error: Error) -> Failure {
        Failure {
            kind: failure_kind(error.kind),
            message: error.message,
            range: error.span.map(|span| self.range_of(span)),
            suggestion: error.suggestion,
        }
    }

    pub fn range(&self, span: Option<Span>) -> Option<TextRange> {
        span.filter(|_| !self.lacks_query).map(|span| self.range_of(span))
    }

    pub fn range_of(&self, span: Span) -> TextRange {
        let units = |offset: usize| {
            let passed = &self.lags[..self.lags.partition_point(|(end, _)| *end <= offset)];
            (offset - passed.last().map_or(0, |(_, lag)| *lag)) as u32
        };
        TextRange { from: units(span.start), to: units(span.end) }
    }

    pub fn edited(&self, edits: &[TextEdit]) -> Result<String> {
        let bytes = |units: u32| {
            let passed = &self.lags[..self.lags.partition_point(|(end, lag)| end - lag <= units as usize)];
            (units as usize).saturating_add(passed.last().map_or(0, |(_, lag)| *lag))
        };
        let (mut text, mut done, mut rest) = (String::new(), 0, edits.iter().collect::<Vec<_>>());
        let misplaced = || Error::internal("an edit does not fit the script");
        while let Some(first) = (0..rest.len()).min_by_key(|index| rest[*index].range.from) {
            let edit = rest.swap_remove(first);
            text += self.text.get(done..bytes(edit.range.from)).ok_or_else(misplaced)?;
            text += &edit.text;
            done = bytes(edit.range.to);
        }
        Ok(text + self.text.get(done..).ok_or_else(misplaced)?)
    }

    pub fn node(&self, plan: &Plan, estimator: &mut Estimator) -> PlanNode {
        let fragments = plan.fragments();
        self.node_in(plan, if fragments.len() > 1 { &fragments } else { &[] }, 0, estimator)
    }

    /// `major` is the fragment of its parent. A plan without exchanges has no `fragments`.
    fn node_in(
        &self,
        plan: &Plan,
        fragments: &[Fragment],
        major: usize,
        estimator: &mut Estimator,
    ) -> PlanNode {
        let major = fragments.iter().position(|own| own.top.is(plan)).unwrap_or(major);
        let description = plan.describe();
        let lines = description.details.into_iter().map(|detail| Line {
            text: detail.text,
            condition: detail.conjunct.map(|id| id.0),
            range: self.range(detail.span),
        });
        let parameters = match plan.op() {
            Op::DependentJoin(dependent) => {
                let Join { left, right, .. } = &dependent.join;
                left.props().columns_in(&right.props().outer).map(ToString::to_string).collect()
            }
            _ => Vec::new(),
        };
        PlanNode {
            id: plan.id().0,
            kind: node_kind(plan.op()),
            operator: description.operator,
            subject: description.subject,
            table: plan.as_scan().map(|scan| scan.table.name.clone()),
            lines: lines.collect(),
            columns: match plan.op() {
                Op::Output(output) => output.columns.iter().map(|named| named.name.clone()).collect(),
                _ => plan.props().columns.iter().map(ToString::to_string).collect(),
            },
            parameters,
            range: self.range(plan.span()),
            made_by: if let Origin::Rule(rule) = plan.origin() { Some(rule.to_owned()) } else { None },
            estimated_rows: estimator.rows(plan),
            fragment: fragments
                .get(major)
                .map(|own| FragmentPlace { major: major as u32, width: own.width as u32 }),
            children: plan
                .op()
                .inputs()
                .into_iter()
                .map(|input| self.node_in(input, fragments, major, estimator))
                .collect(),
        }
    }
}

/// One filter looks like another in a list of steps, so one on a table goes by that table's scan.
fn place(node: &Plan) -> String {
    match node.op() {
        Op::Filter(filter) if matches!(filter.input.op(), Op::Scan(_)) => place(&filter.input),
        _ => node.describe().title(),
    }
}

fn node_kind(op: &Op<Plan>) -> NodeKind {
    match op {
        Op::Scan(_) => NodeKind::Scan,
        Op::Values(_) | Op::Series(_) | Op::Unnest(_) => NodeKind::Values,
        Op::Filter(_) => NodeKind::Filter,
        Op::Project(_) => NodeKind::Project,
        Op::Join(join) if join.kind == JoinKind::Inner && join.on.is_empty() => NodeKind::Product,
        Op::Join(_) => NodeKind::Join,
        Op::DependentJoin(_) => NodeKind::DependentJoin,
        Op::Aggregate(_) | Op::GroupingSets(_) => NodeKind::Aggregate,
        Op::Window(_) => NodeKind::Window,
        Op::Union(_) | Op::SetOperation(_) | Op::Recursive(_) => NodeKind::Union,
        Op::Limit(_) | Op::Sort(_) => NodeKind::Limit,
        Op::Exchange(_) => NodeKind::Exchange,
        Op::With(_) => NodeKind::With,
        Op::WithRef(_) => NodeKind::WithRef,
        Op::Output(_) => NodeKind::Output,
    }
}

impl Traced {
    /// The list of steps, without their plans.
    pub fn summary(&self, id: u32) -> Trace {
        let steps = self.trace.steps.iter().map(|step| StepSummary {
            phase: step.phase.to_string(),
            rule: step.rule.map(|rule| rule.name.to_owned()),
            reason: step.reason.clone(),
            place: step.matched.as_ref().map(place).unwrap_or_default(),
        });
        let stops = self.trace.stops.iter().map(|stop| Stop {
            step: stop.step as u32,
            cause: match stop.cause {
                Cause::MatchLimit => StopCause::MatchLimit,
                Cause::Cycle { back_to } => StopCause::Cycle { back_to: back_to as u32 },
                Cause::Budget => StopCause::Budget,
            },
            message: stop.message.clone(),
        });
        Trace {
            id,
            last_rewrite: self.last_rewrite() as u32,
            steps: steps.collect(),
            stops: stops.collect(),
            planning_ms: self.planning_ms,
        }
    }

    /// For the last rewrite, all that its plan is declined for. For another, the declines that were new there.
    pub fn declined(&self, step: usize) -> Vec<Decline> {
        let declines =
            if step == self.last_rewrite() { &self.trace.declined } else { &self.trace.steps[step].declined };
        let shown = declines.iter().map(|decline| Decline {
            rule: decline.rule.name.to_owned(),
            node: decline.node.0,
            reason: decline.reason.clone(),
        });
        shown.collect()
    }

    pub(crate) fn step(&self, step: usize, script: &Script) -> Step {
        let matched = self.trace.steps[step].matched.as_ref().map(|node| node.id().0);
        Step { declined: self.declined(step), ..self.shown(self.plan(step), matched, script) }
    }

    /// Any plan for this query, as a step.
    pub(crate) fn shown(&self, plan: &Plan, matched: Option<u32>, script: &Script) -> Step {
        let mut estimator = self.estimator();
        Step {
            plan: script.node(plan, &mut estimator),
            text: plan.to_string(),
            sql: print(&self.runner.bound(plan), Dialect::default()),
            matched,
            estimated_work: estimator.work(plan),
            declined: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_count_utf16_units() {
        let text = "'ö😀' x";
        let span = Span { start: text.len() - 1, end: text.len() };
        assert_eq!(Script::new(text).range(Some(span)), Some(TextRange { from: 6, to: 7 }));
    }

    #[test]
    fn edits_come_in_any_order_and_count_utf16_units() {
        let edit = |from, to, text: &str| TextEdit { range: TextRange { from, to }, text: text.to_owned() };
        let script = Script::new("'ö😀' x ö y");
        assert_eq!(script.edited(&[edit(10, 11, "2"), edit(6, 7, "100")]).unwrap(), "'ö😀' 100 ö 2");
        assert!(script.edited(&[edit(3, 4, "")]).is_err());
    }
}
