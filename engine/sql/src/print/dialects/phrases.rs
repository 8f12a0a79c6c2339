//! The phrase books: for each engine, a text file that says how it writes each function.
//!
//! A line is `Names (arguments) +flag => answer`, and the first line that fits a call is taken. A call that no
//! line fits is a gap. The names are those of the enums `Function`, `AggregateFunction` and `Positional`. Without
//! a list of arguments, any will do. The answer is `=` for planlab's own spelling, `! reason` for a gap, or a
//! [template](super::template). `~~ remark` after it names the values for which the engines still differ.

use planlab_plan::{Expr, ExprKind, Shape, Type, Value};

use super::{Call, Dialect};

pub(super) struct Phrase {
    pub names: &'static str,
    pub arguments: Option<&'static str>,
    pub flag: Option<&'static str>,
    pub answer: &'static str,
    pub remark: Option<&'static str>,
}

pub(super) fn book(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Portable => "",
        Dialect::DuckDb => include_str!("duckdb.txt"),
        Dialect::Postgres => include_str!("postgres.txt"),
        Dialect::Spark => include_str!("spark.txt"),
    }
}

pub(super) fn of(dialect: Dialect) -> Vec<Phrase> {
    book(dialect).lines().filter_map(Phrase::read).collect()
}

fn with_optional_end(text: &'static str, mark: &str) -> (&'static str, Option<&'static str>) {
    text.split_once(mark).map_or((text, None), |(start, end)| (start, Some(end)))
}

impl Phrase {
    fn read(line: &'static str) -> Option<Phrase> {
        let (head, answer) = line.split_once(" => ")?;
        let (answer, remark) = with_optional_end(answer, " ~~ ");
        let (head, flag) = with_optional_end(head, " +");
        let (names, arguments) = with_optional_end(head.trim_end_matches(')'), " (");
        Some(Phrase { names, arguments, flag, answer, remark })
    }

    pub fn is_for(&self, key: &str) -> bool {
        self.names.split(' ').any(|name| name == key)
    }

    pub fn fits(&self, call: &Call) -> bool {
        self.is_for(call.key)
            && self.flag.is_none_or(|flag| call.flags.contains(&flag))
            && self.arguments.is_none_or(|arguments| all_fit(arguments, call.args))
    }
}

/// `...` stands for any further arguments, and `a|b` for either kind.
fn all_fit(kinds: &str, args: &[Expr]) -> bool {
    let mut args = args.iter();
    for kinds in kinds.split(", ") {
        if kinds == "..." {
            return true;
        }
        if !args.next().is_some_and(|arg| kinds.split('|').any(|kind| is_of_kind(arg, kind) == Some(true))) {
            return false;
        }
    }
    args.next().is_none()
}

/// None for a word that is no kind.
pub(super) fn is_of_kind(arg: &Expr, kind: &str) -> Option<bool> {
    let (ty, constant) = (arg.ty(), arg.as_literal());
    let (text, number) = (constant.and_then(Value::as_text), constant.and_then(Value::as_f64));
    Some(match kind {
        "any" => true,
        "null" => ty == Type::Null,
        "boolean" => ty == Type::Boolean,
        "tiny" => ty == Type::TinyInt,
        "int" => ty.is_integer() && ty != Type::HugeInt,
        "big" => ty == Type::BigInt,
        "huge" => ty == Type::HugeInt,
        "decimal" => ty.is_decimal(),
        "real" => ty == Type::Real,
        "double" => ty == Type::Double,
        "float" => ty.is_float(),
        "number" => ty.is_numeric(),
        "text" => ty == Type::Text,
        "blob" => ty == Type::Blob,
        "date" => ty == Type::Date,
        "time" => ty == Type::Time,
        "timestamp" => ty == Type::Timestamp,
        "interval" => ty == Type::Interval,
        "json" => ty == Type::Json,
        "nested" => ty.is_nested(),
        "list" => ty.item().is_some(),
        "texts" => ty.item() == Some(Type::Text),
        "exacts" => ty.item().is_some_and(|item| item.exact_range().is_some()),
        "map" => matches!(ty.shape(), Some(Shape::Map(..))),
        "constant" => constant.is_some(),
        "positive" => number.is_some_and(|number| number > 0.0),
        "negative" => number.is_some_and(|number| number < 0.0),
        "zero" => number == Some(0.0),
        "filled" => text.is_some_and(|text| !text.is_empty()),
        "unescaped" => text.is_some_and(|text| !text.contains('\\')),
        "whole" => matches!(arg.kind(), ExprKind::Cast { .. }) && arg.args()[0].ty().is_integer(),
        "monthly" => super::constants::has_months(arg),
        _ => text == Some(kind.strip_prefix('\'')?.strip_suffix('\'')?),
    })
}
