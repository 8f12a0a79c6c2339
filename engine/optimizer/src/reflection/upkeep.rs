//! Whether a reflection can take in new rows of a table without reading the old ones again.

use planlab_plan::{AggregateFunction, Column, JoinKind, Op, Plan, TableId};

use super::roll_up::combiner;
use crate::rules::wording::brief;

/// What to do with the plan's result for the new rows alone.
#[derive(Clone, Debug, PartialEq)]
pub enum Upkeep {
    Append,
    /// For each column: how it is combined with the stored one, or none for a key.
    Merge(Vec<Option<AggregateFunction>>),
}

/// For a bound plan, since a rewrite may rest on a key that the new rows alone do not keep. The error says why not.
pub fn upkeep(plan: &Plan, table: TableId) -> Result<Upkeep, String> {
    let Op::Output(output) = plan.op() else { return Err("it has no result".to_owned()) };
    let mut own = plan.scans().filter(|scan| scan.table.id == table);
    if let Some(again) = own.nth(1) {
        return Err(format!("it reads {} twice", again.table.name));
    }
    let (mut node, mut columns): (_, Vec<Option<&Column>>) =
        (&output.input, output.columns.iter().map(|named| Some(&named.column)).collect());
    while let Op::Project(project) = node.op() {
        for column in &mut columns {
            let item = project.items.iter().find(|item| Some(&item.column) == *column);
            *column = item.and_then(|item| item.expr.as_column());
        }
        node = &project.input;
    }
    let Op::Aggregate(aggregate) = node.op() else {
        return check_linear(node, table).map(|()| Upkeep::Append);
    };
    check_linear(&aggregate.input, table)?;
    if let Some(key) = aggregate.keys.iter().find(|key| !columns.contains(&Some(&key.column))) {
        return Err(format!("it does not store the group key {}", brief(&key.column)));
    }
    let merger = |column: &Option<&Column>| {
        let column = column.ok_or("it stores a value that is computed from whole groups")?;
        let Some((_, call)) = aggregate.calls.iter().find(|(own, _)| own == column) else { return Ok(None) };
        combiner(call).map(Some).ok_or_else(|| format!("{} cannot be put together from parts", brief(call)))
    };
    columns.iter().map(merger).collect::<Result<_, _>>().map(Upkeep::Merge)
}

/// Fails unless each row of the table adds its own rows to the result, whatever the others are.
fn check_linear(node: &Plan, table: TableId) -> Result<(), String> {
    let inputs = node.op().inputs();
    let Some(at) = inputs.iter().position(|input| input.scans().any(|scan| scan.table.id == table)) else {
        return Ok(());
    };
    let is_linear = match (node.op(), node.op().any_join().map(|join| &join.kind)) {
        (Op::Filter(_) | Op::Project(_) | Op::Series(_) | Op::Unnest(_), _) | (_, Some(JoinKind::Inner)) => {
            true
        }
        (_, Some(JoinKind::Full)) => false,
        (Op::With(_), _) | (_, Some(JoinKind::Right)) => at == 1,
        (_, Some(_)) => at == 0,
        _ => false,
    };
    if !is_linear {
        return Err(format!(
            "the new rows go through \"{}\", whose result is not theirs alone",
            node.describe().title()
        ));
    }
    check_linear(inputs[at], table)
}
