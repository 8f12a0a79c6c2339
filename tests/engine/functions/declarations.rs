//! Rules trust what the table declares of NULLs, failures and types. This holds it against the evaluator.

use planlab_plan::{Column, ColumnSet, ErrorKind, Expr, ExprKind, Function, Ids, Risk, Type, Value};
use planlab_tests::lab::Lab;

const TRIES: usize = 1500;

const EDGES: [(Type, &str); 14] = [
    (Type::Boolean, "true|false"),
    (Type::TinyInt, "0|1|-1|127|-128"),
    (Type::Integer, "0|1|-1|2|3|12|31|64|-40|55296|2147483647|-2147483648"),
    (Type::BigInt, "0|1|-1|2|9223372036854775807|-9223372036854775808"),
    (Type::HugeInt, "0|-1|170141183460469231731687303715884105727|-170141183460469231731687303715884105728"),
    (Type::Decimal { precision: 4, scale: 2 }, "0|0.01|-0.5|99.99|-99.99"),
    (Type::Decimal { precision: 38, scale: 0 }, "1|-99999999999999999999999999999999999999"),
    (Type::Double, "0|-0.0|1|-1|0.5|60|1e-320|1.7e308|-1.7e308|inf|-inf|NaN"),
    (Type::Text, "| |a|aa,a|Köln|ß𝄞|%|\\|\\1|(|.*|[é-|day|century|%Y%j|%5s|i|2024"),
    (Type::Date, "1970-01-01|2024-02-29|0000-01-01|-262143-01-01|+262142-12-31"),
    (Type::Json, r#"null|1.5|"a"|[]| [1, null] |{"a": {"a": "\ud800"}}"#),
    (Type::Time, "00:00|23:59:59.999999"),
    (Type::Timestamp, "1969-12-31 23:59:59.5|2024-01-31 12:00|-262143-01-01 00:00|+262142-12-31 23:59:59"),
    (
        Type::Interval,
        "0 days|1 month|-1 day|1 month -1 second|2147483647 months|-2147483647 days|2500000000 hours",
    ),
];

/// The arguments that the function has in its example.
fn example_args(function: Function) -> Vec<Expr> {
    let traced = Lab::empty().trace(&format!("SELECT {}", function.entry().example)).unwrap();
    let exprs = traced.plan(0).nodes().flat_map(|node| node.op().exprs());
    let call = exprs.flat_map(Expr::parts).find(|part| *part.kind() == ExprKind::Call(function));
    call.unwrap_or_else(|| panic!("the example of {function:?} does not call it")).args().to_vec()
}

/// Varies the number, types and values of the arguments. Some become columns, whose values go into `row`.
fn varied(example: &[Expr], random: &mut fastrand::Rng, row: &mut Vec<(Column, Value)>) -> Vec<Expr> {
    let mut ids = Ids::new();
    let count =
        if random.bool() { example.len() } else { (example.len() + random.usize(..4)).saturating_sub(1) };
    let arg = |index: usize| {
        let own = example.get(index);
        if let Some(own) = own.filter(|_| random.usize(..3) == 0) {
            return own.clone();
        }
        let alike = EDGES.iter().find(|(ty, _)| own.is_some_and(|own| own.ty() == *ty));
        let (ty, texts) =
            *alike.filter(|_| random.usize(..4) > 0).unwrap_or(&EDGES[random.usize(..EDGES.len())]);
        let text = random.choice(texts.split('|').collect::<Vec<_>>()).unwrap();
        let value = if random.usize(..10) == 0 { Value::Null } else { Value::parse(text, ty).unwrap() };
        if random.bool() {
            return Expr::literal(value, ty);
        }
        let column = ids.column("c", "c", ty);
        row.push((column.clone(), value));
        Expr::column(&column)
    };
    (0..count).map(arg).collect()
}

/// How the outcome goes against what is declared, if it does.
fn breach(call: &Expr, row: &[(Column, Value)]) -> Option<String> {
    let value_of = |column: &Column| row.iter().find(|(own, _)| own == column).unwrap().1.clone();
    let columns = |null: bool| -> ColumnSet {
        row.iter().filter(|(_, value)| value.is_null() == null).map(|(column, _)| column).collect()
    };
    let outcome = call.eval(&value_of);
    let holds = match &outcome {
        Err(error) if error.kind == ErrorKind::Limit => true,
        Err(error) if error.kind != ErrorKind::Runtime => false,
        Err(error) if error.message.starts_with("overflow") => call.risk() >= Risk::Overflow,
        Err(_) => call.risk() == Risk::BadValue,
        Ok(Value::Null) => !call.is_never_null(&columns(false)),
        Ok(value) => {
            let has_its_type =
                Value::parse(&value.to_string(), call.ty()).is_ok_and(|read| read.compare(value).is_eq());
            let repeats = call.is_volatile() || call.eval(&value_of).as_ref() == Ok(value);
            (has_its_type || call.ty() == Type::Interval) && repeats && !call.is_null_when(&columns(true))
        }
    };
    (!holds).then(|| format!("{call:?} with {row:?} gives {outcome:?}, at the risk {:?}", call.risk()))
}

#[test]
fn no_function_does_what_its_entry_rules_out() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut breaches = Vec::new();
    for &function in Function::ALL {
        let example = example_args(function);
        let (mut bound, mut first_breach) = (0, None);
        for _ in 0..TRIES {
            let mut row = Vec::new();
            if let Ok(call) = function.bind(varied(&example, &mut random, &mut row)) {
                bound += 1;
                first_breach = first_breach.or_else(|| breach(&call, &row));
            }
        }
        assert!(bound >= 50, "only {bound} calls of {function:?} were tried");
        breaches.extend(first_breach);
    }
    assert!(breaches.is_empty(), "{}", breaches.join("\n"));
}

#[test]
fn only_these_can_make_something_of_a_null() {
    use Function::*;
    let survives_a_null = |function: &Function| {
        let args = example_args(*function);
        (0..args.len()).any(|index| {
            let mut args = args.clone();
            args[index] = Expr::null(args[index].ty());
            let call = Expr::call(*function, args).ok();
            call.and_then(|call| call.constant_value()).is_some_and(|value| !value.is_null())
        })
    };
    let lenient: Vec<Function> =
        Function::ALL.iter().copied().filter(|function| !function.is_strict()).collect();
    let of_nested = [ListValue, EqualsAny, ListPosition, StructPack];
    assert_eq!(lenient, [&[NullIf, Least, Greatest, TryCast, Concat, ConcatWith][..], &of_nested].concat());
    // The example of TRY_CAST is NULL in any case.
    assert!(lenient.iter().filter(|function| **function != TryCast).all(survives_a_null));
}
