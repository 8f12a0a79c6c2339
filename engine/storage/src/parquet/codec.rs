//! Unpacking pages. The parquet crate's own codecs would link their encoders too.

use std::io::Read;

use parquet::basic::CompressionCodec;

use super::cause::{Cause, unsupported};

pub(super) enum Codec {
    Snappy,
    Gzip,
    Brotli,
    /// Writers have meant three different things by it.
    Lz4,
    Lz4Raw,
    Zstd(zstd::bulk::Decompressor<'static>),
}

impl Codec {
    /// None if the pages are not compressed.
    pub fn of(codec: CompressionCodec) -> Result<Option<Codec>, Cause> {
        Ok(Some(match codec {
            CompressionCodec::UNCOMPRESSED => return Ok(None),
            CompressionCodec::SNAPPY => Codec::Snappy,
            CompressionCodec::GZIP => Codec::Gzip,
            CompressionCodec::BROTLI => Codec::Brotli,
            CompressionCodec::LZ4 => Codec::Lz4,
            CompressionCodec::LZ4_RAW => Codec::Lz4Raw,
            CompressionCodec::ZSTD => Codec::Zstd(zstd::bulk::Decompressor::default()),
            CompressionCodec::LZO => return Err(unsupported("LZO compression")),
        }))
    }

    /// Whether `packed` unpacked to just as many bytes as `out` has.
    pub fn unpack(&mut self, packed: &[u8], out: &mut [u8]) -> bool {
        let length = Some(out.len());
        match self {
            Codec::Snappy => snap::raw::Decoder::new().decompress(packed, out).ok() == length,
            Codec::Gzip => fills(&mut flate2::bufread::MultiGzDecoder::new(packed), out),
            Codec::Brotli => fills(&mut brotli_decompressor::Decompressor::new(packed, 32 << 10), out),
            Codec::Lz4 => {
                hadoop_lz4(packed, out).is_some()
                    || fills(&mut lz4_flex::frame::FrameDecoder::new(packed), out)
                    || raw_lz4(packed, out)
            }
            Codec::Lz4Raw => raw_lz4(packed, out),
            Codec::Zstd(context) => context.decompress_to_buffer(packed, out).ok() == length,
        }
    }
}

/// Reading on to the end also makes the stream compare its checksum.
fn fills(stream: &mut dyn Read, out: &mut [u8]) -> bool {
    stream.read_exact(out).is_ok() && matches!(stream.read(&mut [0]), Ok(0))
}

fn raw_lz4(packed: &[u8], out: &mut [u8]) -> bool {
    lz4_flex::block::decompress_into(packed, out).ok() == Some(out.len())
}

/// Each block has its unpacked length, and then one or more raw stretches, each after its packed length.
fn hadoop_lz4(mut packed: &[u8], mut out: &mut [u8]) -> Option<()> {
    let length =
        |packed: &mut &[u8]| Some(u32::from_be_bytes(packed.split_off(..4)?.try_into().ok()?) as usize);
    while !packed.is_empty() {
        let mut block = out.split_off_mut(..length(&mut packed)?)?;
        while !block.is_empty() {
            let stretch = length(&mut packed)?;
            let filled = lz4_flex::block::decompress_into(packed.split_off(..stretch)?, block).ok()?;
            block.split_off_mut(..filled)?;
        }
    }
    out.is_empty().then_some(())
}
