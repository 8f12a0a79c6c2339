//! The sending end of an exchange, which is the top of a minor fragment.

use std::cell::RefCell;
use std::rc::Rc;

use planlab_plan::{Column, Error, ErrorKind, Result, Routing, Type};
use planlab_protocol::Traffic;
use planlab_storage::{Piece, VectorBuilder};

use super::key_ranges::KeyRanges;
use super::post::{Link, Parcel, Word};
use super::routing::Partitioner;
use super::{MinorTask, Post, Wishes};
use crate::batch::Batch;
use crate::compile::{Compiler, Demand};
use crate::meter::{Account, Meter};
use crate::node::{Flow, Halt};

/// A message costs about as much as a few thousand rows, so rows for another worker are collected first.
const PARCEL_ROWS: usize = 16 * 1024;
const PARCEL_BYTES: usize = 256 << 10;

enum Choice {
    /// Every outbox gets every row.
    All,
    Hashed(Partitioner),
    /// With the outbox that gets the first part of the next batch.
    InTurn(usize),
}

/// For links that get the same rows, and are all on this worker or all on others.
struct Outbox {
    links: Vec<Link>,
    is_local: bool,
    pile: Vec<VectorBuilder>,
    rows: usize,
}

struct Sender {
    post: Rc<Post>,
    types: Vec<Type>,
    /// Under a limit, the next few rows may be all that the query waits for.
    is_urgent: bool,
    sent: Rc<RefCell<Vec<Traffic>>>,
}

pub(super) fn compile(
    compiler: &mut Compiler,
    wishes: Wishes,
    sent: Rc<RefCell<Vec<Traffic>>>,
    meter: Rc<Meter>,
) -> Result<MinorTask> {
    let (site, (major, minor)) = (compiler.site, compiler.place);
    let (own, post) = (&site.majors[major], site.post.clone());
    let (exchange, above) =
        own.exchange.as_ref().ok_or_else(|| Error::internal("the root fragment sends nothing"))?;
    let mut columns = exchange.op().reads();
    columns.extend(&own.shipped);
    compiler.books.routes = wishes.routes;
    let input = compiler.node(&own.top, Demand { columns: &columns, all_rows: wishes.all_rows })?;
    let shipped: Vec<usize> =
        own.shipped.iter().map(|column| input.position(column)).collect::<Result<_>>()?;

    let links: Vec<Link> = post.links_from(major, minor).collect();
    sent.replace(vec![Traffic::default(); links.len()]);
    let sender = Sender {
        post,
        types: own.shipped.iter().map(Column::ty).collect(),
        is_urgent: !wishes.all_rows,
        sent,
    };
    let mut choice = match exchange.as_exchange().map(|own| &own.routing).filter(|_| links.len() > 1) {
        Some(Routing::Hash(keys)) => {
            let ranges = KeyRanges::leading_into(site, *above);
            Choice::Hashed(Partitioner::new(compiler.programs(keys, &input.columns)?, ranges, links.len()))
        }
        Some(Routing::RoundRobin) => Choice::InTurn(minor),
        _ => Choice::All,
    };
    let mut outboxes = sender.outboxes(&links, matches!(choice, Choice::All));
    let exchange = exchange.clone();
    Ok(Box::pin(async move {
        let account = Account { meter: &meter, plan: &exchange };
        let mut pass_on = async |batch: Batch| {
            for (_, batch) in batch.chunks() {
                let shares = choice.shares(&batch, batch.project(&shipped), outboxes.len(), account)?;
                for (outbox, share) in outboxes.iter_mut().zip(shares) {
                    sender.put(outbox, share, account).await;
                }
                account.note_time();
            }
            Ok(())
        };
        let failure = match input.run(&meter, &mut pass_on).await {
            // A sender runs ahead of the limit, which may never ask for the row at fault.
            Err(Halt::Failed(error)) if sender.is_urgent && error.kind == ErrorKind::Runtime => Some(error),
            outcome => outcome.map(|_| None)?,
        };
        for outbox in &mut outboxes {
            sender.flush(outbox).await;
        }
        for link in links {
            failure.iter().for_each(|error| sender.post.say(link, Word::Failed(error.clone())));
            sender.post.say(link, Word::End);
        }
        Flow::Ok(None)
    }))
}

impl Choice {
    /// The part of `shipped`, which has the rows of `batch`, that each outbox gets.
    fn shares(
        &mut self,
        batch: &Batch,
        shipped: Batch,
        outboxes: usize,
        account: Account,
    ) -> Result<Vec<Batch>> {
        Ok(match self {
            Choice::All => vec![shipped; outboxes],
            Choice::Hashed(partitioner) => partitioner.split(batch, shipped, account)?,
            Choice::InTurn(first) => {
                let end = |part: usize| (batch.rows() * part).div_ceil(outboxes);
                let mut parts: Vec<Batch> =
                    (0..outboxes).map(|at| shipped.slice(end(at), end(at + 1) - end(at))).collect();
                parts.rotate_right(*first % outboxes);
                *first += batch.rows();
                parts
            }
        })
    }
}

impl Sender {
    fn outboxes(&self, links: &[Link], get_the_same: bool) -> Vec<Outbox> {
        let mut outboxes: Vec<Outbox> = Vec::new();
        for &link in links {
            let is_local = self.post.seat.runs(link.receiver);
            match outboxes.iter_mut().find(|outbox| get_the_same && outbox.is_local == is_local) {
                Some(outbox) => outbox.links.push(link),
                None => {
                    outboxes.push(Outbox { links: vec![link], is_local, pile: self.empty_pile(), rows: 0 })
                }
            }
        }
        outboxes
    }

    fn empty_pile(&self) -> Vec<VectorBuilder> {
        self.types.iter().copied().map(VectorBuilder::new).collect()
    }

    async fn put(&self, outbox: &mut Outbox, batch: Batch, account: Account<'_>) {
        if batch.rows() == 0 {
            return;
        }
        if outbox.is_local {
            for &link in &outbox.links {
                self.send(link, batch.rows(), Parcel::AsItIs(batch.clone())).await;
            }
            return;
        }
        outbox.pile.iter_mut().zip(batch.columns()).for_each(|(builder, vector)| builder.append(vector));
        outbox.rows += batch.rows();
        account.work(batch.rows() * batch.width());
        if self.is_urgent
            || outbox.rows >= PARCEL_ROWS
            || outbox.pile.iter().map(VectorBuilder::memory).sum::<usize>() >= PARCEL_BYTES
        {
            self.flush(outbox).await;
        }
    }

    async fn flush(&self, outbox: &mut Outbox) {
        let rows = std::mem::take(&mut outbox.rows);
        let Some((last, others)) = outbox.links.split_last().filter(|_| rows > 0) else { return };
        let pile = std::mem::replace(&mut outbox.pile, self.empty_pile());
        let packed = Piece::new(rows, pile.into_iter().map(VectorBuilder::finish).collect()).encode();
        for &link in others {
            self.send(link, rows, Parcel::Packed(packed.clone())).await;
        }
        self.send(*last, rows, Parcel::Packed(packed)).await;
    }

    async fn send(&self, link: Link, rows: usize, parcel: Parcel) {
        if !self.post.has_room(link).await {
            return;
        }
        let traffic = &mut self.sent.borrow_mut()[link.receiver];
        traffic.rows += rows as u64;
        traffic.bytes += if let Parcel::Packed(bytes) = &parcel { bytes.len() as u64 } else { 0 };
        self.post.say(link, Word::Rows(parcel));
    }
}
