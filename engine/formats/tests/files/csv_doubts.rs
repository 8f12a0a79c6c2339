//! CSV files that can be misread without a sign of it.

use crate::csv_files::{assert_remark, csv, csv_with};

#[test]
fn padded_titles_are_not_the_header() {
    let bank = "Konto:;Giro;\n\nVon:;01.01.2024;\nBis:;31.01.2024;\nStand:;5 EUR;\n\nTag;Text;Betrag;\n";
    for rows in [1, 40] {
        let outcome = csv(format!("{bank}{}", "02.01.2024;Miete;-1,50;\n".repeat(rows)));
        assert!(outcome.table()[2].starts_with("Betrag DOUBLE: -1.5"));
    }
    let sheet = csv("Report,,\nMade,2024-01-01,\n,,\nname,city,job\nAnn,Oslo,vet\n");
    assert_eq!(sheet.table(), ["name VARCHAR: Ann", "city VARCHAR: Oslo", "job VARCHAR: vet"]);
    let narrow = csv("Report,\nMade,2024-01-01\n,\nname,city\nAnn,Oslo\n");
    assert!(narrow.report.remarks.iter().any(|remark| remark.doubt.as_deref() == Some("skip")));
    assert_eq!(csv("name,city,\nAnn,Oslo,\n,,\nBo,Rome,new\nCy,Bern,\n").choice("skip"), "0");
}

#[test]
fn lists_below_one_word_are_one_column() {
    let even = csv("tags\nred;blue\ngreen;red\n");
    assert_eq!(even.table(), ["tags VARCHAR: red;blue | green;red"]);
    assert_remark(&even, "one column", Some("separator"));
    let uneven = csv(format!("genres\n{}Drama\n", "Action|Drama\n".repeat(20)));
    assert!(uneven.table()[0].starts_with("genres VARCHAR: Action|Drama") && uneven.remarks().is_empty());
    for text in ["Pets\npet;age\nRex;9\n", "Pets\n\npet;town\nRex;Oslo\n", "Pets\npet\ttown\nRex\tOslo\n"] {
        assert_eq!(csv(text).table()[0], "pet VARCHAR: Rex");
    }
}

#[test]
fn spaces_between_columns_are_pointed_out() {
    assert_remark(&csv("pet age\nRex 9\n"), "set separator to space", None);
    assert!(csv("full name\nAnn Lee\nBo Fox\n").remarks().is_empty());
}

#[test]
fn a_short_header_needs_signs_of_r() {
    for text in ["\"name\",\"amt\"\n\"Ann\",1,50\n\"Bo\",2,75\n", "id\tname\n1\tAnn\tx\n2\tBo\ty\n"] {
        assert!(csv(text).cause().starts_with("line 2 has 3 fields, but the header has 2"));
    }
    let numbered = csv("\"name\",\"n\"\n\"1\",\"Ann\",5\n\"2\",\"Bo\",7\n");
    assert_eq!(numbered.table()[1], "name VARCHAR: Ann | Bo");
    assert_remark(&numbered, "one name too few", Some("header"));
}

#[test]
fn a_first_row_without_its_numbers_may_be_data() {
    for text in ["a,NA,NA\nb,1,2\nc,3,4\n", "Ann,,x\nBo,1,y\nCy,2,z\n"] {
        assert_remark(&csv(text), "names are taken from line 1", Some("header"));
    }
    assert!(csv(",name\n0,Ann\n1,Bo\n").remarks().is_empty());
}

#[test]
fn the_column_that_settles_another_is_named() {
    assert_remark(&csv("qty;lat\n1,5;48.137\n"), "read as 48137, with the decimal mark of column qty", None);
    assert_remark(
        &csv("us,eu\n01/31/2024,01/02/2024\n"),
        "2024-01-02, with the date order of column us",
        None,
    );
    assert!(csv("a,b\n1.5,48.137\n").remarks().is_empty());
}

#[test]
fn real_values_are_not_called_missing() {
    let cases = [
        ("12345678901234567.89", "0.10", "more digits than a DOUBLE keeps"),
        ("9007199254740993", "0.5", "DECIMAL(38,N)"),
        ("13/02/2024", "02/13/2024", "day and month in another order"),
        ("1.5", "2,5", "another decimal mark"),
        ("2023-02-28", "2023-02-29", "is not like its dates"),
    ];
    for (first, second, words) in cases {
        let outcome = csv(format!("v;n\n{first};1\n{second};2\n"));
        assert_remark(&outcome, words, None);
        assert!(!outcome.remarks()[0].contains("missing"));
    }
    assert_remark(&csv("v,n\n1,1\nunknown,2\n"), "set missing to it", None);
    let exact = csv_with("v,n\n12345678901234567.89,1\n", &[("type.v", "DECIMAL(38,2)")]);
    assert_eq!(exact.table()[0], "v DECIMAL(38,2): 12345678901234567.89");
}

#[test]
fn codes_that_pass_for_numbers_are_pointed_out() {
    assert_remark(&csv("id,code\n1,123\n2,12E3\n"), "'12E3' in line 3 is read as one number", None);
    assert!(csv("id,p\n1,1e-3\n2,2e5\n").remarks().is_empty());
}

#[test]
fn stray_quotes_that_join_rows_raise_a_doubt() {
    let text = format!("id\ttitle\n{}1\t\"Heroes\n2\tfoo\n3\tbar\"\n", "0\tx\n".repeat(1000));
    assert_remark(&csv(text.clone()), "A quote in line 1002", Some("quote"));
    assert!(csv_with(text, &[("quote", "\"")]).remarks().is_empty());
    assert!(csv("id,note\n1,\"a\nb, c\"\n2,\"d\ne\"\n").remarks().is_empty());
}
