//! Reaching into lists, structs, maps and JSON.

use super::Expr;
use crate::{Error, Function, Result, Shape, Type, Value};

impl Expr {
    /// `whole[key]`.
    pub fn subscript(whole: Expr, key: Expr) -> Result<Expr> {
        let function = match (whole.ty(), whole.ty().shape()) {
            (_, Some(Shape::List(_)))
                if key.ty() == Type::Text && key.clone().coerce(Type::BigInt).is_err() =>
            {
                return Err(whole.without("fields").at(key.span()));
            }
            (_, Some(Shape::List(_))) | (Type::Null, _) => Function::ListExtract,
            (_, Some(Shape::Struct(_))) => Function::StructExtract,
            (_, Some(Shape::Map(..))) => Function::MapExtract,
            (Type::Json, _) => Function::JsonExtract,
            _ => return Err(whole.without("items")),
        };
        function.bind(vec![whole, key])
    }

    /// `whole.name`, where `name` is a constant.
    pub fn field(whole: Expr, name: Expr) -> Result<Expr> {
        let text = name.as_literal().and_then(Value::as_text).unwrap_or_default();
        match whole.ty() {
            // These would begin a path.
            Type::Json if text.starts_with(['$', '/']) => {
                let pointer = format!("/{}", text.replace('~', "~0").replace('/', "~1"));
                Expr::subscript(whole, Expr::literal(Value::text(pointer), Type::Text).at(name.span()))
            }
            ty if ty.holds_json() && ty.item().is_none() => Expr::subscript(whole, name),
            _ => Err(whole.without("fields").at(name.span())),
        }
    }

    /// Refuses to find the smaller of two values that are held as JSON, whose text has another order.
    pub(crate) fn check_ordered(&self) -> Result<()> {
        let advice = match self.ty() {
            Type::Json => "CAST it to the type that it holds",
            Type::Nested(_) => "use its parts, or ORDER BY",
            _ => return Ok(()),
        };
        let message = format!("{self} is {}, which can be compared only for equality; {advice}", self.ty());
        Err(Error::unsupported(message).at(self.span()))
    }

    fn without(&self, parts: &str) -> Error {
        let advice = match self.ty() {
            Type::Text => "; if it holds JSON, use -> or ->>",
            Type::Nested(_) => "; pick an item with [1], or all of them with UNNEST",
            _ => "",
        };
        Error::binding(format!("{self} is {}, which has no {parts}{advice}", self.ty()))
    }
}
