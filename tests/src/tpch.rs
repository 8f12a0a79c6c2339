//! TPC-H's tables and queries, from the tpchgen crate.

use std::fmt::{Display, Write};
use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{ArrayRef, Date32Array, Decimal128Array, Int32Array, Int64Array, RecordBatch};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use tpchgen::dates::TPCHDate;
use tpchgen::decimal::TPCHDecimal;
use tpchgen::generators as source;

/// The size of DuckDB's row groups, which many files in the wild share.
const BATCH_ROWS: usize = 122_880;

/// Each query's validation parameters, in the order of its placeholders. Q11 has one more, set by the scale.
const PARAMETERS: [&[&str]; 22] = [
    &["90"],
    &["15", "BRASS", "EUROPE"],
    &["BUILDING", "1995-03-15"],
    &["1993-07-01"],
    &["ASIA", "1994-01-01"],
    &["1994-01-01", "0.06", "24"],
    &["FRANCE", "GERMANY"],
    &["BRAZIL", "AMERICA", "ECONOMY ANODIZED STEEL"],
    &["green"],
    &["1993-10-01"],
    &["GERMANY"],
    &["MAIL", "SHIP", "1994-01-01"],
    &["special", "requests"],
    &["1995-09-01"],
    &["1996-01-01"],
    &["Brand#45", "MEDIUM POLISHED", "49", "14", "23", "45", "19", "3", "36", "9"],
    &["Brand#23", "MED BOX"],
    &["300"],
    &["Brand#12", "Brand#23", "Brand#34", "1", "10", "20"],
    &["forest", "1994-01-01", "CANADA"],
    &["SAUDI ARABIA"],
    &["13", "31", "23", "29", "30", "18", "17"],
];

/// The 22 queries in order, each a single SELECT without a semicolon.
pub fn queries(scale: f64) -> Vec<String> {
    (1..).zip(PARAMETERS).map(|(number, parameters)| query(number, parameters, scale)).collect()
}

fn query(number: i32, parameters: &[&str], scale: f64) -> String {
    let template = tpchgen::q_and_a::queries::query(number).expect("TPC-H has 22 queries");
    let template = template.trim().trim_end_matches(';');
    let mut sql = match number {
        1 => template.replace("day (3)", "day"),
        2 | 18 | 21 => format!("{template}\nlimit 100"),
        3 => format!("{template}\nlimit 10"),
        10 => format!("{template}\nlimit 20"),
        11 => template.replace(":2", &format!("{:.10}", 0.0001 / scale)),
        15 => view_as_with(&template.replace("revenue:s", "revenue")),
        _ => template.to_owned(),
    };
    // Backwards, because `:1` is a prefix of `:10`.
    for (index, value) in parameters.iter().enumerate().rev() {
        sql = sql.replace(&format!(":{}", index + 1), value);
    }
    sql
}

/// Turns `create view v as ...; select ...; drop view v` into `with v as (...) select ...`.
fn view_as_with(script: &str) -> String {
    let (view, rest) = script.trim_start_matches("create view").split_once(';').expect("a view comes first");
    let (select, _drop) = rest.split_once(';').expect("a query comes second");
    format!("with{}\n){select}", view.replacen(") as", ") as (", 1))
}

/// Writes `dir/<table>.parquet` for each of the eight tables.
pub fn write_tables(scale: f64, dir: &Path) {
    fs::create_dir_all(dir).expect("the folder can be made");
    for (table, batches) in tables(scale) {
        write_parquet(batches, &dir.join(format!("{table}.parquet")));
    }
}

fn write_parquet(batches: Batches, path: &Path) {
    let mut batches = batches.peekable();
    let schema = batches.peek().expect("the scale leaves every table some rows").schema();
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let file = File::create(path).expect("the file can be made");
    let mut writer = ArrowWriter::try_new(file, schema, Some(properties)).expect("Parquet has these types");
    for batch in batches {
        writer.write(&batch).and_then(|()| writer.flush()).expect("a row group can be written");
    }
    writer.close().expect("the footer can be written");
}

pub type Batches = Box<dyn Iterator<Item = RecordBatch>>;

/// A generator's rows as batches. Each column is named after its field, and built by the given function.
macro_rules! batches {
    ($generator:expr, $($field:ident: $column:ident),+) => {{
        let mut rows = $generator.iter();
        Box::new(std::iter::from_fn(move || {
            let chunk: Vec<_> = rows.by_ref().take(BATCH_ROWS).collect();
            let columns = [$((stringify!($field), $column(chunk.iter().map(|row| &row.$field)), false)),+];
            (!chunk.is_empty())
                .then(|| RecordBatch::try_from_iter_with_nullable(columns).expect("columns of one length"))
        })) as Batches
    }};
}

/// Each table's name and rows. No column is nullable.
#[rustfmt::skip]
pub fn tables(scale: f64) -> [(&'static str, Batches); 8] {
    [
        ("region", batches!(source::RegionGenerator::new(scale, 1, 1),
            r_regionkey: bigint, r_name: text, r_comment: text)),
        ("nation", batches!(source::NationGenerator::new(scale, 1, 1),
            n_nationkey: bigint, n_name: text, n_regionkey: bigint, n_comment: text)),
        ("supplier", batches!(source::SupplierGenerator::new(scale, 1, 1),
            s_suppkey: bigint, s_name: text, s_address: text, s_nationkey: bigint, s_phone: text,
            s_acctbal: decimal, s_comment: text)),
        ("customer", batches!(source::CustomerGenerator::new(scale, 1, 1),
            c_custkey: bigint, c_name: text, c_address: text, c_nationkey: bigint, c_phone: text,
            c_acctbal: decimal, c_mktsegment: text, c_comment: text)),
        ("part", batches!(source::PartGenerator::new(scale, 1, 1),
            p_partkey: bigint, p_name: text, p_mfgr: text, p_brand: text, p_type: text, p_size: integer,
            p_container: text, p_retailprice: decimal, p_comment: text)),
        ("partsupp", batches!(source::PartSuppGenerator::new(scale, 1, 1),
            ps_partkey: bigint, ps_suppkey: bigint, ps_availqty: integer, ps_supplycost: decimal,
            ps_comment: text)),
        ("orders", batches!(source::OrderGenerator::new(scale, 1, 1),
            o_orderkey: bigint, o_custkey: bigint, o_orderstatus: text, o_totalprice: decimal,
            o_orderdate: date, o_orderpriority: text, o_clerk: text, o_shippriority: integer,
            o_comment: text)),
        ("lineitem", batches!(source::LineItemGenerator::new(scale, 1, 1),
            l_orderkey: bigint, l_partkey: bigint, l_suppkey: bigint, l_linenumber: integer,
            l_quantity: whole_decimal, l_extendedprice: decimal, l_discount: decimal, l_tax: decimal,
            l_returnflag: text, l_linestatus: text, l_shipdate: date, l_commitdate: date,
            l_receiptdate: date, l_shipinstruct: text, l_shipmode: text, l_comment: text)),
    ]
}

fn bigint<'a>(values: impl Iterator<Item = &'a i64>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values.copied()))
}

fn integer<'a>(values: impl Iterator<Item = &'a i32>) -> ArrayRef {
    Arc::new(Int32Array::from_iter_values(values.copied()))
}

fn date<'a>(values: impl Iterator<Item = &'a TPCHDate>) -> ArrayRef {
    Arc::new(Date32Array::from_iter_values(values.map(TPCHDate::to_unix_epoch)))
}

fn decimal<'a>(values: impl Iterator<Item = &'a TPCHDecimal>) -> ArrayRef {
    hundredths(values.map(|value| value.0))
}

fn whole_decimal<'a>(values: impl Iterator<Item = &'a i64>) -> ArrayRef {
    hundredths(values.map(|value| value * 100))
}

fn hundredths(values: impl Iterator<Item = i64>) -> ArrayRef {
    let array = Decimal128Array::from_iter_values(values.map(i128::from));
    Arc::new(array.with_precision_and_scale(15, 2).expect("a valid decimal type"))
}

fn text(values: impl Iterator<Item = impl Display>) -> ArrayRef {
    let mut builder = StringBuilder::new();
    for value in values {
        write!(builder, "{value}").expect("memory can be written");
        builder.append_value("");
    }
    Arc::new(builder.finish())
}
