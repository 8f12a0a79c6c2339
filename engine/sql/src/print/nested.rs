//! UNNEST, and the constants, casts and type names of lists, structs and maps.

use planlab_plan::{Column, Expr, Field, Function, Plan, Shape, Type, Unnest, Value, comma_separated, json};

use super::Printer;
use super::block::Block;
use super::join::joined;
use super::typing::{call, cast, typed_literal};
use crate::words::identifier;

/// A longer list is written as JSON.
const MOST_LISTED_ITEMS: usize = 100;

impl Printer<'_> {
    /// The lists may read the tables before it in FROM.
    pub(super) fn unnest(&mut self, input: Block, unnest: &Unnest<Plan>) -> Block {
        let input = (unnest.pads || !input.is_one_bare_row()).then(|| self.as_table(input));
        let calls =
            comma_separated(unnest.lists.iter().map(|list| format!("unnest({})", self.text(&list.expr))));
        let table = match (unnest.lists.len(), &unnest.position) {
            (1, None) => calls,
            (1, Some(_)) => calls + " WITH ORDINALITY",
            // In DuckDB, lists go in step only in a select list.
            _ => format!("LATERAL (SELECT {calls})"),
        };
        let lists: Vec<Expr> = unnest.lists.iter().map(|list| list.expr.clone()).collect();
        let key = if unnest.position.is_some() { "NumberedUnnest" } else { "Unnest" };
        let table = self.table_function(key, "unnest", &lists, input.is_some()).unwrap_or(table);
        let items = self.table_with_column_list(table, &unnest.columns().cloned().collect::<Vec<Column>>());
        match input {
            Some(input) => joined(input, if unnest.pads { "LEFT JOIN" } else { "JOIN" }, items, Vec::new()),
            None => items,
        }
    }
}

/// A constant of a type that holds JSON.
pub(super) fn literal(text: &str, ty: Type) -> Expr {
    let listed = |item: Type| {
        let items = json::items(text).map(|text| Some(typed_literal(&json::read(text, item).ok()?, item)));
        let items: Vec<Expr> = items.take(MOST_LISTED_ITEMS + 1).collect::<Option<_>>()?;
        let shows_type = !items.is_empty() || item == Type::Null;
        let list = (items.len() <= MOST_LISTED_ITEMS).then(|| call(Function::ListValue, items, ty))?;
        Some(if shows_type { list } else { cast(list, ty) })
    };
    let from_json = || {
        let json = cast(Expr::literal(Value::text(text), Type::Text), Type::Json);
        if ty == Type::Json { json } else { cast(json, ty) }
    };
    ty.item().and_then(listed).unwrap_or_else(from_json)
}

/// DuckDB has a text form of its own for nested values, so they go to and from VARCHAR as JSON.
pub(super) fn by_way_of_json(value: Expr, target: Type) -> Expr {
    let types = [value.ty(), target];
    if types.contains(&Type::Text) && types.iter().any(|ty| ty.is_nested()) {
        cast(value, Type::Json)
    } else {
        value
    }
}

/// Its name with the quotes that SQL needs.
pub(super) fn type_name(ty: Type) -> String {
    match ty.shape() {
        None if ty == Type::Null => "\"NULL\"".to_owned(),
        None => ty.to_string(),
        Some(Shape::List(item)) => type_name(*item) + "[]",
        Some(Shape::Map(key, value)) => format!("MAP({}, {})", type_name(*key), type_name(*value)),
        Some(Shape::Struct(fields)) => {
            let field = |field: &Field| format!("{} {}", identifier(&field.name), type_name(field.ty));
            format!("STRUCT({})", comma_separated(fields.iter().map(field)))
        }
    }
}
