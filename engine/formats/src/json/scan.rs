//! Finding where a JSON value ends, and checking it on the way. Unlike serde_json, this takes `NaN` and
//! `Infinity`, which Python writes.

use std::ops::Range;

/// Bounds the work of finding a value's parts, which looks at each byte once for each level.
const MOST_DEPTH: u32 = 128;
const WORDS: [&[u8]; 6] = [b"true", b"false", b"null", b"NaN", b"Infinity", b"-Infinity"];

pub(super) enum Stop {
    /// The bytes end before it is certain that the value does.
    Short,
    Unexpected {
        at: usize,
        wanted: &'static str,
    },
    TooDeep,
}

pub(super) struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    /// Where `NaN` and `Infinity` stand.
    pub non_finite: Vec<Range<usize>>,
    /// Where the digits of each `\u` escape begin that is half of a pair, without its other half.
    pub lone_surrogates: Vec<usize>,
}

impl<'a> Scanner<'a> {
    pub fn new(bytes: &'a [u8]) -> Scanner<'a> {
        Scanner { bytes, at: 0, non_finite: Vec::new(), lone_surrogates: Vec::new() }
    }

    /// The position after the first value.
    pub fn value(&mut self) -> Result<usize, Stop> {
        // A bit for each array or object that is open, the innermost lowest. An object's is set.
        let (mut open, mut depth) = (0_u128, 0);
        loop {
            match self.next_mark()? {
                opener @ (b'[' | b'{') => {
                    self.at += 1;
                    if self.next_mark()? == closer_of(opener) {
                        self.at += 1;
                    } else if depth == MOST_DEPTH {
                        return Err(Stop::TooDeep);
                    } else {
                        (open, depth) = (open << 1 | u128::from(opener == b'{'), depth + 1);
                        self.name_if(opener == b'{')?;
                        continue;
                    }
                }
                b'"' => self.string()?,
                _ => self.word_or_number()?,
            }
            loop {
                if depth == 0 {
                    return Ok(self.at);
                }
                match (self.next_mark()?, open & 1 == 1) {
                    (b',', _) => break,
                    (b'}', true) | (b']', false) => {
                        (open, depth, self.at) = (open >> 1, depth - 1, self.at + 1)
                    }
                    (_, in_object) => return Err(self.unexpected(comma_or_end(in_object))),
                }
            }
            self.at += 1;
            self.name_if(open & 1 == 1)?;
        }
    }

    /// A member's name and its colon.
    fn name_if(&mut self, in_object: bool) -> Result<(), Stop> {
        if in_object {
            self.expect(b'"', WANTED_NAME)?;
            self.string()?;
            self.expect(b':', WANTED_COLON)?;
            self.at += 1;
        }
        Ok(())
    }

    fn string(&mut self) -> Result<(), Stop> {
        self.at += 1;
        loop {
            self.skip(|byte| byte >= b' ' && byte != b'"' && byte != b'\\');
            match self.peek()? {
                b'"' => break,
                b'\\' => self.escape()?,
                _ => return Err(self.unexpected("the string's closing quote")),
            }
        }
        self.at += 1;
        Ok(())
    }

    fn escape(&mut self) -> Result<(), Stop> {
        self.at += 1;
        if self.peek()? != b'u' {
            let is_known = self.eat(b"\"\\/bfnrt");
            return if is_known { Ok(()) } else { Err(self.unexpected("an escape such as \\n or \\\\")) };
        }
        self.at += 1;
        let digits = self.at;
        for _ in 0..4 {
            if !self.peek()?.is_ascii_hexdigit() {
                return Err(self.unexpected("a hexadecimal digit"));
            }
            self.at += 1;
        }
        let unit =
            |at: usize| u16::from_str_radix(str::from_utf8(self.bytes.get(at..at + 4)?).ok()?, 16).ok();
        let next = self.bytes[self.at..].starts_with(b"\\u").then(|| unit(self.at + 2)).flatten();
        match (unit(digits), next) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => self.at += 6,
            (Some(0xD800..=0xDFFF), _) => self.lone_surrogates.push(digits),
            _ => {}
        }
        Ok(())
    }

    fn word_or_number(&mut self) -> Result<(), Stop> {
        let (start, rest) = (self.at, &self.bytes[self.at..]);
        if matches!(rest, [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]) {
            self.number()?;
        } else if let Some(word) = WORDS.iter().find(|word| rest.starts_with(word)) {
            self.at += word.len();
            self.non_finite.extend((!word[0].is_ascii_lowercase()).then_some(start..self.at));
        } else if WORDS.iter().any(|word| word.starts_with(rest.trim_ascii_end())) {
            return Err(Stop::Short);
        } else {
            return Err(self.unexpected("a value"));
        }
        // At the top of a file, nothing else would keep 2024-01-31 from being three numbers.
        match self.peek()? {
            byte if byte.is_ascii_alphanumeric() || b"+-.".contains(&byte) => {
                Err(self.unexpected("the end of the value"))
            }
            _ => Ok(()),
        }
    }

    fn number(&mut self) -> Result<(), Stop> {
        self.eat(b"-");
        if !self.eat(b"0") {
            self.digits()?;
        }
        if self.eat(b".") {
            self.digits()?;
        }
        if self.eat(b"eE") {
            self.eat(b"+-");
            self.digits()?;
        }
        Ok(())
    }

    fn digits(&mut self) -> Result<(), Stop> {
        if !self.peek()?.is_ascii_digit() {
            return Err(self.unexpected("a digit"));
        }
        self.skip(|byte| byte.is_ascii_digit());
        Ok(())
    }

    fn expect(&mut self, mark: u8, wanted: &'static str) -> Result<(), Stop> {
        if self.next_mark()? == mark { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    fn next_mark(&mut self) -> Result<u8, Stop> {
        self.skip(|byte| byte.is_ascii_whitespace());
        self.peek()
    }

    fn skip(&mut self, is_skipped: impl Fn(u8) -> bool) {
        self.at += self.bytes[self.at..].iter().take_while(|byte| is_skipped(**byte)).count();
    }

    fn eat(&mut self, any_of: &[u8]) -> bool {
        let is_there = self.bytes.get(self.at).is_some_and(|byte| any_of.contains(byte));
        self.at += usize::from(is_there);
        is_there
    }

    fn peek(&self) -> Result<u8, Stop> {
        self.bytes.get(self.at).copied().ok_or(Stop::Short)
    }

    fn unexpected(&self, wanted: &'static str) -> Stop {
        Stop::Unexpected { at: self.at, wanted }
    }
}

pub(super) const WANTED_NAME: &str = "a name in double quotes";
pub(super) const WANTED_COLON: &str = "a colon";

pub(super) fn comma_or_end(in_object: bool) -> &'static str {
    if in_object { "a comma or }" } else { "a comma or ]" }
}

pub(super) fn closer_of(opener: u8) -> u8 {
    if opener == b'{' { b'}' } else { b']' }
}

/// An array or an object with its `NaN`s and infinities in quotes, which makes it proper JSON.
pub(super) fn with_finite_numbers(text: &str) -> String {
    let mut scanner = Scanner::new(text.as_bytes());
    let words = if scanner.value().is_ok() { scanner.non_finite } else { Vec::new() };
    let (mut out, mut copied) = (String::new(), 0);
    for word in words {
        out.extend([&text[copied..word.start], "\"", &text[word.clone()], "\""]);
        copied = word.end;
    }
    out + &text[copied..]
}

/// Whether the start of a file is meant as JSON, sound or not, and is not a CSV header such as `[id],[name]`.
pub(crate) fn looks_like_json(head: &[u8]) -> bool {
    let marks = |bytes: &[u8]| bytes.iter().copied().filter(|byte| *byte > b' ').take(2).collect::<Vec<_>>();
    let opening = marks(head);
    if !matches!(opening[..], [b'[' | b'{', ..]) {
        return false;
    }
    match Scanner::new(head).value() {
        Ok(end) => {
            matches!(head.get(end), Some(b'\r' | b'\n'))
                || matches!(marks(&head[end..])[..], [] | [b'[' | b'{', ..] | [b',', b'{'])
        }
        Err(Stop::Short | Stop::TooDeep) => true,
        Err(Stop::Unexpected { .. }) => matches!(opening[..], [b'{', b'"' | b'\''] | [b'[', b'{' | b'[']),
    }
}
