//! The values of one column in the piece that is being filled.

use arrow_buffer::NullBufferBuilder;
use planlab_plan::calendar::MICROS_PER_DAY;
use planlab_plan::{Type, Value};
use planlab_storage::{Data, TextEncoder, Vector, VectorBuilder};

use super::part::Batch;
use crate::typing::{
    Conventions, Parser, Spelling, may_be_thousands, plain_date, plain_float, plain_integer, plain_timestamp,
};

pub(super) struct Slots {
    values: Values,
    nulls: NullBufferBuilder,
}

enum Values {
    /// Dates and timestamps too.
    Integers(Vec<i64>),
    Floats(Vec<f64>),
    Text(TextEncoder),
    Other(VectorBuilder),
}

impl Slots {
    pub fn new(ty: Type) -> Slots {
        let values = match ty {
            Type::TinyInt | Type::SmallInt | Type::Integer | Type::BigInt | Type::Date | Type::Timestamp => {
                Values::Integers(Vec::new())
            }
            Type::Double => Values::Floats(Vec::new()),
            Type::Text => Values::Text(TextEncoder::default()),
            _ => Values::Other(VectorBuilder::new(ty)),
        };
        Slots { values, nulls: NullBufferBuilder::new(0) }
    }

    pub fn rows(&self) -> usize {
        self.nulls.len()
    }

    /// Takes cells for as long as they are empty or spelled in the plainest way. Says how many it took, and
    /// how many of those were not NULL.
    pub fn push_plain(&mut self, cells: Cells, parser: Parser) -> (usize, usize) {
        let nulls = &mut self.nulls;
        match (&mut self.values, parser.ty, parser.spelling) {
            (Values::Text(encoder), ..) => cells.push_text(encoder, nulls),
            (Values::Floats(floats), _, Spelling::Number(mark)) => {
                cells.push_while(floats, nulls, |text| plain_float(text, mark.byte()))
            }
            (Values::Integers(integers), Type::BigInt, _) => cells.push_while(integers, nulls, plain_integer),
            (Values::Integers(days), Type::Date, _) => {
                cells.push_while(days, nulls, |text| plain_date(text).map(i64::from))
            }
            (Values::Integers(micros), Type::Timestamp, _) => cells.push_while(micros, nulls, |text| {
                plain_timestamp(text).or_else(|| Some(i64::from(plain_date(text)?) * MICROS_PER_DAY))
            }),
            (Values::Integers(integers), ty, _) => {
                let (least, most) = ty.exact_range().unwrap_or_default();
                let fits = |integer: &i64| (least..=most).contains(&i128::from(*integer));
                cells.push_while(integers, nulls, |text| plain_integer(text).filter(fits))
            }
            _ => (0, 0),
        }
    }

    /// The same for doubles, for as long as they leave open whether the point is the decimal mark.
    pub fn push_two_way(&mut self, cells: Cells) -> (usize, usize) {
        let Values::Floats(floats) = &mut self.values else { return (0, 0) };
        cells.push_while(floats, &mut self.nulls, |text| {
            plain_float(text, b'.').filter(|_| may_be_thousands(text))
        })
    }

    /// Takes NULL, or a value of its type if that is not text.
    pub fn push(&mut self, value: &Value) {
        self.nulls.append(!value.is_null());
        match &mut self.values {
            Values::Integers(integers) => integers.push(match *value {
                Value::Integer(integer) => integer as i64,
                Value::Date(days) => days.into(),
                Value::Timestamp(micros) => micros,
                _ => 0,
            }),
            Values::Floats(floats) => floats.push(value.as_f64().unwrap_or(0.0)),
            Values::Text(encoder) => encoder.push_null(),
            Values::Other(builder) => builder.push(value),
        }
    }

    pub fn make_floats(&mut self) {
        if let Values::Integers(integers) = &self.values {
            self.values = Values::Floats(integers.iter().map(|&integer| integer as f64).collect());
        }
    }

    pub fn finish(mut self) -> Vector {
        let data = match self.values {
            Values::Integers(mut integers) => {
                integers.shrink_to_fit();
                Data::from_i64(integers.into())
            }
            Values::Floats(mut floats) => {
                floats.shrink_to_fit();
                Data::Float(floats.into())
            }
            Values::Text(encoder) => encoder.finish(),
            Values::Other(builder) => return builder.finish(),
        };
        Vector::new(data, self.nulls.finish())
    }
}

/// One column of a batch.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub batch: Batch<'a>,
    pub column: usize,
    pub conventions: &'a Conventions,
}

impl<'a> Cells<'a> {
    pub fn after(self, rows: usize) -> Cells<'a> {
        Cells { batch: self.batch.split_at(rows).1, ..self }
    }

    /// Each cell's text and line.
    pub fn texts(self) -> impl Iterator<Item = (&'a str, u64)> {
        self.batch.rows.iter().map(move |&row| {
            let text = self.batch.cell(row, self.column).unwrap_or_default();
            (str::from_utf8(text).unwrap_or_default(), row.line)
        })
    }

    #[inline]
    fn present(self) -> impl Iterator<Item = Option<&'a [u8]>> {
        let cell = move |&row| self.batch.cell(row, self.column);
        self.batch
            .rows
            .iter()
            .map(cell)
            .map(|cell| cell.filter(|text| !self.conventions.is_missing_text(text)))
    }

    #[inline]
    fn push_while<T: Default>(
        self,
        values: &mut Vec<T>,
        nulls: &mut NullBufferBuilder,
        read: impl Fn(&[u8]) -> Option<T>,
    ) -> (usize, usize) {
        let (before, mut empty) = (values.len(), 0);
        for cell in self.present() {
            let Some(value) = cell.map_or(Some(T::default()), &read) else { break };
            values.push(value);
            nulls.append(cell.is_some());
            empty += usize::from(cell.is_none());
        }
        (values.len() - before, values.len() - before - empty)
    }

    fn push_text(self, encoder: &mut TextEncoder, nulls: &mut NullBufferBuilder) -> (usize, usize) {
        for cell in self.present() {
            nulls.append(cell.is_some());
            match cell {
                // The formula by which Excel is kept from taking text for a number.
                Some([b'=', b'"', text @ .., b'"']) if !text.contains(&b'"') => encoder.push(text),
                Some(text) => encoder.push(text),
                None => encoder.push_null(),
            }
        }
        (self.batch.rows.len(), 0)
    }
}
