//! What is certain of some rows of a column without reading them.

use planlab_plan::{Type, Value};

use crate::Vector;

/// Bounds of the values that are neither NULL nor NaN. None need reach them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ValueRange {
    pub low: Option<Value>,
    pub high: Option<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// None if every row is NULL or NaN.
    pub range: Option<ValueRange>,
    /// Whether `high` may have been cut short, so that any text which begins with it may occur.
    pub high_is_prefix: bool,
    pub may_be_null: bool,
    pub may_be_nan: bool,
    /// The value of all rows, if it is known to the last bit.
    pub constant: Option<Value>,
}

impl Summary {
    pub fn unknown(ty: Type) -> Summary {
        Summary {
            range: Some(ValueRange::default()),
            high_is_prefix: false,
            may_be_null: true,
            may_be_nan: ty.is_float(),
            constant: None,
        }
    }

    pub fn of_constant(value: &Value) -> Summary {
        let (may_be_null, may_be_nan) = (value.is_null(), value.as_f64().is_some_and(f64::is_nan));
        let range = ValueRange { low: Some(value.clone()), high: Some(value.clone()) };
        let range = (!may_be_null && !may_be_nan).then_some(range);
        Summary { range, high_is_prefix: false, may_be_null, may_be_nan, constant: Some(value.clone()) }
    }

    /// From what the vector knows without a look at its rows.
    pub(crate) fn of_vector(vector: &Vector, ty: Type) -> Summary {
        let nulls = vector.nulls().map_or(0, |nulls| nulls.null_count());
        if nulls == vector.len() {
            return Summary::of_constant(&Value::Null);
        }
        let bounds = vector.bounds().filter(|_| ty != Type::Interval);
        let range = ValueRange {
            low: bounds.map(|bounds| Value::from_held(bounds.min.into(), ty)),
            high: bounds.map(|bounds| Value::from_held(bounds.max.into(), ty)),
        };
        Summary { range: Some(range), may_be_null: nulls > 0, ..Summary::unknown(ty) }
    }
}
