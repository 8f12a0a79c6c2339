//! A file's text from first to last, as UTF-8 whatever its encoding.

mod guess;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use planlab_plan::{Error, Result};
use planlab_protocol::{AUTO, Remark};
use planlab_storage::{DataFile, ReadRequest};

use crate::choices::Setting;
use crate::stream::ByteStream;
use crate::typing::shown;

const MIXED: &str = "mixed";
const HEAD_BYTES: usize = 4096;

pub(crate) const ENCODING: Setting = Setting {
    option: "encoding",
    label: "Encoding",
    offers: &[
        (AUTO, "Detect"),
        ("utf-8", "UTF-8"),
        ("utf-16le", "UTF-16, little-endian"),
        ("utf-16be", "UTF-16, big-endian"),
        ("windows-1252", "Western (Windows-1252)"),
        ("macintosh", "Western (Mac Roman)"),
        ("windows-1250", "Central European (Windows-1250)"),
        ("windows-1251", "Cyrillic (Windows-1251)"),
        ("shift_jis", "Japanese (Shift JIS)"),
        ("gbk", "Simplified Chinese (GBK)"),
        ("big5", "Traditional Chinese (Big5)"),
        ("euc-kr", "Korean (EUC-KR)"),
        (MIXED, "UTF-8 mixed with Windows-1252"),
    ],
    takes_others: true,
};

/// Its errors give the cause alone, without the file's name.
pub(crate) struct TextStream {
    bytes: ByteStream,
    /// Read, and not decoded yet.
    pending: Vec<u8>,
    decoding: Decoding,
    name: String,
    /// Whether nothing has shown the encoding yet, as all bytes so far were ASCII.
    is_open: bool,
    /// The first word beyond ASCII, if the encoding is a guess.
    guessed_word: Option<String>,
    lines: u64,
    has_begun: bool,
    has_ended: bool,
}

enum Decoding {
    Utf8,
    /// Whatever is not UTF-8 is Windows-1252.
    Mixed,
    Other(Decoder),
}

impl TextStream {
    pub fn open(file: &DataFile, request: &ReadRequest) -> Result<TextStream> {
        let mut bytes = ByteStream::open(file, request.most_bytes)?;
        let mut head = Vec::new();
        bytes.append(&mut head, HEAD_BYTES)?;
        let label = ENCODING.given(&request.options)?.filter(|label| *label != AUTO);
        let given = label.map(encoding_named).transpose()?;
        if head.starts_with(b"\xFF\xFE\0\0") || head.starts_with(b"\0\0\xFE\xFF") {
            return Err(Error::data("it is UTF-32 text; save it as UTF-8"));
        }
        let marked = Encoding::for_bom(&head).map(|(encoding, _)| encoding);
        let known = match (given, marked) {
            // The label "utf-16" leaves the order of bytes to the mark.
            (Some(given), Some(marked)) if given == UTF_16LE && marked == UTF_16BE => Some(marked),
            _ => given.or(marked).or_else(|| guess::unmarked_utf16(&head)),
        };
        let mut stream = TextStream {
            bytes,
            pending: head,
            decoding: Decoding::Mixed,
            name: MIXED.to_owned(),
            is_open: known.is_none(),
            guessed_word: None,
            lines: 0,
            has_begun: false,
            has_ended: false,
        };
        if label != Some(MIXED) {
            stream.switch_to(known.unwrap_or(UTF_8));
        }
        Ok(stream)
    }

    /// Adds about `length` bytes of whole characters to `out`, and says how many: none only at the end.
    pub fn append(&mut self, out: &mut Vec<u8>, length: usize) -> Result<usize> {
        let start = out.len();
        while out.len() == start && !self.has_ended {
            out.append(&mut self.pending);
            self.has_ended = self.bytes.append(out, length)? < length;
            self.decode(out, start)?;
            self.trim(out, start)?;
        }
        if let Some(at) = memchr::memchr(0, &out[start..]) {
            let line = self.line_after(&out[start..start + at]);
            return Err(Error::data(format!("line {line} holds binary data (a zero byte), and not text")));
        }
        self.lines += count_lines(&out[start..]);
        Ok(out.len() - start)
    }

    /// How much of the file is used up, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        self.bytes.fraction()
    }

    /// As the option spells it. It can change until the end of the file.
    pub fn encoding(&self) -> &str {
        &self.name
    }

    /// Present if the encoding is a guess.
    pub fn remark(&self) -> Option<Remark> {
        let (word, name) = (self.guessed_word.as_ref()?, &self.name);
        Some(Remark {
            text: format!("The text is not UTF-8. It is read as {name}, which gives {word}."),
            doubt: (name != "windows-1252").then(|| ENCODING.option.to_owned()),
        })
    }

    fn switch_to(&mut self, encoding: &'static Encoding) {
        self.name = encoding.name().to_ascii_lowercase();
        self.decoding = match encoding == UTF_8 {
            true => Decoding::Utf8,
            false => Decoding::Other(encoding.new_decoder_without_bom_handling()),
        };
    }

    /// Turns the bytes from `start` on into UTF-8.
    fn decode(&mut self, out: &mut Vec<u8>, start: usize) -> Result<()> {
        if let Decoding::Other(decoder) = &mut self.decoding {
            let raw = out.split_off(start);
            out.resize(start + decoder.max_utf8_buffer_length_without_replacement(raw.len()).unwrap_or(0), 0);
            let (outcome, _, written) =
                decoder.decode_to_utf8_without_replacement(&raw, &mut out[start..], self.has_ended);
            out.truncate(start + written);
            return match outcome {
                DecoderResult::InputEmpty => Ok(()),
                _ => Err(self.undecodable(&out[start..], "set the option encoding to the file's own")),
            };
        }
        if !self.has_ended {
            self.pending = out.split_off(out.len() - unfinished_length(&out[start..]));
        }
        let Err(fault) = simdutf8::compat::from_utf8(&out[start..]) else {
            self.is_open = self.is_open && out[start..].is_ascii();
            return Ok(());
        };
        if matches!(self.decoding, Decoding::Mixed) {
            for chunk in out.split_off(start).utf8_chunks() {
                out.extend(chunk.valid().as_bytes());
                out.extend(WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0.as_bytes());
            }
            return Ok(());
        }
        if guess::is_binary(&out[start..]) {
            return Err(binary());
        }
        if !self.is_open || guess::is_mostly_utf8(&out[start..]) {
            let advice =
                "set the option encoding to the file's own, or to mixed if some lines are Windows-1252";
            return Err(self.undecodable(&out[start..start + fault.valid_up_to()], advice));
        }
        out.append(&mut self.pending);
        self.switch_to(guess::legacy(&out[start..]));
        self.decode(out, start)?;
        let text = String::from_utf8_lossy(&out[start..]);
        let mut words = text.split(|mark: char| mark.is_ascii() && !mark.is_alphanumeric());
        self.guessed_word = words.find(|word| !word.is_ascii()).map(shown);
        Ok(())
    }

    /// Takes off the marks that begin and end a file.
    fn trim(&mut self, out: &mut Vec<u8>, start: usize) -> Result<()> {
        if self.has_ended {
            // DOS ended a text file with Ctrl+Z.
            out.truncate(out.len() - usize::from(out[start..].ends_with(b"\x1A")));
        }
        if out.len() > start && !std::mem::replace(&mut self.has_begun, true) {
            if guess::is_binary(&out[start..]) {
                return Err(binary());
            }
            let marks = out[start..].chunks(3).take_while(|mark| *mark == "\u{feff}".as_bytes()).count();
            out.drain(start..start + 3 * marks);
        }
        Ok(())
    }

    fn undecodable(&self, before: &[u8], advice: &str) -> Error {
        Error::data(format!("line {} is not {} text; {advice}", self.line_after(before), self.name))
    }

    fn line_after(&self, text: &[u8]) -> u64 {
        self.lines + count_lines(text) + 1
    }
}

fn binary() -> Error {
    Error::data("it is binary data, and not text")
}

fn encoding_named(label: &str) -> Result<&'static Encoding> {
    if label == MIXED || label.eq_ignore_ascii_case("utf-8-sig") {
        return Ok(UTF_8);
    }
    let named = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    let encoding = named(label).or_else(|| named(&label.replace(['-', '_'], "")));
    encoding.ok_or_else(|| ENCODING.refuse(label, "an encoding such as utf-8, utf-16le or windows-1252"))
}

/// How many of the last bytes begin a character of UTF-8 without ending it.
fn unfinished_length(bytes: &[u8]) -> usize {
    let first = bytes.iter().rev().take(3).zip(1..).find(|(byte, _)| byte.leading_ones() != 1);
    first.filter(|(byte, length)| byte.leading_ones() as usize > *length).map_or(0, |(_, length)| length)
}

fn count_lines(text: &[u8]) -> u64 {
    match memchr::memchr_iter(b'\n', text).count() {
        0 => memchr::memchr_iter(b'\r', text).count() as u64,
        feeds => feeds as u64,
    }
}
