//! Operators over rows that are written out, which can run while planning.

use std::collections::HashMap;

use planlab_plan::{Column, Expr, Filter, Op, Plan, Union, UnionInput, Value, Values};

use crate::rule::{Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::expressions::folded;
use crate::rules::wording::{brief, conditions_that, listed};
use crate::rules::{remedies, with_conjuncts};

/// Planning cannot be cancelled halfway through a rule, so rows times parts of expressions stay below this.
const MAX_EVALUATIONS: usize = 100_000;

/// Evaluates the expressions of `node` on the rows of the VALUES below it.
struct Evaluator<'a> {
    values: &'a Values,
    places: HashMap<&'a Column, usize>,
    guard: Guard<'a>,
}

impl<'a> Evaluator<'a> {
    fn new(node: &Plan, input: &'a Plan, guard: Guard<'a>) -> Result<Evaluator<'a>, Miss> {
        let Op::Values(values) = input.op() else { return Err(Miss::NoMatch) };
        if values.rows.is_empty() || values.columns.is_empty() {
            return Err(Miss::NoMatch);
        }
        if let Some(cell) = values.rows.iter().flatten().find(|cell| cell.as_literal().is_none()) {
            let why = format!("The value of {} is not known while planning.", brief(cell));
            return declined(why, "List only constants in VALUES.");
        }
        let exprs = node.op().exprs();
        if let Some(expr) = exprs.iter().find(|expr| !expr.columns().is_subset(&input.props().column_set)) {
            let why = format!("{} reads the outer query.", brief(expr));
            return declined(why, "Read only the columns of the VALUES list.");
        }
        if exprs.into_iter().flat_map(Expr::parts).nth(MAX_EVALUATIONS / values.rows.len()).is_some() {
            let why = format!("{} rows are too many to work out while planning.", values.rows.len());
            guard.refuse(Stake::Work, why, "List fewer rows, or use shorter expressions.")?;
        }
        Ok(Evaluator { values, places: values.columns.iter().zip(0..).collect(), guard })
    }

    fn value(&self, expr: &Expr, row: &[Expr]) -> Result<Expr, Miss> {
        folded(
            expr,
            &|column| row[self.places[column]].as_literal().cloned().unwrap_or(Value::Null),
            self.guard,
        )
    }
}

pub(crate) const FILTER_VALUES: Rule = Rule {
    name: "filter_values",
    title: "Apply a filter to VALUES",
    family: Family::Filters,
    summary: "Removes the rows of a VALUES list that do not pass the filter above it, and then the filter.",
    conditions: &["the rows are constants", "the conditions can be evaluated on every row without an error"],
    gain: "No filter is left to run, and the number of rows is known.",
    example: "SELECT * FROM (VALUES (1), (2), (NULL)) t(n) WHERE n > 1",
    counter_example: "SELECT * FROM (VALUES (1), (2), (NULL)) t(n) WHERE n > random() - 1",
    apply: filter_values,
};

fn filter_values(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(Filter { input, conjuncts }) = node.op() else { return NO_MATCH };
    let evaluator = Evaluator::new(node, input, context.guard())?;
    let (conjuncts, others): (Vec<_>, Vec<_>) =
        conjuncts.iter().cloned().partition(|conjunct| context.guard().considers(conjunct));
    let mut rows = Vec::new();
    'rows: for row in &evaluator.values.rows {
        for term in conjuncts.iter().flat_map(|conjunct| conjunct.expr.and_terms()) {
            if evaluator.value(term, row)?.as_literal() != Some(&Value::Boolean(true)) {
                continue 'rows;
            }
        }
        rows.push(row.clone());
    }
    let reason = format!(
        "The rows are constants, and {} true for {} of the {}.",
        conditions_that(&conjuncts, "is", "are"),
        rows.len(),
        evaluator.values.rows.len()
    );
    let passed = input.with_op(Values { columns: evaluator.values.columns.clone(), rows });
    fired(with_conjuncts(&node.with_input(0, passed), others), reason)
}

pub(crate) const PROJECT_VALUES: Rule = Rule {
    name: "project_values",
    title: "Apply a projection to VALUES",
    family: Family::Columns,
    summary: "Replaces a projection of a VALUES list with the list of its results.",
    conditions: &["the rows are constants", "each item can be evaluated on every row without an error"],
    gain: "Nothing is left to compute when the query runs.",
    example: "SELECT n * 10 FROM (VALUES (1), (2)) t(n)",
    counter_example: "SELECT n + random() < 9 FROM (VALUES (1), (2)) t(n)",
    apply: project_values,
};

fn project_values(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Project(project) = node.op() else { return NO_MATCH };
    if project.items.iter().all(|item| item.is_pass_through()) {
        return NO_MATCH;
    }
    let evaluator = Evaluator::new(node, &project.input, context.guard())?;
    let results =
        |row: &Vec<Expr>| project.items.iter().map(|item| evaluator.value(&item.expr, row)).collect();
    let rows = evaluator.values.rows.iter().map(results).collect::<Result<_, _>>()?;
    let columns = node.props().columns.clone();
    let reason =
        format!("The rows are constants, so {} can be worked out for each of them now.", listed(&columns));
    fired(project.input.with_op(Values { columns, rows }), reason)
}

pub(crate) const UNION_TO_VALUES: Rule = Rule {
    name: "union_to_values",
    title: "Turn a union of constant rows into VALUES",
    family: Family::Sets,
    summary: "Writes SELECT 1 UNION ALL SELECT 2 as VALUES (1), (2).",
    conditions: &[
        "every input is a VALUES list or a SELECT without FROM, of constants",
        "the union keeps repeated rows",
    ],
    gain: "One operator instead of one for each row, and filters can be applied while planning.",
    example: "SELECT 1 AS n, 'one' AS word UNION ALL SELECT 2, 'two'",
    counter_example: "SELECT 1 AS n UNION ALL SELECT 2 AS two FROM dept",
    apply: union_to_values,
};

fn union_to_values(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Union(Union { inputs, columns, all }) = node.op() else { return NO_MATCH };
    let mut rows = constant_rows(&inputs[0]).ok_or(Miss::NoMatch)?;
    for branch in &inputs[1..] {
        let Some(more) = constant_rows(branch) else {
            let why =
                format!("The input that selects {} is not a list of constant rows.", listed(&branch.columns));
            return declined(why, "Select only constants, without FROM, in every input.");
        };
        rows.extend(more);
    }
    if !all {
        let why = format!("UNION drops the repeats of {}, and VALUES would keep them.", listed(columns));
        context.guard().refuse(Stake::Rows, why, remedies::UNION_ALL)?;
    }
    let reason =
        format!("Each of the {} inputs has constant rows, and UNION ALL only lists them.", inputs.len());
    fired(node.with_op(Values { columns: columns.clone(), rows }), reason)
}

fn constant_rows(branch: &UnionInput<Plan>) -> Option<Vec<Vec<Expr>>> {
    let row_of = |cells: &[&Expr]| {
        let own = &branch.input.props().columns;
        let cell = |column| own.iter().position(|other| other == column).map(|place| cells[place]);
        branch
            .columns
            .iter()
            .map(|column| cell(column).filter(|cell| cell.as_literal().is_some()).cloned())
            .collect()
    };
    match branch.input.op() {
        Op::Values(values) => values.rows.iter().map(|row| row_of(&row.iter().collect::<Vec<_>>())).collect(),
        Op::Project(project) if matches!(project.input.op(), Op::Values(one) if one.rows.len() == 1) => {
            row_of(&branch.input.op().exprs()).map(|row| vec![row])
        }
        _ => None,
    }
}
