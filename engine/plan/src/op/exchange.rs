//! The operator at which a plan is cut into fragments.

use crate::{Distribution, Expr, OrderedExpr};

/// The most minor fragments of one major fragment, and so the most workers that a query can use.
pub const MOST_WORKERS: u32 = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Exchange<C> {
    pub input: C,
    pub routing: Routing,
    /// The width of the fragment below. The receivers are as many as the fragment above has.
    pub senders: u32,
    /// Set if the input is the first of two phases, which each sender works out for its own rows.
    pub first_phase: Option<FirstPhase>,
}

/// Which receiver gets a row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Routing {
    /// The only one, as the rows arrive.
    Union,
    /// The only one, which keeps the order that each sender has.
    Merge(Vec<OrderedExpr>),
    /// The one that a hash of these picks. NULL counts as a value.
    Hash(Vec<Expr>),
    /// Every one.
    Broadcast,
    /// Any one: each gets a like share.
    RoundRobin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FirstPhase {
    /// A group may come once from each sender.
    Aggregate,
    /// Each sender may give as many rows as the limit allows.
    Limit,
}

impl Routing {
    /// The one that gives rows this distribution, and for a single stream this order.
    pub fn enforcing(distribution: &Distribution, order: &[OrderedExpr]) -> Routing {
        match distribution {
            Distribution::Singleton if order.is_empty() => Routing::Union,
            Distribution::Singleton => Routing::Merge(order.to_vec()),
            Distribution::Random => Routing::RoundRobin,
            Distribution::Hash(keys) => Routing::Hash(keys.clone()),
            Distribution::Broadcast => Routing::Broadcast,
        }
    }

    /// As Drill calls the exchange.
    pub fn name(&self) -> &'static str {
        match self {
            Routing::Union => "UnionExchange",
            Routing::Merge(_) => "SingleMergeExchange",
            Routing::Hash(_) => "HashToRandomExchange",
            Routing::Broadcast => "BroadcastExchange",
            Routing::RoundRobin => "RoundRobinExchange",
        }
    }

    pub fn keys(&self) -> Vec<&Expr> {
        match self {
            Routing::Merge(order) => order.iter().map(|key| &key.expr).collect(),
            Routing::Hash(keys) => keys.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// None unless it hashes by one key alone.
    pub fn only_hashed_key(&self) -> Option<&Expr> {
        match self {
            Routing::Hash(keys) if keys.len() == 1 => keys.first(),
            _ => None,
        }
    }

    pub(super) fn keys_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Routing::Merge(order) => order.iter_mut().map(|key| &mut key.expr).collect(),
            Routing::Hash(keys) => keys.iter_mut().collect(),
            _ => Vec::new(),
        }
    }
}
