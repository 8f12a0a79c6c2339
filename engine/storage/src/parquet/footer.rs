//! Reading the footer of a Parquet file, and refusing a file whose footer cannot be right.

use parquet::file::metadata::{
    ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData,
};

use super::cause::{Cause, corrupt, guarded, over_limit, read_failed};
use super::pages::byte_range;
use super::thrift::{Field, Thrift};
use crate::ByteSource;
use crate::source::read_up_to;

/// A list takes two levels. The decoder recurses, and a browser's stack is small.
const DEEPEST_SCHEMA: usize = 64;
const MOST_ROWS_IN_GROUP: i64 = 1 << 36;
const ENCRYPTED: &str = "it is encrypted, and planlab cannot decrypt files";

pub(super) struct Footer {
    pub metadata: ParquetMetaData,
    /// About the bytes that it holds.
    pub memory: u64,
}

pub(super) fn read(source: &dyn ByteSource, most_bytes: u64) -> Result<Footer, Cause> {
    let read = |offset, length| read_up_to(source, offset, length).map_err(read_failed);
    match &read(0, 4)?[..] {
        [] => return Err("it is empty".into()),
        b"PAR1" => {}
        b"PARE" => return Err(ENCRYPTED.into()),
        b"vers" if read(0, 23)? == b"version https://git-lfs" => {
            return Err("it is a Git LFS pointer, and not the Parquet file that it stands for".into());
        }
        _ => return Err("it is not a Parquet file, as it does not begin with PAR1".into()),
    }
    let end = source.size().saturating_sub(8).max(4);
    let length = match read(end, 8)?[..] {
        [a, b, c, d, b'P', b'A', b'R', b'1'] => u64::from(u32::from_le_bytes([a, b, c, d])),
        [.., b'P', b'A', b'R', b'E'] => return Err(ENCRYPTED.into()),
        _ => return Err("it is cut off, as the footer that ends a Parquet file is missing".into()),
    };
    let start = end.checked_sub(length).ok_or_else(|| corrupt("the footer's length is wrong"))?;
    if length > most_bytes.min(1 << 30) / 4 {
        return Err(over_limit("its footer", 4 * length));
    }
    let mut bytes = read(start, length as usize)?;
    let outline = Outline::of(&bytes).ok_or_else(|| corrupt("its footer does not decode"))?;
    let memory = length + outline.members * size_of::<ColumnChunkMetaData>() as u64;
    if outline.is_encrypted {
        return Err(ENCRYPTED.into());
    } else if outline.depth > DEEPEST_SCHEMA {
        return Err(format!("its columns are nested more than {DEEPEST_SCHEMA} levels deep"));
    } else if memory > most_bytes {
        return Err(over_limit("its footer", memory));
    }
    // A longer step to the field's number makes it one that the decoder does not know.
    outline.private_fields.iter().for_each(|header| bytes[*header] |= 0xF0);
    let metadata = guarded(|| ParquetMetaDataReader::decode_metadata(&bytes).map_err(corrupt))?;
    metadata.row_groups().iter().try_for_each(|group| verify(group, start))?;
    Ok(Footer { metadata, memory })
}

fn verify(group: &RowGroupMetaData, footer_start: u64) -> Result<(), Cause> {
    let (rows, chunks) = (group.num_rows(), group.columns());
    if chunks.iter().any(|chunk| chunk.file_path().is_some_and(|path| !path.is_empty())) {
        return Err("it only describes rows that are in other files".into());
    }
    // Some writers miscount the values of some columns, so one that agrees is enough.
    let agrees = |chunk: &ColumnChunkMetaData| match chunk.column_descr().max_rep_level() {
        0 => chunk.num_values() == rows,
        _ => chunk.num_values() >= rows,
    };
    if !(0..MOST_ROWS_IN_GROUP).contains(&rows) || !(chunks.is_empty() || chunks.iter().any(agrees)) {
        return Err(corrupt("a row count is wrong"));
    }
    let is_inside = |chunk| byte_range(chunk).is_some_and(|range| range.end <= footer_start);
    if rows > 0 && !chunks.iter().all(is_inside) {
        return Err(corrupt("a column chunk lies outside the file"));
    }
    Ok(())
}

/// What must be known of a footer before it is safe to decode.
#[derive(Default)]
struct Outline {
    /// Column chunks, row groups and the nodes of the schema.
    members: u64,
    depth: usize,
    is_encrypted: bool,
    /// Dremio wrote a list of its own as field 15 of each column chunk's metadata, which the format later
    /// gave to an integer. These are the places of such fields' headers.
    private_fields: Vec<usize>,
}

impl Outline {
    fn of(bytes: &[u8]) -> Option<Outline> {
        let mut outline = Outline::default();
        Thrift::new(bytes).fields(&mut |thrift, field| match field.number {
            2 => outline.schema(thrift, field),
            4 => thrift.structs(field, &mut |thrift| outline.row_group(thrift)),
            number => {
                outline.is_encrypted |= number == 8 && field.is_struct();
                thrift.skip(field)
            }
        })?;
        Some(outline)
    }

    /// The nodes come parents first, each with the number of its children.
    fn schema(&mut self, thrift: &mut Thrift, nodes: Field) -> Option<()> {
        let mut children_left: Vec<i64> = Vec::new();
        thrift.structs(nodes, &mut |thrift| {
            let mut children = 0;
            thrift.fields(&mut |thrift, field| match field.number {
                5 => thrift.integer(field).filter(|count| *count >= 0).map(|count| children = count),
                _ => thrift.skip(field),
            })?;
            if let Some(left) = children_left.last_mut() {
                *left -= 1;
            }
            self.members += 1;
            self.depth = self.depth.max(children_left.len());
            children_left.push(children);
            while children_left.pop_if(|left| *left == 0).is_some() {}
            Some(())
        })?;
        children_left.is_empty().then_some(())
    }

    fn row_group(&mut self, thrift: &mut Thrift) -> Option<()> {
        self.members += 1;
        thrift.fields(&mut |thrift, field| match field.number {
            1 => thrift.structs(field, &mut |thrift| self.chunk(thrift)),
            _ => thrift.skip(field),
        })
    }

    fn chunk(&mut self, thrift: &mut Thrift) -> Option<()> {
        self.members += 1;
        thrift.fields(&mut |thrift, field| match field.number {
            3 if field.is_struct() => thrift.fields(&mut |thrift, field| {
                if field.number == 15 && field.is_list() {
                    self.private_fields.push(thrift.position() - 1);
                }
                thrift.skip(field)
            }),
            _ => thrift.skip(field),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One row group of one column chunk, whose metadata has a field 13 and then this one.
    fn private_fields_with(field: &[u8]) -> Vec<usize> {
        let footer = [&[0x49, 0x1C, 0x19, 0x1C, 0x3C, 0xD5, 0x02], field, &[0; 4]].concat();
        Outline::of(&footer).unwrap().private_fields
    }

    #[test]
    fn only_a_list_is_a_private_field() {
        assert_eq!(private_fields_with(&[0x29, 0x15, 0x02]), [7]);
        assert!(private_fields_with(&[0x25, 0x02]).is_empty());
    }
}
