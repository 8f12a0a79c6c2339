//! The source of a query's identities: of columns, operators and conditions.

use crate::{Column, ColumnId, Conjunct, Expr, Method, Op, Plan, Span, Type, UniqueNames};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConjunctId(pub u32);

/// Ties a WITH query to its references.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WithId(pub u32);

/// What made an operator or a condition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Query,
    Rule(&'static str),
}

/// The binder starts one for each query, and the optimizer carries on with it.
#[derive(Clone, Debug, Default)]
pub struct Ids {
    next_column: u32,
    next_other: u32,
    labels: UniqueNames,
    aliases: UniqueNames,
    origin: Origin,
}

impl Ids {
    pub fn new() -> Ids {
        Ids::default()
    }

    /// Says what is making the operators and conditions from now on.
    pub fn set_origin(&mut self, origin: Origin) {
        self.origin = origin;
    }

    /// A new column. A label that is taken gets `_2`, `_3` and so on.
    pub fn column(&mut self, name: impl Into<String>, label: impl Into<String>, ty: Type) -> Column {
        let label = self.labels.take(&label.into());
        self.tentative_column(name.into(), label, ty)
    }

    /// A new column that leaves its label free, since the plan that it is for may come to nothing.
    pub fn tentative_column(&mut self, name: String, label: String, ty: Type) -> Column {
        let id = ColumnId(self.next_column);
        self.next_column += 1;
        Column::new(id, name, label, ty)
    }

    /// A name for one use of a table, made unique as a label is.
    pub fn alias(&mut self, wanted: impl Into<String>) -> String {
        self.aliases.take(&wanted.into())
    }

    pub fn node(&mut self, op: impl Into<Op<Plan>>, span: Option<Span>) -> Plan {
        Plan::new(NodeId(self.next()), self.origin, span, op.into(), Method::Unchosen)
    }

    pub fn conjunct(&mut self, expr: Expr) -> Conjunct {
        Conjunct { id: ConjunctId(self.next()), origin: self.origin, span: expr.span(), expr }
    }

    pub fn with_id(&mut self) -> WithId {
        WithId(self.next())
    }

    /// Makes sure that no later operator gets this id.
    pub(crate) fn pass(&mut self, taken: NodeId) {
        self.next_other = self.next_other.max(taken.0);
    }

    fn next(&mut self) -> u32 {
        self.next_other += 1;
        self.next_other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_never_clash() {
        let mut ids = Ids::new();
        let labels = ["n", "n_2", "N", "n_3"].map(|label| ids.column("n", label, Type::Integer).to_string());
        assert_eq!(labels, ["n", "n_2", "N_3", "n_3_2"]);
    }
}
