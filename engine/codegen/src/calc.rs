//! Calc programs: filters and projections as one numbered list of expressions, as Calcite has them.

use planlab_plan::{Expr, ExprKind, NodeId, Op, Plan, Risk, comma_separated, counted};
use planlab_protocol::{CalcStep, CodeLine};

use crate::Lack;
use crate::terms::{Aliases, TermId, Terms};

/// The parts of one operator's expressions. Finding the shared ones takes their square.
const MOST_PARTS: usize = 2000;

#[derive(Clone, Default)]
pub struct Calc {
    pub(crate) terms: Terms,
    /// In the order in which they happen to a row.
    pub(crate) actions: Vec<(NodeId, Action)>,
    /// The columns of its last projection. Without one it hands on its input's.
    pub(crate) outputs: Aliases,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    /// Drops the row unless the term is true.
    Test(TermId),
    /// The term can fail, so it is computed here. Others wait until something reads them.
    Compute(TermId),
    /// The row leaves an operator.
    Count,
}

impl Calc {
    /// Merges operators that follow each other, the lowest first: a scan for its conditions, filters, projections and
    /// the root. Each step is noted in `steps`, if there are any to note them in.
    pub fn of(operators: &[&Plan], mut steps: Option<&mut Vec<CalcStep>>) -> Result<Calc, Lack> {
        let mut merged = Calc::default();
        for operator in operators {
            let own = Calc::of_one(operator)?;
            let before = merged.terms.0.len();
            let (read, lower_node) = merged.merge(&own);
            let Some(steps) = steps.as_deref_mut().filter(|_| !own.terms.0.is_empty()) else { continue };
            steps.push(own.first_step(operator));
            if let Some(node) = lower_node.filter(|_| before > 0) {
                let lower = operators.iter().find(|lower| lower.id() == node).unwrap_or(operator);
                let reason = format!(
                    "{} reads only what {} hands on, so one program does both. {} already there. What can fail is \
                     still computed where it was.",
                    operator.describe().title(),
                    lower.describe().title(),
                    match read {
                        0 => "None of its terms was".to_owned(),
                        1 => "One of its terms was".to_owned(),
                        more => format!("{more} of its terms were"),
                    },
                );
                steps.push(merged.step("merge_calcs", reason));
            }
        }
        Ok(merged)
    }

    fn of_one(operator: &Plan) -> Result<Calc, Lack> {
        let (mut calc, node) = (Calc::default(), operator.id());
        let (conjuncts, items) = match operator.op() {
            Op::Scan(scan) => (&scan.filter[..], &[][..]),
            Op::Filter(filter) => (&filter.conjuncts[..], &[][..]),
            Op::Project(project) => (&[][..], &project.items[..]),
            _ => (&[][..], &[][..]),
        };
        if parts_of(operator) > MOST_PARTS {
            return Err(Lack { node, what: "so many expressions".to_owned() });
        }
        for condition in conjuncts.iter().flat_map(|conjunct| conjunct.expr.and_terms()) {
            calc.actions.push((node, Action::Test(calc.terms.add(condition, node, &Vec::new()))));
        }
        for item in items {
            let term = calc.terms.add(&item.expr, node, &Vec::new());
            if item.expr.risk() != Risk::Never {
                calc.actions.push((node, Action::Compute(term)));
            }
            calc.outputs.push((item.column.clone(), term));
        }
        calc.actions.push((node, Action::Count));
        Ok(calc)
    }

    /// Appends the program of the next operator. Gives how many of its terms were there, and the operator before it.
    fn merge(&mut self, upper: &Calc) -> (usize, Option<NodeId>) {
        let (before, lower) = (self.terms.0.len(), self.actions.last().map(|(node, _)| *node));
        let numbers = self.terms.import(&upper.terms, &self.outputs);
        self.actions.extend(upper.actions.iter().map(|(node, action)| (*node, action.renumbered(&numbers))));
        if !upper.outputs.is_empty() {
            self.outputs =
                upper.outputs.iter().map(|(column, term)| (column.clone(), numbers[*term])).collect();
        }
        (numbers.iter().filter(|number| **number < before).count(), lower)
    }

    fn first_step(&self, operator: &Plan) -> CalcStep {
        let (title, terms) = (operator.describe().title(), self.terms.0.len());
        let (rule, whole) = match operator.op() {
            Op::Project(_) => ("project_to_calc", "The columns"),
            _ => ("filter_to_calc", "The conditions"),
        };
        let mut reason =
            format!("{whole} of {title} become {}, each of one operation.", counted(terms, "term"));
        if parts_of(operator) > terms {
            reason += &format!(
                " Written out they have {} parts, but those that repeat share a number.",
                parts_of(operator)
            );
        }
        self.step(rule, reason)
    }

    fn step(&self, rule: &str, reason: String) -> CalcStep {
        let line = |node: NodeId, text| CodeLine { text, node: Some(node.0) };
        let (mut program, mut nodes) = (Vec::new(), Vec::new());
        for (number, term) in self.terms.0.iter().enumerate() {
            program.push(line(term.node, format!("$t{number} = {}", spelled(&term.expr, &term.args))));
        }
        for &(node, action) in &self.actions {
            match action {
                Action::Test(term) => program.push(line(node, format!("keep the row if $t{term}"))),
                Action::Compute(term) => {
                    program.push(line(node, format!("compute $t{term}, which can fail")))
                }
                Action::Count => nodes.push(node.0),
            }
        }
        for (column, term) in &self.outputs {
            let text = format!("hand on $t{term} as {column}");
            program.push(CodeLine { text, node: nodes.last().copied() });
        }
        CalcStep { rule: rule.to_owned(), reason, nodes, program }
    }
}

impl Action {
    pub fn renumbered(self, numbers: &[TermId]) -> Action {
        match self {
            Action::Test(term) => Action::Test(numbers[term]),
            Action::Compute(term) => Action::Compute(numbers[term]),
            Action::Count => Action::Count,
        }
    }
}

fn parts_of(operator: &Plan) -> usize {
    let terms = |conjuncts: &[planlab_plan::Conjunct]| {
        conjuncts.iter().flat_map(|conjunct| conjunct.expr.and_terms()).map(|term| term.parts().count()).sum()
    };
    match operator.op() {
        Op::Scan(scan) => terms(&scan.filter),
        Op::Filter(filter) => terms(&filter.conjuncts),
        Op::Project(project) => project.items.iter().map(|item| item.expr.parts().count()).sum(),
        _ => 0,
    }
}

/// One operation, with the numbers of its arguments.
fn spelled(expr: &Expr, args: &[TermId]) -> String {
    let numbers = || args.iter().map(|arg| format!("$t{arg}"));
    match expr.kind() {
        ExprKind::Cast { .. } => format!("CAST({} AS {})", comma_separated(numbers()), expr.ty()),
        _ => expr.render(&|part| {
            expr.args()
                .iter()
                .zip(numbers())
                .find(|(arg, _)| std::ptr::eq(*arg, part))
                .map(|(_, number)| number)
        }),
    }
}
