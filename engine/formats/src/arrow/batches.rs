//! Decoding the batches of an Arrow file, after the checks that arrow-ipc leaves to its caller.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::Buffer;
use arrow_ipc::reader::{read_dictionary, read_record_batch};
use arrow_ipc::root_as_message;
use arrow_schema::SchemaRef;
use planlab_plan::Result;
use planlab_storage::ByteSource;

use super::messages::{Message, Messages, damaged};
use crate::rows::BYTES_PER_VALUE;
use crate::stream::{explosion, too_large};
use crate::task::Outlet;

pub(super) struct Batches {
    pub schema: SchemaRef,
    messages: Messages,
    dictionaries: HashMap<i64, ArrayRef>,
    most_bytes: u64,
}

impl Batches {
    pub fn open(source: Arc<dyn ByteSource>, most_bytes: u64) -> Result<Batches> {
        let most_bytes = most_bytes.min(isize::MAX as u64);
        let (messages, schema) = Messages::open(source, most_bytes)?;
        Ok(Batches { schema, messages, dictionaries: HashMap::new(), most_bytes })
    }

    /// `progress` turns the fraction of this file that is read into that of all files.
    pub async fn next(
        &mut self,
        outlet: &Outlet,
        progress: impl Fn(f64) -> f64,
    ) -> Result<Option<RecordBatch>> {
        while let Some(Message { metadata, body }) = self.messages.next()? {
            outlet.pause(progress(self.messages.fraction())).await;
            let message = root_as_message(&metadata).map_err(damaged)?;
            let version = message.version();
            if let Some(batch) = message.header_as_record_batch() {
                self.check(batch, &body)?;
                let batch =
                    read_record_batch(&body, batch, self.schema.clone(), &self.dictionaries, None, &version);
                return batch.map(Some).map_err(damaged);
            }
            let dictionary = message.header_as_dictionary_batch();
            let dictionary =
                dictionary.ok_or_else(|| damaged("a message holds neither rows nor a dictionary"))?;
            dictionary.data().map(|values| self.check(values, &body)).transpose()?;
            read_dictionary(&body, dictionary, &self.schema, &mut self.dictionaries, &version)
                .map_err(damaged)?;
        }
        Ok(None)
    }

    fn check(&self, batch: arrow_ipc::RecordBatch<'_>, body: &Buffer) -> Result<()> {
        let held =
            self.dictionaries.values().map(|values| values.to_data().get_slice_memory_size().unwrap_or(0));
        let mut bytes = held.sum::<usize>() as u64;
        for buffer in batch.buffers().into_iter().flatten() {
            let (start, length) = (usize::try_from(buffer.offset()), usize::try_from(buffer.length()));
            let stored =
                start.ok().zip(length.ok()).and_then(|(start, length)| body.get(start..)?.get(..length));
            let stored = stored.ok_or_else(|| damaged("a buffer lies outside its message"))?;
            // A packed buffer begins with its full length, or with -1 if it is not packed after all.
            let declared =
                batch.compression().and(stored.first_chunk()).map(|word| i64::from_le_bytes(*word));
            bytes = bytes
                .saturating_add(declared.and_then(|it| it.try_into().ok()).unwrap_or(stored.len() as u64));
        }
        if bytes > self.most_bytes {
            return Err(explosion(bytes, self.most_bytes));
        }
        let values = batch.length().saturating_mul(self.schema.fields().len() as i64);
        let nodes = batch.nodes().into_iter().flatten().map(|node| (node.length(), node.null_count()));
        for (length, nulls) in nodes.chain([(values, 0)]) {
            if !(0..=length).contains(&nulls) {
                return Err(damaged("a count of values is impossible"));
            }
            // A run or a column of NULLs has any number of values in a few bytes.
            if length as u64 > self.most_bytes / BYTES_PER_VALUE {
                return Err(too_large(self.most_bytes));
            }
        }
        Ok(())
    }
}
