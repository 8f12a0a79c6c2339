//! WITH queries. Each is computed when it is first read, once for each run of its With.

use std::cell::RefCell;
use std::rc::Rc;

use planlab_plan::{self as plan, Column, Error, Op, Plan, Result, WithId};

use crate::batch::Batch;
use crate::collect::Held;
use crate::compile::{Compiled, Compiler, Demand};
use crate::meter::Account;
use crate::node::{Node, Operator, Outlet, Task};

/// What references read.
pub(crate) struct Definition {
    id: WithId,
    pub(super) columns: Vec<Column>,
    /// None for the rounds of a recursion, which supplies the rows itself.
    query: Option<Node>,
    /// Whether its rows go straight to its one reader. One that may be endless can then be stopped.
    streams: bool,
    /// Its rows, and the memory that is reserved for them.
    computed: RefCell<Option<(Batch, u64)>>,
}

struct With {
    definition: Rc<Definition>,
    body: Node,
}

struct Reference {
    definition: Rc<Definition>,
    positions: Vec<usize>,
}

impl Definition {
    pub(super) fn supplied(id: WithId, columns: Vec<Column>) -> Definition {
        Definition { id, columns, query: None, streams: false, computed: RefCell::default() }
    }

    pub(super) fn hold(&self, held: Held) {
        self.computed.replace(Some((held.rows, held.reservation.detach())));
    }

    pub(super) fn release(&self, account: Account) {
        if let Some((_, bytes)) = self.computed.take() {
            account.reservation().adopt(bytes);
        }
    }

    fn rows(&self) -> Option<Batch> {
        self.computed.borrow().as_ref().map(|(rows, _)| rows.clone())
    }
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    with: &plan::With<Plan>,
    of_query: Demand,
    of_body: Demand,
) -> Result<Compiled> {
    let streams = may_be_endless(compiler, &with.definition) && is_read_once(with);
    let query =
        compiler.node(&with.definition, if streams { of_query.in_part() } else { of_query.in_full() })?;
    let unfilled = Definition::supplied(with.id, query.columns.clone());
    let definition = Rc::new(Definition { query: Some(query), streams, ..unfilled });
    compiler.withs.push(definition.clone());
    let body = compiler.node(&with.body, of_body)?;
    compiler.withs.pop();
    let columns = body.columns.clone();
    Ok((Box::new(With { definition, body }), columns))
}

fn may_be_endless(compiler: &Compiler, query: &Plan) -> bool {
    query.nodes().any(|node| match node.op() {
        Op::Recursive(_) | Op::Series(_) => true,
        Op::WithRef(reference) => compiler.withs.iter().any(|read| read.id == reference.id && read.streams),
        _ => false,
    })
}

/// Whether it has one reference, which is not in a part of the body that runs again and again.
fn is_read_once(with: &plan::With<Plan>) -> bool {
    let references = |plan: &Plan| {
        plan.nodes().filter(|node| matches!(node.op(), Op::WithRef(read) if read.id == with.id)).count()
    };
    references(&with.body) == 1
        && with.body.nodes().all(|node| match node.op() {
            Op::DependentJoin(dependent) => references(&dependent.join.right) == 0,
            Op::Recursive(recursive) => references(&recursive.step.input) == 0,
            _ => true,
        })
}

pub(crate) fn compile_reference(compiler: &Compiler, reference: &plan::WithRef) -> Result<Compiled> {
    let out_of_scope = || Error::internal(format!("{} is not in scope", reference.name));
    let definition = compiler.withs.iter().rev().find(|definition| definition.id == reference.id).cloned();
    let definition = definition.ok_or_else(out_of_scope)?;
    let position = |read: &plan::WithColumn| definition.columns.iter().position(|own| *own == read.source);
    let positions = reference.columns.iter().map(position).collect::<Option<_>>().ok_or_else(out_of_scope)?;
    let columns = reference.columns.iter().map(|read| read.column.clone()).collect();
    Ok((Box::new(Reference { definition, positions }), columns))
}

impl Operator for With {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let account = out.account;
            let outcome = self.body.run(account.meter, &mut async |batch| out.emit(batch).await).await;
            self.definition.release(account);
            outcome
        })
    }
}

impl Operator for Reference {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let (account, definition) = (out.account, &self.definition);
            match &definition.query {
                Some(query) if definition.streams => {
                    let mut pass_on = async |batch: Batch| out.emit(batch.project(&self.positions)).await;
                    return query.run(account.meter, &mut pass_on).await;
                }
                Some(query) if definition.rows().is_none() => definition.hold(query.collect(account).await?),
                _ => {}
            }
            let rows =
                definition.rows().ok_or_else(|| Error::internal("a recursion is read before it runs"))?;
            out.emit_all(&rows.project(&self.positions)).await
        })
    }
}
