//! The messages of an Arrow file or stream. Every length is checked before anything is allocated by it.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;

use arrow_buffer::{Buffer, MutableBuffer};
use arrow_ipc::{Endianness, convert, root_as_footer, root_as_message};
use arrow_schema::SchemaRef;
use planlab_plan::{Error, Result};
use planlab_storage::ByteSource;

use crate::stream::{Blocks, failed_read, too_large};

const FILE_MARK: &[u8] = b"ARROW1";
/// Stands before a message's length, except in streams from before version 0.15.
const CONTINUATION: u32 = u32::MAX;
const MOST_METADATA_BYTES: u64 = 64 << 20;

pub(super) struct Messages {
    bytes: Blocks,
    size: u64,
    most_bytes: u64,
    /// Where the last message ends.
    position: u64,
    /// For a file, where its footer says that the other messages are. In a stream they follow each other.
    listed: Option<VecDeque<u64>>,
}

pub(super) struct Message {
    pub metadata: Buffer,
    pub body: Buffer,
}

impl Messages {
    pub fn open(source: Arc<dyn ByteSource>, most_bytes: u64) -> Result<(Messages, SchemaRef)> {
        let size = source.size();
        let mut messages =
            Messages { bytes: Blocks::new(source), size, most_bytes, position: 0, listed: None };
        let schema = match messages.read(0, FILE_MARK.len() as u64)?.as_slice() {
            FILE_MARK => messages.read_footer()?,
            _ => {
                let foreign = || Error::data("it does not begin as an Arrow file or stream does");
                let is_marked = messages.word(0)? == CONTINUATION;
                let first = messages.next().map_err(|error| if is_marked { error } else { foreign() })?;
                let metadata = first.ok_or_else(foreign)?.metadata;
                schema_of(root_as_message(&metadata).map_err(damaged)?.header_as_schema())?
            }
        };
        Ok((messages, schema))
    }

    pub fn next(&mut self) -> Result<Option<Message>> {
        let next = match &mut self.listed {
            Some(listed) => listed.pop_front(),
            None => (self.position < self.size).then_some(self.position),
        };
        let Some(mut at) = next else { return Ok(None) };
        if self.word(at)? == CONTINUATION {
            at += 4;
        }
        let length = u64::from(self.word(at)?);
        if length == 0 {
            let is_last = self.listed.is_none() && at + 4 == self.size;
            return if is_last { Ok(None) } else { Err(damaged("more follows the end of its stream")) };
        }
        let metadata = self.read_metadata(at + 4, length)?;
        let body_length = root_as_message(&metadata).map_err(damaged)?.bodyLength();
        let body = self.read(at + 4 + length, u64::try_from(body_length).map_err(damaged)?)?;
        self.position = at + 4 + length + body.len() as u64;
        Ok(Some(Message { metadata, body }))
    }

    pub fn fraction(&self) -> f64 {
        self.position as f64 / self.size as f64
    }

    fn read_footer(&mut self) -> Result<SchemaRef> {
        let mark = self.size - FILE_MARK.len() as u64;
        if mark < 12 || self.read(mark, FILE_MARK.len() as u64)?.as_slice() != FILE_MARK {
            return Err(cut_off());
        }
        let length = u64::from(self.word(mark - 4)?);
        let start = (mark - 4).checked_sub(length).ok_or_else(|| damaged("its footer is too long"))?;
        let bytes = self.read_metadata(start, length)?;
        let footer = root_as_footer(&bytes).map_err(damaged)?;
        let blocks = footer.dictionaries().into_iter().chain(footer.recordBatches()).flatten();
        self.listed = Some(blocks.map(|block| block.offset() as u64).collect());
        schema_of(footer.schema())
    }

    fn word(&mut self, at: u64) -> Result<u32> {
        Ok(self.read(at, 4)?.first_chunk().map_or(0, |word| u32::from_le_bytes(*word)))
    }

    fn read_metadata(&mut self, at: u64, length: u64) -> Result<Buffer> {
        if length > MOST_METADATA_BYTES {
            return Err(damaged("a message is too long"));
        }
        self.read(at, length)
    }

    fn read(&mut self, at: u64, length: u64) -> Result<Buffer> {
        if at.saturating_add(length) > self.size {
            return Err(cut_off());
        }
        let allowed = usize::try_from(length).ok().filter(|_| length <= self.most_bytes);
        let buffer = allowed.and_then(|length| MutableBuffer::try_from_len_zeroed(length).ok());
        let mut buffer = buffer.ok_or_else(|| too_large(self.most_bytes))?;
        self.bytes.seek(SeekFrom::Start(at)).map_err(failed_read)?;
        self.bytes.read_exact(&mut buffer).map_err(failed_read)?;
        Ok(buffer.into())
    }
}

fn schema_of(schema: Option<arrow_ipc::Schema<'_>>) -> Result<SchemaRef> {
    let schema = schema.ok_or_else(|| damaged("it has no schema"))?;
    if schema.endianness() != Endianness::Little {
        return Err(Error::data("its numbers are big-endian, which is not supported"));
    }
    for field in schema.fields().into_iter().flatten() {
        if let Some(ty) = unsupported_type(field) {
            let name = field.name().unwrap_or("");
            return Err(Error::data(format!("column {name}: {ty} is not supported")));
        }
    }
    convert::try_fb_to_schema(schema).map(Arc::new).map_err(damaged)
}

/// A type that a writer added to the format, or that is newer than this reader. The verifier limits the depth.
fn unsupported_type(field: arrow_ipc::Field<'_>) -> Option<String> {
    if let Some(int) = field.type_as_int().filter(|int| matches!(int.bitWidth(), 128 | 256)) {
        return Some(format!("the type {}Int{}", if int.is_signed() { "" } else { "U" }, int.bitWidth()));
    }
    if field.type_type().variant_name().is_none() {
        return Some(format!("Arrow's type number {}", field.type_type().0));
    }
    field.children().into_iter().flatten().find_map(unsupported_type)
}

fn cut_off() -> Error {
    Error::data("its Arrow data is cut off")
}

pub(super) fn damaged(cause: impl Display) -> Error {
    let cause = cause.to_string();
    Error::data(format!(
        "its Arrow data is damaged ({})",
        cause.lines().next().unwrap_or("").trim_end_matches('.')
    ))
}
