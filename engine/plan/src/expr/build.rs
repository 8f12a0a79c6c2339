//! Constructors that check types and add implicit casts. They never simplify.

use super::{Comparison, Expr, ExprKind};
use crate::decimal::{self, MAX_PRECISION};
use crate::{Column, Error, ErrorKind, Function, Result, Type, Value};

impl Expr {
    pub fn column(column: &Column) -> Expr {
        Expr::new(ExprKind::Column(column.clone()), Vec::new(), column.ty())
    }

    pub fn literal(value: Value, ty: Type) -> Expr {
        Expr::new(ExprKind::Literal(value), Vec::new(), ty)
    }

    pub fn null(ty: Type) -> Expr {
        Expr::literal(Value::Null, ty)
    }

    pub fn boolean(truth: bool) -> Expr {
        Expr::literal(Value::Boolean(truth), Type::Boolean)
    }

    /// The AND of booleans: TRUE if there are none, and the term itself if there is one.
    pub fn and(terms: Vec<Expr>) -> Expr {
        Expr::connect(ExprKind::And, terms)
    }

    /// The OR of booleans: FALSE if there are none, and the term itself if there is one.
    pub fn or(terms: Vec<Expr>) -> Expr {
        Expr::connect(ExprKind::Or, terms)
    }

    fn connect(kind: ExprKind, mut terms: Vec<Expr>) -> Expr {
        match terms.len() {
            0 => Expr::boolean(kind == ExprKind::And),
            1 => terms.remove(0),
            _ => Expr::new(kind, terms, Type::Boolean),
        }
    }

    /// The NOT of a boolean.
    pub fn negation(term: Expr) -> Expr {
        Expr::new(ExprKind::Not, vec![term], Type::Boolean)
    }

    pub fn null_test(value: Expr) -> Expr {
        Expr::new(ExprKind::IsNull, vec![value], Type::Boolean)
    }

    pub fn not_null_test(value: Expr) -> Expr {
        Expr::new(ExprKind::IsNotNull, vec![value], Type::Boolean)
    }

    /// A comparison of two expressions that already have one type.
    pub fn comparison(comparison: Comparison, left: Expr, right: Expr) -> Expr {
        Expr::new(ExprKind::Compare(comparison), vec![left, right], Type::Boolean)
    }

    pub fn compare(comparison: Comparison, left: Expr, right: Expr) -> Result<Expr> {
        Expr::compared(ExprKind::Compare(comparison), vec![left, right])
    }

    pub fn between(value: Expr, low: Expr, high: Expr) -> Result<Expr> {
        Expr::compared(ExprKind::Between, vec![value, low, high])
    }

    pub fn in_list(value: Expr, mut list: Vec<Expr>) -> Result<Expr> {
        list.insert(0, value);
        Expr::compared(ExprKind::InList, list)
    }

    fn compared(kind: ExprKind, args: Vec<Expr>) -> Result<Expr> {
        use Comparison::{Distinct, Equal, NotDistinct, NotEqual};
        if !matches!(kind, ExprKind::InList | ExprKind::Compare(Equal | NotEqual | Distinct | NotDistinct)) {
            args.iter().try_for_each(Expr::check_ordered)?;
        }
        let ty = match type_that_fits_constants(&args) {
            Some(ty) => ty,
            None => Expr::common_type(&args, "compared with")?,
        };
        Ok(Expr::new(kind, coerce_all(args, ty)?, Type::Boolean))
    }

    /// Takes pairs of a boolean condition and its result.
    pub fn case(branches: Vec<(Expr, Expr)>, otherwise: Expr) -> Result<Expr> {
        let results: Vec<Expr> =
            branches.iter().map(|(_, result)| result).chain([&otherwise]).cloned().collect();
        let ty = Expr::common_type(&results, "in one CASE with")?;
        let mut args = Vec::new();
        for (condition, result) in branches {
            args.extend([condition, result.coerce(ty)?]);
        }
        args.push(otherwise.coerce(ty)?);
        Ok(Expr::new(ExprKind::Case, args, ty))
    }

    pub fn coalesce(args: Vec<Expr>) -> Result<Expr> {
        let ty = Expr::common_type(&args, "in one coalesce with")?;
        Ok(Expr::new(ExprKind::Coalesce, coerce_all(args, ty)?, ty))
    }

    /// A cast that the user wrote.
    pub fn cast(value: Expr, target: Type) -> Result<Expr> {
        if !value.ty().can_cast_to(target) {
            return Err(Error::binding(format!(
                "{value} is {}, which cannot be cast to {target}",
                value.ty()
            )));
        }
        Ok(Expr::new(ExprKind::Cast { implicit: false }, vec![value], target))
    }

    pub fn call(function: Function, mut args: Vec<Expr>) -> Result<Expr> {
        if args.iter().any(|arg| arg.ty().is_decimal()) && function.signature(&args).is_none() {
            args = args.into_iter().map(|arg| arg.as_quoted_decimal().unwrap_or(arg)).collect();
        }
        // Quoted text may stand for any type, as in `day - '2024-01-01'`.
        let untyped = |arg: &Expr| if arg.is_quoted_text() { Expr::null(Type::Null) } else { arg.clone() };
        let signature = function
            .signature(&args)
            .or_else(|| function.signature(&args.iter().map(untyped).collect::<Vec<_>>()))
            .ok_or_else(|| Error::misused(function.name(), &args, function.usage()))?;
        let args = args.into_iter().zip(signature.params).map(|(arg, ty)| arg.coerce(ty));
        Ok(Expr::new(ExprKind::Call(function), args.collect::<Result<_>>()?, signature.result))
    }

    /// Gives the expression a type that it can be cast to. A constant takes it without a cast.
    pub fn coerce(self, target: Type) -> Result<Expr> {
        let span = self.span();
        match self.as_literal() {
            _ if self.ty() == target => Ok(self),
            Some(value) => match value.cast_from(self.ty(), target) {
                Ok(value) => Ok(Expr::literal(value, target).at(span)),
                Err(error) => Err(Error { kind: ErrorKind::Binding, ..error }.at(span)),
            },
            None => Ok(Expr::new(ExprKind::Cast { implicit: true }, vec![self], target).at(span)),
        }
    }

    /// The type that holds all of `exprs`, in which quoted text may stand for any type.
    /// `relation` completes the error "a is X, and cannot be … b".
    pub fn common_type(exprs: &[Expr], relation: &str) -> Result<Type> {
        let mut typed = exprs.iter().filter(|expr| !expr.is_quoted_text() && expr.ty() != Type::Null);
        let Some(first) = typed.next() else {
            return Ok(if exprs.iter().any(Expr::is_quoted_text) { Type::Text } else { Type::Null });
        };
        let ty = typed.try_fold(first.ty(), |ty, other| {
            ty.common(other.ty()).ok_or_else(|| {
                Error::binding(format!(
                    "{first} is {}, and cannot be {relation} {other}, which is {}; add a CAST",
                    first.ty(),
                    other.ty()
                ))
            })
        })?;
        let quoted = exprs.iter().filter(|_| ty.is_decimal()).filter_map(Expr::as_quoted_decimal);
        Ok(quoted.fold(ty, |ty, number| ty.common(number.ty()).unwrap_or(ty)))
    }

    /// Quoted digits with their own scale, so that `price * '0.075'` does not round them to the price's.
    fn as_quoted_decimal(&self) -> Option<Expr> {
        let text = self.as_literal().filter(|_| self.is_quoted_text())?.as_text()?.trim();
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let fraction = mantissa.split_once('.').map_or(0, |(_, digits)| digits.len() as i64);
        let scale =
            (fraction - i64::from(exponent.parse::<i16>().ok()?)).clamp(0, MAX_PRECISION.into()) as u8;
        let units = decimal::parse(text, scale)?;
        let ty = Type::decimal_with(decimal::digits(units).saturating_sub(scale), scale);
        Some(Expr::literal(Value::exact(Some(units), ty).ok()?, ty).at(self.span()))
    }

    fn is_quoted_text(&self) -> bool {
        self.ty() == Type::Text && matches!(self.as_literal(), Some(Value::Text(_)))
    }
}

fn coerce_all(args: Vec<Expr>, ty: Type) -> Result<Vec<Expr>> {
    args.into_iter().map(|arg| arg.coerce(ty)).collect()
}

/// When one exact number is compared with constants that its type holds exactly, that type. It needs no cast then.
fn type_that_fits_constants(args: &[Expr]) -> Option<Type> {
    let mut variables = args.iter().filter(|arg| arg.as_literal().is_none());
    let (Some(variable), None) = (variables.next(), variables.next()) else { return None };
    let ty = variable.ty();
    ty.exact_range()?;
    let fits = |value: &Value| {
        value.as_exact().is_some_and(|(_, scale)| scale <= ty.scale()) && value.cast(ty).is_ok()
    };
    args.iter().filter_map(Expr::as_literal).all(fits).then_some(ty)
}
