//! A hash exchange may use any function of the key, as long as all exchanges into one fragment use the same. Where a
//! table is stored in the order of the key, the best one follows its row groups: their rows then stay on their worker.

use planlab_plan::{Expr, Op, Scan, Value};
use planlab_storage::{Bounds, Table};

use super::{Major, Site};

/// The row groups must share out the table no worse than this, against an even share.
const MOST_PERCENT_OF_FAIR_SHARE: u64 = 125;

pub(super) struct KeyRanges {
    /// The least key of each row group. A key that two of them have counts for the later.
    starts: Vec<i64>,
    last_key: i64,
    receivers: usize,
}

impl KeyRanges {
    /// For the exchanges into this major fragment that have one key. Every worker comes to the same, since all have
    /// the tables whose scans are shared out.
    pub fn leading_into(site: &Site, major: usize) -> Option<KeyRanges> {
        let receiving = &site.majors[major];
        // The keys of two branches have nothing to do with each other.
        if receiving.operators.iter().any(|node| matches!(node.op(), Op::Union(_))) {
            return None;
        }
        let is_sender = |own: &&Major| own.exchange.as_ref().is_some_and(|to| to.1 == major);
        let senders = || site.majors.iter().filter(is_sender).filter(|own| hashed_key(own).is_some());
        // The ranges of a small table say nothing of where the keys of a large one crowd.
        let scans = senders().flat_map(|sender| &sender.operators).filter_map(|node| node.as_scan());
        let most_rows = scans.map(|scan| scan.table.rows).max()?;
        let mut alike = senders().filter(|own| own.width == receiving.width);
        alike.find_map(|sender| {
            let (scan, column) = scanned_key(sender)?;
            let table = site.table(scan.table.id).filter(|_| scan.table.rows == most_rows)?;
            KeyRanges::of(&table, column, receiving.width)
        })
    }

    fn of(table: &Table, column: usize, receivers: usize) -> Option<KeyRanges> {
        let held = |bound: Option<Value>| i64::try_from(bound?.held()).ok();
        let (mut starts, mut last_key, mut shares) = (Vec::new(), i64::MIN, vec![0; receivers]);
        for (number, group) in table.row_groups().iter().enumerate() {
            let range = table.summary(number, column).range?;
            let start = held(range.low)?;
            if start < last_key || starts.last().is_some_and(|before| *before >= start) {
                return None;
            }
            starts.push(start);
            last_key = held(range.high)?;
            shares[number % receivers] += group.rows();
        }
        let is_fair =
            |share: &u64| share * 100 <= table.rows() / receivers as u64 * MOST_PERCENT_OF_FAIR_SHARE;
        shares.iter().all(is_fair).then_some(KeyRanges { starts, last_key, receivers })
    }

    /// None for a key that the table cannot have.
    #[inline]
    pub fn receiver_of(&self, key: i64) -> Option<usize> {
        self.group_of(key).map(|group| group % self.receivers)
    }

    /// The one that gets all keys within these bounds, if that is plain to see.
    pub fn receiver_of_all(&self, Bounds { min, max }: Bounds) -> Option<usize> {
        self.receiver_of(min).filter(|_| self.group_of(min) == self.group_of(max))
    }

    #[inline]
    fn group_of(&self, key: i64) -> Option<usize> {
        self.starts.partition_point(|start| *start <= key).checked_sub(1).filter(|_| key <= self.last_key)
    }
}

fn hashed_key(sender: &Major) -> Option<&Expr> {
    sender.exchange.as_ref()?.0.as_exchange()?.routing.only_hashed_key()
}

/// The scan of the sender from which its key comes, and the key's position in that table.
fn scanned_key(sender: &Major) -> Option<(&Scan, usize)> {
    let column = hashed_key(sender)?.integer_column()?;
    let mut scans = sender.operators.iter().filter_map(|node| node.as_scan());
    scans.find_map(|scan| Some((scan, scan.columns.iter().find(|read| read.column == *column)?.index)))
}
