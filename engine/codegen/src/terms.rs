//! Numbered expressions, in which a part that occurs twice is there once.

use planlab_plan::{Column, Expr, NodeId};

pub(crate) type TermId = usize;
/// The terms that columns stand for. Any other column is an input. Later entries hide earlier ones.
pub(crate) type Aliases = Vec<(Column, TermId)>;

#[derive(Clone, Default)]
pub(crate) struct Terms(pub Vec<Term>);

#[derive(Clone)]
pub(crate) struct Term {
    /// All of it, over inputs alone.
    pub expr: Expr,
    pub args: Vec<TermId>,
    /// The parts of `expr`, were they written out. Sharing can make them astronomically many.
    pub size: u32,
    /// The operator that had it first.
    pub node: NodeId,
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.0[id]
    }
}

impl Terms {
    pub fn add(&mut self, expr: &Expr, node: NodeId, aliases: &Aliases) -> TermId {
        let args = expr.args().iter().map(|arg| self.add(arg, node, aliases)).collect();
        self.intern(expr, args, node, aliases)
    }

    /// Gives the number that each of the other's terms has here.
    pub fn import(&mut self, other: &Terms, aliases: &Aliases) -> Vec<TermId> {
        let mut numbers = Vec::with_capacity(other.0.len());
        for term in &other.0 {
            let args = term.args.iter().map(|&arg| numbers[arg]).collect();
            numbers.push(self.intern(&term.expr, args, term.node, aliases));
        }
        numbers
    }

    /// The outermost operation of `like`, on these arguments.
    fn intern(&mut self, like: &Expr, args: Vec<TermId>, node: NodeId, aliases: &Aliases) -> TermId {
        if let Some((_, id)) = aliases.iter().rfind(|(column, _)| Some(column) == like.as_column()) {
            return *id;
        }
        let is_same =
            |own: &Term| own.args == args && own.expr.ty() == like.ty() && own.expr.kind() == like.kind();
        // Two calls of random() are two values.
        if let Some(id) = self.0.iter().position(is_same).filter(|_| !like.is_volatile()) {
            return id;
        }
        let parts = args.iter().map(|&arg| self[arg].expr.clone()).collect();
        let size = args.iter().fold(1_u32, |size, &arg| size.saturating_add(self[arg].size));
        self.0.push(Term { expr: Expr::new(like.kind().clone(), parts, like.ty()), args, size, node });
        self.0.len() - 1
    }
}
