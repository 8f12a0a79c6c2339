//! The operators that match regular expressions, which become calls.

use planlab_plan::{Function, Result, Type, Value};
use sqlparser::ast::BinaryOperator;

use super::expr::negate_if;
use super::{Lowering, Operand};
use crate::Word;
use crate::syntax::{Call, Expr, Form};

/// For `~` and its kin, whether it is negated and whether it ignores case.
pub(super) fn regex_operator(operator: &BinaryOperator) -> Option<(bool, bool)> {
    match operator {
        BinaryOperator::PGRegexMatch => Some((false, false)),
        BinaryOperator::PGRegexIMatch => Some((false, true)),
        BinaryOperator::PGRegexNotMatch => Some((true, false)),
        BinaryOperator::PGRegexNotIMatch => Some((true, true)),
        _ => None,
    }
}

impl Lowering<'_> {
    pub(super) fn regex_match(
        &mut self,
        text: Operand,
        operator: &BinaryOperator,
        pattern: Operand,
    ) -> Result<Expr> {
        let (negated, ignores_case) = regex_operator(operator).unwrap_or_default();
        let mut call = self.infix(text, Some(Form::Apply(Function::RegexpMatches)), 1, pattern)?;
        if ignores_case {
            call.args.push(implied(Value::text("i"), Type::Text, &call));
        }
        Ok(negate_if(negated, call))
    }

    pub(super) fn similar_to(
        &mut self,
        text: Operand,
        negated: bool,
        pattern: Operand,
        escape: Option<Operand>,
    ) -> Result<Expr> {
        let start = self.cursor.index();
        let mut args = vec![self.operand(text)?];
        let name = Word { text: "similar_to".to_owned(), span: self.cursor.here() };
        self.cursor.skip(2 + usize::from(negated));
        args.extend(self.operands([Some(pattern), escape])?);
        Ok(negate_if(negated, self.node(Form::Call(Call::plain(name)), args, start)))
    }
}

/// A further argument of `call`, which is not written.
pub(super) fn implied(value: Value, ty: Type, call: &Expr) -> Expr {
    Expr { form: Form::Literal(value, ty), args: Vec::new(), span: call.span }
}
