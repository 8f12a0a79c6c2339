//! The vectors that generated code reads, in the layout that it was made for.

use std::sync::Arc;

use arrow_buffer::Buffer;
use bytemuck::cast_slice;
use planlab_codegen::{Layout, Operand, Slot, Width};
use planlab_plan::{Column, Error, Expr, Result, Value};
use planlab_protocol::ExecMode;
use planlab_runtime::Argument;
use planlab_storage::{Data, Pool, Vector};

use super::prober;
use crate::batch::Batch;
use crate::expr::{Program, Scope, eval_once};
use crate::meter::Account;
use crate::node::Node;
use crate::op::join::probe::Prober;

/// The interpreter computes something for all held rows without a pause, so they must not be too many.
const MOST_PREPARED_ROWS: usize = 1 << 18;
/// Bounds are rounded up to a power of two, and beyond this many bits to every fourth, so that few morsels outgrow them.
const FINE_BITS: u32 = 12;

pub(super) struct Feed {
    pub operand: Operand,
    pub layout: Layout,
    program: Program,
    buffers: Buffers,
}

#[derive(Default)]
struct Buffers {
    values: Buffer,
    codes: Buffer,
    validity: Buffer,
    pool: Option<Arc<Pool>>,
}

/// An operand's rows. With `entries`, they are the codes of a dictionary, and those are the values.
struct Rows {
    vector: Vector,
    entries: Option<Vector>,
}

/// Answers the generator from the first morsel, and collects the feeds that it asks for.
pub(crate) struct Feeding<'f, 'a> {
    pub(super) node: &'f Node,
    pub(super) joins: &'f [usize],
    pub(super) account: Account<'f>,
    pub(super) feeds: Vec<Feed>,
    /// What went wrong while an operand was computed.
    pub(super) failure: Option<Error>,
    columns: &'f [Column],
    morsel: &'f Batch,
    probers: &'f mut [Option<Prober<'a>>],
    earlier: &'f [(Operand, Layout)],
}

impl<'f, 'a> Feeding<'f, 'a> {
    pub fn new(
        node: &'f Node,
        columns: &'f [Column],
        morsel: &'f Batch,
        probers: &'f mut [Option<Prober<'a>>],
        joins: &'f [usize],
        earlier: &'f [(Operand, Layout)],
        account: Account<'f>,
    ) -> Self {
        Feeding { node, joins, account, feeds: Vec::new(), failure: None, columns, morsel, probers, earlier }
    }

    fn input(&self, input: usize) -> (&[Column], &Batch) {
        match input {
            0 => (self.columns, self.morsel),
            _ => {
                let prober = prober(self.probers, self.joins, input);
                (prober.columns(), &prober.held.rows)
            }
        }
    }

    fn feed(&mut self, operand: &Operand) -> Result<Option<Feed>> {
        let (columns, rows) = self.input(operand.input);
        let (program, rows) = (
            Program::compile(&operand.expr, Scope { columns, parameters: &self.node.parameters })?,
            rows.clone(),
        );
        let is_column = operand.expr.as_column().is_some() && operand.key.is_none();
        let of_dictionary = |position| {
            operand.expr.columns().len() == 1
                && planlab_codegen::Data::is_dictionary(self, operand.input, position)
        };
        let position = columns.iter().position(|column| operand.expr.columns().contains(column));
        // Work for each row of a morsel would also be spent on the rows that are dropped before it is needed.
        let is_wasteful = match operand.input {
            0 => self.account.meter.tactics.mode == ExecMode::Auto,
            _ => rows.rows() > MOST_PREPARED_ROWS,
        };
        if !is_column && is_wasteful && !position.is_some_and(of_dictionary) {
            return Ok(None);
        }
        let earlier = self.earlier.iter().find(|(own, _)| own == operand).map(|(_, layout)| *layout);
        let layout = Layout { width: Width::ByCode, is_nullable: false, bounds: (0, 0) };
        let mut feed = Feed {
            operand: operand.clone(),
            layout: earlier.unwrap_or(layout),
            program,
            buffers: Buffers::default(),
        };
        let Some(own) = feed.rows(&rows, self.probers, self.joins, self.account)? else { return Ok(None) };
        feed.layout = earlier.map_or(own.layout(), |earlier| union(earlier, own.layout()));
        feed.buffers = own.buffers(feed.layout);
        Ok(Some(feed))
    }
}

impl planlab_codegen::Data for Feeding<'_, '_> {
    fn layout(&mut self, operand: &Operand) -> Option<Layout> {
        let feed = self.feed(operand).map_err(|error| self.failure = Some(error)).ok()??;
        self.feeds.push(feed);
        self.feeds.last().map(|feed| feed.layout)
    }

    fn is_dictionary(&self, input: usize, position: usize) -> bool {
        let column = self.input(input).1.column(position);
        matches!(column.data(), Data::Text(_, pool) if 2 * pool.len() <= column.len())
    }

    fn constant(&self, expr: &Expr) -> Option<Value> {
        eval_once(expr, &self.node.parameters).ok()
    }
}

impl Feed {
    /// Says whether the morsel fits the layout, which is widened if not. None if no layout would do.
    pub fn refill(
        &mut self,
        morsel: &Batch,
        probers: &mut [Option<Prober>],
        joins: &[usize],
        account: Account,
    ) -> Result<Option<bool>> {
        let Some(rows) = self.rows(morsel, probers, joins, account)? else { return Ok(None) };
        let wider = union(self.layout, rows.layout());
        if std::mem::replace(&mut self.layout, wider) != wider {
            return Ok(Some(false));
        }
        self.buffers = rows.buffers(wider);
        Ok(Some(true))
    }

    /// None if a value takes more than 64 bits.
    fn rows(
        &self,
        batch: &Batch,
        probers: &mut [Option<Prober>],
        joins: &[usize],
        account: Account,
    ) -> Result<Option<Rows>> {
        if self.layout.width == Width::ByCode
            && self.operand.key.is_none()
            && let Some((vector, results)) = self.program.by_entry(batch, account)?
        {
            let entries = results.slice(0, results.len() - 1);
            let keeps_nulls =
                entries.nulls().is_none() && (vector.nulls().is_none() || results.is_null(entries.len()));
            if keeps_nulls && matches!(entries.data(), Data::Int32(..)) {
                return Ok(Some(Rows { vector, entries: Some(entries) }));
            }
        }
        let values = self.program.eval(batch, account)?;
        let vector = match (self.operand.key, values.data()) {
            (Some((input, key)), _) => {
                probers[joins[input - 1]].as_mut().and_then(|prober| prober.words_of(key, &values))
            }
            (None, Data::Int128(_)) => Some(values.tightened()).filter(|narrow| narrow.bounds().is_some()),
            _ => Some(values),
        };
        Ok(vector.map(|vector| Rows { vector, entries: None }))
    }
}

impl Rows {
    fn layout(&self) -> Layout {
        let (width, min, max) = match self.entries.as_ref().unwrap_or(&self.vector).data() {
            Data::Int32(_, bounds) if self.entries.is_some() => (Width::ByCode, bounds.min, bounds.max),
            Data::Int32(_, bounds) => (Width::Int32, bounds.min, bounds.max),
            Data::Int64(_, bounds) => (Width::Int64, bounds.min, bounds.max),
            Data::Text(_, pool) => (Width::Text, 0, pool.len() as i64 - 1),
            Data::Float(_) | Data::Int128(_) => (Width::Float, 0, 0),
        };
        let most_bits = if width == Width::Int64 { 63 } else { 31 };
        let rounded = |bound: i64| {
            let bits = (i64::BITS - bound.max(1).leading_zeros()).max(1);
            i64::MAX >> (63 - if bits <= FINE_BITS { bits } else { bits.next_multiple_of(4).min(most_bits) })
        };
        let bounds = (if min < 0 { !rounded(!min) } else { 0 }, rounded(max));
        Layout { width, is_nullable: self.vector.nulls().is_some(), bounds }
    }

    fn buffers(&self, layout: Layout) -> Buffers {
        let mut buffers = Buffers::default();
        for vector in [&self.vector].into_iter().chain(&self.entries) {
            match vector.data() {
                Data::Text(codes, pool) => {
                    (buffers.codes, buffers.pool) = (codes.inner().clone(), Some(pool.clone()))
                }
                Data::Float(values) => buffers.values = values.inner().clone(),
                Data::Int32(values, _) if layout.width != Width::Int64 => {
                    buffers.values = values.inner().clone()
                }
                _ => buffers.values = vector.to_i64().unwrap_or_default().into_inner(),
            }
        }
        if layout.is_nullable {
            let all_valid = || Buffer::from_vec(vec![u8::MAX; self.vector.len().div_ceil(8)]);
            buffers.validity = self.vector.nulls().map_or_else(all_valid, |nulls| nulls.inner().sliced());
        }
        buffers
    }
}

fn union(a: Layout, b: Layout) -> Layout {
    let width = match (a.width, b.width) {
        (Width::ByCode, other) | (other, Width::ByCode) => other,
        (Width::Int32, other) | (other, _) => other,
    };
    let bounds = (a.bounds.0.min(b.bounds.0), a.bounds.1.max(b.bounds.1));
    Layout { width, is_nullable: a.is_nullable || b.is_nullable, bounds }
}

/// For the slots that are filled in the same way for every routine.
pub(super) fn argument<'f>(slot: &'f Slot, feeds: &'f [Feed], rows: usize) -> Option<Argument<'f>> {
    let part = |operand: usize, bytes: fn(&Buffers) -> &[u8]| match &feeds[operand] {
        feed if feed.operand.input == 0 => Argument::Read(bytes(&feed.buffers)),
        feed => Argument::Resident(bytes(&feed.buffers)),
    };
    Some(match *slot {
        Slot::Constant(bits) => Argument::Word(bits),
        Slot::ConstantText(ref text) => Argument::Resident(text),
        Slot::Rows => Argument::Word(rows as u64),
        Slot::Values(operand) => part(operand, |buffers| &buffers.values),
        Slot::Codes(operand) => part(operand, |buffers| &buffers.codes),
        Slot::Validity(operand) => part(operand, |buffers| &buffers.validity),
        Slot::Offsets(operand) => {
            part(operand, |buffers| buffers.pool.as_ref().map_or(&[], |pool| cast_slice(pool.buffers().0)))
        }
        Slot::Text(operand) => {
            part(operand, |buffers| buffers.pool.as_ref().map_or(&[], |pool| pool.buffers().1))
        }
        _ => return None,
    })
}
