//! Functions that look into lists, structs, maps and JSON, and the keys by which nested values sort.

use planlab_plan::{Expr, Function, Result, Type, Value, json};
use planlab_storage::{Data, Recoder, Vector, VectorBuilder};

use super::Kernel;
use super::text::map_entries;
use crate::batch::BATCH_ROWS;
use crate::meter::{Account, Reservation};

/// A batch with more new text than this is made row by row, which keeps to the memory limit.
const MOST_UNCOUNTED_BYTES: usize = 16 << 20;
/// The work of turning one byte of JSON into a key.
const KEY_WORK: usize = 8;

/// The text of a row, unless it is NULL.
pub(crate) fn json_text(vector: &Vector, row: usize) -> Option<&str> {
    (!vector.is_null(row)).then(|| as_text(vector.bytes(row)))
}

fn as_text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}

/// It reads the first argument in place. If the others are constant, rows that share a value share the work.
pub(super) fn kernel(function: Function, call: &Expr) -> Option<Kernel> {
    let (eval, call) = (function.of_json()?, call.clone());
    let constants: Option<Vec<Value>> = call.args()[1..].iter().map(Expr::constant_value).collect();
    Some(Box::new(move |args| {
        let mut results = VectorBuilder::new(call.ty());
        let mut push = |whole: Option<&str>, others: &[Value]| {
            let is_null = function.is_strict() && (whole.is_none() || others.iter().any(Value::is_null));
            results.push(&if is_null {
                Value::Null
            } else {
                eval(whole.unwrap_or_default(), others, &call).ok()?
            });
            (results.memory() <= MOST_UNCOUNTED_BYTES).then_some(())
        };
        if let Some(constants) = &constants {
            let picks = once_for_each_value(&args[0], &mut |whole| push(whole, constants))?;
            return Some(results.finish().take(&picks));
        }
        let mut others = Vec::new();
        for row in 0..args[0].len() {
            others.clear();
            others.extend(
                args.iter().zip(call.args()).skip(1).map(|(vector, arg)| vector.value(row, arg.ty())),
            );
            push(json_text(&args[0], row), &others)?;
        }
        Some(results.finish())
    }))
}

/// Shows `visit` NULL and then the values, until it declines. Gives the number of the visit for each row.
fn once_for_each_value(
    vector: &Vector,
    visit: &mut dyn FnMut(Option<&str>) -> Option<()>,
) -> Option<Vec<u32>> {
    let Data::Text(codes, pool) = vector.data() else { return None };
    let (mut picks, mut visits, mut going) = (Vec::with_capacity(codes.len()), 0, visit(None));
    Recoder::default().recode(codes, pool, &mut picks, &mut |entry| {
        going = going.and_then(|()| visit(Some(as_text(entry))));
        visits += 1;
        visits
    });
    if let Some(nulls) = vector.nulls() {
        picks.iter_mut().zip(nulls).for_each(|(pick, valid)| *pick *= u32::from(valid));
    }
    going.map(|()| picks)
}

/// Blobs that sort as the nested values do. Their memory is added to `reservation`.
pub(crate) async fn sort_keys(
    values: &Vector,
    ty: Type,
    reservation: &mut Reservation<'_>,
    account: Account<'_>,
) -> Result<Vector> {
    let (mut keys, mut key, mut held) = (VectorBuilder::new(Type::Blob), Vec::new(), account.reservation());
    for start in (0..values.len()).step_by(BATCH_ROWS) {
        let run = values.slice(start, BATCH_ROWS.min(values.len() - start));
        let run = map_entries(&run, |entry, pool| {
            key.clear();
            json::write_sort_key(&mut key, as_text(entry), ty);
            account.work(KEY_WORK * entry.len());
            pool.push(&key)
        });
        run.iter().for_each(|run| keys.append(run));
        held.resize_growing(keys.memory())?;
        account.pause_after(BATCH_ROWS).await;
    }
    reservation.adopt(held.detach());
    Ok(keys.finish())
}
