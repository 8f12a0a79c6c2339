//! The one error type of the engine, and places in the SQL text.

pub type Result<T> = std::result::Result<T, Error>;

/// A half-open range of bytes in the script that was submitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The text is not SQL.
    Syntax,
    /// A name or a type is wrong.
    Binding,
    /// Valid SQL that planlab does not handle.
    Unsupported,
    /// A file cannot be read.
    Data,
    /// A value made the query fail, as in division by zero.
    Runtime,
    /// A budget ran out.
    Limit,
    Canceled,
    /// A fault in planlab itself.
    Internal,
}

/// What a run of a plan has a budget of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Rows,
    Memory,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    /// Names the cause. The place in the SQL is in `span`.
    pub message: String,
    pub span: Option<Span>,
    /// Text that would probably be right in place of `span`.
    pub suggestion: Option<String>,
    /// The budget that ran out, if a larger one could help.
    pub exceeded: Option<Resource>,
    /// The parameter whose value was needed, and not only its type.
    pub awaited: Option<u16>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error { kind, message: message.into(), span: None, suggestion: None, exceeded: None, awaited: None }
    }

    pub fn syntax(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Syntax, message)
    }

    pub fn binding(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Binding, message)
    }

    pub fn unsupported(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Unsupported, message)
    }

    pub fn data(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Data, message)
    }

    pub fn runtime(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Runtime, message)
    }

    pub fn limit(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Limit, message)
    }

    pub fn internal(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Internal, message)
    }

    pub(crate) fn awaiting(parameter: u16) -> Error {
        let message = format!("the value of ${} is not known while planning", parameter + 1);
        Error { awaited: Some(parameter), ..Error::binding(message) }
    }

    pub fn division_by_zero() -> Error {
        Error::runtime("division by zero")
    }

    pub fn overflow(ty: crate::Type) -> Error {
        Error::runtime(format!("overflow: a value is out of range for {ty}"))
    }

    /// For an error whose own place is in another text.
    pub fn moved_to(self, span: Span) -> Error {
        Error { span: Some(span), suggestion: None, ..self }
    }

    /// For a call whose arguments fit no form of the function.
    pub fn misused(name: &str, args: &[crate::Expr], usage: &str) -> Error {
        let types = crate::comma_separated(args.iter().map(crate::Expr::ty));
        Error::binding(format!("{name} cannot take ({types}); it is used as {usage}"))
    }

    /// For text that does not read as a value of `ty`.
    pub fn not_valid(text: &str, ty: crate::Type) -> Error {
        let shown: String = text.chars().take(60).collect();
        let more = if shown.len() < text.len() { "…" } else { "" };
        Error::runtime(format!("'{shown}{more}' is not a valid {ty}"))
    }

    /// Gives the error a place, unless it has one: the innermost place is the most exact.
    pub fn at(mut self, span: impl Into<Option<Span>>) -> Error {
        self.span = self.span.or(span.into());
        self
    }

    /// Adds "did you mean" if one of the candidates is close to what was written.
    pub fn did_you_mean<'a>(mut self, written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Error {
        let written = written.to_lowercase();
        // Long names share long beginnings, which say nothing of what was meant.
        let tolerance = written.chars().count().div_ceil(3).min(5);
        let closest = candidates
            .into_iter()
            .map(|candidate| (strsim::osa_distance(&written, &candidate.to_lowercase()), candidate))
            .filter(|(distance, _)| *distance <= tolerance)
            .min_by_key(|(distance, _)| *distance);
        if let Some((_, candidate)) = closest {
            self.message = format!("{}; did you mean {candidate}?", self.message);
            self.suggestion = Some(candidate.to_owned());
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_a_close_name() {
        let error = |written| Error::binding("unknown").did_you_mean(written, ["N_NAME", "n_comment"]);
        assert_eq!(error("n_nmae").message, "unknown; did you mean N_NAME?");
        assert_eq!(error("price").suggestion, None);
    }
}
