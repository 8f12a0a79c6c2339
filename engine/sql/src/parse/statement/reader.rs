//! The small steps of reading a statement: keywords, names, lists, and the extent of an expression.

use planlab_plan::{Error, Result, Span};
use sqlparser::tokenizer::Token;

use crate::fragment::Splice;
use crate::parse::QUERY_WORDS;
use crate::parse::cursor::Cursor;
use crate::{Fragment, Word, limits};

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub script: &'a str,
    pub cursor: Cursor<'a>,
}

impl Reader<'_> {
    /// Whether these words come next, without quotes.
    pub fn is_at(&self, words: &str) -> bool {
        let tokens = self.cursor.tokens();
        (self.cursor.index()..)
            .zip(words.split(' '))
            .all(|(at, word)| tokens.text(at).eq_ignore_ascii_case(word))
    }

    pub fn is_at_one_of(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|words| self.is_at(words))
    }

    pub fn is_at_query(&self) -> bool {
        let mut ahead = *self;
        while ahead.eat("(") {}
        ahead.is_at_one_of(&QUERY_WORDS)
    }

    pub fn previous(&self) -> &Token {
        self.cursor.tokens().token(self.cursor.index().wrapping_sub(1))
    }

    pub fn eat(&mut self, words: &str) -> bool {
        let found = self.is_at(words);
        self.cursor.skip(if found { words.split(' ').count() } else { 0 });
        found
    }

    pub fn eat_one_of(&mut self, phrases: &[&str]) -> bool {
        phrases.iter().any(|words| self.eat(words))
    }

    pub fn expect(&mut self, words: &str) -> Result<()> {
        if self.eat(words) { Ok(()) } else { Err(self.expected_one_of(&[words])) }
    }

    pub fn expected_one_of(&self, phrases: &[&str]) -> Error {
        let is_word = |phrase: &&str| phrase.starts_with(char::is_alphabetic);
        let shown =
            |phrase: &&str| if is_word(phrase) { (*phrase).to_owned() } else { format!("\"{phrase}\"") };
        let mut listed: Vec<String> = phrases.iter().map(shown).collect();
        let last = listed.pop().unwrap_or_default();
        let listed = if listed.is_empty() { last } else { format!("{} or {last}", listed.join(", ")) };
        let first_words = phrases.iter().copied().filter(is_word).filter_map(|words| words.split(' ').next());
        let written = self.cursor.text();
        let others = first_words.filter(|word| !word.eq_ignore_ascii_case(written));
        self.cursor.expected(&listed).did_you_mean(written, others)
    }

    /// After `verb` stands another word than those that are `known`: a slip, or what planlab does not have.
    pub fn unknown_object(&self, verb: &str, known: &[&str]) -> Error {
        let slip = self.expected_one_of(known);
        let is_keyword = self.cursor.keyword() != sqlparser::keywords::Keyword::NoKeyword;
        if slip.suggestion.is_some() || !is_keyword {
            return slip;
        }
        self.cursor.unsupported(&format!("{verb} {}", self.cursor.text().to_uppercase()), 1)
    }

    /// Fails if one of these features comes next.
    pub fn refuse(&self, features: &[&str]) -> Result<()> {
        match features.iter().find(|words| self.is_at(words)) {
            Some(words) => Err(self.cursor.unsupported(words, words.split(' ').count())),
            None => Ok(()),
        }
    }

    /// `what` completes "expected the name of".
    pub fn name(&mut self, what: &str) -> Result<Word> {
        match self.cursor.word() {
            Some(word) if word.text.is_empty() => Err(Error::syntax("a name cannot be empty").at(word.span)),
            word => word.ok_or_else(|| self.cursor.expected(&format!("the name of {what}"))),
        }
    }

    /// Names with dots between them are one.
    pub fn table_name(&mut self) -> Result<Word> {
        if self.is_at_one_of(&["AS", "SELECT", "WHERE"]) {
            return Err(self.cursor.expected("the name of a table"));
        }
        // There is one schema, as in queries.
        self.eat_one_of(&["public .", "main ."]);
        let mut name = self.name("a table")?;
        while self.eat(".") {
            let part = self.name("a table")?;
            name = Word { text: format!("{}.{}", name.text, part.text), span: name.span.to(part.span) };
        }
        Ok(name)
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn parenthesized_list<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let start = self.cursor.index();
        self.expect("(")?;
        let items = self.list(item)?;
        if !self.eat(")") {
            return Err(self.expected_one_of(&[",", ")"]));
        }
        limits::check(items.len(), limits::LIST, "entries in one list", self.cursor.since(start))?;
        Ok(items)
    }

    /// None are listed unless a parenthesis comes next.
    pub fn column_names(&mut self) -> Result<Vec<Word>> {
        if self.is_at("(") { self.parenthesized_list(|this| this.name("a column")) } else { Ok(Vec::new()) }
    }

    /// Moves on until `ends` holds outside all parentheses and CASEs, or the enclosing parenthesis closes.
    pub fn skip_until(&mut self, ends: impl Fn(&Reader) -> bool) {
        let (mut depth, mut cases) = (0_usize, 0_usize);
        loop {
            match self.cursor.token() {
                Token::EOF => return,
                Token::RParen if depth == 0 => return,
                _ if depth + cases == 0 && ends(self) => return,
                Token::LParen | Token::LBracket | Token::LBrace => depth += 1,
                Token::RParen | Token::RBracket | Token::RBrace => depth = depth.saturating_sub(1),
                _ if depth > 0 || *self.previous() == Token::Period => {}
                _ if self.is_at("CASE") => cases += 1,
                _ if self.is_at("END") => cases = cases.saturating_sub(1),
                _ => {}
            }
            self.cursor.skip(1);
        }
    }

    /// The place of the tokens that [`Reader::skip_until`] passes, which must be some.
    pub fn part(&mut self, what: &str, ends: impl Fn(&Reader) -> bool) -> Result<Span> {
        let start = self.cursor.index();
        self.skip_until(ends);
        if self.cursor.index() == start {
            Err(self.cursor.expected(what))
        } else {
            Ok(self.cursor.since(start))
        }
    }

    /// An expression that a table keeps as text. Only its syntax is checked.
    pub fn stored_expression(&mut self, ends: impl Fn(&Reader) -> bool) -> Result<Word> {
        let start = self.cursor.index();
        let span = self.part("an expression", ends)?;
        Splice::default().write("SELECT ").expression(self.script, span).parse()?;
        Ok(Word { text: self.cursor.text_since(start), span })
    }

    /// The query that ends the statement.
    pub fn query(&mut self, before: Splice) -> Result<Fragment> {
        let clauses = [
            "RETURNING",
            "ON CONFLICT",
            "ON DUPLICATE KEY",
            "WITH DATA",
            "WITH NO DATA",
            "WITH CHECK OPTION",
        ];
        let start = self.cursor.index();
        let ends = |reader: &Reader| reader.cursor.index() > start && reader.is_at_one_of(&clauses);
        before.copy(self.script, self.part("a query", ends)?).parse()
    }
}
