//! Finds the constants that a query's conditions compare with, and the columns that they meet.

use planlab_plan::{Catalog, ColumnDef, Expr, ExprKind, Op, Plan, Span, Type, Value};
use planlab_sql::{bind, parse_query};

/// A long IN list must not bury the other constants.
const MOST_OF_A_LIST: usize = 4;
const MOST_CONSTANTS: usize = 64;

pub(super) struct Found<'a> {
    pub subject: String,
    pub span: Span,
    pub value: Value,
    /// Of what it is compared with.
    pub ty: Type,
    pub column: Option<&'a ColumnDef>,
}

/// In the order of the script. `plan` is the query as written.
pub(super) fn find<'a>(plan: &'a Plan, script: &str) -> Vec<Found<'a>> {
    let mut found: Vec<Found> = Vec::new();
    let conjuncts = plan.nodes().flat_map(|node| node.op().conjuncts());
    for (varying, words, constant) in
        conjuncts.flat_map(|conjunct| conjunct.expr.parts()).flat_map(comparisons)
    {
        if found.len() < MOST_CONSTANTS
            && let Some(new) = sweepable(plan, script, varying, words, constant)
            && found.iter().all(|old| old.span != new.span)
        {
            found.insert(found.partition_point(|old| old.span.start < new.span.start), new);
        }
    }
    found
}

/// Each way to read an expression as one operand, the words between, and another.
fn comparisons(expr: &Expr) -> Vec<(&Expr, &'static str, &Expr)> {
    match (expr.kind(), expr.args()) {
        (ExprKind::Compare(comparison), [left, right]) => {
            vec![(left, comparison.symbol(), right), (right, comparison.flipped().symbol(), left)]
        }
        (ExprKind::Between, [value, low, high]) => {
            vec![(value, ">=", low), (value, "<=", high), (low, "<=", value), (high, ">=", value)]
        }
        (ExprKind::InList, [value, items @ ..]) => {
            items.iter().take(MOST_OF_A_LIST).map(|item| (value, "IN", item)).collect()
        }
        _ => Vec::new(),
    }
}

fn sweepable<'a>(
    plan: &'a Plan,
    script: &str,
    varying: &Expr,
    words: &str,
    constant: &Expr,
) -> Option<Found<'a>> {
    let (varying, span) = (as_written(varying), constant.span()?);
    let value = as_written(constant).constant_value().filter(|_| !varying.is_constant())?;
    let (ty, column) = (varying.ty(), source(plan, varying));
    let has_range = match ty {
        Type::Text => column.is_some() && value.as_text().is_some(),
        Type::Date | Type::Timestamp => matches!(value, Value::Date(_) | Value::Timestamp(_)),
        _ => ty.is_numeric() && value.as_f64().is_some_and(f64::is_finite),
    };
    (has_range && is_spelled_at(script, span)).then(|| Found {
        subject: format!("{varying} {words}"),
        span,
        value,
        ty,
        column,
    })
}

fn as_written(expr: &Expr) -> &Expr {
    match (expr.kind(), expr.args()) {
        (ExprKind::Cast { implicit: true }, [inner]) => as_written(inner),
        _ => expr,
    }
}

/// A constant inside a view has the place of the view's name, and one behind an alias that of the alias.
fn is_spelled_at(script: &str, span: Span) -> bool {
    let query =
        script.get(span.start..span.end).and_then(|words| parse_query(&format!("SELECT {words}")).ok());
    query.is_some_and(|query| bind(&query, &Catalog::default()).is_ok())
}

/// The column of a table whose values an expression hands on unchanged.
fn source<'a>(plan: &'a Plan, expr: &Expr) -> Option<&'a ColumnDef> {
    let column = as_written(expr).as_column()?;
    plan.nodes().find_map(|node| {
        let items = match node.op() {
            Op::Scan(scan) => {
                let read = scan.columns.iter().find(|read| read.column == *column)?;
                return scan.table.columns.get(read.index);
            }
            Op::WithRef(reference) => {
                let read = reference.columns.iter().find(|read| read.column == *column)?;
                return source(plan, &Expr::column(&read.source));
            }
            Op::Project(project) => &project.items,
            Op::Aggregate(aggregate) => &aggregate.keys,
            _ => return None,
        };
        source(plan, &items.iter().find(|item| item.column == *column && !item.is_pass_through())?.expr)
    })
}
