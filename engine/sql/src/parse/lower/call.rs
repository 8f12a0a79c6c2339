//! Function calls, with those that have a syntax of their own, and the refusal of all other expressions.

use planlab_plan::{Error, Function, Result, Type, Value};
use sqlparser::ast::{
    self, CeilFloorKind, DateTimeField, FunctionArg, FunctionArgExpr, FunctionArgumentClause, TrimWhereField,
};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::pattern::implied;
use super::{Lowering, Operand};
use crate::Word;
use crate::parse::cursor::unsupported;
use crate::syntax::{Call, Expr, Form};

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
            Tree::Overlay { expr, overlay_what, overlay_from, overlay_for } => self.special_call(
                Function::Overlay,
                [Some(expr), Some(overlay_what), Some(overlay_from), overlay_for],
            ),
            Tree::SimilarTo { negated, expr, pattern, escape_char } => {
                self.similar_to(expr, negated, pattern, escape_char)
            }
            Tree::RLike { negated, expr, pattern, regexp: _ } => {
                self.predicate(Form::Apply(Function::RegexpMatches), expr, negated, [Some(pattern), None])
            }
            Tree::CompoundFieldAccess { root, access_chain } => self.access(root, access_chain),
            Tree::Array(array) => self.list_value(array),
            Tree::Dictionary(fields) => self.struct_value(fields),
            Tree::Map(map) => self.map_value(map),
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
        let list = match args {
            ast::FunctionArguments::List(list) => list,
            // As `current_date` has it.
            ast::FunctionArguments::None => {
                return Ok(self.node(Form::Call(Call::plain(name)), Vec::new(), start));
            }
            ast::FunctionArguments::Subquery(_) => return Err(unsupported(&name.text, name.span)),
        };
        let is_row = self.cursor.tokens().keyword(start) == Keyword::ROW;
        let (mut call, args) = self.parenthesized(|this| this.arguments(name, list))?;
        if is_row && !args.is_empty() && !call.distinct && call.order.is_empty() {
            return Ok(self.node(Form::Row, args, start));
        }
        if !within_group.is_empty() {
            if !call.order.is_empty() {
                let message = "a call can have ORDER BY among its arguments or WITHIN GROUP, but not both";
                return Err(Error::syntax(message).at(self.cursor.here()));
            }
            self.cursor.skip(2);
            call.order =
                self.parenthesized(|this| this.clause(2, |this| this.order_items(within_group)))?.content;
            call.within_group = true;
        }
        if let Some(filter) = filter {
            self.cursor.skip(1);
            call.filter =
                Some(self.parenthesized(|this| this.clause(1, |this| this.operand(filter)))?.content);
        }
        // In `lag(abs(x) IGNORE NULLS)`, sqlparser gives the inner call what belongs to the outer one.
        if null_treatment.is_some() && self.cursor.tokens().text(self.cursor.index() + 2) != ")" {
            call.ignore_nulls = self.ignores_nulls();
        }
        call.over = over.map(|over| self.over(over)).transpose()?;
        Ok(self.node(Form::Call(call), args, start))
    }

    /// What stands between the parentheses of a call.
    fn arguments(&mut self, name: Word, list: ast::FunctionArgumentList) -> Result<(Box<Call>, Vec<Expr>)> {
        let ast::FunctionArgumentList { duplicate_treatment, args, clauses } = list;
        self.cursor.skip(duplicate_treatment.is_some().into());
        let star = matches!(args.as_slice(), [FunctionArg::Unnamed(FunctionArgExpr::Wildcard)]);
        let args =
            if star { self.pass(&Token::Mul).map(|()| Vec::new())? } else { self.plain_arguments(args)? };
        let mut call = Call::plain(name);
        (call.distinct, call.star) = (duplicate_treatment == Some(ast::DuplicateTreatment::Distinct), star);
        if self.cursor.is_at(Keyword::IGNORE) || self.cursor.is_at(Keyword::RESPECT) {
            call.ignore_nulls = self.ignores_nulls();
        }
        for clause in clauses {
            match clause {
                FunctionArgumentClause::IgnoreOrRespectNulls(_) => {}
                FunctionArgumentClause::OrderBy(keys) => {
                    call.order = self.clause(2, |this| this.order_items(keys))?.content
                }
                _ => return Err(self.unknown_syntax()),
            }
        }
        Ok((call, args))
    }

    pub(super) fn plain_arguments(&mut self, args: Vec<FunctionArg>) -> Result<Vec<Expr>> {
        self.list(args, |this, arg| match arg {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => this.expr(expr),
            FunctionArg::Unnamed(_) => Err(this.cursor.unsupported("this use of * as an argument", 1)),
            _ => Err(this.cursor.unsupported("a named argument", 2)),
        })
    }

    /// Passes `IGNORE NULLS` or `RESPECT NULLS`.
    fn ignores_nulls(&mut self) -> bool {
        let ignores = self.cursor.is_at(Keyword::IGNORE);
        self.cursor.skip(2);
        ignores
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

    pub(super) fn operands(
        &mut self,
        operands: impl IntoIterator<Item = Option<Operand>>,
    ) -> Result<Vec<Expr>> {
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
            call.args.insert(1, implied(Value::Integer(1), Type::Integer, &call));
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
            Like { expr, negated, .. } | ILike { expr, negated, .. } => {
                (expr, "LIKE ANY", 2 + usize::from(negated))
            }
            AtTimeZone { timestamp, .. } => (timestamp, "AT TIME ZONE", 3),
            Collate { expr, .. } => (expr, "COLLATE", 1),
            IsJson { expr, .. } | IsNormalized { expr, .. } => (expr, "this test", 2),
            _ => return self.unknown_syntax(),
        };
        match self.operand(left) {
            Err(earlier) => earlier,
            _ => self.cursor.unsupported(feature, width),
        }
    }
}

fn reversed(mut call: Expr) -> Expr {
    call.args.reverse();
    call
}
