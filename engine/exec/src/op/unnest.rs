//! UNNEST. Items are read a batch at a time, straight from the text of their lists.

use planlab_plan::{self as plan, Plan, Result, Type, Value, json};
use planlab_storage::{Vector, VectorBuilder};

use crate::batch::{BATCH_ROWS, Batch};
use crate::compile::{Compiled, Compiler, Demand};
use crate::expr::{Program, eval_all, json_text};
use crate::node::{Flow, Node, Operator, Outlet, Task};

/// The work of reading one item, beside that of its bytes.
const ITEM_WORK: usize = 30;
/// A batch ends early once its items have this many bytes.
const BATCH_BYTES: usize = 1 << 20;

struct Unnest {
    input: Node,
    lists: Vec<Program>,
    /// Of the new columns: the items of each list, and then perhaps their position.
    types: Vec<Type>,
    pads: bool,
}

/// The rows of the next batch.
struct Pending {
    /// For each, the input row that it repeats.
    rows: Vec<u32>,
    columns: Vec<VectorBuilder>,
    bytes: usize,
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    unnest: &plan::Unnest<Plan>,
    demand: Demand,
) -> Result<Compiled> {
    let input = compiler.node(&unnest.input, demand)?;
    let lists = compiler.programs(unnest.lists.iter().map(|list| &list.expr), &input.columns)?;
    let columns = input.columns.iter().chain(unnest.columns()).cloned().collect();
    let types = unnest.columns().map(|column| column.ty()).collect();
    Ok((Box::new(Unnest { input, lists, types, pads: unnest.pads }), columns))
}

impl Operator for Unnest {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let meter = out.account.meter;
            self.input.run(meter, &mut async |batch| self.expand(&batch, &mut out).await).await
        })
    }
}

impl Unnest {
    async fn expand(&self, batch: &Batch, out: &mut Outlet<'_>) -> Flow {
        let lists = eval_all(&self.lists, batch, out.account)?;
        let (mut pending, mut cursors) = (self.pending(), Vec::new());
        for row in 0..batch.rows() {
            let items = |list| json::items(json_text(list, row).unwrap_or_default()).peekable();
            cursors.clear();
            cursors.extend(lists.iter().map(items));
            for position in 1.. {
                let has_item = cursors.iter_mut().any(|cursor| cursor.peek().is_some());
                if !has_item && (position > 1 || !self.pads) {
                    break;
                }
                for ((cursor, column), ty) in cursors.iter_mut().zip(&mut pending.columns).zip(&self.types) {
                    let text = cursor.next().unwrap_or("null");
                    pending.bytes += text.len();
                    column.push_json(text, *ty).map_err(|error| out.account.locate(error))?;
                }
                if let Some(positions) = pending.columns.get_mut(lists.len()) {
                    positions.push(&if has_item { Value::Integer(position) } else { Value::Null });
                }
                pending.rows.push(row as u32);
                if pending.rows.len() == BATCH_ROWS || pending.bytes > BATCH_BYTES {
                    std::mem::replace(&mut pending, self.pending()).emit(batch, out).await?;
                }
            }
        }
        pending.emit(batch, out).await
    }

    fn pending(&self) -> Pending {
        Pending {
            rows: Vec::new(),
            columns: self.types.iter().map(|ty| VectorBuilder::new(*ty)).collect(),
            bytes: 0,
        }
    }
}

impl Pending {
    async fn emit(self, input: &Batch, out: &mut Outlet<'_>) -> Flow {
        out.account.work(ITEM_WORK * self.rows.len() * self.columns.len() + self.bytes);
        let mut held = out.account.reservation();
        held.resize(self.bytes as u64)?;
        let columns: Vec<Vector> = self.columns.into_iter().map(VectorBuilder::finish).collect();
        out.emit(columns.into_iter().fold(input.take(self.rows), Batch::with)).await
    }
}
