//! Functions that the binder writes out in terms of others, so that no plan holds them.

mod dates;
mod templates;
mod text;

use std::ops::RangeInclusive;

pub(super) use text::substring_by_pattern;

use super::{Function, text_literal};
use crate::{Entry, Error, Expr, Family, Result, Type};

/// An argument that is written out twice has at most so many parts, or nesting would double it again and again.
const MOST_REPEATED_PARTS: usize = 100;

pub struct Shorthand {
    pub entry: Entry,
    /// How many arguments it takes. With another number, a [`Function`] of the same name may be meant.
    pub arity: RangeInclusive<usize>,
    pub expansion: Expansion,
}

#[derive(Clone, Copy)]
pub enum Expansion {
    /// These two leave arguments unevaluated, which only the binder can arrange for a subquery.
    Case,
    Coalesce,
    /// Takes the name in lower case, the arguments, and the statement's time in microseconds since 1970.
    Computed(fn(&str, Vec<Expr>, i64) -> Result<Expr>),
}

macro_rules! shorthands {
    ($($family:ident {$(
        $names:literal, $arity:expr => $expansion:expr, $usage:literal, $example:literal, $summary:literal;
    )*})*) => {
        &[$($(Shorthand {
            entry: Entry { family: Family::$family, names: $names, usage: $usage, summary: $summary, example: $example },
            arity: $arity,
            expansion: $expansion,
        },)*)*]
    };
}

use Expansion::{Case, Coalesce, Computed};

impl Shorthand {
    pub const ALL: &[Shorthand] = shorthands! {
        Choice {
            "coalesce", 1..=usize::MAX => Coalesce, "coalesce(value, …)", "coalesce(NULL, 2, 1 / 0)",
                "The first that is not NULL. Those after it are not computed.";
            "ifnull nvl", 2..=2 => Coalesce, "ifnull(value, value)", "ifnull(NULL, 0)", "Short for `coalesce` of two values.";
            "if iif", 3..=3 => Case, "if(condition, then, else)", "if(1 < 2, 'yes', 'no')", "A CASE with one condition.";
            "typeof pg_typeof", 1..=1 => Computed(|_, args, _| Ok(text_literal(&args[0].ty().to_string()))),
                "typeof(value)", "typeof(1.50)", "The name of its type.";
        }
        Numbers {
            "div", 2..=2 => Computed(|_, args, _| Function::Trunc.bind(vec![Function::Divide.bind(args)?])),
                "div(number, number)", "div(7.5, 2)", "The whole part of the quotient.";
        }
        Text {
            "bit_length", 1..=1 => Computed(text::bit_length), "bit_length(text)", "bit_length('Köln')",
                "The number of bits.";
            "to_hex", 1..=1 => Computed(text::to_hex), "to_hex(integer)", "to_hex(255)",
                "In hexadecimal, with small letters.";
            "quote_literal", 1..=1 => Computed(|_, mut args, _| text::quoted_literal(args.remove(0))),
                "quote_literal(value)", "quote_literal('it''s')", "As text in single quotes, with those inside doubled.";
            "format", 1..=usize::MAX => Computed(text::format), "format('format', value, …)",
                "format('%s has %L', 'Ann', 3)",
                "The values put in for PostgreSQL's `%s`, `%L` and `%2$s`, or else for DuckDB's `{}`, `{1}` and `{:.2f}`.";
        }
        Patterns {
            "similar_to", 2..=3 => Computed(text::similar_to), "text SIMILAR TO 'pattern' [ESCAPE 'character']",
                "'planlab' SIMILAR TO '(plan|query)%'", "Like LIKE, with the alternatives, repetitions and classes of a regular expression.";
            "regexp_substr", 2..=2 => Computed(|_, args, _| text::first_match(args, 0)), "regexp_substr(text, pattern)",
                "regexp_substr('room 101', '\\d+')", "The first match, or NULL.";
            "regexp_count", 2..=2 => Computed(text::regexp_count), "regexp_count(text, pattern)",
                "regexp_count('banana', 'an')", "The number of matches.";
        }
        Dates {
            "now current_timestamp localtimestamp transaction_timestamp", 0..=0
                => Computed(|_, _, now| dates::now(now, Type::Timestamp)), "now()", "typeof(now())",
                "When the statement began, in UTC. It is a constant in all steps.";
            "current_date today", 0..=0 => Computed(|_, _, now| dates::now(now, Type::Date)), "current_date",
                "current_date = CAST(now() AS DATE)", "The date of `now()`.";
            "current_time localtime", 0..=0 => Computed(|_, _, now| dates::now(now, Type::Time)), "current_time",
                "typeof(current_time)", "The time of day of `now()`.";
            "age", 1..=1 => Computed(dates::age), "age(start)", "age(current_date)", "The age at the start of today.";
            "year quarter month week day hour minute second millisecond microsecond decade century millennium \
             dayofweek isodow dayofyear isoyear epoch dayofmonth weekday weekofyear", 1..=1 => Computed(dates::part),
                "year(date), month(date), …", "month(DATE '2024-05-17')", "Short for EXTRACT of that part.";
            "days_in_month", 1..=1 => Computed(dates::days_in_month), "days_in_month(date)",
                "days_in_month(DATE '2024-02-10')", "The length of its month.";
            "date", 1..=1 => Computed(|_, mut args, _| Expr::cast(args.remove(0), Type::Date)), "date(value)",
                "date(TIMESTAMP '2024-05-17 10:29:00')", "Short for a CAST to DATE.";
            "date_add dateadd", 2..=3 => Computed(dates::date_add),
                "date_add(date, interval), or date_add('part', count, date)", "date_add('month', 1, DATE '2024-01-31')",
                "That much later.";
            "date_sub", 2..=2 => Computed(|_, args, _| Function::Subtract.bind(args)), "date_sub(date, interval)",
                "date_sub(DATE '2024-03-01', INTERVAL '1 day')", "That much earlier.";
            "make_interval", 1..=7 => Computed(dates::make_interval),
                "make_interval(years [, months, weeks, days, hours, minutes, seconds])", "make_interval(1, 2, 0, 3)",
                "The sum of those amounts.";
            "to_days to_years to_months to_weeks to_hours to_minutes to_seconds to_milliseconds to_microseconds", 1..=1
                => Computed(|name, mut args, _| dates::amount(&name["to_".len()..], args.remove(0))),
                "to_days(count), to_hours(count), …", "to_hours(36)", "An interval of so many of that unit.";
            "epoch_ms", 1..=1 => Computed(dates::epoch_ms), "epoch_ms(timestamp), or epoch_ms(milliseconds)",
                "epoch_ms(1700000000000)", "The milliseconds since 1970 began, or the moment that they give.";
            "to_timestamp", 1..=2 => Computed(dates::to_timestamp), "to_timestamp(seconds), or to_timestamp(text, 'template')",
                "to_timestamp('17.05.2024 9:30', 'DD.MM.YYYY HH24:MI')", "The moment so long after 1970 began, or that the text gives. It has no time zone.";
            "to_date", 2..=2 => Computed(|_, args, _| Expr::cast(templates::read(args)?, Type::Date)),
                "to_date(text, 'template')", "to_date('17 May 2024', 'DD Mon YYYY')",
                "The date that the text gives. Unlike in PostgreSQL, separators must be the template's.";
            "to_char", 2..=2 => Computed(templates::to_char), "to_char(timestamp or number, 'template')",
                "to_char(DATE '2024-05-17', 'Dy, FMMonth DD, YYYY')", "As text, by one of PostgreSQL's templates.";
        }
    };

    /// Those of this name, which differ in their arity.
    pub fn named(name: &str) -> impl Iterator<Item = &'static Shorthand> {
        Shorthand::ALL.iter().filter(move |shorthand| shorthand.entry.is_named(name))
    }
}

/// A copy of an argument that is about to be written out more than once.
fn again(arg: &Expr) -> Result<Expr> {
    if arg.is_volatile() || arg.parts().nth(MOST_REPEATED_PARTS).is_some() {
        let message = "this function cannot take a random or very long argument; compute it in a subquery";
        return Err(Error::unsupported(message).at(arg.span()));
    }
    Ok(arg.clone())
}

/// The parts as one text, which is NULL if any of them is.
fn appended(mut parts: Vec<Expr>) -> Result<Expr> {
    if parts.len() < 2 {
        return parts.pop().unwrap_or_else(|| text_literal("")).coerce(Type::Text);
    }
    // Halving keeps a long template from making a deep expression.
    let later = parts.split_off(if parts.len() > 16 { parts.len() / 2 } else { parts.len() - 1 });
    Function::Append.bind(vec![appended(parts)?, appended(later)?])
}
