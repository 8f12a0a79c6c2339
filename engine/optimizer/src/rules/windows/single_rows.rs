//! Windows whose partitions each have one row.

use planlab_plan::{
    Bound, Column, Exclusion, Expr, Frame, NamedExpr, Op, Plan, Positional, Project, Value, WindowCall,
    WindowFunction,
};

use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::aggregates::of_one_row;
use crate::rules::wording::listed;
use crate::rules::{pass_through, remedies};

pub(crate) const WINDOW_TO_PROJECT: Rule = Rule {
    name: "window_to_project",
    title: "Remove a window partitioned by a key",
    family: Family::Windows,
    summary: "Where each row is alone in its partition, computes the window's functions from that row: its rank is 1, and its sum is its value.",
    conditions: &["the partition keys include a key of the input", "each frame holds the row itself"],
    gain: "No sort, and a filter such as row_number() = 1 folds away.",
    example: "SELECT name, row_number() OVER (PARTITION BY id ORDER BY sal) FROM emp",
    counter_example: "SELECT name, sum(sal) OVER (PARTITION BY id ORDER BY sal ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) FROM emp",
    apply: window_to_project,
};

fn window_to_project(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Window(window) = node.op() else { return NO_MATCH };
    let keys = listed(&window.partition);
    let alone =
        match (window.input.props().is_unique_on(&window.partition.iter().collect()), window.partition.len())
        {
            (true, 0) => "There is at most one row".to_owned(),
            (true, _) => format!("No two rows agree on {keys}"),
            (false, 0) => return NO_MATCH,
            (false, _) => {
                let why = format!("No key says that the rows differ on {keys}.");
                context.guard().refuse(Stake::Rows, why, remedies::UNIQUE_ROWS)?;
                format!("The rows are taken to differ on {keys}")
            }
        };
    let compute = |(column, call): &(Column, WindowCall)| match when_alone(call)
        .and_then(|expr| expr.coerce(column.ty()).ok())
    {
        Some(expr) => Ok(NamedExpr { column: column.clone(), expr }),
        None => {
            let why = format!("{alone}, but {column} is no simple function of that row.");
            declined(why, "Use a ranking, count, sum, avg, min or max, in a frame that holds the row itself.")
        }
    };
    let mut items = window.calls.iter().map(compute).collect::<Result<Vec<_>, _>>()?;
    let reason = format!("{alone}, so each row is alone in its partition, which gives {}.", listed(&items));
    items.extend(pass_through(&window.input, context.needed));
    fired(node.with_op(Project { input: window.input.clone(), items }), reason)
}

fn when_alone(call: &WindowCall) -> Option<Expr> {
    use Positional::{CumeDist, DenseRank, FirstValue, Lag, LastValue, Lead, PercentRank, Rank, RowNumber};
    let number = |number| Some(Expr::literal(Value::Integer(number).cast(call.ty()).ok()?, call.ty()));
    if !holds_own_row(&call.frame) {
        return None;
    }
    match &call.function {
        WindowFunction::Positional { function, args, .. } => match (function, &args[..]) {
            (RowNumber | Rank | DenseRank | CumeDist, _) => number(1),
            (PercentRank, _) => number(0),
            (Lag | Lead, [_]) => Some(Expr::null(call.ty())),
            (FirstValue | LastValue, [value]) => Some(value.clone()),
            _ => None,
        },
        WindowFunction::Aggregate(aggregate) => of_one_row(aggregate).ok(),
    }
}

fn holds_own_row(frame: &Frame) -> bool {
    matches!(frame.start, Bound::UnboundedPreceding | Bound::Preceding(_) | Bound::CurrentRow)
        && matches!(frame.end, Bound::CurrentRow | Bound::Following(_) | Bound::UnboundedFollowing)
        && matches!(frame.exclude, Exclusion::NoOthers | Exclusion::Ties)
}
