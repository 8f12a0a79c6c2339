//! Function calls, with those that have a syntax of their own, and the refusal of all other expressions.

use planlab_plan::{Error, Function, Result, Type, Value};
use sqlparser::ast::{self, CeilFloorKind, DateTimeField, FunctionArg, FunctionArgExpr, TrimWhereField};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::{Lowering, Operand};
use crate::parse::tokens::unsupported;
use crate::syntax::{Expr, Form};

impl Lowering<'_> {
    pub(super) fn call_or_literal(&mut self, expr: Operand) -> Result<Expr> {
        use ast::Expr as Tree;
        const NO_UNIT: CeilFloorKind = CeilFloorKind::DateTimeField(DateTimeField::NoDateTime);
        match *expr {
            Tree::Value(value) => self.literal(value),
            Tree::TypedString(typed) => self.typed_literal(typed),
            Tree::Interval(interval) => self.interval(interval),
            Tree::Cast { kind, expr, data_type, format: None } => self.cast(&kind, expr, &data_type),
            Tree::Function(function) => self.call(function),
            Tree::Extract { field: _, syntax: _, expr } => self.extract(expr),
            Tree::Ceil { expr, field: NO_UNIT } => self.special_call(Function::Ceil, [Some(expr)]),
            Tree::Floor { expr, field: NO_UNIT } => self.special_call(Function::Floor, [Some(expr)]),
            Tree::Position { expr, r#in } => {
                self.special_call(Function::Position, [Some(expr), Some(r#in)]).map(reversed)
            }
            Tree::Substring { expr, substring_from, substring_for, special: _, shorthand: _ } => {
                self.substring(expr, substring_from, substring_for)
            }
            Tree::Trim { trim_where, trim_what, expr, trim_characters } => {
                self.trim(trim_where, trim_what, expr, trim_characters)
            }
            _ => Err(self.refusal(expr)),
        }
    }

    fn call(&mut self, function: ast::Function) -> Result<Expr> {
        let ast::Function {
            name,
            uses_odbc_syntax,
            parameters,
            args,
            within_group,
            filter,
            null_treatment,
            over,
        } = function;
        let start = self.cursor.index();
        self.refuse_unknown(uses_odbc_syntax || !matches!(parameters, ast::FunctionArguments::None))?;
        let name = self.object_name(&name)?;
        if over.is_some() {
            return Err(unsupported(&format!("{} as a window function (OVER)", name.text), name.span));
        }
        let ast::FunctionArguments::List(list) = args else { return Err(unsupported(&name.text, name.span)) };
        let (distinct, args) = self.parenthesized(|this| this.arguments(list))?;
        self.refuse(!within_group.is_empty(), "WITHIN GROUP", 2)?;
        self.refuse(filter.is_some(), "FILTER on an aggregate", 1)?;
        self.refuse_unknown(null_treatment.is_some())?;
        let form = Form::Call { name, distinct, star: args.is_none() };
        Ok(self.node(form, args.unwrap_or_default(), start))
    }

    /// Whether there is a DISTINCT, and the arguments unless they are a star.
    fn arguments(&mut self, list: ast::FunctionArgumentList) -> Result<(bool, Option<Vec<Expr>>)> {
        let ast::FunctionArgumentList { duplicate_treatment, args, clauses } = list;
        self.cursor.skip(duplicate_treatment.is_some().into());
        let args = match args.as_slice() {
            [FunctionArg::Unnamed(FunctionArgExpr::Wildcard)] => self.pass(&Token::Mul).map(|()| None)?,
            _ => Some(self.list(args, |this, arg| match arg {
                FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => this.expr(expr),
                FunctionArg::Unnamed(_) => Err(this.cursor.unsupported("this use of * as an argument", 1)),
                _ => Err(this.cursor.unsupported("a named argument", 2)),
            })?),
        };
        self.refuse(self.cursor.is_at(Keyword::ORDER), "ORDER BY inside a call", 2)?;
        self.refuse_unknown(!clauses.is_empty())?;
        Ok((duplicate_treatment == Some(ast::DuplicateTreatment::Distinct), args))
    }

    /// `name(operand separator operand …)`, where each separator is one comma or keyword.
    fn special_call(
        &mut self,
        function: Function,
        operands: impl IntoIterator<Item = Option<Operand>>,
    ) -> Result<Expr> {
        let start = self.cursor.index();
        self.cursor.skip(1);
        let args = self.parenthesized(|this| this.operands(operands))?;
        Ok(self.node(Form::Apply(function), args, start))
    }

    fn operands(&mut self, operands: impl IntoIterator<Item = Option<Operand>>) -> Result<Vec<Expr>> {
        let mut args = Vec::new();
        for operand in operands.into_iter().flatten() {
            self.cursor.skip((!args.is_empty()).into());
            args.push(self.operand(operand)?);
        }
        Ok(args)
    }

    fn extract(&mut self, moment: Operand) -> Result<Expr> {
        let start = self.cursor.index();
        self.cursor.skip(2);
        let part = self.cursor.word().ok_or_else(|| self.unknown_syntax())?;
        let part = self.node(Form::Literal(Value::text(part.text), Type::Text), Vec::new(), start + 2);
        self.cursor.skip(1);
        let args = vec![part, self.operand(moment)?];
        self.pass(&Token::RParen)?;
        Ok(self.node(Form::Apply(Function::Extract), args, start))
    }

    fn substring(&mut self, text: Operand, from: Option<Operand>, length: Option<Operand>) -> Result<Expr> {
        let starts_at_first = from.is_none() && length.is_some();
        let mut call = self.special_call(Function::Substring, [Some(text), from, length])?;
        if starts_at_first {
            let form = Form::Literal(Value::Integer(1), Type::Integer);
            call.args.insert(1, Expr { form, args: Vec::new(), span: call.span });
        }
        Ok(call)
    }

    /// The characters to remove may stand `before` the text, with FROM, or `after` it, with a comma.
    fn trim(
        &mut self,
        side: Option<TrimWhereField>,
        before: Option<Operand>,
        text: Operand,
        after: Option<Vec<ast::Expr>>,
    ) -> Result<Expr> {
        let start = self.cursor.index();
        let function = match side {
            Some(TrimWhereField::Leading) => Function::LeftTrim,
            Some(TrimWhereField::Trailing) => Function::RightTrim,
            Some(TrimWhereField::Both) | None => Function::Trim,
        };
        self.cursor.skip(2 + usize::from(side.is_some()));
        self.cursor.eat(Keyword::FROM);
        let text_comes_last = before.is_some();
        let after = after.into_iter().flatten().map(|characters| Some(Box::new(characters)));
        let args = self.operands([before, Some(text)].into_iter().chain(after))?;
        self.pass(&Token::RParen)?;
        let call = self.node(Form::Apply(function), args, start);
        Ok(if text_comes_last { reversed(call) } else { call })
    }

    fn refusal(&mut self, expr: Operand) -> Error {
        use ast::Expr::*;
        let (left, feature, width) = match *expr {
            SimilarTo { expr, negated, .. } => (Some(expr), "SIMILAR TO", 2 + usize::from(negated)),
            RLike { expr, negated, .. } => {
                (Some(expr), "matching a regular expression", 1 + usize::from(negated))
            }
            Like { expr, negated, .. } | ILike { expr, negated, .. } => {
                (Some(expr), "LIKE ANY", 2 + usize::from(negated))
            }
            AtTimeZone { timestamp, .. } => (Some(timestamp), "AT TIME ZONE", 3),
            Collate { expr, .. } => (Some(expr), "COLLATE", 1),
            IsJson { expr, .. } | IsNormalized { expr, .. } => (Some(expr), "this test", 2),
            CompoundFieldAccess { root, .. } => (Some(root), "access to a field or an element", 1),
            Tuple(_) => (None, "a row of several values", 1),
            Array(_) => (None, "an array", 1),
            GroupingSets(_) => (None, "GROUPING SETS", 2),
            Cube(_) => (None, "CUBE", 1),
            Rollup(_) => (None, "ROLLUP", 1),
            _ => return self.unknown_syntax(),
        };
        match left.map(|left| self.operand(left)) {
            Some(Err(earlier)) => earlier,
            _ => self.cursor.unsupported(feature, width),
        }
    }
}

fn reversed(mut call: Expr) -> Expr {
    call.args.reverse();
    call
}
