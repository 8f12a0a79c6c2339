//! Filters for the scans of another fragment. Each receiver sends what its joins hold, and a sender drops only
//! the rows that none of them can use.

use std::cell::RefCell;
use std::rc::Rc;

use planlab_plan::key_layout::{Axis, Meshing};
use planlab_plan::{NodeId, Plan};
use planlab_storage::Bounds;

use super::{HeldKeys, JoinFilter, Route};
use crate::keys::Sieve;

/// Says which filter it is, and where it goes.
#[derive(PartialEq)]
struct Address {
    join: NodeId,
    key: usize,
    scan: NodeId,
    /// Among the columns of the scan.
    position: usize,
    between: Vec<NodeId>,
}

/// The filters that have been made. Each is some numbers of 8 bytes, and then its bitmap.
pub(crate) fn pack(routes: &[Rc<Route>], below: &Plan) -> Vec<u8> {
    let mut bytes = Vec::new();
    for route in routes {
        let scan = below.nodes().find(|node| node.id() == route.scan);
        let position = scan.and_then(|scan| scan.props().columns.iter().position(|own| *own == route.column));
        let (Some(keys), Some(position)) = (&*route.filter.keys.borrow(), position) else { continue };
        let mut numbers: Vec<i64> =
            vec![route.filter.join.0.into(), route.filter.key as i64, route.scan.0.into(), position as i64];
        numbers.push(route.between.len() as i64);
        numbers.extend(route.between.iter().map(|node| i64::from(node.0)));
        numbers.extend(keys.bounds.map_or([1, 0], |bounds| [bounds.min, bounds.max]));
        numbers.extend(match keys.sieve.meshing {
            Meshing::Exact(axis) => [0, axis.min, axis.span.into()],
            Meshing::Bloom { bits } => [1, 0, bits.into()],
        });
        numbers.push(keys.sieve.bits.len() as i64);
        bytes.extend(numbers.into_iter().flat_map(i64::to_le_bytes));
        bytes.extend_from_slice(bytemuck::cast_slice(&keys.sieve.bits));
    }
    bytes
}

/// The filters that every receiver has sent. None if the bytes are damaged.
pub(crate) fn unite(packed: &[&[u8]], below: &Plan) -> Option<Vec<Rc<Route>>> {
    let mut all: Vec<Vec<(Address, HeldKeys)>> =
        packed.iter().map(|bytes| unpack(bytes)).collect::<Option<_>>()?;
    let mut routes = Vec::new();
    for (address, keys) in all.pop().unwrap_or_default() {
        let others = all.iter().map(|filters| filters.iter().find(|(own, _)| *own == address));
        let Some(others) = others.collect::<Option<Vec<_>>>() else { continue };
        let keys = others.into_iter().fold(keys, |keys, (_, other)| keys.united_with(other));
        let Address { join, key, scan, position, between } = address;
        let column = below.nodes().find(|node| node.id() == scan)?.props().columns.get(position)?.clone();
        let filter =
            Rc::new(JoinFilter { join, key, most_scanned: 0, keys: RefCell::new(Some(Rc::new(keys))) });
        routes.push(Rc::new(Route { scan, column, filter, between, has_dropped_rows: false.into() }));
    }
    Some(routes)
}

impl HeldKeys {
    fn united_with(self, other: &HeldKeys) -> HeldKeys {
        let Some(bounds) = self.bounds.into_iter().chain(other.bounds).reduce(Bounds::union) else {
            return self;
        };
        HeldKeys { sieve: self.sieve.united_with(&other.sieve, bounds), bounds: Some(bounds) }
    }
}

fn unpack(mut bytes: &[u8]) -> Option<Vec<(Address, HeldKeys)>> {
    let mut filters = Vec::new();
    while !bytes.is_empty() {
        let mut number = || Some(i64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?));
        let node = |number: i64| NodeId(number as u32);
        let (join, key, scan, position) =
            (node(number()?), number()? as usize, node(number()?), number()? as usize);
        let between = (0..number()?).map(|_| number().map(node)).collect::<Option<_>>()?;
        let bounds = Some(Bounds { min: number()?, max: number()? }).filter(|own| own.min <= own.max);
        let meshing = match (number()?, number()?, number()? as u32) {
            (0, min, span) => Meshing::Exact(Axis { min, span }),
            (_, _, bits) => Meshing::Bloom { bits },
        };
        let length = 4 * number()? as usize;
        let bits =
            bytes.split_off(..length)?.as_chunks().0.iter().map(|word| u32::from_ne_bytes(*word)).collect();
        filters.push((
            Address { join, key, scan, position, between },
            HeldKeys { sieve: Sieve { meshing, bits }, bounds },
        ));
    }
    Some(filters)
}
