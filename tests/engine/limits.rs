//! Options, budgets, and queries of unusual size.

use planlab_session::ErrorKind;
use planlab_tests::lab::Lab;

#[test]
fn options_are_set_listed_and_reset() {
    let mut lab = Lab::empty();
    let changed = "SELECT name, value FROM sys.options WHERE value <> default_value ORDER BY 1";
    lab.rows("ALTER SESSION SET exec.memory_limit = '0.5 gb'; SET rules.factor_or = off").unwrap();
    assert_eq!(lab.rows(changed).unwrap(), ["exec.memory_limit|512MB", "rules.factor_or|off"]);
    assert_eq!(lab.rows(&format!("RESET rules.factor_or; {changed}")).unwrap(), ["exec.memory_limit|512MB"]);
    assert!(lab.rows(&format!("RESET ALL; {changed}")).unwrap().is_empty());
}

#[test]
fn a_bad_option_is_refused_with_help() {
    let mut lab = Lab::empty();
    assert_eq!(
        lab.rows("SET exec.memory_limt = '1GB'").unwrap_err().suggestion.as_deref(),
        Some("exec.memory_limit")
    );
    assert!(lab.rows("SET exec.memory_limit = 'lots'").unwrap_err().message.contains("such as '2GB'"));
    assert!(lab.rows("SET exec.row_limit = 0").is_err());
    assert!(lab.rows("SET rules.factor_or = maybe").unwrap_err().message.contains("on or off"));
}

#[test]
fn a_budget_names_the_operator_and_the_option() {
    let mut lab = Lab::with_samples();
    for (script, words) in [
        ("SELECT count(*) FROM shop_items a, shop_items b, shop_items c", ["Product", "exec.row_limit"]),
        ("SET exec.memory_limit = '1MB'; SELECT * FROM shop_items, dept", ["Output", "exec.memory_limit"]),
    ] {
        let error = lab.rows(script).unwrap_err();
        assert!(
            error.kind == ErrorKind::Limit && words.iter().all(|word| error.message.contains(word)),
            "{error}"
        );
    }
    assert_eq!(lab.rows("SELECT count(*) FROM emp").unwrap(), ["4"]);
}

#[test]
fn a_join_of_many_tables_is_planned_without_a_product() {
    let tables: Vec<_> = (0..30).map(|index| format!("dept t{}", index * 7 % 30)).collect();
    let chain: Vec<_> = (1..30).map(|index| format!("t{}.id = t{index}.id", index - 1)).collect();
    let sql = format!(
        "SET exec.row_limit = 10000; SELECT count(*) FROM {} WHERE {}",
        tables.join(", "),
        chain.join(" AND ")
    );
    assert_eq!(Lab::with_samples().rows(&sql).unwrap(), ["3"]);
}

#[test]
fn definitions_that_double_at_each_level_do_not_explode() {
    let nested = (0..40).fold("SELECT id AS x FROM dept".to_owned(), |inner, _| {
        format!("SELECT x + x AS x FROM ({inner}) t")
    });
    let deep = std::thread::Builder::new().stack_size(8 << 20).spawn(move || {
        Lab::with_samples().rows(&format!("SELECT x FROM ({nested}) t WHERE x < 2000000000000"))
    });
    assert_eq!(deep.unwrap().join().unwrap().unwrap(), [(1_u64 << 40).to_string()]);
}
