//! Tables with the shapes and sizes of those in the articles on Calcite and Drill, and rows of our own.

use planlab_plan::{Type, Value};

use super::Sample;

pub(super) const EMPS: Sample = Sample {
    name: "calcite.emps",
    columns: &[
        ("empno", Type::Integer, false),
        ("name", Type::Text, false),
        ("deptno", Type::Integer, false),
        ("gender", Type::Text, false),
        ("city", Type::Text, false),
        ("empid", Type::Integer, false),
        ("age", Type::Integer, false),
        ("slacker", Type::Boolean, false),
        ("manager", Type::Boolean, false),
        ("joinedat", Type::Date, false),
    ],
    rows: || 5,
    fill: |table| {
        let people = [
            ("Ivy", 1, "F", "Ghent", Some(31)),
            ("John", 2, "M", "Turin", Some(58)),
            ("Parker", 2, "M", "Ghent", None),
            ("Noor", 3, "F", "Leeds", Some(24)),
            ("Marshall", 1, "M", "Turin", Some(45)),
        ];
        for (row, (name, dept, gender, city, age)) in (0..).zip(people) {
            table.push_row(&[
                Value::Integer(201 + row),
                Value::text(name),
                Value::Integer(dept),
                Value::text(gender),
                Value::text(city),
                Value::Integer(7 * row + 4),
                age.map_or(Value::Null, Value::Integer),
                Value::Boolean(row == 2),
                Value::Boolean(row % 3 == 1),
                Value::Date(17_000 + 400 * row as i32),
            ]);
        }
    },
    format: Some("csv"),
    ..Sample::BLANK
};

/// They are called after people, so that the article's join on names finds a row.
pub(super) const DEPTS: Sample = Sample {
    name: "calcite.depts",
    columns: &[("deptno", Type::Integer, false), ("name", Type::Text, false)],
    rows: || 3,
    fill: |table| {
        for (number, name) in (1..).zip(["Marshall", "Parker", "Quinn"]) {
            table.push_row(&[Value::Integer(number), Value::text(name)]);
        }
    },
    format: Some("csv"),
    ..Sample::BLANK
};

/// Each with its five nations.
const REGIONS: [(&str, &str); 5] = [
    ("AFRICA", "ANGOLA GHANA MALI SENEGAL ZAMBIA"),
    ("AMERICA", "BOLIVIA CHILE CUBA MEXICO URUGUAY"),
    ("ASIA", "ARMENIA BHUTAN LAOS NEPAL THAILAND"),
    ("EUROPE", "AUSTRIA DENMARK ESTONIA ITALY SPAIN"),
    ("OCEANIA", "FIJI NAURU PALAU SAMOA TONGA"),
];

pub(super) const NATION: Sample = Sample {
    name: "drill.nation",
    columns: &[
        ("N_NATIONKEY", Type::BigInt, false),
        ("N_NAME", Type::Text, false),
        ("N_REGIONKEY", Type::BigInt, false),
        ("N_COMMENT", Type::Text, false),
    ],
    rows: || 25,
    fill: |table| {
        for key in 0..25 {
            let (region, nations) = REGIONS[key % 5];
            table.push_row(&[
                Value::Integer(key as i128),
                Value::text(nations.split(' ').nth(key / 5).unwrap_or_default()),
                Value::Integer(key as i128 % 5),
                Value::text(format!("in {}", region.to_lowercase())),
            ]);
        }
    },
    format: Some("parquet"),
    ..Sample::BLANK
};

pub(super) const REGION: Sample = Sample {
    name: "drill.region",
    columns: &[
        ("R_REGIONKEY", Type::BigInt, false),
        ("R_NAME", Type::Text, false),
        ("R_COMMENT", Type::Text, false),
    ],
    rows: || 5,
    fill: |table| {
        for (key, (name, nations)) in (0..).zip(REGIONS) {
            table.push_row(&[Value::Integer(key), Value::text(name), Value::text(nations.to_lowercase())]);
        }
    },
    format: Some("parquet"),
    ..Sample::BLANK
};
