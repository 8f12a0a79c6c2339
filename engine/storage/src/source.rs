//! Where a file's bytes come from.

use std::any::Any;
use std::io;
use std::sync::Arc;

/// A file that can be read at any place. Each read may be costly, so readers ask for large ranges.
pub trait ByteSource: Any + Send + Sync {
    fn size(&self) -> u64;

    /// Fills all of `buffer`, or fails.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;
}

#[derive(Clone)]
pub struct DataFile {
    pub path: String,
    pub bytes: Arc<dyn ByteSource>,
}

impl ByteSource for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let wanted = usize::try_from(offset).ok().and_then(|start| self.get(start..)?.get(..buffer.len()));
        buffer.copy_from_slice(wanted.ok_or(io::ErrorKind::UnexpectedEof)?);
        Ok(())
    }
}

/// Up to `length` bytes from `offset`: fewer where the file ends.
pub fn read_up_to(source: &dyn ByteSource, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; source.size().saturating_sub(offset).min(length as u64) as usize];
    source.read_at(offset, &mut bytes)?;
    Ok(bytes)
}
