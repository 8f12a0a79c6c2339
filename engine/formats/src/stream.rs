//! A file's bytes from first to last, unpacked if gzip or zstd packed them.

use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::sync::Arc;

use flate2::bufread::MultiGzDecoder;
use planlab_plan::{Error, Result};
use planlab_storage::{ByteSource, DataFile};

use crate::read_ahead::ReadAhead;
use crate::task::Outlet;

const BLOCK_BYTES: u64 = 256 << 10;
const UNPACKED_IN_STEP: usize = 1 << 20;
/// After this many unpacked bytes, the ratio so far is taken for that of the whole file.
const FAIR_SAMPLE: u64 = 16 << 20;
/// Real data is hardly ever packed tighter than this.
const USUAL_RATIO: u64 = 100;
/// Only the same few bytes, over and over, are packed as tight as this.
const MONOTONOUS_RATIO: u64 = 500;
/// A table can be this many times smaller than its text.
const TEXT_PER_TABLE: u64 = 8;

/// To read a file again, open it again. Its errors give the cause alone, without the file's name.
pub(crate) struct ByteStream {
    packing: Packing,
    given: u64,
    most_bytes: u64,
}

enum Packing {
    None(Blocks),
    Gzip(Box<MultiGzDecoder<Blocks>>),
    Zstd(Box<zstd::Decoder<'static, Blocks>>),
}

impl ByteStream {
    /// It will refuse a file that unpacks to far more than a table of `most_bytes` can take in.
    pub fn open(file: &DataFile, most_bytes: u64) -> Result<ByteStream> {
        let magic = planlab_storage::read_up_to(&*file.bytes, 0, 4).map_err(failed_read)?;
        let blocks = Blocks::new(ReadAhead::over(file.bytes.clone()));
        let packing = match magic[..] {
            [0x1F, 0x8B, ..] => Packing::Gzip(Box::new(MultiGzDecoder::new(blocks))),
            // Some writers of zstd begin with a frame that is to be skipped.
            [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => {
                Packing::Zstd(Box::new(zstd::Decoder::with_buffer(blocks).map_err(failed_read)?))
            }
            _ => Packing::None(blocks),
        };
        Ok(ByteStream { packing, given: 0, most_bytes })
    }

    /// The first `length` bytes of a file, unpacked: fewer where it ends.
    pub fn head(file: &DataFile, length: usize) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        ByteStream::open(file, u64::MAX)?.append(&mut head, length)?;
        Ok(head)
    }

    /// Adds the next `length` bytes to `out`, and says how many that was: fewer only at the end.
    pub fn append(&mut self, out: &mut Vec<u8>, length: usize) -> Result<usize> {
        let added = match &mut self.packing {
            Packing::None(blocks) => return blocks.append(out, length).map_err(failed_read),
            Packing::Gzip(decoder) => unpack(decoder, "gzip", out, length)?,
            Packing::Zstd(decoder) => unpack(decoder, "zstd", out, length)?,
        };
        self.given += added as u64;
        self.refuse_explosion()?;
        Ok(added)
    }

    /// How much of the file is used up, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        let blocks = self.blocks();
        blocks.position as f64 / blocks.source.size().max(1) as f64
    }

    pub fn is_packed(&self) -> bool {
        !matches!(self.packing, Packing::None(_))
    }

    fn blocks(&self) -> &Blocks {
        match &self.packing {
            Packing::None(blocks) => blocks,
            Packing::Gzip(decoder) => decoder.get_ref(),
            Packing::Zstd(decoder) => decoder.get_ref(),
        }
    }

    fn refuse_explosion(&self) -> Result<()> {
        let expected = match self.given < FAIR_SAMPLE {
            true => self.given,
            false => (self.given as f64 / self.fraction()) as u64,
        };
        refuse_explosion(expected, self.given / self.blocks().position.max(1), self.most_bytes)
    }
}

/// The bytes of a file that must be read at any place. If it is packed, they are unpacked into memory.
pub(crate) async fn unpacked(
    file: &DataFile,
    most_bytes: u64,
    outlet: &Outlet,
) -> Result<Arc<dyn ByteSource>> {
    let mut stream = ByteStream::open(file, most_bytes)?;
    if !stream.is_packed() {
        return Ok(file.bytes.clone());
    }
    let mut bytes = Vec::new();
    while stream.append(&mut bytes, UNPACKED_IN_STEP)? > 0 {
        if bytes.len() as u64 > most_bytes || bytes.try_reserve(UNPACKED_IN_STEP).is_err() {
            return Err(too_large(most_bytes));
        }
        outlet.pause(stream.fraction()).await;
    }
    Ok(Arc::new(bytes))
}

/// Refuses text of `expected` bytes, which is `ratio` times its packed size, if no table could take it in.
pub(crate) fn refuse_explosion(expected: u64, ratio: u64, most_bytes: u64) -> Result<()> {
    let allowed = match ratio {
        ..USUAL_RATIO => most_bytes.saturating_mul(TEXT_PER_TABLE),
        USUAL_RATIO..MONOTONOUS_RATIO => most_bytes,
        // Short values take more room in a table than in text.
        MONOTONOUS_RATIO.. => most_bytes / 4,
    };
    if expected <= allowed { Ok(()) } else { Err(explosion(expected, most_bytes)) }
}

fn unpack(decoder: &mut dyn Read, codec: &str, out: &mut Vec<u8>, length: usize) -> Result<usize> {
    decoder.take(length as u64).read_to_end(out).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::data(format!("its {codec} data is cut off")),
        _ => Error::data(format!("its {codec} data is damaged ({error})")),
    })
}

pub(crate) fn failed_read(error: io::Error) -> Error {
    Error::data(error.to_string())
}

/// The refusal of a file that would unpack to `expected` bytes.
pub(crate) fn explosion(expected: u64, most_bytes: u64) -> Error {
    let (expected, most) = (megabytes(expected), megabytes(most_bytes));
    Error::limit(format!(
        "it unpacks to about {expected}, and is likely to outgrow the memory limit of {most}"
    ))
}

/// The refusal of a file whose rows take more than `most_bytes`.
pub(crate) fn too_large(most_bytes: u64) -> Error {
    let most = megabytes(most_bytes);
    Error::limit(format!("it is too large to hold in {most} of memory; convert it to Parquet"))
}

pub(crate) fn megabytes(bytes: u64) -> String {
    format!("{} MB", bytes.div_ceil(1 << 20))
}

/// A source, read in large blocks.
pub(crate) struct Blocks {
    source: Arc<dyn ByteSource>,
    /// Of the first byte that is not used yet.
    position: u64,
    block: Vec<u8>,
    used: usize,
}

impl Blocks {
    pub fn new(source: Arc<dyn ByteSource>) -> Blocks {
        Blocks { source, position: 0, block: Vec::new(), used: 0 }
    }

    /// Goes past the block, so it does not mix with [`BufRead`].
    fn append(&mut self, out: &mut Vec<u8>, length: usize) -> io::Result<usize> {
        let length = (self.source.size() - self.position).min(length as u64) as usize;
        let start = out.len();
        out.resize(start + length, 0);
        self.source.read_at(self.position, &mut out[start..])?;
        self.position += length as u64;
        Ok(length)
    }
}

impl BufRead for Blocks {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.used == self.block.len() && self.position < self.source.size() {
            self.block.resize((self.source.size() - self.position).min(BLOCK_BYTES) as usize, 0);
            self.used = 0;
            self.source.read_at(self.position, &mut self.block)?;
        }
        Ok(&self.block[self.used..])
    }

    fn consume(&mut self, amount: usize) {
        self.used += amount;
        self.position += amount as u64;
    }
}

impl Read for Blocks {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(out)?;
        self.consume(length);
        Ok(length)
    }
}

impl Seek for Blocks {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.source.size().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        let position = position.ok_or(io::ErrorKind::InvalidInput)?;
        match position.checked_sub(self.position - self.used as u64) {
            Some(used) if used <= self.block.len() as u64 => self.used = used as usize,
            _ => (self.block, self.used) = (Vec::new(), 0),
        }
        self.position = position;
        Ok(position)
    }
}
