//! A join of any kind. It holds its first input, and pairs each row of the second with those that have its key, or
//! with all if it has no keys.

use planlab_plan::{self as plan, Error, Expr, JoinKey, JoinKind, Method, Plan, Result, Side, Value};
use planlab_protocol::{Act, Alone};

use super::cursor::{Context, Operator};
use super::row::Row;

pub(super) struct Join {
    kind: JoinKind,
    held_side: Side,
    keys: Vec<JoinKey>,
    /// Of the keys, those from here on are of an IN subquery's comparison, where a NULL may match anything.
    first_test_key: usize,
    pub conditions: Vec<Expr>,
    held: Vec<Entry>,
    /// The streaming row, and the places of the partners that it has still to meet.
    current: Option<(Entry, std::vec::IntoIter<usize>)>,
    /// Once the streaming side has ended: how many held rows have been looked at again.
    settled: Option<usize>,
}

struct Entry {
    key: Vec<Value>,
    row: Row,
    /// None if the best that it has met is a comparison that was NULL.
    has_match: Option<bool>,
}

pub(super) fn alone(kind: &JoinKind, side: Side) -> Alone {
    match (kind, side) {
        (JoinKind::Semi, Side::Left) => Alone::IfMatched,
        (JoinKind::Anti, Side::Left) => Alone::IfUnmatched,
        (JoinKind::Mark { .. }, Side::Left) => Alone::Marked,
        _ if kind.keeps_unmatched(side) => Alone::Padded,
        _ => Alone::Never,
    }
}

impl Join {
    pub fn new(join: &plan::Join<Plan>, method: &Method) -> Join {
        let keys = if *method == Method::NestedLoop { Vec::new() } else { join.hash_keys() };
        let first_test_key = join.condition_keys().count().min(keys.len());
        Join {
            kind: join.kind.clone(),
            held_side: join.build,
            conditions: join.residual(&keys[..first_test_key]).cloned().collect(),
            keys,
            first_test_key,
            held: Vec::new(),
            current: None,
            settled: None,
        }
    }

    pub fn keys_of(&self, side: Side) -> Vec<Expr> {
        self.keys.iter().map(|key| key.side(side).clone()).collect()
    }

    fn entry(&self, side: Side, row: Row) -> Result<Entry> {
        Ok(Entry { key: row.eval_all(&self.keys_of(side))?, row, has_match: Some(false) })
    }

    fn partners(&self, key: &[Value]) -> Vec<usize> {
        let agree = |held: &Entry| {
            held.key.iter().zip(key).enumerate().all(|(index, (a, b))| match a.is_null() || b.is_null() {
                true if !self.keys[index].null_safe => index >= self.first_test_key,
                _ => a.compare(b).is_eq(),
            })
        };
        (0..self.held.len()).filter(|&place| agree(&self.held[place])).collect()
    }

    /// The next pair of the streaming row that is handed up.
    fn next_pair(&mut self, own: &Context) -> Result<Option<Row>> {
        let Some((streaming, partners)) = &mut self.current else { return Ok(None) };
        let holds_left = self.held_side == Side::Left;
        for place in partners {
            let held = &mut self.held[place];
            let pair = streaming.row.beside(&held.row);
            let outcome = match (pair.passes(&self.conditions)?, self.kind.test()) {
                (true, Some(test)) => pair.eval(test)?.as_bool(),
                (passes, _) => Some(passes),
            };
            let left_had_match = if holds_left { held.has_match } else { streaming.has_match } == Some(true);
            for entry in [held, &mut *streaming] {
                if entry.has_match != Some(true) && outcome != Some(false) {
                    entry.has_match = outcome;
                }
            }
            if outcome != Some(true) {
                own.note(Act::Reject, &[], &[place])?;
            } else if left_had_match && self.kind == JoinKind::Single {
                return Err(Error::runtime("a subquery that is used as a value returned more than one row"));
            } else if self.kind.outputs_right() {
                return own.hand_up(Act::HandUp, pair, &[place]);
            } else {
                own.note(Act::Match, &[], &[place])?;
                if !holds_left {
                    break;
                }
            }
        }
        Ok(None)
    }

    /// What is handed up for a row that has met all of its partners.
    fn by_itself(&self, side: Side, entry: &Entry) -> Option<Row> {
        let mut row = entry.row.clone();
        if let JoinKind::Mark { column, .. } = &self.kind {
            row.0.push((column.clone(), entry.has_match.into()));
        }
        let is_due = match alone(&self.kind, side) {
            Alone::Never => false,
            Alone::IfMatched => entry.has_match == Some(true),
            Alone::Padded | Alone::IfUnmatched => entry.has_match != Some(true),
            Alone::Marked => true,
        };
        is_due.then_some(row)
    }
}

impl Operator for Join {
    fn open(&mut self, own: &mut Context) -> Result<()> {
        own.drain(&mut |own, row| {
            let entry = self.entry(self.held_side, row)?;
            let values = [entry.key.clone(), entry.row.values(own.inputs[0].columns())].concat();
            self.held.push(entry);
            own.note(Act::Hold, &values, &[self.held.len() - 1])
        })?;
        own.inputs[1].open()
    }

    fn next(&mut self, own: &mut Context) -> Result<Option<Row>> {
        let streaming_side = self.held_side.other();
        while self.settled.is_none() {
            if let Some(pair) = self.next_pair(own)? {
                return Ok(Some(pair));
            }
            if let Some(row) =
                self.current.take().and_then(|(entry, _)| self.by_itself(streaming_side, &entry))
            {
                return own.hand_up(Act::HandUpAlone, row, &[]);
            }
            let Some(row) = own.inputs[1].next()? else { break };
            let entry = self.entry(streaming_side, row)?;
            let partners = self.partners(&entry.key);
            if !self.keys.is_empty() {
                own.note(Act::LookUp, &entry.key, &partners)?;
            }
            self.current = Some((entry, partners.into_iter()));
        }
        for place in self.settled.unwrap_or(0)..self.held.len() {
            self.settled = Some(place + 1);
            if let Some(row) = self.by_itself(self.held_side, &self.held[place]) {
                return own.hand_up(Act::HandUpHeld, row, &[place]);
            }
        }
        Ok(None)
    }
}
