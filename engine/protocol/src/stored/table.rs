//! A table or a view, as it is stored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{StoredConstraint, each};
use crate::{
    Choice, ColumnDefault, ColumnInfo, FileSource, ImportReport, Part, Remark, SourceFile, StatisticEdit,
    StatisticsState, TableInfo, TableSource,
};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredTable {
    name: String,
    source: Source,
    rows: u64,
    version: u64,
    columns: Vec<Column>,
    constraints: Vec<StoredConstraint>,
    parts: Option<Vec<StoredPart>>,
    /// The column, if any, the name and the value of each statistic that the user has set.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    statistics: Vec<(Option<String>, String, String)>,
    /// The columns that ANALYZE has read, each with the table's version at that time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    analyzed: Vec<(String, u64)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stamp: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Source {
    Sample(String),
    Files(Files),
    Created,
    View { sql: String, columns: Vec<String> },
}

#[derive(Serialize, Deserialize)]
struct Files {
    name: String,
    /// The id, path and size of each.
    files: Vec<(u32, String, u64)>,
    /// What the user chose.
    options: BTreeMap<String, String>,
    /// Every option, as it was chosen or detected.
    read_as: Vec<(String, String)>,
    /// Each with the option that is in doubt.
    remarks: Vec<(String, Option<String>)>,
}

#[derive(Serialize, Deserialize)]
struct Column {
    name: String,
    r#type: String,
    not_null: bool,
    default: Option<StoredDefault>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredDefault {
    Sql(String),
    Serial(i64),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredPart {
    Group(u32),
    Piece(u32),
}

impl From<TableInfo> for StoredTable {
    fn from(
        TableInfo { name, source, rows, columns, constraints, version, stamp, parts, statistics }: TableInfo,
    ) -> Self {
        let source = match source {
            TableSource::Sample { name } => Source::Sample(name),
            TableSource::File { source, report } => Source::Files(Files::of(source, report)),
            TableSource::Created => Source::Created,
            TableSource::View { sql, columns } => Source::View { sql, columns },
        };
        let part = |part| match part {
            Part::Original(group) => StoredPart::Group(group),
            Part::Saved(number) => StoredPart::Piece(number),
        };
        let (columns, constraints) = (each(columns, Into::into), each(constraints, Into::into));
        let parts = parts.map(|parts| each(parts, part));
        let StatisticsState { edits, analyzed } = statistics;
        let statistics = each(edits, |StatisticEdit { column, name, value }| (column, name, value));
        let stamp = Some(stamp).filter(|stamp| *stamp != 0);
        StoredTable { name, source, rows, version, columns, constraints, parts, statistics, analyzed, stamp }
    }
}

impl From<StoredTable> for TableInfo {
    fn from(stored: StoredTable) -> Self {
        let part = |part| match part {
            StoredPart::Group(group) => Part::Original(group),
            StoredPart::Piece(number) => Part::Saved(number),
        };
        TableInfo {
            name: stored.name,
            source: match stored.source {
                Source::Sample(name) => TableSource::Sample { name },
                Source::Files(files) => files.into(),
                Source::Created => TableSource::Created,
                Source::View { sql, columns } => TableSource::View { sql, columns },
            },
            rows: stored.rows,
            columns: each(stored.columns, Into::into),
            constraints: each(stored.constraints, Into::into),
            version: stored.version,
            stamp: stored.stamp.unwrap_or(0),
            parts: stored.parts.map(|parts| each(parts, part)),
            statistics: StatisticsState {
                edits: each(stored.statistics, |(column, name, value)| StatisticEdit { column, name, value }),
                analyzed: stored.analyzed,
            },
        }
    }
}

impl Files {
    fn of(FileSource { name, files, options }: FileSource, report: ImportReport) -> Files {
        Files {
            name,
            files: each(files, |SourceFile { id, path, bytes }| (id, path, bytes)),
            options,
            read_as: each(report.choices, |choice| (choice.option, choice.value)),
            remarks: each(report.remarks, |Remark { text, doubt }| (text, doubt)),
        }
    }
}

impl From<Files> for TableSource {
    fn from(Files { name, files, options, read_as, remarks }: Files) -> Self {
        let choice = |(option, value): (String, String)| Choice {
            label: option.clone(),
            option,
            value,
            offers: Vec::new(),
            takes_others: true,
        };
        let files = each(files, |(id, path, bytes)| SourceFile { id, path, bytes });
        let remarks = each(remarks, |(text, doubt)| Remark { text, doubt });
        TableSource::File {
            source: FileSource { name, files, options },
            report: ImportReport { choices: each(read_as, choice), remarks, ..ImportReport::default() },
        }
    }
}

impl From<ColumnInfo> for Column {
    fn from(ColumnInfo { name, type_name, not_null, in_key: _, default }: ColumnInfo) -> Self {
        let default = default.map(|default| match default {
            ColumnDefault::Expression(sql) => StoredDefault::Sql(sql),
            ColumnDefault::Serial(last) => StoredDefault::Serial(last),
        });
        Column { name, r#type: type_name, not_null, default }
    }
}

impl From<Column> for ColumnInfo {
    fn from(Column { name, r#type, not_null, default }: Column) -> Self {
        let default = default.map(|default| match default {
            StoredDefault::Sql(sql) => ColumnDefault::Expression(sql),
            StoredDefault::Serial(last) => ColumnDefault::Serial(last),
        });
        ColumnInfo { name, type_name: r#type, not_null, in_key: false, default }
    }
}
