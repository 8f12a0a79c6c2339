//! Thrift's compact encoding, in which Parquet writes its footer and its page headers.

const TRUE: u8 = 1;
const FALSE: u8 = 2;
const LIST: u8 = 9;
const SET: u8 = 10;
const MAP: u8 = 11;
const STRUCT: u8 = 12;
const DEEPEST: usize = 32;

/// A walk that allocates nothing. Each step gives None if the bytes are malformed or end early.
pub(super) struct Thrift<'a> {
    bytes: &'a [u8],
    position: usize,
    depth: usize,
}

/// A member of a struct, whose value comes next.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub number: u64,
    kind: u8,
}

impl Field {
    pub fn is_list(self) -> bool {
        self.kind == LIST
    }

    pub fn is_struct(self) -> bool {
        self.kind == STRUCT
    }
}

impl<'a> Thrift<'a> {
    pub fn new(bytes: &'a [u8]) -> Thrift<'a> {
        Thrift { bytes, position: 0, depth: 0 }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn is_at_end(&self) -> bool {
        self.position == self.bytes.len()
    }

    /// Walks a struct. `read` must read or skip the value of each field.
    pub fn fields(&mut self, read: &mut dyn FnMut(&mut Self, Field) -> Option<()>) -> Option<()> {
        let mut number = 0_u64;
        loop {
            let header = self.byte()?;
            let (step, kind) = (header >> 4, header & 15);
            number = match step {
                _ if kind == 0 => return Some(()),
                0 => self.varint()? >> 1,
                _ => number.checked_add(step.into())?,
            };
            read(self, Field { number, kind })?;
        }
    }

    /// Walks a list of structs. `read` must walk one of them.
    pub fn structs(&mut self, field: Field, read: &mut dyn FnMut(&mut Self) -> Option<()>) -> Option<()> {
        let (length, kind) = field.is_list().then(|| self.list_header())??;
        (0..length).try_for_each(|_| if kind == STRUCT { read(self) } else { None })
    }

    /// An integer, or a boolean as 1 or 0.
    pub fn integer(&mut self, field: Field) -> Option<i64> {
        match field.kind {
            TRUE | FALSE => Some((field.kind == TRUE).into()),
            4..=6 => self.signed(),
            _ => None,
        }
    }

    pub fn skip(&mut self, field: Field) -> Option<()> {
        // A boolean field has its value in its header.
        if field.kind <= FALSE { Some(()) } else { self.skip_value(field.kind) }
    }

    fn skip_value(&mut self, kind: u8) -> Option<()> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth <= DEEPEST)?;
        match kind {
            1..=3 => self.take(1).map(drop),
            4..=6 => self.varint().map(drop),
            7 => self.take(8).map(drop),
            8 => self.varint().and_then(|length| self.take(length)).map(drop),
            LIST | SET => {
                let (length, kind) = self.list_header()?;
                (0..length).try_for_each(|_| self.skip_value(kind))
            }
            MAP => {
                let length = self.varint()?;
                let kinds = if length > 0 { self.byte()? } else { 0 };
                (0..length).try_for_each(|_| self.skip_value(kinds >> 4).and(self.skip_value(kinds & 15)))
            }
            STRUCT => self.fields(&mut Thrift::skip),
            _ => None,
        }?;
        self.depth -= 1;
        Some(())
    }

    fn list_header(&mut self) -> Option<(u64, u8)> {
        let header = self.byte()?;
        Some((if header >> 4 == 15 { self.varint()? } else { (header >> 4).into() }, header & 15))
    }

    fn byte(&mut self) -> Option<u8> {
        self.take(1).map(|byte| byte[0])
    }

    pub fn take(&mut self, length: u64) -> Option<&'a [u8]> {
        let taken = self.bytes[self.position..].get(..usize::try_from(length).ok()?)?;
        self.position += taken.len();
        Some(taken)
    }

    pub fn signed(&mut self) -> Option<i64> {
        self.varint().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    pub fn varint(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }
}
