//! The parameters of a prepared statement, and a plan with values in their places.

use crate::{Contents, Error, Expr, ExprKind, Plan, Result};

impl Expr {
    pub fn as_parameter(&self) -> Option<u16> {
        if let ExprKind::Parameter(index) = self.kind() { Some(*index) } else { None }
    }

    pub fn has_parameter(&self) -> bool {
        self.contents().has(Contents::PARAMETER)
    }

    /// For a constant that binding has to read. The error says which parameter stands in the way.
    pub fn check_known(&self) -> Result<()> {
        let parameter = self.parts().find_map(Expr::as_parameter);
        parameter.map_or(Ok(()), |index| Err(Error::awaiting(index).at(self.span())))
    }

    /// Folds what becomes constant, since only a literal lets a scan skip row groups.
    fn with_arguments(&self, arguments: &[Expr]) -> Expr {
        if !self.has_parameter() {
            return self.clone();
        }
        if let Some(argument) = self.as_parameter().and_then(|index| arguments.get(usize::from(index))) {
            return argument.clone();
        }
        let bound = self.with_args(self.args().iter().map(|arg| arg.with_arguments(arguments)).collect());
        bound.constant_value().map_or(bound, |value| Expr::literal(value, self.ty()))
    }
}

impl Plan {
    /// The same nodes and methods, with a literal of `arguments` for each parameter.
    pub fn with_arguments(&self, arguments: &[Expr]) -> Plan {
        if arguments.is_empty() {
            return self.clone();
        }
        let (mut op, mut method) = (Box::new(self.op().clone()), self.method().clone());
        for input in op.inputs_mut() {
            *input = input.with_arguments(arguments);
        }
        for expr in op.exprs_mut().into_iter().chain(method.exprs_mut()) {
            *expr = expr.with_arguments(arguments);
        }
        self.remade(*op, method)
    }
}
