//! Operators, predicates, CASE and subqueries.

use planlab_plan::{Comparison, Error, Function, Result, Type, Value};
use sqlparser::ast::{self, BinaryOperator, UnaryOperator};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::pattern::{implied, regex_operator};
use super::{Lowering, Operand};
use crate::Word;
use crate::syntax::{Expr, Form};

impl Lowering<'_> {
    pub(super) fn expr(&mut self, expr: ast::Expr) -> Result<Expr> {
        self.operand(Box::new(expr))
    }

    /// An expression that began at the token `start` and has just ended.
    pub(super) fn node(&self, form: Form, args: Vec<Expr>, start: usize) -> Expr {
        Expr { form, args, span: self.cursor.since(start) }
    }

    pub(super) fn operand(&mut self, expr: Operand) -> Result<Expr> {
        use ast::Expr::*;
        let start = self.cursor.index();
        let truth = |truth, negated| Form::IsTruth { truth, negated };
        match *expr {
            Identifier(name) => self.column(&[name]),
            CompoundIdentifier(parts) => self.column(&parts),
            Nested(inside) => self.parenthesized(|this| this.operand(inside)),
            BinaryOp { left, op: BinaryOperator::And, right } => self.connective(Form::And, left, right),
            BinaryOp { left, op: BinaryOperator::Or, right } => self.connective(Form::Or, left, right),
            BinaryOp { left, op, right } if regex_operator(&op).is_some() => {
                self.regex_match(left, &op, right)
            }
            BinaryOp { left, op, right } => self.infix(left, binary_form(&op), 1, right),
            IsDistinctFrom(left, right) => {
                self.infix(left, Some(Form::Compare(Comparison::Distinct)), 3, right)
            }
            IsNotDistinctFrom(left, right) => {
                self.infix(left, Some(Form::Compare(Comparison::NotDistinct)), 4, right)
            }
            UnaryOp { op, expr } => self.prefix(op, expr),
            IsNull(value) => self.postfix(value, Form::IsNull { negated: false }),
            IsNotNull(value) => self.postfix(value, Form::IsNull { negated: true }),
            IsTrue(value) => self.postfix(value, truth(Some(true), false)),
            IsNotTrue(value) => self.postfix(value, truth(Some(true), true)),
            IsFalse(value) => self.postfix(value, truth(Some(false), false)),
            IsNotFalse(value) => self.postfix(value, truth(Some(false), true)),
            IsUnknown(value) => self.postfix(value, truth(None, false)),
            IsNotUnknown(value) => self.postfix(value, truth(None, true)),
            In { expr, target, negated, global: false } => self.membership(expr, target, negated),
            Between { expr, negated, low, high } => {
                self.predicate(Form::Between, expr, negated, [Some(low), Some(high)])
            }
            Like { negated, any: false, expr, pattern, escape_char } => self.predicate(
                Form::Apply(planlab_plan::Function::Like),
                expr,
                negated,
                [Some(pattern), escape_char],
            ),
            ILike { negated, any: false, expr, pattern, escape_char } => self.predicate(
                Form::Apply(planlab_plan::Function::ILike),
                expr,
                negated,
                [Some(pattern), escape_char],
            ),
            AnyOp { left, compare_op, right, is_some: _ } => self.quantified(left, &compare_op, right, false),
            AllOp { left, compare_op, right } => self.quantified(left, &compare_op, right, true),
            Case { case_token: _, end_token: _, operand, conditions, else_result } => {
                self.case(operand, conditions, else_result)
            }
            Subquery(query) => {
                self.subquery(query).map(|query| self.node(Form::Scalar(query), Vec::new(), start))
            }
            Exists { subquery, negated } => self.exists(subquery, negated),
            Tuple(values) => self.row(values),
            _ => self.call_or_literal(expr),
        }
    }

    pub(super) fn column(&mut self, parts: &[ast::Ident]) -> Result<Expr> {
        let start = self.cursor.index();
        if parts.len() > 2 {
            let names = self.path(parts.iter().map(Some))?;
            return Ok(self.node(Form::Path(names), Vec::new(), start));
        }
        let (table, name) = self.column_name(parts)?;
        Ok(self.node(Form::Column { table, name }, Vec::new(), start))
    }

    /// The table's name if there is one, and the column's.
    pub(super) fn column_name(&mut self, parts: &[ast::Ident]) -> Result<(Option<Word>, Word)> {
        let (name, qualifier) = parts.split_last().ok_or_else(|| self.unknown_syntax())?;
        let table = (!qualifier.is_empty()).then(|| self.dotted(qualifier.iter().map(Some))).transpose()?;
        self.cursor.eat_token(&Token::Period);
        Ok((table, self.word(name)?))
    }

    fn row(&mut self, values: Vec<ast::Expr>) -> Result<Expr> {
        let start = self.cursor.index();
        let values = self.parenthesized(|this| this.list(values, Self::expr))?;
        Ok(self.node(Form::Row, values, start))
    }

    /// The dialect has put all terms but the first in one list.
    fn connective(&mut self, form: Form, first: Operand, further: Operand) -> Result<Expr> {
        let start = self.cursor.index();
        let mut terms = vec![self.operand(first)?];
        let ast::Expr::Rollup(lists) = *further else { return Err(self.unknown_syntax()) };
        for term in lists.into_iter().flatten() {
            self.cursor.skip(1);
            terms.push(self.expr(term)?);
        }
        Ok(self.node(form, terms, start))
    }

    /// The operator is `width` tokens long, and has no form if it is not supported.
    pub(super) fn infix(
        &mut self,
        left: Operand,
        form: Option<Form>,
        width: usize,
        right: Operand,
    ) -> Result<Expr> {
        let start = self.cursor.index();
        let left = self.operand(left)?;
        let form = form.ok_or_else(|| self.unsupported_operator())?;
        self.cursor.skip(width);
        let args = vec![left, self.operand(right)?];
        Ok(self.node(form, args, start))
    }

    fn unsupported_operator(&self) -> Error {
        self.cursor.unsupported(&format!("the operator {}", self.cursor.text()), 1)
    }

    fn prefix(&mut self, operator: UnaryOperator, operand: Operand) -> Result<Expr> {
        let start = self.cursor.index();
        let form = match operator {
            UnaryOperator::Minus if is_number(&operand) => return self.number(),
            UnaryOperator::Minus => Form::Apply(Function::Negate),
            UnaryOperator::Plus => Form::Plus,
            UnaryOperator::Not => Form::Not,
            UnaryOperator::BitwiseNot => Form::Apply(Function::Xor),
            _ => return Err(self.unsupported_operator()),
        };
        self.cursor.skip(1);
        let args = vec![self.operand(operand)?];
        let mut call = self.node(form, args, start);
        if operator == UnaryOperator::BitwiseNot {
            call.args.push(implied(Value::Integer(-1), Type::TinyInt, &call));
        }
        Ok(call)
    }

    /// `IS [NOT] word`.
    fn postfix(&mut self, value: Operand, form: Form) -> Result<Expr> {
        let start = self.cursor.index();
        let args = vec![self.operand(value)?];
        self.cursor.eat_any(&[Keyword::IS, Keyword::NOT]);
        self.cursor.skip(1);
        Ok(self.node(form, args, start))
    }

    /// `value [NOT] word operand [word operand]`.
    pub(super) fn predicate(
        &mut self,
        form: Form,
        value: Operand,
        negated: bool,
        operands: [Option<Operand>; 2],
    ) -> Result<Expr> {
        let start = self.cursor.index();
        let mut args = vec![self.operand(value)?];
        self.cursor.skip(negated.into());
        for operand in operands.into_iter().flatten() {
            self.cursor.skip(1);
            args.push(self.operand(operand)?);
        }
        Ok(negate_if(negated, self.node(form, args, start)))
    }

    fn membership(&mut self, value: Operand, target: ast::InTarget, negated: bool) -> Result<Expr> {
        let start = self.cursor.index();
        let mut args = vec![self.operand(value)?];
        self.cursor.skip(usize::from(negated) + 1);
        let form = match target {
            ast::InTarget::Subquery(query) => Form::Any(Comparison::Equal, self.subquery(query)?),
            ast::InTarget::List(list) => {
                args.extend(self.parenthesized(|this| this.list(list, Self::expr))?);
                Form::InList
            }
            ast::InTarget::Unnest(_) | ast::InTarget::Table { .. } => return Err(self.unknown_syntax()),
        };
        Ok(negate_if(negated, self.node(form, args, start)))
    }

    /// `a < ALL (…)` says that `a >= ANY (…)` does not hold.
    fn quantified(
        &mut self,
        value: Operand,
        operator: &BinaryOperator,
        rows: Operand,
        all: bool,
    ) -> Result<Expr> {
        let start = self.cursor.index();
        let mut args = vec![self.operand(value)?];
        let Some(Form::Compare(comparison)) = binary_form(operator) else {
            return Err(self.unsupported_operator());
        };
        self.cursor.skip(1);
        let comparison = if all { comparison.negated() } else { comparison };
        let form = match *rows {
            ast::Expr::Subquery(query) => {
                Form::Any(comparison, self.clause(1, |this| this.subquery(query))?.content)
            }
            ast::Expr::Array(array) if comparison == Comparison::Equal && !array.elem.is_empty() => {
                self.cursor.skip(1);
                args.extend(self.parenthesized(|this| this.elements(array))?);
                Form::InList
            }
            _ if comparison == Comparison::Equal => {
                args.insert(0, self.clause(1, |this| this.parenthesized(|this| this.operand(rows)))?.content);
                Form::Apply(Function::EqualsAny)
            }
            _ => {
                let feature = "this comparison with ANY or ALL of a list";
                return Err(self.cursor.unsupported_spelling(
                    feature,
                    1,
                    "a subquery: (SELECT unnest(list))",
                ));
            }
        };
        Ok(negate_if(all, self.node(form, args, start)))
    }

    fn exists(&mut self, query: Box<ast::Query>, negated: bool) -> Result<Expr> {
        let start = self.cursor.index();
        self.cursor.skip(usize::from(negated) + 1);
        let form = Form::Exists(self.subquery(query)?);
        let exists = self.node(form, Vec::new(), start + usize::from(negated));
        Ok(if negated { self.node(Form::Not, vec![exists], start) } else { exists })
    }

    fn case(
        &mut self,
        operand: Option<Operand>,
        branches: Vec<ast::CaseWhen>,
        otherwise: Option<Operand>,
    ) -> Result<Expr> {
        let start = self.cursor.index();
        let form = Form::Case { has_operand: operand.is_some() };
        self.cursor.skip(1);
        let mut args = Vec::from_iter(operand.map(|operand| self.operand(operand)).transpose()?);
        let branches =
            branches.into_iter().flat_map(|branch| [branch.condition, branch.result].map(Box::new));
        for part in branches.chain(otherwise) {
            self.cursor.skip(1);
            args.push(self.operand(part)?);
        }
        self.cursor.skip(1);
        Ok(self.node(form, args, start))
    }
}

pub(super) fn negate_if(negated: bool, expr: Expr) -> Expr {
    if negated { Expr { form: Form::Not, span: expr.span, args: vec![expr] } } else { expr }
}

fn is_number(expr: &ast::Expr) -> bool {
    matches!(expr, ast::Expr::Value(ast::ValueWithSpan { value: ast::Value::Number(..), .. }))
}

fn binary_form(operator: &BinaryOperator) -> Option<Form> {
    Some(match operator {
        BinaryOperator::Plus => Form::Apply(Function::Add),
        BinaryOperator::Minus => Form::Apply(Function::Subtract),
        BinaryOperator::Multiply => Form::Apply(Function::Multiply),
        BinaryOperator::Divide => Form::Apply(Function::Divide),
        BinaryOperator::Modulo => Form::Apply(Function::Remainder),
        BinaryOperator::StringConcat => Form::Apply(Function::Append),
        BinaryOperator::BitwiseAnd => Form::Apply(Function::BitAnd),
        BinaryOperator::BitwiseOr => Form::Apply(Function::BitOr),
        BinaryOperator::PGBitwiseShiftLeft => Form::Apply(Function::ShiftLeft),
        BinaryOperator::PGBitwiseShiftRight => Form::Apply(Function::ShiftRight),
        BinaryOperator::Arrow => Form::Apply(Function::JsonExtract),
        BinaryOperator::LongArrow => Form::Apply(Function::JsonExtractString),
        // sqlparser's name for `^`.
        BinaryOperator::BitwiseXor => Form::Apply(Function::Power),
        BinaryOperator::Eq => Form::Compare(Comparison::Equal),
        BinaryOperator::Spaceship => Form::Compare(Comparison::NotDistinct),
        BinaryOperator::NotEq => Form::Compare(Comparison::NotEqual),
        BinaryOperator::Lt => Form::Compare(Comparison::Less),
        BinaryOperator::LtEq => Form::Compare(Comparison::LessOrEqual),
        BinaryOperator::Gt => Form::Compare(Comparison::Greater),
        BinaryOperator::GtEq => Form::Compare(Comparison::GreaterOrEqual),
        _ => return None,
    })
}
