//! The parameters of a prepared statement: their types, and their values in one EXECUTE.

use planlab_plan::{Error, Expr, ExprKind, Result, Span, Type, Value, comma_separated, counted};

#[derive(Clone, Debug, Default)]
pub struct Parameters {
    pub(crate) list: Vec<Parameter>,
    /// A change is bound for each execution, so all its values go into its plans.
    pub(crate) are_of_change: bool,
    /// Whether binding has got through the whole query, so that no type is left to infer.
    pub are_settled: bool,
    /// Whether the query holds `now()` or its kin, which bind to the moment of the execution.
    pub reads_clock: bool,
    /// The EXECUTE that gave the values.
    pub executed_at: Option<Span>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Parameter {
    pub ty: Option<Type>,
    /// Whether `ty` gives way to a value that it would round, like PostgreSQL's NUMERIC without digits.
    pub widens: bool,
    /// Whether binding reads its value, as that of a LIMIT. It then binds as a literal.
    pub is_inlined: bool,
    /// A literal of the type that it was written in.
    pub argument: Option<Expr>,
}

impl Parameters {
    /// Takes literals.
    pub fn given(&self, arguments: Vec<Expr>, name: &str, execute: Span) -> Result<Parameters> {
        if arguments.len() != self.list.len() {
            let wanted = counted(self.list.len(), "argument");
            let message = format!("{name} takes {wanted}, but is given {}", arguments.len());
            return Err(Error::binding(message).at(execute));
        }
        let mut given = Parameters { executed_at: Some(execute), ..self.clone() };
        for (parameter, argument) in given.list.iter_mut().zip(arguments) {
            parameter.argument = Some(argument);
        }
        Ok(given)
    }

    /// The arguments, as literals of their parameters' types.
    pub fn values(&self) -> Result<Vec<Expr>> {
        (0..).zip(&self.list).map(|(index, parameter)| parameter.value(index)).collect()
    }

    /// All that binding sees of them. Executions that agree on it can share a plan.
    pub fn as_bound(&self) -> Result<String> {
        let mut text = String::new();
        for (index, parameter) in (0..).zip(&self.list) {
            text += &format!("{:?}, ", parameter.bound(index)?);
        }
        Ok(text)
    }

    /// One whose type follows its argument is `ANY`.
    pub fn type_names(&self) -> String {
        comma_separated(
            self.list.iter().map(|own| own.ty.map_or_else(|| "ANY".to_owned(), |ty| ty.to_string())),
        )
    }
}

impl Parameter {
    /// Until its type is inferred, it has that of a bare NULL, which fits anywhere.
    pub fn bound(&self, index: u16) -> Result<Expr> {
        if self.is_inlined && self.argument.is_some() {
            return self.value(index);
        }
        Ok(Expr::new(ExprKind::Parameter(index), Vec::new(), self.widened().unwrap_or(Type::Null)))
    }

    /// Converts as PostgreSQL does in an assignment, so 2.5 is 3 for an INTEGER.
    fn value(&self, index: u16) -> Result<Expr> {
        let argument = self.argument.clone().ok_or_else(|| Error::internal("a parameter has no argument"))?;
        let (from, span) = (argument.ty(), argument.span());
        let ty = self.widened().unwrap_or(from);
        let is_assignable = from.can_cast_to(ty)
            && (from == Type::Text || ty == Type::Text || ty.holds_json() || from.common(ty).is_some());
        let converted = match is_assignable {
            true => argument.coerce(ty),
            false => Err(Error::binding(format!("{argument} is {from}; add a CAST")).at(span)),
        };
        converted
            .map_err(|error| Error { message: format!("${} is {ty}: {}", index + 1, error.message), ..error })
    }

    fn widened(&self) -> Option<Type> {
        let ty = self.ty?;
        let Some(argument) = self.argument.as_ref().filter(|_| self.widens) else { return Some(ty) };
        let wide = Expr::common_type(&[Expr::null(ty), argument.clone()], "").unwrap_or(ty);
        let exact = argument.as_literal().and_then(|value| value.cast(wide).ok()).unwrap_or(Value::Null);
        let fits = ty.is_decimal() && exact.cast(ty).and_then(|narrow| narrow.cast(wide)) == Ok(exact);
        Some(if fits { ty } else { wide })
    }
}
