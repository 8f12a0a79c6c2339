//! Appends statements to a function, and leaves out those that can never matter.

use planlab_plan::NodeId;

use super::value::Range;
use super::{Function, Kind, Label, Place, Repeat, Statement, Ty, Val, Var};
use crate::Status;

/// A larger value gets a variable, so that using it twice does not double the code.
const LARGEST_UNNAMED: u32 = 12;

pub(crate) struct Builder {
    pub function: Function,
    /// The operator that the next statements are for.
    pub node: NodeId,
    /// A number for each block that is open, the innermost last.
    open: Vec<u32>,
    blocks: u32,
}

/// A variable that is set more than once. It starts as zero.
#[derive(Clone)]
pub(crate) struct Mutable {
    pub var: Var,
    pub value: Val,
}

/// Says where a variable was set.
#[derive(Clone, Copy)]
pub(crate) struct Scope(Option<u32>);

impl Builder {
    pub fn new(node: NodeId) -> Builder {
        Builder { function: Function::default(), node, open: Vec::new(), blocks: 0 }
    }

    pub fn push(&mut self, statement: Statement) {
        self.function.body.push((self.node, statement));
    }

    pub fn remark(&mut self, text: impl Into<String>) {
        self.push(Statement::Remark(text.into()));
    }

    pub fn declare(&mut self, name: &str, ty: Ty, range: Range) -> Mutable {
        self.function.vars.push((name.to_owned(), ty));
        let var = Var(self.function.vars.len() as u32 - 1);
        Mutable { var, value: Val::var(var, ty, range) }
    }

    /// A variable for the next slot of the frame.
    pub fn slot(&mut self, name: &str, ty: Ty, range: Range) -> Val {
        let Mutable { var, value } = self.declare(name, ty, range);
        self.function.slots.push((var, self.node));
        value
    }

    pub fn mutable(&mut self, name: &str, first: Val) -> Mutable {
        let mutable = self.declare(name, first.ty(), first.ty().range());
        self.set(&mutable, first);
        mutable
    }

    pub fn flag(&mut self, name: &str, first: Val) -> Mutable {
        let flag = self.declare(name, Ty::I32, (0, 1));
        self.set(&flag, first);
        flag
    }

    pub fn set(&mut self, mutable: &Mutable, value: Val) {
        debug_assert_eq!(mutable.value.ty(), value.ty());
        if mutable.value != value {
            self.push(Statement::Set(mutable.var, value));
        }
    }

    pub fn add_to(&mut self, mutable: &Mutable, amount: &Val) {
        self.set(mutable, mutable.value.plus(amount));
    }

    /// Computes the value here, once.
    pub fn name(&mut self, name: &str, value: Val) -> Val {
        self.name_within(name, value.range(), value)
    }

    /// The same, where more is known of the value than its operations show.
    pub fn name_within(&mut self, name: &str, range: Range, value: Val) -> Val {
        match value.kind() {
            Kind::Const(_) => value,
            Kind::Var(var) => Val::var(*var, value.ty(), range),
            _ => {
                let named = self.declare(name, value.ty(), range);
                self.push(Statement::Set(named.var, value));
                named.value
            }
        }
    }

    pub fn name_if_large(&mut self, name: &str, value: Val) -> Val {
        if value.size() > LARGEST_UNNAMED { self.name(name, value) } else { value }
    }

    pub fn store(&mut self, place: Place, value: Val) {
        self.push(Statement::Store(place, value));
    }

    pub fn skip_if(&mut self, test: Val, label: Label) {
        if !test.is(0) {
            self.push(Statement::Skip(test, label));
        }
    }

    pub fn leave_if(&mut self, test: Val, label: Label) {
        if !test.is(0) {
            self.push(Statement::Leave(test, label));
        }
    }

    pub fn stop_if(&mut self, test: Val, status: Status, why: &'static str) {
        if !test.is(0) {
            self.push(Statement::Stop(test, status, why));
        }
    }

    /// Opens a block unless the test always holds. Gives the depth to close it at.
    pub fn open_if(&mut self, test: Val) -> usize {
        let depth = self.depth();
        if !test.is(1) {
            self.open(Statement::If(test));
        }
        depth
    }

    /// For a test that is no constant.
    pub fn otherwise(&mut self) {
        self.open.pop();
        self.open(Statement::Else);
    }

    pub fn open_loop(&mut self, repeat: Repeat) -> Label {
        let label = Label(self.blocks);
        self.open(Statement::Loop(label, repeat));
        label
    }

    /// Opens a loop over the numbers from `start` up to `end`.
    pub fn open_count(&mut self, name: &str, start: Val, end: Val, step: i32) -> (Val, Label) {
        let Mutable { var, value } = self.mutable(name, start);
        (value, self.open_loop(Repeat::Count { var, end, step }))
    }

    fn open(&mut self, statement: Statement) {
        self.push(statement);
        self.open.push(self.blocks);
        self.blocks += 1;
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth {
            self.open.pop();
            match self.function.body.last() {
                Some((_, Statement::If(_))) => drop(self.function.body.pop()),
                _ => self.push(Statement::End),
            }
        }
    }

    pub fn scope(&self) -> Scope {
        Scope(self.open.last().copied())
    }

    /// Whether every way to here passes through what was done in that scope.
    pub fn sees(&self, scope: Scope) -> bool {
        scope.0.is_none_or(|block| self.open.contains(&block))
    }
}
