//! Columns and expressions as JSON. An expression is a flat list of its parts, each before its arguments, so no
//! depth of nesting troubles a reader of JSON.

use serde_json::Value as Json;

use super::fields::{Fields, Read, array, each, items, object, place, position, variant};
use super::{Reader, Writer};
use crate::Comparison::{self, *};
use crate::{Column, Conjunct, Expr, ExprKind, Function, NamedExpr, OrderedExpr, SortKey, Type, Value};

/// Somewhat more than SQL can nest.
const MOST_DEPTH: usize = 700;

const COMPARISONS: [Comparison; 8] =
    [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, Distinct, NotDistinct];

const OPERATORS: [(&str, ExprKind); 11] = [
    ("And", ExprKind::And),
    ("Or", ExprKind::Or),
    ("Not", ExprKind::Not),
    ("IsNull", ExprKind::IsNull),
    ("IsNotNull", ExprKind::IsNotNull),
    ("InList", ExprKind::InList),
    ("Between", ExprKind::Between),
    ("Case", ExprKind::Case),
    ("Coalesce", ExprKind::Coalesce),
    ("Cast", ExprKind::Cast { implicit: false }),
    ("ImplicitCast", ExprKind::Cast { implicit: true }),
];

impl Writer {
    /// Its position in the plan's list of columns.
    pub(super) fn column(&mut self, column: &Column) -> Json {
        let columns = &mut self.columns;
        let list = || {
            let (name, label, ty) = (column.name(), column.label(), column.ty().to_string());
            columns.push(object(vec![("name", name.into()), ("label", label.into()), ("type", ty.into())]));
            columns.len() - 1
        };
        (*self.numbers.entry(column.id()).or_insert_with(list)).into()
    }

    pub(super) fn column_list(&mut self, columns: &[Column]) -> Json {
        array(columns, |column| self.column(column))
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> Json {
        Json::Array(expr.parts().map(|part| self.part(part)).collect())
    }

    pub(super) fn exprs(&mut self, exprs: &[Expr]) -> Json {
        array(exprs, |expr| self.expr(expr))
    }

    pub(super) fn optional_expr(&mut self, expr: Option<&Expr>) -> Json {
        expr.map_or(Json::Null, |expr| self.expr(expr))
    }

    pub(super) fn conditions(&mut self, conjuncts: &[Conjunct]) -> Json {
        array(conjuncts, |conjunct| self.expr(&conjunct.expr))
    }

    pub(super) fn items(&mut self, items: &[NamedExpr]) -> Json {
        array(items, |item| {
            let expr = self.optional_expr((!item.is_pass_through()).then_some(&item.expr));
            object(vec![("column", self.column(&item.column)), ("expr", expr)])
        })
    }

    pub(super) fn order(&mut self, order: &[OrderedExpr]) -> Json {
        array(order, |OrderedExpr { expr, descending, nulls_first }| {
            let (descending, nulls_first) = ((*descending).into(), (*nulls_first).into());
            object(vec![("expr", self.expr(expr)), ("descending", descending), ("nulls_first", nulls_first)])
        })
    }

    fn part(&mut self, part: &Expr) -> Json {
        let what = match part.kind() {
            ExprKind::Column(column) => return object(vec![("column", self.column(column))]),
            ExprKind::Literal(value) => literal(value, part.ty()),
            ExprKind::Parameter(index) => ("parameter", (*index).into()),
            ExprKind::Compare(comparison) => ("compare", variant(comparison)),
            ExprKind::Call(function) => ("call", function.identifier().into()),
            kind => ("op", OPERATORS.iter().find(|(_, own)| own == kind).map(|(name, _)| *name).into()),
        };
        let args = Some(part.args().len()).filter(|args| *args > 0);
        let at = place(part.span().filter(|_| self.is_for_worker));
        object(vec![what, ("type", part.ty().to_string().into()), ("args", args.into()), ("at", at)])
    }
}

/// As its text where that reads back the same, and else as the integer that it is held as.
fn literal(value: &Value, ty: Type) -> (&'static str, Json) {
    let text = value.to_string();
    match value {
        Value::Null => ("null", true.into()),
        Value::Date(_) | Value::Time(_) | Value::Timestamp(_) | Value::Interval(_)
            if Value::parse(&text, ty).as_ref() != Ok(value) =>
        {
            ("held", value.held().to_string().into())
        }
        _ => ("literal", text.into()),
    }
}

impl Reader {
    pub(super) fn column(&self, number: &Json) -> Read<Column> {
        let column = position(number).ok().and_then(|number| self.columns.get(number));
        column.cloned().ok_or_else(|| format!("{number} is not the position of one of the plan's columns"))
    }

    pub(super) fn column_list(&self, list: &Json) -> Read<Vec<Column>> {
        each(items(list)?, |column| self.column(column))
    }

    pub(super) fn expr(&self, parts: &Json) -> Read<Expr> {
        // Each with its depth.
        let mut made: Vec<(Expr, usize)> = Vec::new();
        for part in items(parts)?.iter().rev() {
            let count = part.optional("args").map_or(Ok(0), position)?;
            let first = made.len().checked_sub(count).ok_or("an expression lacks some of its arguments")?;
            let depth = 1 + made[first..].iter().map(|(_, depth)| *depth).max().unwrap_or(0);
            if depth > MOST_DEPTH && !self.is_trusted {
                return Err(format!("an expression is nested more than {MOST_DEPTH} deep"));
            }
            let args = made.drain(first..).rev().map(|(arg, _)| arg).collect();
            made.push((self.part(part, args)?.at(part.span().filter(|_| self.is_trusted)), depth));
        }
        let whole = made.pop().filter(|_| made.is_empty());
        whole.map(|(expr, _)| expr).ok_or_else(|| "the parts do not make one expression".to_owned())
    }

    pub(super) fn exprs(&self, list: &Json) -> Read<Vec<Expr>> {
        each(items(list)?, |expr| self.expr(expr))
    }

    pub(super) fn optional_condition(&self, object: &Json, name: &str) -> Read<Option<Expr>> {
        let condition = object.optional(name).map(|expr| self.expr(expr)).transpose()?;
        match condition {
            Some(expr) if expr.ty() != Type::Boolean => Err(format!("{expr} is not boolean")),
            condition => Ok(condition),
        }
    }

    pub(super) fn conditions(&mut self, list: &Json) -> Read<Vec<Conjunct>> {
        Ok(self.exprs(list)?.into_iter().map(|expr| self.ids.conjunct(expr)).collect())
    }

    pub(super) fn items(&self, list: &Json) -> Read<Vec<NamedExpr>> {
        each(items(list)?, |item| {
            let column = self.column(item.field("column"))?;
            let expr =
                item.optional("expr").map_or_else(|| Ok(Expr::column(&column)), |expr| self.expr(expr))?;
            Ok(NamedExpr { column, expr })
        })
    }

    pub(super) fn order(&self, list: &Json) -> Read<Vec<OrderedExpr>> {
        each(items(list)?, |key| {
            let (descending, nulls_first) = (key.flag("descending")?, key.flag("nulls_first")?);
            Ok(OrderedExpr { expr: self.expr(key.field("expr"))?, descending, nulls_first })
        })
    }

    pub(super) fn sort_keys(&self, list: &Json) -> Read<Vec<SortKey>> {
        let key = |OrderedExpr { expr, descending, nulls_first }| {
            Some(SortKey { column: expr.as_column()?.clone(), descending, nulls_first })
        };
        let keys: Option<_> = self.order(list)?.into_iter().map(key).collect();
        keys.ok_or_else(|| "its order may only name columns".to_owned())
    }

    fn part(&self, part: &Json, args: Vec<Expr>) -> Read<Expr> {
        let (kind, ty) = match part.optional("column") {
            Some(column) => {
                self.column(column).map(|column| (ExprKind::Column(column.clone()), column.ty()))?
            }
            None => (kind_of(part)?, part.ty()?),
        };
        if !self.is_trusted && !fits(&kind, &args, ty) {
            return Err(format!("{part} does not fit its arguments"));
        }
        Ok(Expr::new(kind, args, ty))
    }
}

fn kind_of(part: &Json) -> Read<ExprKind> {
    let ty = part.ty()?;
    if let Ok(name) = part.text("call") {
        let function = Function::ALL.iter().find(|function| function.identifier() == name);
        return function
            .map(|own| ExprKind::Call(*own))
            .ok_or_else(|| format!("there is no function {name}"));
    }
    if part.optional("compare").is_some() {
        return part.variant("compare", &COMPARISONS).map(ExprKind::Compare);
    }
    let value = match (part.text("literal"), part.text("held")) {
        (Ok(text), _) if ty.is_pooled() && ty != Type::Blob => Value::text(text),
        (Ok(text), _) => Value::parse(text, ty).map_err(|error| error.message)?,
        (_, Ok(held)) if matches!(ty, Type::Date | Type::Time | Type::Timestamp | Type::Interval) => {
            Value::from_held(held.parse().map_err(|_| format!("{held} is not an integer"))?, ty)
        }
        _ if part.flag("null")? => Value::Null,
        _ => {
            let operator = OPERATORS.into_iter().find(|(name, _)| part.text("op") == Ok(name));
            return operator
                .map(|(_, kind)| kind)
                .ok_or_else(|| format!("{part} is no part of an expression"));
        }
    };
    Ok(ExprKind::Literal(value))
}

/// What must hold before the expression can even be put together. The verifier checks the rest.
fn fits(kind: &ExprKind, args: &[Expr], ty: Type) -> bool {
    let is_test = ty == Type::Boolean;
    match kind {
        ExprKind::Column(_) | ExprKind::Literal(_) | ExprKind::Parameter(_) => args.is_empty(),
        ExprKind::And | ExprKind::Or | ExprKind::InList => is_test && args.len() > 1,
        ExprKind::Not | ExprKind::IsNull | ExprKind::IsNotNull => is_test && args.len() == 1,
        ExprKind::Compare(_) => is_test && args.len() == 2,
        ExprKind::Between => is_test && args.len() == 3,
        ExprKind::Case => args.len() % 2 == 1,
        ExprKind::Coalesce => !args.is_empty(),
        ExprKind::Cast { .. } => matches!(args, [value] if value.ty().can_cast_to(ty)),
        ExprKind::Call(function) => function.accepts(args, ty),
    }
}
