//! Grouping: by a table of all groups, or of one group at a time where equal keys arrive together.

use planlab_plan::{Accumulator, AggregateCall, Expr, Result, Value};
use planlab_protocol::Act;

use super::cursor::{Context, Operator};
use super::row::{Row, are_same};

pub(super) struct Groups {
    keys: Vec<Expr>,
    calls: Vec<AggregateCall>,
    held: Vec<Group>,
}

struct Group {
    key: Vec<Value>,
    /// Each call's state, and the arguments that it has had if it is DISTINCT.
    states: Vec<(Accumulator, Vec<Vec<Value>>)>,
}

impl Group {
    /// A sum may be out of range on the way and not at the end, so only the final values can fail.
    fn values(&self, is_final: bool) -> Result<Vec<Value>> {
        let mut values = self.key.clone();
        for (state, _) in &self.states {
            values.push(if is_final {
                state.result()?
            } else {
                state.result().unwrap_or(Value::text("…"))
            });
        }
        Ok(values)
    }
}

impl Groups {
    pub fn new(keys: Vec<Expr>, calls: Vec<AggregateCall>) -> Groups {
        Groups { keys, calls, held: Vec::new() }
    }

    fn begin(&mut self, key: Vec<Value>) {
        let states = self.calls.iter().map(|call| (call.accumulator(), Vec::new())).collect();
        self.held.push(Group { key, states });
    }

    fn place_of(&self, key: &[Value]) -> Option<usize> {
        self.held.iter().position(|group| are_same(&group.key, key))
    }

    fn add(&mut self, own: &Context, key: Vec<Value>, row: &Row) -> Result<()> {
        let known = self.place_of(&key);
        let place = known.unwrap_or(self.held.len());
        if known.is_none() {
            self.begin(key);
        }
        for (call, (state, seen)) in self.calls.iter().zip(&mut self.held[place].states) {
            if !row.passes(call.filter.as_slice())? {
                continue;
            }
            let args = row.eval_all(&call.args)?;
            if !seen.iter().any(|other| are_same(other, &args)) {
                state.add(&args)?;
                seen.extend(call.distinct.then_some(args));
            }
        }
        own.note(
            if known.is_some() { Act::Update } else { Act::Hold },
            &self.held[place].values(false)?,
            &[place],
        )
    }

    fn hand_up(&self, own: &Context, place: usize) -> Result<Option<Row>> {
        let Some(group) = self.held.get(place) else { return Ok(None) };
        own.hand_up(Act::HandUp, Row::new(&own.columns, group.values(true)?), &[place])
    }
}

pub(super) struct HashAggregate {
    pub groups: Groups,
    pub handed_up: usize,
}

impl Operator for HashAggregate {
    fn open(&mut self, own: &mut Context) -> Result<()> {
        let groups = &mut self.groups;
        // Without keys there is one group, even of no rows.
        if groups.keys.is_empty() {
            groups.begin(Vec::new());
            own.note(Act::Hold, &groups.held[0].values(false)?, &[0])?;
        }
        own.drain(&mut |own, row| groups.add(own, row.eval_all(&groups.keys)?, &row))
    }

    fn next(&mut self, own: &mut Context) -> Result<Option<Row>> {
        self.handed_up += 1;
        self.groups.hand_up(own, self.handed_up - 1)
    }
}

pub(super) struct StreamAggregate {
    pub groups: Groups,
    /// The row that ended the last group, with its key.
    pub ahead: Option<(Vec<Value>, Row)>,
    pub has_ended: bool,
}

impl Operator for StreamAggregate {
    fn next(&mut self, own: &mut Context) -> Result<Option<Row>> {
        let groups = &mut self.groups;
        if let Some(finished) = groups.held.pop() {
            own.note(Act::Release, &finished.values(false)?, &[])?;
        }
        if let Some((key, row)) = self.ahead.take() {
            groups.add(own, key, &row)?;
        }
        while !self.has_ended && self.ahead.is_none() {
            let Some(row) = own.inputs[0].next()? else {
                self.has_ended = true;
                break;
            };
            let key = row.eval_all(&groups.keys)?;
            if groups.held.is_empty() || groups.place_of(&key).is_some() {
                groups.add(own, key, &row)?;
            } else {
                self.ahead = Some((key, row));
            }
        }
        groups.hand_up(own, 0)
    }
}
