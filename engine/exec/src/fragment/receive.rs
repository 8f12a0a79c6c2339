//! The receiving end of an exchange, which is a source in the fragment above it.

use std::rc::Rc;
use std::task::Poll;

use planlab_plan::{Column, Error, Exchange, Plan, Result, Routing, Type};
use planlab_storage::Piece;

use super::Post;
use super::merge::Merge;
use super::post::{Link, Parcel, Word};
use crate::batch::Batch;
use crate::compile::{Compiled, Compiler, Demand};
use crate::join_filter::{self, Route};
use crate::node::{Operator, Outlet, Task};

/// One receiver's links to all senders.
pub(crate) struct Inlet {
    post: Rc<Post>,
    major: usize,
    receiver: usize,
    pub(super) types: Vec<Type>,
}

/// What receivers tell a sender before it starts.
pub(crate) struct Wishes {
    /// False where a limit may stop it early.
    pub all_rows: bool,
    /// The filters of the joins above, for its scans.
    pub routes: Vec<Rc<Route>>,
}

struct Receiver {
    inlet: Rc<Inlet>,
    /// The top of the fragment below.
    below: Plan,
    wishes: Wishes,
    merge: Option<Merge>,
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    exchange: &Exchange<Plan>,
    demand: Demand,
) -> Result<Compiled> {
    let (site, below) = (compiler.site, exchange.input.clone());
    let major = site.majors.iter().position(|major| major.top.is(&below));
    let major = major.ok_or_else(|| Error::internal("an exchange has no fragment"))?;
    let columns = site.majors[major].shipped.clone();
    let types = columns.iter().map(Column::ty).collect();
    let inlet = Rc::new(Inlet { post: site.post.clone(), major, receiver: compiler.place.1, types });
    compiler.inlets.push(inlet.clone());
    let leads_below = |route: &&Rc<Route>| below.nodes().any(|node| node.id() == route.scan);
    let routes = compiler.books.routes.iter().filter(leads_below).cloned().collect();
    let merge = match &exchange.routing {
        Routing::Merge(order) => Some(Merge::new(compiler, order, &columns)?),
        _ => None,
    };
    Ok((
        Box::new(Receiver { inlet, below, wishes: Wishes { all_rows: demand.all_rows, routes }, merge }),
        columns,
    ))
}

impl Operator for Receiver {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let Inlet { post, major, receiver, .. } = &*self.inlet;
            let mut links: Vec<Link> = post.links_to(*major, *receiver).collect();
            let wishes = self.wishes.encode(&self.below);
            links.iter().for_each(|link| post.say(*link, Word::Open(wishes.clone())));
            drop(wishes);
            if let Some(merge) = &self.merge {
                return merge.run(&self.inlet, &links, &mut out).await;
            }
            while let Some(rows) = self.inlet.next(&links, &out).await? {
                out.emit_all(&rows).await?;
                // No sender is kept waiting by one that always has more.
                links.rotate_left(1);
            }
            Ok(())
        })
    }
}

impl Inlet {
    /// The next rows of whichever of these senders has some. None once all have ended.
    pub(super) async fn next(&self, links: &[Link], out: &Outlet<'_>) -> Result<Option<Batch>> {
        let look = || {
            let mut have_ended = true;
            for link in links {
                match self.post.take(*link) {
                    Poll::Ready(Some(parcel)) => return Some(Some(parcel)),
                    outcome => have_ended &= outcome.is_ready(),
                }
            }
            have_ended.then_some(None)
        };
        let rows = match self.post.until(look).await {
            None => return links.iter().find_map(|link| self.post.failure(*link)).map_or(Ok(None), Err),
            Some(Parcel::AsItIs(batch)) => batch,
            Some(Parcel::Packed(bytes)) => {
                let piece = Piece::decode(&bytes, &self.types)?;
                Batch::new(piece.vectors().iter().cloned(), piece.rows())
            }
        };
        out.counts().read.update(|before| before + rows.rows() as u64);
        Ok(Some(rows))
    }

    pub fn close(&self) {
        self.post.close(self.major, self.receiver);
    }
}

impl Wishes {
    fn encode(&self, below: &Plan) -> Vec<u8> {
        let mut bytes = join_filter::pack(&self.routes, below);
        bytes.push(self.all_rows.into());
        bytes
    }

    /// What satisfies all of the receivers.
    pub fn of_all(encoded: &[Vec<u8>], below: &Plan) -> Result<Wishes> {
        let parts: Vec<(&u8, &[u8])> = encoded.iter().filter_map(|own| own.split_last()).collect();
        let routes = join_filter::unite(&Vec::from_iter(parts.iter().map(|(_, filters)| *filters)), below);
        let routes = routes.ok_or_else(|| Error::internal("the filter of a join arrived damaged"))?;
        Ok(Wishes { all_rows: parts.iter().any(|(all_rows, _)| **all_rows == 1), routes })
    }
}
