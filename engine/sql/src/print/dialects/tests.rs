//! The phrase books are data, so the compiler does not see a slip in one.

use planlab_plan::{AggregateFunction, Expr, Function, Positional, Type};

use super::{Call, Dialect, Target, phrases};

const ENGINES: [Dialect; 3] = [Dialect::DuckDb, Dialect::Postgres, Dialect::Spark];

#[test]
fn each_line_is_a_phrase_of_known_names_and_kinds() {
    let mut known: Vec<String> = Function::ALL.iter().map(|own| format!("{own:?}")).collect();
    known.extend(
        AggregateFunction::ALL.iter().flat_map(|own| [format!("{own:?}"), format!("Distinct{own:?}")]),
    );
    known.extend(Positional::ALL.iter().map(|own| format!("{own:?}")));
    known.extend(["Cast", "Compare", "Series", "Unnest", "NumberedUnnest"].map(String::from));
    known.sort();
    let shared: Vec<&String> =
        known.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| &pair[0]).collect();
    // Their phrases tell the operator from the aggregate by the number of arguments.
    assert_eq!(shared, ["BitAnd", "BitOr"], "two things would share their phrases");
    for dialect in ENGINES {
        let lines = phrases::book(dialect).lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        assert_eq!(lines.count(), phrases::of(dialect).len(), "{dialect:?}");
        for phrase in phrases::of(dialect) {
            for name in phrase.names.split(' ') {
                assert!(known.iter().any(|own| own == name), "{dialect:?}: {name}");
            }
            let kinds =
                phrase.arguments.into_iter().flat_map(|list| list.split(", ")).flat_map(|own| own.split('|'));
            for kind in kinds.filter(|kind| *kind != "...") {
                assert!(phrases::is_of_kind(&Expr::null(Type::Null), kind).is_some(), "{dialect:?}: {kind}");
            }
        }
    }
}

#[test]
fn a_function_without_a_phrase_is_a_gap() {
    for target in ENGINES.map(Target::new) {
        assert_eq!(target.translate(&Call::new("Novel", "novel", &[], Type::Text, &Expr::to_string)), None);
        let gaps = target.gaps();
        assert_eq!((gaps.len(), gaps[0].what.as_str(), gaps[0].is_blocking), (1, "novel", true));
    }
}
