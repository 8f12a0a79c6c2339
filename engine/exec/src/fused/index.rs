//! Building the table of a hash join with generated code, once all of its rows are held and its size is known.

use bytemuck::cast_slice_mut;
use planlab_codegen::{MOST_ROWS, Pipeline, Sink, Slot, Status};
use planlab_plan::{Ids, Result, Risk, Type};
use planlab_runtime::Argument;

use super::linked::Linked;
use super::{Feeding, feeds};
use crate::batch::Batch;
use crate::expr::{Program, eval_all};
use crate::keys::MeteredKeys;
use crate::meter::Account;
use crate::node::Node;

/// Keys that are no columns of integers are turned into words all at once, without a pause.
const MOST_ENCODED_ROWS: usize = 1 << 17;
const WORK_PER_ROW: usize = 8;

/// Inserts the keys of the `held` rows of `node` into an empty table, and gives each row's number for its key. None if
/// that is left to the interpreter, which then needs a new table.
pub(crate) async fn index(
    node: &Node,
    held: &Batch,
    keys: &[Program],
    null_safe: &[bool],
    table: &mut MeteredKeys<'_>,
    account: Account<'_>,
) -> Result<Option<Vec<u32>>> {
    let is_ready = |key: &Program| key.expr().unwidened().as_column().is_some() && !key.ty().is_pooled();
    let is_safe = |key: &Program| {
        key.expr().risk() == Risk::Never && (held.rows() <= MOST_ENCODED_ROWS || is_ready(key))
    };
    let is_first_run = node.ports[0].counts.runs.get() <= 1;
    if account.meter.tactics.objection(held.rows() as u64).is_some()
        || keys.is_empty()
        || !is_first_run
        || !keys.iter().all(is_safe)
    {
        return Ok(None);
    }
    let Some(words) = table.reserve(&eval_all(keys, held, account)?, held.rows()) else { return Ok(None) };
    let (words, mut ids) = (Batch::new(words, held.rows()), Ids::default());
    let columns: Vec<_> =
        keys.iter().map(|key| ids.column("", key.expr().to_string(), Type::BigInt)).collect();
    let join = account.plan.id();
    let sink = Sink::Index { node: join, placing: table.table.placing(), null_safe };
    let pipeline = Pipeline { node: join, columns: &columns, stages: Vec::new(), sink };
    let mut feeding = Feeding::new(node, &columns, &words, &mut [], &[], &[], account);
    let title = format!("build {}", account.plan.describe().title());
    let Ok(Linked { routine, mut caller }) = Linked::new(&pipeline, &mut feeding, vec![join], title)? else {
        return Ok(None);
    };
    let (mut numbers, mut count) = (vec![0_u32; held.rows()], [0_u32]);
    for (start, numbers) in (0..).step_by(MOST_ROWS).zip(numbers.chunks_mut(MOST_ROWS)) {
        let (morsel, before) = (words.slice(start, numbers.len()), count[0]);
        for feed in &mut feeding.feeds {
            feed.refill(&morsel, &mut [], &[], account)?;
        }
        let mut written = [
            (Slot::OwnPlaces, cast_slice_mut(&mut table.table.places)),
            (Slot::OwnWords, cast_slice_mut(&mut table.table.words)),
            (Slot::KeyNumbers, cast_slice_mut(numbers)),
            (Slot::Counts, cast_slice_mut(&mut count)),
        ];
        let argument = |slot| match written.iter_mut().find(|(own, _)| own == slot) {
            Some((_, buffer)) => Argument::Write(std::mem::take(buffer)),
            None => {
                feeds::argument(slot, &feeding.feeds, morsel.rows()).unwrap_or(Argument::Word(before.into()))
            }
        };
        if caller.call(&mut Vec::from_iter(routine.slots.iter().map(argument)), account.meter)?
            != Status::Done
        {
            return Ok(None);
        }
        account.pause_after(WORK_PER_ROW * morsel.rows()).await;
    }
    table.table.filled_with(count[0] as usize);
    node.journal.compiled_rows.update(|before| before.max(held.rows() as u64));
    node.ports[node.ports.len() - 1].counts.is_compiled.update(|before| before || node.only_passes_rows_on());
    Ok(Some(numbers))
}
