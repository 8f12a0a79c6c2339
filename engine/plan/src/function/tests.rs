//! The function table against PostgreSQL's answers, with DuckDB's result types.

use super::Function::{self, *};
use crate::{Expr, Type, Value};

fn typed(text: &str, ty: Type) -> Expr {
    Expr::literal(Value::parse(text, ty).unwrap(), ty)
}

fn int(number: i32) -> Expr {
    typed(&number.to_string(), Type::Integer)
}

fn text(text: &str) -> Expr {
    typed(text, Type::Text)
}

fn price(text: &str) -> Expr {
    typed(text, Type::Decimal { precision: 15, scale: 2 })
}

fn date(text: &str) -> Expr {
    typed(text, Type::Date)
}

/// The result and its type, or the error.
fn call<const N: usize>(function: Function, args: [Expr; N]) -> String {
    let result = Expr::call(function, args.into())
        .and_then(|call| Ok(format!("{} {}", call.eval(&|_| Value::Null)?, call.ty())));
    result.unwrap_or_else(|error| error.message)
}

#[test]
fn integers_divide_whole_and_never_wrap() {
    assert_eq!(call(Divide, [int(-7), int(2)]), "-3 INTEGER");
    assert_eq!(call(Remainder, [int(-7), int(2)]), "-1 INTEGER");
    assert_eq!(call(Divide, [int(1), int(0)]), "division by zero");
    assert_eq!(call(Add, [int(i32::MAX), int(1)]), "overflow: a value is out of range for INTEGER");
    assert_eq!(call(Abs, [int(i32::MIN)]), "overflow: a value is out of range for INTEGER");
    assert_eq!(call(Divide, [Expr::null(Type::Null), int(0)]), "NULL INTEGER");
}

#[test]
fn decimals_stay_exact_until_they_are_divided() {
    assert_eq!(call(Subtract, [int(1), price("0.07")]), "0.93 DECIMAL(16,2)");
    assert_eq!(call(Multiply, [price("1.10"), price("1.10")]), "1.2100 DECIMAL(30,4)");
    assert_eq!(call(Divide, [price("1.00"), int(8)]), "0.125 DOUBLE");
    assert_eq!(call(Round, [price("-2.55"), int(1)]), "-2.6 DECIMAL(15,1)");
    assert_eq!(call(Round, [int(1250), int(-2)]), "1300 INTEGER");
    assert_eq!(call(Round, [typed("2.5", Type::Double)]), "3.0 DOUBLE");
    assert_eq!(call(Floor, [price("-0.01")]), "-1 DECIMAL(15,0)");
    assert_eq!(call(Ceil, [price("0.01")]), "1 DECIMAL(15,0)");
}

#[test]
fn a_result_has_room_for_its_digits() {
    assert_eq!(call(Multiply, [price("2.00"), text("0.075")]), "0.15000 DECIMAL(18,5)");
    assert_eq!(
        call(Round, [typed("9.99", Type::Decimal { precision: 3, scale: 2 }), int(1)]),
        "10.0 DECIMAL(3,1)"
    );
    assert_eq!(call(NullIf, [int(7), price("0.50")]), "7 INTEGER");
}

#[test]
fn dates_move_by_days_and_intervals() {
    let month = || typed("1 month", Type::Interval);
    assert_eq!(call(Add, [int(1), date("2024-02-28")]), "2024-02-29 DATE");
    assert_eq!(call(Subtract, [date("2024-03-31"), month()]), "2024-02-29 00:00:00 TIMESTAMP");
    assert_eq!(call(Subtract, [date("2024-03-01"), text("2024-02-01")]), "29 BIGINT");
    assert_eq!(call(Multiply, [int(14), month()]), "1 year 2 months INTERVAL");
    assert_eq!(call(Extract, [text("dow"), date("2024-03-03")]), "0 BIGINT");
    assert_eq!(call(DateTrunc, [text("quarter"), date("2024-06-30")]), "2024-04-01 00:00:00 TIMESTAMP");
}

#[test]
fn text_counts_characters() {
    assert_eq!(call(Substring, [text("Köln"), int(0), int(3)]), "Kö VARCHAR");
    assert_eq!(call(Right, [text("Köln"), int(-1)]), "öln VARCHAR");
    assert_eq!(call(Position, [text("Köln"), text("l")]), "3 BIGINT");
    assert_eq!(call(Append, [text("n"), int(1)]), "n1 VARCHAR");
    assert_eq!(call(Concat, [text("n"), Expr::null(Type::Null)]), "n VARCHAR");
}

#[test]
fn like_backtracks_and_escapes() {
    assert_eq!(call(Like, [text("abcabd"), text("%ab_")]), "true BOOLEAN");
    assert_eq!(call(Like, [text("abcab"), text("%ab_")]), "false BOOLEAN");
    assert_eq!(call(Like, [text("5%"), text("_!%"), text("!")]), "true BOOLEAN");
    assert_eq!(call(Like, [text("55"), text("_!%"), text("!")]), "false BOOLEAN");
    assert_eq!(call(ILike, [text("KÖLN"), text("kö%")]), "true BOOLEAN");
}

#[test]
fn wrong_arguments_get_the_usage() {
    assert_eq!(call(Upper, [int(1)]), "upper cannot take (INTEGER); it is used as upper(text)");
}
