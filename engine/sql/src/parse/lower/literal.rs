//! Constants, types and casts.

use planlab_plan::decimal::MAX_PRECISION;
use planlab_plan::{Error, Function, Interval, Result, Span, Type, Value, calendar};
use sqlparser::ast::{self, CastKind, CharacterLength, DataType, ExactNumberInfo, TimezoneInfo};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::{Lowering, Operand};
use crate::number;
use crate::parse::cursor::unsupported;
use crate::syntax::{Expr, Form};

/// The names that are offered for a misspelt type.
const TYPE_NAMES: &str = "BOOLEAN TINYINT SMALLINT INTEGER INT BIGINT HUGEINT DECIMAL NUMERIC REAL FLOAT DOUBLE \
    VARCHAR TEXT BLOB DATE TIME TIMESTAMP INTERVAL JSON";

/// What DECIMAL means without a precision, as in DuckDB.
const PLAIN_DECIMAL: Type = Type::Decimal { precision: 18, scale: 3 };

/// The bits of a REAL's mantissa: `FLOAT(24)` is the widest that fits one.
const REAL_BITS: u64 = 24;

impl Lowering<'_> {
    fn constant(&self, value: Value, ty: Type, start: usize) -> Expr {
        self.node(Form::Literal(value, ty), Vec::new(), start)
    }

    pub(super) fn literal(&mut self, literal: ast::ValueWithSpan) -> Result<Expr> {
        self.arrive(literal.span)?;
        let (value, ty) = match literal.value {
            ast::Value::Number(..) => return self.number(),
            ast::Value::SingleQuotedString(text)
            | ast::Value::NationalStringLiteral(text)
            | ast::Value::DollarQuotedString(ast::DollarQuotedString { value: text, .. }) => {
                (Value::text(text), Type::Text)
            }
            ast::Value::Boolean(truth) => (Value::Boolean(truth), Type::Boolean),
            ast::Value::Null => (Value::Null, Type::Null),
            ast::Value::Placeholder(_) => {
                let start = self.cursor.index();
                let index = self.cursor.tokens().parameter(start)?.ok_or_else(|| self.unknown_syntax())?;
                self.cursor.skip(1);
                return Ok(self.node(Form::Parameter(index), Vec::new(), start));
            }
            _ => return Err(self.cursor.unsupported("this kind of constant", 1)),
        };
        self.cursor.skip(1);
        Ok(self.constant(value, ty, self.cursor.index() - 1))
    }

    /// The number at the cursor, with its minus sign if it has one.
    pub(super) fn number(&mut self) -> Result<Expr> {
        let start = self.cursor.index();
        let sign = if self.cursor.eat_token(&Token::Minus) { "-" } else { "" };
        let text = format!("{sign}{}", self.cursor.text().replace('_', ""));
        self.cursor.skip(1);
        let runs_into_word = matches!(self.cursor.token(), Token::Word(word) if word.quote_style.is_none())
            && self.cursor.tokens().span(self.cursor.index() - 1).end == self.cursor.here().start;
        self.cursor.skip(runs_into_word.into());
        let (value, ty) = number::read(&text).filter(|_| !runs_into_word).ok_or_else(|| {
            let written = self.cursor.text_since(start);
            Error::syntax(format!("{written} is not a valid number")).at(self.cursor.since(start))
        })?;
        Ok(self.constant(value, ty, start))
    }

    /// `DATE '2024-01-31'`.
    pub(super) fn typed_literal(&mut self, typed: ast::TypedString) -> Result<Expr> {
        let ast::TypedString { data_type, value, uses_odbc_syntax } = typed;
        let start = self.cursor.index();
        self.refuse_unknown(uses_odbc_syntax)?;
        let ty = self.data_type(&data_type)?;
        let ast::Value::SingleQuotedString(text) = value.value else {
            return Err(self.cursor.expected(&format!("a value in single quotes after {ty}")));
        };
        self.cursor.skip(1);
        let value = moment_with_offset(&text, &data_type)
            .map_or_else(|| Value::parse(&text, ty), Ok)
            .map_err(|error| Error::binding(error.message).at(self.cursor.since(start)))?;
        Ok(self.constant(value, ty, start))
    }

    pub(super) fn interval(&mut self, interval: ast::Interval) -> Result<Expr> {
        // A precision says how many digits may be written, and changes no value.
        let ast::Interval {
            value,
            leading_field,
            leading_precision: _,
            last_field,
            fractional_seconds_precision: _,
        } = interval;
        let start = self.cursor.index();
        self.cursor.skip(1);
        let amount = self.operand(value)?;
        let first_unit = leading_field.map(|_| self.unit());
        self.cursor.skip(last_field.is_some().into());
        let last_unit = last_field.map(|_| self.unit());
        let span = self.cursor.since(start);
        let read = |amount: &str| {
            let text = interval_text(amount, first_unit.as_deref(), last_unit.as_deref());
            let length = Interval::parse(&text).ok_or_else(|| {
                let example = "write it like INTERVAL '3' MONTH or INTERVAL '1 day 12:00:00'";
                Error::binding(format!(
                    "{} is not a valid interval; {example}",
                    self.cursor.text_since(start)
                ))
                .at(span)
            })?;
            Ok(self.constant(Value::Interval(length), Type::Interval, start))
        };
        match &amount.form {
            Form::Literal(constant, _) if !constant.is_null() => read(&constant.to_string()),
            _ => Ok(self.node(Form::Apply(Function::Multiply), vec![amount, read("1")?], start)),
        }
    }

    fn unit(&mut self) -> String {
        let unit = self.cursor.text().to_lowercase();
        self.cursor.skip(1);
        self.cursor.eat_group();
        unit
    }

    pub(super) fn cast(&mut self, kind: &CastKind, value: Operand, target: &DataType) -> Result<Expr> {
        let start = self.cursor.index();
        let inside = |this: &mut Self| {
            let value = this.operand(value)?;
            this.cursor.skip(1);
            Ok((value, this.data_type(target)?))
        };
        let (mut value, ty) = match kind {
            CastKind::DoubleColon => inside(self)?,
            _ => self.clause(1, |this| this.parenthesized(inside))?.content,
        };
        if let Form::Literal(constant, _) = &value.form
            && let Some(moment) = constant.as_text().and_then(|text| moment_with_offset(text, target))
        {
            value.form = Form::Literal(moment, ty);
        }
        let converted = if matches!(kind, CastKind::TryCast | CastKind::SafeCast) {
            let args = vec![value, self.constant(Value::Null, ty, start)];
            self.node(Form::Apply(Function::TryCast), args, start)
        } else {
            self.node(Form::Cast(ty), vec![value], start)
        };
        let Some(length) = text_length(target) else { return Ok(converted) };
        let length = self.constant(Value::Integer(length.into()), Type::Integer, start);
        Ok(self.node(Form::Apply(Function::Left), vec![converted, length], start))
    }

    pub(super) fn flat_type(&mut self, written: &DataType) -> Result<Type> {
        use DataType::*;
        let start = self.cursor.index();
        self.cursor.skip(1);
        self.cursor.eat_any(&[Keyword::PRECISION, Keyword::VARYING]);
        self.cursor.eat_group();
        self.cursor.eat_all(&[Keyword::WITHOUT, Keyword::TIME, Keyword::ZONE]);
        self.cursor.eat_all(&[Keyword::WITH, Keyword::TIME, Keyword::ZONE]);
        let (text, span) = (self.cursor.text_since(start), self.cursor.since(start));
        Ok(match written {
            Bool | Boolean => Type::Boolean,
            TinyInt(_) => Type::TinyInt,
            SmallInt(_) | Int2(_) => Type::SmallInt,
            Int(_) | Integer(_) | MediumInt(_) | Int4(_) | Int32 | Signed => Type::Integer,
            BigInt(_) | Int8(_) | Int64 => Type::BigInt,
            HugeInt | Int128 => Type::HugeInt,
            Decimal(digits) | Numeric(digits) | Dec(digits) => decimal_type(digits, span)?,
            Real | Float4 | Float(ExactNumberInfo::Precision(..=REAL_BITS)) => Type::Real,
            Double(_) | DoublePrecision | Float8 | Float64 | Float(_) => Type::Double,
            Varchar(_) | Char(_) | Character(_) | CharVarying(_) | CharacterVarying(_) => Type::Text,
            Text | String(_) | Nvarchar(_) | Clob(_) | Uuid => Type::Text,
            JSON | JSONB => Type::Json,
            Blob(_) | Bytea | Binary(_) | Varbinary(_) => Type::Blob,
            Date => Type::Date,
            Time(_, TimezoneInfo::None | TimezoneInfo::WithoutTimeZone) => Type::Time,
            Timestamp(..) | Datetime(_) => Type::Timestamp,
            Custom(..) if text.eq_ignore_ascii_case("int1") => Type::TinyInt,
            Custom(..) if text.eq_ignore_ascii_case("long") => Type::BigInt,
            // DuckDB's name for what an empty list holds.
            Custom(..) if text == "\"NULL\"" => Type::Null,
            Interval { fields: None, precision: None } => Type::Interval,
            Custom(..) => {
                let unknown = Error::binding(format!("there is no type {text}")).at(span);
                return Err(unknown.did_you_mean(&text, TYPE_NAMES.split(' ')));
            }
            Array(_) => return Err(unsupported("ARRAY in a type, in place of [],", span)),
            _ => return Err(unsupported(&format!("the type {}", text.to_uppercase()), span)),
        })
    }
}

/// Text such as `2024-01-31 12:00+02` as a timestamp. Only a type with a time zone heeds the offset.
fn moment_with_offset(text: &str, written: &DataType) -> Option<Value> {
    let has_zone = match written {
        DataType::Timestamp(_, TimezoneInfo::Tz | TimezoneInfo::WithTimeZone) => true,
        DataType::Timestamp(..) | DataType::Datetime(_) => false,
        _ => return None,
    };
    let (local, offset) = calendar::parse_with_offset(text.trim()).filter(|(_, offset)| *offset != 0)?;
    Some(Value::Timestamp(if has_zone { local - offset } else { local }))
}

/// The `n` of `VARCHAR(n)`, if a text can be longer.
fn text_length(written: &DataType) -> Option<i32> {
    use DataType::*;
    let (Varchar(size)
    | Nvarchar(size)
    | Char(size)
    | Character(size)
    | CharVarying(size)
    | CharacterVarying(size)) = written
    else {
        return None;
    };
    let Some(CharacterLength::IntegerLength { length, .. }) = size else { return None };
    i32::try_from(*length).ok()
}

fn decimal_type(digits: &ExactNumberInfo, span: Span) -> Result<Type> {
    let (precision, scale) = match *digits {
        ExactNumberInfo::None => return Ok(PLAIN_DECIMAL),
        ExactNumberInfo::Precision(precision) => (precision, 0),
        ExactNumberInfo::PrecisionAndScale(precision, scale) => (precision, scale),
    };
    match (u8::try_from(precision), u8::try_from(scale)) {
        (Ok(precision @ 1..=MAX_PRECISION), Ok(scale)) if scale <= precision => {
            Ok(Type::Decimal { precision, scale })
        }
        _ => {
            let message =
                format!("a DECIMAL has 1 to {MAX_PRECISION} digits, and no more of them after the point");
            Err(Error::binding(message).at(span))
        }
    }
}

/// Respells `'3' MONTH`, `'1-6' YEAR TO MONTH` or `'1 12:30' DAY TO MINUTE` as amounts with units.
fn interval_text(amount: &str, first_unit: Option<&str>, last_unit: Option<&str>) -> String {
    let amount = amount.trim();
    let (sign, unsigned) = amount.strip_prefix('-').map_or(("", amount), |unsigned| ("-", unsigned));
    match (first_unit, last_unit, unsigned.split_once(['-', ' '])) {
        (None, ..) => amount.to_owned(),
        (Some(unit), None, _) => format!("{amount} {unit}"),
        (Some("year"), Some("month"), Some((years, months))) => {
            format!("{sign}{years} year {sign}{months} month")
        }
        (Some("day"), Some("hour"), Some((days, hours))) => format!("{sign}{days} day {sign}{hours} hour"),
        (Some("day"), Some(_), Some((days, clock))) => format!("{sign}{days} day {sign}{clock}"),
        (Some("hour"), Some("minute" | "second"), None) => amount.to_owned(),
        (Some("minute"), Some("second"), None) => format!("{sign}0:{unsigned}"),
        _ => String::new(),
    }
}
