//! SQL text that knows how it can be made smaller.
//!
//! What keeps a query's answer determinate is plain text, or shares a label with what it orders, so that no
//! edit can take it away.

use std::fmt;

use super::Ty;

#[derive(Clone)]
pub enum Sql {
    Text(String),
    Sequence(Vec<Sql>),
    /// Items with a separator between them. It prints nothing at all if they are all gone.
    List {
        open: &'static str,
        separator: &'static str,
        close: &'static str,
        items: Vec<Sql>,
    },
    /// It can be left out, together with all others of its label.
    Optional(Label, Box<Sql>),
    /// A part inside it that has the same role can take its place.
    Part(Role, Box<Sql>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(pub(super) u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Value(Ty),
    Table,
    Query,
}

/// One way to make a tree smaller. The result may well be invalid SQL.
pub enum Edit {
    Drop(Label),
    /// Replaces the node that has this place in [`Sql::nodes`].
    Replace(usize, Sql),
}

/// Joins texts and trees into one tree.
macro_rules! sql {
    ($($part:expr),* $(,)?) => { $crate::generate::Sql::Sequence(vec![$($part.into()),*]) };
}
pub(super) use sql;

impl Sql {
    pub(super) fn list(
        open: &'static str,
        separator: &'static str,
        close: &'static str,
        items: impl IntoIterator<Item = Sql>,
    ) -> Sql {
        Sql::List { open, separator, close, items: items.into_iter().collect() }
    }

    pub(super) fn commas(open: &'static str, items: impl IntoIterator<Item = Sql>) -> Sql {
        Sql::list(open, ", ", "", items)
    }

    pub(super) fn labelled(self, label: Label) -> Sql {
        Sql::Optional(label, self.into())
    }

    pub(super) fn role(self, role: Role) -> Sql {
        Sql::Part(role, self.into())
    }

    /// The same text, which no edit changes.
    pub(super) fn frozen(&self) -> Sql {
        Sql::Text(self.to_string())
    }

    fn children(&self) -> &[Sql] {
        match self {
            Sql::Text(_) => &[],
            Sql::Sequence(items) | Sql::List { items, .. } => items,
            Sql::Optional(_, inner) | Sql::Part(_, inner) => std::slice::from_ref(inner),
        }
    }

    /// Parents first.
    fn nodes(&self) -> impl Iterator<Item = &Sql> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let node = waiting.pop()?;
            waiting.extend(node.children().iter().rev());
            Some(node)
        })
    }

    /// Those that take away most come first.
    pub fn edits(&self) -> Vec<Edit> {
        let (mut edits, mut labels) = (Vec::new(), Vec::new());
        for (place, node) in self.nodes().enumerate() {
            match node {
                Sql::Optional(label, _) if !labels.contains(label) => {
                    labels.push(*label);
                    edits.push(Edit::Drop(*label));
                }
                Sql::Part(role, inner) => {
                    if let Role::Value(ty) = role {
                        edits.extend(ty.simplest().iter().map(|text| Edit::Replace(place, (*text).into())));
                    }
                    let alike = inner.nodes().filter(|part| matches!(part, Sql::Part(own, _) if own == role));
                    edits.extend(alike.map(|part| Edit::Replace(place, part.clone())));
                }
                _ => {}
            }
        }
        edits
    }

    pub fn edited(&self, edit: &Edit) -> Sql {
        self.rebuilt(edit, &mut 0)
    }

    fn rebuilt(&self, edit: &Edit, next_place: &mut usize) -> Sql {
        let place = *next_place;
        *next_place += 1;
        let mut all =
            |items: &[Sql]| items.iter().map(|item| item.rebuilt(edit, next_place)).collect::<Vec<_>>();
        match (self, edit) {
            (_, Edit::Replace(wanted, replacement)) if *wanted == place => replacement.clone(),
            (Sql::Optional(label, _), Edit::Drop(dropped)) if label == dropped => sql![],
            (Sql::Text(_), _) => self.clone(),
            (Sql::Sequence(items), _) => Sql::Sequence(all(items)),
            (Sql::List { open, separator, close, items }, _) => Sql::list(open, separator, close, all(items)),
            (Sql::Optional(label, inner), _) => inner.rebuilt(edit, next_place).labelled(*label),
            (Sql::Part(role, inner), _) => inner.rebuilt(edit, next_place).role(*role),
        }
    }
}

impl fmt::Display for Sql {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Sql::Text(text) => f.write_str(text),
            Sql::List { open, separator, close, items } => {
                let items: Vec<String> =
                    items.iter().map(Sql::to_string).filter(|item| !item.is_empty()).collect();
                if items.is_empty() { Ok(()) } else { write!(f, "{open}{}{close}", items.join(separator)) }
            }
            _ => self.children().iter().try_for_each(|child| child.fmt(f)),
        }
    }
}

impl From<String> for Sql {
    fn from(text: String) -> Sql {
        Sql::Text(text)
    }
}

impl From<&str> for Sql {
    fn from(text: &str) -> Sql {
        Sql::Text(text.to_owned())
    }
}

impl From<&Sql> for Sql {
    fn from(sql: &Sql) -> Sql {
        sql.clone()
    }
}

impl From<Option<Sql>> for Sql {
    fn from(sql: Option<Sql>) -> Sql {
        sql.unwrap_or(sql![])
    }
}
