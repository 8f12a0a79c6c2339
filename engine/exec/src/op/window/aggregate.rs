//! Aggregates over frames. Each kind has a way to reuse the work for one frame in the next.

use planlab_plan::{AggregateFunction, Result, Type, Value, decimal};
use planlab_storage::VectorBuilder;

use super::frame::{FRAME_WORK, Frames, Pieces};
use super::layout::Layout;
use super::queue::Queues;
use super::runs;
use super::tree::Tree;
use crate::batch::Batch;
use crate::collect::{Collector, Held};
use crate::meter::{Account, Reservation};
use crate::op::aggregate::{Measure, Method, Tally};

/// The rows that count for a call: those that pass its filter and are not NULL. They are numbered anew.
pub(super) struct Members<'a> {
    pub measure: &'a Measure,
    pub values: Held<'a>,
    /// For each row of the window and for its end, how many members come before.
    before: Vec<u32>,
    _reservation: Reservation<'a>,
}

enum Slider<'a> {
    /// `count`, which is the length of the frame.
    Length,
    /// The sum of the members before each, and of all.
    Totals {
        totals: Vec<i128>,
        _reservation: Reservation<'a>,
    },
    Queues(Box<Queues<'a>>),
    Tree(Box<Tree<'a>>),
}

pub(super) async fn compute<'a>(
    measure: &'a Measure,
    frames: &Frames<'_>,
    account: Account<'a>,
) -> Result<Held<'a>> {
    let layout = frames.layout;
    if frames.are_whole_partitions() {
        return of_partitions(measure, layout, account).await;
    }
    let members = Members::read(measure, layout, account).await?;
    let mut slider = Slider::new(&members, account).await?;
    let mut results = Collector::new([measure.call.ty], account);
    let (mut latest, mut result) = (None, Value::Null);
    for rows in runs(layout.rows()) {
        let mut column = VectorBuilder::new(measure.call.ty);
        for row in rows.clone() {
            let pieces = members.within(frames.of(&layout.place(row)));
            if latest.as_ref() != Some(&pieces) {
                result = slider.result(&members, &pieces).await?;
                latest = Some(pieces);
            }
            column.push(&result);
            account.check_room(2 * column.memory() as u64)?;
            account.pause_after(FRAME_WORK + result.as_text().map_or(0, str::len)).await;
        }
        results.append(&Batch::new([column.finish()], rows.len()))?;
    }
    results.finish()
}

/// Groups by partition, and gives each row the result of its own.
async fn of_partitions<'a>(
    measure: &'a Measure,
    layout: &Layout<'_>,
    account: Account<'a>,
) -> Result<Held<'a>> {
    let mut tally = Tally::new(measure, account);
    for rows in runs(layout.rows()) {
        let ids = layout.partitions_of(rows.clone());
        tally.resize(ids.last().map_or(0, |&last| last as usize + 1))?;
        tally.add(&ids, &measure.read(&layout.batch(rows), account)?)?;
        account.pause_after(4 * ids.len()).await;
    }
    tally.finish().await?;
    let [mut totals, mut results] = [(); 2].map(|()| Collector::new([measure.call.ty], account));
    for partitions in runs(layout.partition_count()) {
        let sizes: Vec<i64> = partitions.clone().map(|at| layout.partition_size(at) as i64).collect();
        totals.append(&Batch::new([tally.results(&measure.call, partitions.start, &sizes)?], sizes.len()))?;
        account.pause_after(sizes.len()).await;
    }
    let totals = totals.finish()?;
    for rows in runs(layout.rows()) {
        results.append(&totals.rows.take(layout.partitions_of(rows.clone())))?;
        account.pause_after(4 * rows.len()).await;
    }
    results.finish()
}

impl<'a> Members<'a> {
    async fn read(measure: &'a Measure, layout: &Layout<'_>, account: Account<'a>) -> Result<Members<'a>> {
        let mut reservation = account.reservation();
        reservation.resize(4 * layout.rows() as u64)?;
        let mut values = Collector::new(measure.types(), account);
        let mut before = vec![0; layout.rows() + 1];
        for rows in runs(layout.rows()) {
            let reading = measure.read(&layout.batch(rows.clone()), account)?;
            values.append(&reading.values)?;
            let counts = &mut before[rows.start + 1..=rows.end];
            match reading.picks {
                Some(picks) => picks.iter().for_each(|&row| counts[row as usize] = 1),
                None => counts.fill(1),
            }
            rows.clone().for_each(|row| before[row + 1] += before[row]);
            account.pause_after(4 * rows.len()).await;
        }
        Ok(Members { measure, values: values.finish()?, before, _reservation: reservation })
    }

    pub fn len(&self) -> usize {
        self.values.rows.rows()
    }

    /// The members among some rows. An empty piece is always the same, so that equal frames are seen to be.
    fn within(&self, pieces: Pieces) -> Pieces {
        let members = pieces.map(|rows| self.before[rows.start] as usize..self.before[rows.end] as usize);
        members.map(|members| if members.is_empty() { 0..0 } else { members })
    }
}

impl<'a> Slider<'a> {
    async fn new(members: &Members<'a>, account: Account<'a>) -> Result<Slider<'a>> {
        let measure = members.measure;
        let counts_repeats = !measure.call.distinct;
        Ok(match measure.method {
            Method::Count if counts_repeats => Slider::Length,
            // No total of 64-bit values can overflow 128 bits.
            Method::ExactSum if counts_repeats && members.values.rows.column(0).bounds().is_some() => {
                let mut reservation = account.reservation();
                reservation.resize(16 * members.len() as u64)?;
                let (values, mut totals) = (members.values.rows.column(0), vec![0; members.len() + 1]);
                for run in runs(members.len()) {
                    account.pause_after(4 * run.len()).await;
                    run.for_each(|member| totals[member + 1] = totals[member] + values.integer(member));
                }
                Slider::Totals { totals, _reservation: reservation }
            }
            _ if counts_repeats && measure.order().is_empty() && !measure.call.keeps_values() => {
                Slider::Queues(Box::new(Queues::new(&measure.call, account)))
            }
            _ => Slider::Tree(Box::new(Tree::new(members, account).await?)),
        })
    }

    async fn result(&mut self, members: &Members<'_>, pieces: &Pieces) -> Result<Value> {
        let (call, count) = (&members.measure.call, pieces.iter().map(ExactSizeIterator::len).sum::<usize>());
        match self {
            Slider::Length => Ok(Value::Integer(count as i128)),
            Slider::Totals { .. } if count == 0 => Ok(Value::Null),
            Slider::Totals { totals, .. } => {
                let sum = pieces.iter().map(|piece| totals[piece.end] - totals[piece.start]).sum();
                if call.function == AggregateFunction::Sum {
                    return Value::exact(Some(sum), call.ty);
                }
                let scale = members.measure.types().next().map_or(0, Type::scale);
                Ok(Value::Double(decimal::to_f64(sum, scale) / count as f64))
            }
            Slider::Queues(queues) => queues.result(members, pieces).await,
            Slider::Tree(tree) => tree.result(members, pieces).await,
        }
    }
}
