//! What the reference page says of a function.

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// The first is the one that is printed.
    pub names: &'static [&'static str],
    /// How it is written, with the kinds of its arguments.
    pub usage: &'static str,
    pub summary: &'static str,
    /// An expression that calls it.
    pub example: &'static str,
}

impl Entry {
    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.names.iter().any(|own| own.eq_ignore_ascii_case(name))
    }
}
