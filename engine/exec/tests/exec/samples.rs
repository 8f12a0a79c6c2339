//! Seeded values of every type, crowded around the edges where kernels go wrong.

use planlab_plan::{Interval, Type, Value};

pub const CENTS: Type = Type::Decimal { precision: 15, scale: 2 };
pub const TYPES: [Type; 17] = [
    Type::Null,
    Type::Boolean,
    Type::TinyInt,
    Type::SmallInt,
    Type::Integer,
    Type::BigInt,
    Type::HugeInt,
    CENTS,
    Type::Decimal { precision: 38, scale: 6 },
    Type::Real,
    Type::Double,
    Type::Text,
    Type::Blob,
    Type::Date,
    Type::Time,
    Type::Timestamp,
    Type::Interval,
];

const TEXTS: [&str; 14] = [
    "",
    "a",
    "A",
    "ab",
    "a\0",
    "abab",
    "é",
    "aéb",
    "日本語",
    "12",
    "a%b_",
    "abcdefg",
    "abcdefgh",
    "abcdefghabcdefgh!",
];
const FLOATS: [f64; 11] =
    [0.0, -0.0, 1.0, -2.5, 0.5, 3.5, 1e-310, 1e308, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 += 1;
        (planlab_plan::key_layout::mix(7, self.0) >> 32) as usize % bound
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// A column's values: a few of the type's edge values, so that some columns are tame and some are not.
    pub fn column(&mut self, ty: Type, rows: usize) -> Vec<Value> {
        let edges = edge_values(ty);
        let used: Vec<Value> = (0..1 + self.below(6)).map(|_| self.pick(&edges)).collect();
        (0..rows).map(|_| self.pick(&used)).collect()
    }
}

pub fn edge_values(ty: Type) -> Vec<Value> {
    let interval = |(months, days, micros)| Value::Interval(Interval { months, days, micros });
    let mut values: Vec<Value> = match ty {
        Type::Null => Vec::new(),
        Type::Boolean => [true, false].map(Value::Boolean).into(),
        Type::Real => FLOATS.iter().chain(&[3e38]).map(|x| Value::Real(*x as f32)).collect(),
        Type::Double => FLOATS.map(Value::Double).into(),
        Type::Text => TEXTS.map(Value::text).into(),
        Type::Blob => TEXTS.map(|text| Value::Blob(text.as_bytes().into())).into(),
        Type::Date => [0, -1, 59, 19_753, 19_782, 95_000_000, i32::MAX, i32::MIN].map(Value::Date).into(),
        Type::Time => [0, 1, 45_296_000_000, 86_399_999_999].map(Value::Time).into(),
        Type::Timestamp => {
            [0, -1, 1_706_702_400_000_000, 1 << 62, i64::MAX, i64::MIN].map(Value::Timestamp).into()
        }
        Type::Interval => {
            [(0, 0, 0), (1, 0, 0), (0, 30, 0), (-13, 1, 5), (0, -90, -1), (0, i32::MIN, 0), (0, 0, i64::MAX)]
                .map(interval)
                .into()
        }
        _ => exact_edges(ty),
    };
    values.push(Value::Null);
    values
}

fn exact_edges(ty: Type) -> Vec<Value> {
    let (least, most) = ty.exact_range().unwrap();
    let widths = [i32::MAX.into(), i32::MIN.into(), 1 << 31, i64::MAX.into(), i64::MIN.into(), 1 << 63];
    let units = [0, 1, -1, 2, 3, -7, 50, 100, 46_341, least, most].into_iter().chain(widths);
    units.filter_map(|units| Value::exact(Some(units), ty).ok()).collect()
}

pub fn integers(numbers: impl IntoIterator<Item = i128>) -> Vec<Value> {
    numbers.into_iter().map(Value::Integer).collect()
}
