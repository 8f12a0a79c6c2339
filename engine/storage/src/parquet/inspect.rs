//! The footers of a table's files, as the inspector shows them.

use parquet::basic::{ConvertedType, LogicalType};
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::statistics::Statistics;
use parquet::schema::types::ColumnDescriptor;
use planlab_plan::Value;
use planlab_protocol::{ChunkLayout, FileLayout, GroupLayout, LayoutWindow, StatedBound};

use super::strings::uuid;
use super::{ParquetFile, Part, schema, statistics};
use crate::{Table, ValueRange};

const MOST_BOUND_CHARACTERS: usize = 200;
const MOST_WRITERS: usize = 10;

impl Table {
    /// None unless it was made of Parquet files. It tells of the files, and not of later changes to the rows.
    pub fn layout(&self, window: LayoutWindow) -> Option<FileLayout> {
        self.file.as_ref().map(|file| file.parquet.layout(window))
    }
}

impl ParquetFile {
    pub(super) fn file_layout(&self, window: LayoutWindow) -> FileLayout {
        let mut writers: Vec<String> = Vec::new();
        for writer in self.parts.iter().filter_map(|part| part.metadata.file_metadata().created_by()) {
            if writers.len() < MOST_WRITERS && !writers.iter().any(|known| known == writer) {
                writers.push(writer.to_owned());
            }
        }
        let leaves = self.parts.iter().map(|part| part.metadata.file_metadata().schema_descr().num_columns());
        let groups = (0..self.groups.len()).skip(window.first_group as usize).take(window.groups as usize);
        FileLayout {
            files: self.parts.len() as u32,
            bytes: self.parts.iter().map(|part| part.source.size()).sum(),
            rows: self.parts.iter().map(Part::rows).sum(),
            group_count: self.groups.len() as u32,
            chunk_count: leaves.max().unwrap_or(0) as u32,
            writers,
            groups: groups.map(|group| self.group_layout(group, window)).collect(),
        }
    }

    fn group_layout(&self, number: usize, window: LayoutWindow) -> GroupLayout {
        let (part, group) = self.part_of(number);
        let group: &RowGroupMetaData = part.metadata.row_group(group);
        let total = |bytes: fn(&ColumnChunkMetaData) -> i64| {
            group.columns().iter().map(|chunk| bytes(chunk).unsigned_abs()).fold(0, u64::saturating_add)
        };
        let chunks = group.columns().iter().skip(window.first_chunk as usize).take(window.chunks as usize);
        GroupLayout {
            number: number as u32,
            file: part.path.clone(),
            rows: group.num_rows().unsigned_abs(),
            compressed_bytes: total(ColumnChunkMetaData::compressed_size),
            raw_bytes: total(ColumnChunkMetaData::uncompressed_size),
            chunks: chunks.map(chunk_layout).collect(),
        }
    }
}

fn chunk_layout(chunk: &ColumnChunkMetaData) -> ChunkLayout {
    let (leaf, stats) = (chunk.column_descr(), chunk.statistics());
    let [min, max] = stats.map(|stats| bounds(stats, leaf)).unwrap_or_default();
    ChunkLayout {
        column: chunk.column_path().string(),
        physical_type: leaf.physical_type().to_string(),
        logical_type: logical_type(leaf),
        codec: chunk.compression_codec().to_string(),
        encodings: chunk.encodings().map(|encoding| encoding.to_string()).collect(),
        compressed_bytes: chunk.compressed_size().unsigned_abs(),
        raw_bytes: chunk.uncompressed_size().unsigned_abs(),
        nulls: stats.and_then(Statistics::null_count_opt),
        min,
        max,
        has_page_index: chunk.offset_index_offset().is_some(),
        has_bloom_filter: chunk.bloom_filter_offset().is_some(),
    }
}

fn logical_type(leaf: &ColumnDescriptor) -> Option<String> {
    let zone = |is_utc| if is_utc { ", UTC" } else { "" };
    Some(match (leaf.logical_type_ref(), leaf.converted_type()) {
        (_, ConvertedType::DECIMAL) => format!("DECIMAL({},{})", leaf.type_precision(), leaf.type_scale()),
        (Some(LogicalType::Time(time)), _) => {
            format!("TIME({:?}{})", time.unit, zone(time.is_adjusted_to_u_t_c))
        }
        (Some(LogicalType::Timestamp(time)), _) => {
            format!("TIMESTAMP({:?}{})", time.unit, zone(time.is_adjusted_to_u_t_c))
        }
        (_, ConvertedType::UTF8) => "STRING".to_owned(),
        (None, ConvertedType::NONE) => return None,
        (Some(LogicalType::Unknown), _) => "NULL".to_owned(),
        (Some(logical), ConvertedType::NONE) => {
            format!("{logical:?}").split(['(', ' ']).next()?.trim_start_matches('_').to_uppercase()
        }
        (_, converted) => converted.to_string(),
    })
}

fn bounds(stats: &Statistics, leaf: &ColumnDescriptor) -> [Option<StatedBound>; 2] {
    let ValueRange { low, high, .. } =
        schema::of_leaf(leaf).map(|column| statistics::stated_range(stats, &column)).unwrap_or_default();
    let bound = |value: Option<Value>, bytes: Option<&[u8]>, is_exact| {
        let mut text = value.map(|value| value.to_string()).or_else(|| Some(spell(bytes?, stats, leaf)))?;
        if let Some((end, _)) = text.char_indices().nth(MOST_BOUND_CHARACTERS) {
            text.replace_range(end.., "…");
        }
        Some(StatedBound { text, is_exact })
    };
    [
        bound(low, stats.min_bytes_opt(), stats.min_is_exact()),
        bound(high, stats.max_bytes_opt(), stats.max_is_exact()),
    ]
}

/// A bound that is of no use for skipping rows.
fn spell(bytes: &[u8], stats: &Statistics, leaf: &ColumnDescriptor) -> String {
    let value = match (stats, leaf.logical_type_ref()) {
        (Statistics::Float(_), _) => {
            bytes.try_into().ok().map(|bytes| Value::Real(f32::from_le_bytes(bytes)))
        }
        (Statistics::Double(_), _) => {
            bytes.try_into().ok().map(|bytes| Value::Double(f64::from_le_bytes(bytes)))
        }
        (_, Some(LogicalType::Uuid)) => Some(Value::text(uuid(bytes))),
        (_, Some(LogicalType::Float16)) => {
            bytes.try_into().ok().map(|bytes| Value::Real(Half::from_le_bytes(bytes).to_f32()))
        }
        _ if matches!(leaf.converted_type(), ConvertedType::UTF8 | ConvertedType::JSON) => {
            Some(Value::text(String::from_utf8_lossy(bytes)))
        }
        _ => None,
    };
    value.unwrap_or_else(|| Value::Blob(bytes.into())).to_string()
}

type Half = <arrow_array::types::Float16Type as arrow_array::ArrowPrimitiveType>::Native;
