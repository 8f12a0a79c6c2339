//! Keeping lists of conditions in their plainest form.

use std::collections::{HashMap, HashSet};

use planlab_plan::{Column, Comparison, Conjunct, Expr, Filter, Op, Plan, Risk, Value};

use crate::rule::{Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, Stake, fired};
use crate::rules::facts::fixed_column;
use crate::rules::lineage::equal_means_same;
use crate::rules::wording::{brief, conditions_that, likewise, listed};
use crate::rules::{remedies, with_conjuncts};

pub(crate) const SPLIT_CONJUNCTION: Rule = Rule {
    name: "split_conjunction",
    title: "Split AND",
    family: Family::Filters,
    summary: "Splits a condition of the form a AND b into two conditions.",
    conditions: &["the outermost operator of the condition is AND"],
    gain: "Each condition can now move by itself, as close to its table as it may.",
    example: "SELECT e.name FROM emp e, dept d\nWHERE e.dept_id = d.id AND d.name = 'Eng'",
    counter_example: "-- An OR needs only one of its terms to be true. As two conditions, a row would have to pass both.\nSELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id\nWHERE e.sal > 50 OR d.name = 'Ops'",
    apply: split_conjunction,
};

fn split_conjunction(node: &Plan, context: &mut Context) -> Attempt {
    let conjuncts = node.op().conjuncts();
    let guard = context.guard();
    let is_and = |conjunct: &&Conjunct| conjunct.expr.and_terms().len() > 1 && guard.considers(conjunct);
    let Some(first) = conjuncts.iter().find(is_and) else { return NO_MATCH };
    let mut split = Vec::new();
    for whole in conjuncts {
        if is_and(&whole) {
            let terms = whole.expr.and_terms();
            split.extend(
                terms.iter().map(|term| context.ids.conjunct(term.clone().at(term.span().or(whole.span)))),
            );
        } else {
            split.push(whole.clone());
        }
    }
    let reason = format!(
        "A row passes the AND exactly when it passes each of its terms: {}{}.",
        listed(first.expr.and_terms()),
        likewise(conjuncts.iter().filter(is_and).count())
    );
    fired(with_conjuncts(node, split), reason)
}

pub(crate) const MERGE_FILTERS: Rule = Rule {
    name: "merge_filters",
    title: "Merge filters",
    family: Family::Filters,
    summary: "Makes one filter of two, where one stands right above the other.",
    conditions: &["nothing stands between the two filters", "the lower one's conditions still run first"],
    gain: "One operator fewer, and the conditions move on together.",
    example: "SELECT name FROM (SELECT * FROM emp WHERE sal > 10) t WHERE dept_id = 1",
    counter_example: "-- A LIMIT stands between the filters. Checked before it, dept_id = 2 would change which rows it keeps.\nSELECT name FROM (SELECT * FROM emp WHERE sal > 10 ORDER BY id LIMIT 2) t WHERE dept_id = 2",
    apply: merge_filters,
};

fn merge_filters(node: &Plan, _: &mut Context) -> Attempt {
    let Op::Filter(upper) = node.op() else { return NO_MATCH };
    let Op::Filter(lower) = upper.input.op() else { return NO_MATCH };
    let merged =
        Filter { input: lower.input.clone(), conjuncts: [&lower.conjuncts[..], &upper.conjuncts].concat() };
    let reason = format!(
        "A row must pass both filters, and {} checked first as before.",
        conditions_that(&lower.conjuncts, "is", "are")
    );
    fired(upper.input.with_op(merged), reason)
}

pub(crate) const REMOVE_NEEDLESS_CONDITION: Rule = Rule {
    name: "remove_needless_condition",
    title: "Remove a needless condition",
    family: Family::Filters,
    summary: "Removes a condition that is TRUE or that repeats an earlier one, and a filter that has none left.",
    conditions: &["the condition is TRUE, or is repeatable and was checked already"],
    gain: "One test fewer for each row.",
    example: "SELECT name FROM emp WHERE 1 + 1 = 2",
    counter_example: "SELECT name FROM emp WHERE random() < 2 AND random() < 2",
    apply: remove_needless_condition,
};

fn remove_needless_condition(node: &Plan, context: &mut Context) -> Attempt {
    let is_true = |conjunct: &Conjunct| conjunct.expr.as_literal() == Some(&Value::Boolean(true));
    let (conjuncts, mut seen) = (node.op().conjuncts(), HashSet::new());
    let mut needless: Vec<&Conjunct> = (conjuncts.iter())
        .filter(|conjunct| {
            (is_true(conjunct) || !seen.insert(&conjunct.expr)) && context.guard().considers(conjunct)
        })
        .collect();
    if needless.is_empty() {
        return NO_MATCH;
    }
    if needless.iter().all(|conjunct| conjunct.expr.is_volatile()) {
        let volatile = conjuncts.iter().map(|conjunct| &conjunct.expr).filter(|expr| expr.is_volatile());
        let why = format!("{} may each give another answer.", listed(volatile));
        context.guard().refuse(Stake::Rows, why, remedies::VOLATILE)?;
    } else {
        needless.retain(|conjunct| !conjunct.expr.is_volatile());
    }
    let reason = match needless[0] {
        first if is_true(first) => "Every row passes the condition TRUE.".to_owned(),
        first => {
            format!("{} stands twice, and a row that passes it once passes it again.", brief(&first.expr))
        }
    };
    let dropped: HashSet<_> = needless.iter().map(|conjunct| conjunct.id).collect();
    let kept = conjuncts.iter().filter(|conjunct| !dropped.contains(&conjunct.id));
    fired(with_conjuncts(node, kept.cloned().collect()), reason)
}

pub(crate) const PROPAGATE_CONSTANT: Rule = Rule {
    name: "propagate_constant",
    title: "Propagate a constant",
    family: Family::Filters,
    summary: "Where one condition says x = 1, writes 1 for x in the others. An equality of two columns stays, since a join may need it.",
    conditions: &[
        "values that equal the constant are the same in every way",
        "the other condition cannot fail",
    ],
    gain: "The other condition reads fewer columns, so it may fold away or move further down.",
    example: "SELECT e.name FROM emp e, dept d WHERE d.quota = 2 AND e.id > d.quota",
    counter_example: "SELECT name FROM dept WHERE quota = 7 AND 10 / (quota - 7) > id",
    apply: propagate_constant,
};

fn propagate_constant(node: &Plan, context: &mut Context) -> Attempt {
    let conjuncts @ [_, _, ..] = node.op().conjuncts() else { return NO_MATCH };
    let fixed = || conjuncts.iter().filter_map(|conjunct| fixed_column(&conjunct.expr));
    if fixed().next().is_none() {
        return NO_MATCH;
    }
    // A condition before the equality may be there to shield one that can fail, and must stay as it is.
    let may_shield = conjuncts.iter().any(|conjunct| conjunct.expr.risk() == Risk::BadValue);
    let mut constants: HashMap<&Column, &Expr> = if may_shield { HashMap::new() } else { fixed().collect() };
    let (mut miss, mut changes) = (Miss::NoMatch, Vec::new());
    for (index, conjunct) in conjuncts.iter().enumerate() {
        if let Some((column, constant)) = fixed_column(&conjunct.expr) {
            constants.entry(column).or_insert(constant);
            continue;
        }
        if !context.guard().considers(conjunct) {
            continue;
        }
        match with_constants(&conjunct.expr, &constants, context.guard()) {
            Ok((column, expr)) => changes.push((index, column, expr)),
            Err(why) => miss = miss.or(why),
        }
    }
    let (index, column, expr) = changes.first().ok_or(miss)?;
    let reason = format!(
        "Only rows with {column} = {} pass, and for those {} means {}{}.",
        brief(constants[column]),
        brief(&conjuncts[*index].expr),
        brief(expr),
        likewise(changes.len())
    );
    let mut conjuncts = conjuncts.to_vec();
    changes.into_iter().for_each(|(index, _, expr)| conjuncts[index].expr = expr);
    fired(with_conjuncts(node, conjuncts), reason)
}

/// The first column of the condition that has a constant, and the condition with that in its place.
fn with_constants<'a>(
    condition: &'a Expr,
    constants: &HashMap<&Column, &Expr>,
    guard: Guard,
) -> Result<(&'a Column, Expr), Miss> {
    let may_join = matches!(condition.as_comparison(), Some((Comparison::Equal | Comparison::NotDistinct, a, b))
        if !a.is_constant() && !b.is_constant());
    if may_join {
        return Err(Miss::NoMatch);
    }
    let mut columns = condition.parts().filter_map(Expr::as_column);
    let column = columns.find(|column| constants.contains_key(column)).ok_or(Miss::NoMatch)?;
    if !equal_means_same(column.ty()) {
        let why = format!("Values of {column} can equal {} and still differ from it.", constants[column]);
        guard.refuse(Stake::Rows, why, remedies::LOOSELY_EQUAL)?;
    }
    let simpler = condition.substitute(|read| (read == column).then(|| constants[column].clone()));
    let fails =
        |part: &Expr| part.risk() > Risk::Never && part.is_constant() && part.constant_value().is_none();
    if condition.risk() == Risk::BadValue || simpler.parts().any(fails) {
        let why = format!(
            "{} can fail, and would do so even if no row has that value of {column}.",
            brief(condition)
        );
        guard.refuse(
            Stake::Errors,
            why,
            "Use a condition that cannot fail, with that constant or with any other value.",
        )?;
    }
    Ok((column, simpler))
}
