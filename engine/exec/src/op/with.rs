//! WITH queries. Each is computed when it is first read, once for each run of its With.

use std::cell::RefCell;
use std::rc::Rc;

use planlab_plan::{self as plan, Error, Plan, Result, WithId};

use crate::batch::Batch;
use crate::compile::{Compiled, Compiler, Demand};
use crate::node::{Flow, Node, Operator, Outlet, Task};

pub(crate) struct Definition {
    id: WithId,
    query: Node,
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

pub(crate) fn compile(
    compiler: &mut Compiler,
    with: &plan::With<Plan>,
    of_query: Demand,
    of_body: Demand,
) -> Result<Compiled> {
    let query = compiler.node(&with.definition, of_query.in_full())?;
    let definition = Rc::new(Definition { id: with.id, query, computed: RefCell::default() });
    compiler.withs.push(definition.clone());
    let body = compiler.node(&with.body, of_body)?;
    compiler.withs.pop();
    let columns = body.columns.clone();
    Ok((Box::new(With { definition, body }), columns))
}

pub(crate) fn compile_reference(compiler: &Compiler, reference: &plan::WithRef) -> Result<Compiled> {
    let definition = compiler.withs.iter().rev().find(|definition| definition.id == reference.id).cloned();
    let definition =
        definition.ok_or_else(|| Error::internal(format!("{} is not in scope", reference.name)))?;
    let positions = reference.columns.iter().map(|read| definition.query.position(&read.source));
    let positions = positions.collect::<Result<_>>()?;
    let columns = reference.columns.iter().map(|read| read.column.clone()).collect();
    Ok((Box::new(Reference { definition, positions }), columns))
}

impl Operator for With {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let account = out.account;
            let outcome = self.body.run(account.meter, &mut async |batch| out.emit(batch).await).await;
            if let Some((_, bytes)) = self.definition.computed.take() {
                account.reservation().adopt(bytes);
            }
            outcome
        })
    }
}

impl Operator for Reference {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let rows = self.rows(&out).await?;
            out.emit_all(&rows.project(&self.positions)).await
        })
    }
}

impl Reference {
    async fn rows(&self, out: &Outlet<'_>) -> Flow<Batch> {
        if let Some((rows, _)) = &*self.definition.computed.borrow() {
            return Ok(rows.clone());
        }
        let held = self.definition.query.collect(out.account).await?;
        self.definition.computed.replace(Some((held.rows.clone(), held.reservation.detach())));
        Ok(held.rows)
    }
}
