//! The loops over a morsel. Conditions that cannot fail come first, and clear bits in a mask of 64 rows without any
//! branch: with SIMD where they compare 32-bit columns. The rest of the pipeline runs for the bits that are left.

use planlab_plan::key_layout::Meshing;
use planlab_plan::{Comparison, Expr, ExprKind, NodeId};

use super::compare::operation;
use super::{Lowered, Lowering};
use crate::ir::{
    BLOCK_ROWS, Binary, Cell, Label, Lane, LaneTest, Mutable, Repeat, Statement, Ty, Unary, Val, Var,
};
use crate::terms::TermId;
use crate::{Count, MOST_ROWS, Sieve, Slot, Width};

pub(super) struct Walk {
    pub source: NodeId,
    pub rows: Val,
    block: Option<Block>,
    /// The loop whose next round begins when a row is dropped. None while rows are still sifted.
    pub row_loop: Option<Label>,
}

#[derive(Clone)]
struct Block {
    first: Var,
    rows: Val,
    mask: Mutable,
    /// Whether no test has cleared any bit yet.
    is_whole: bool,
}

impl Walk {
    pub fn new(source: NodeId, rows: Val) -> Walk {
        Walk { source, rows, block: None, row_loop: None }
    }

    pub fn is_sifting(&self) -> bool {
        self.row_loop.is_none()
    }

    pub fn innermost(&self) -> Label {
        self.row_loop.expect("the loop over the rows is open")
    }

    /// How many rows the next statement stands for.
    pub fn rows_here(&self) -> Val {
        match &self.block {
            Some(block) if self.is_sifting() => block.mask.value.unary(Unary::CountBits).narrow(),
            _ => Val::int(1),
        }
    }
}

impl Block {
    fn first(&self) -> Val {
        Val::var(self.first, Ty::I32, (0, MOST_ROWS as i128))
    }
}

impl Lowering<'_> {
    /// Opens the loop over single rows, unless it is open.
    pub(super) fn enter_rows(&mut self) {
        if !self.walk.is_sifting() {
            return;
        }
        let node = std::mem::replace(&mut self.code.node, self.walk.source);
        self.walk.row_loop = Some(match self.walk.block.clone() {
            Some(block) => self.open_bits(&block, block.mask.var).1,
            None => {
                let (row, label) = self.code.open_count("row", Val::int(0), self.walk.rows.clone(), 1);
                self.inputs[0].row = row;
                label
            }
        });
        self.code.node = node;
    }

    pub(super) fn sift(&mut self, tests: &[TermId]) -> Lowered {
        let (mut lanes, mut validities, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for &test in tests {
            let mut own = Vec::new();
            match self.lane_test(test, &mut own) {
                Some(test) => {
                    lanes.push(test);
                    validities.append(&mut own);
                }
                None => others.push(test),
            }
        }
        if !lanes.is_empty() {
            let block = self.block();
            let passes = self.code.declare("passes", Ty::I64, Ty::I64.range());
            let test = LaneTest::Join(Binary::And, lanes);
            self.code.push(Statement::Lanes { mask: passes.var, first: block.first, test });
            let word = block.first().with(Binary::ShiftRightUnsigned, BLOCK_ROWS.ilog2().into());
            validities.dedup();
            let valid = validities.iter().map(|validity| validity.at(Cell::I64, &word).load());
            self.narrow_mask(block.mask.value.and(&valid.fold(passes.value, |mask, valid| mask.and(&valid))));
        }
        others.into_iter().try_for_each(|test| self.sift_by(&mut |lowering| lowering.truth(test)))
    }

    pub(super) fn sieve(&mut self, sieve: &Sieve) -> Lowered {
        let (number, term) = (self.sieves, self.term(&Expr::column(sieve.column))?);
        self.sieves += 1;
        self.code.node = sieve.join;
        let is_on = self.slot(Slot::SieveIsOn(number), "sieve_is_on");
        let mut may_match = |lowering: &mut Lowering| {
            let key = lowering.scalar(term)?;
            let bit = match sieve.meshing {
                Meshing::Exact(axis) => lowering.step(&key.value, &Val::truth(false), axis),
                Meshing::Bloom { bits } => {
                    let last = lowering.passed_in("last_bit", Ty::I32, (bits - 1).into());
                    lowering.hash(std::slice::from_ref(&key.value)).and(&last)
                }
            };
            let bit = lowering.code.name("place", bit);
            Ok(lowering.slot(Slot::SieveBits(number), "sieve").bit(&bit).and(&key.null.not()))
        };
        if self.walk.is_sifting() {
            self.block();
        }
        self.code.remark(format!("the keys that the join holds, as a filter on {}", sieve.column));
        let depth = self.code.open_if(is_on);
        if self.walk.is_sifting() {
            self.sift_by(&mut may_match)?;
        } else {
            let holds = may_match(self)?;
            self.drop_row_if(holds.not());
        }
        self.code.close_to(depth);
        self.count(Count::Sifted(number));
        Ok(())
    }

    fn block(&mut self) -> Block {
        if let Some(block) = &self.walk.block {
            return block.clone();
        }
        let node = std::mem::replace(&mut self.code.node, self.walk.source);
        let first = self.code.mutable("first", Val::int(0));
        self.code.open_loop(Repeat::Count { var: first.var, end: self.walk.rows.clone(), step: BLOCK_ROWS });
        let left = self.walk.rows.minus(&first.value);
        let rows = left.with(Binary::Less, BLOCK_ROWS.into()).select(&left, &Val::int(BLOCK_ROWS));
        let rows = self.code.name("block_rows", rows);
        let absent = Val::int(BLOCK_ROWS).minus(&rows).wide();
        let mask = self.code.mutable("mask", Val::long(-1).binary(Binary::ShiftRightUnsigned, &absent));
        self.code.node = node;
        self.walk.block.insert(Block { first: first.var, rows, mask, is_whole: true }).clone()
    }

    fn narrow_mask(&mut self, narrower: Val) {
        let block = self.walk.block.as_mut().expect("the loop over the blocks is open");
        block.is_whole = false;
        self.code.set(&block.mask, narrower);
        self.counter = None;
    }

    fn open_bits(&mut self, block: &Block, mask: Var) -> (Val, Label) {
        let bit = self.code.declare("bit", Ty::I32, (0, (BLOCK_ROWS - 1).into()));
        let label = self.code.open_loop(Repeat::Bits { var: bit.var, mask });
        self.inputs[0].row = self.code.name("row", block.first().plus(&bit.value));
        (bit.value, label)
    }

    fn sift_by(&mut self, test: &mut dyn FnMut(&mut Lowering) -> Lowered<Val>) -> Lowered {
        let block = self.block();
        let (depth, kept) = (self.code.depth(), self.code.mutable("kept", Val::long(0)));
        let bit = if block.is_whole {
            let (bit, _) = self.code.open_count("bit", Val::int(0), block.rows.clone(), 1);
            self.inputs[0].row = self.code.name("row", block.first().plus(&bit));
            bit
        } else {
            self.open_bits(&block, block.mask.var).0
        };
        let holds = test(self)?;
        self.code.set(&kept, kept.value.or(&holds.wide().binary(Binary::ShiftLeft, &bit.wide())));
        self.code.close_to(depth);
        self.narrow_mask(kept.value);
        Ok(())
    }

    /// It holds only for rows whose bits are also set in the `validities` that it adds.
    fn lane_test(&mut self, term: TermId, validities: &mut Vec<Val>) -> Option<LaneTest> {
        let (expr, args) = (self.terms[term].expr.clone(), self.terms[term].args.clone());
        let is_narrow = |ty: planlab_plan::Type| ty.exact_range().is_some() || ty == planlab_plan::Type::Date;
        let compares_integers = expr.args().first().is_some_and(|first| is_narrow(first.ty()));
        if self.is_constant(term)
            || !self.is_small(term)
            || !(compares_integers || matches!(expr.kind(), ExprKind::And | ExprKind::Or))
        {
            return None;
        }
        let mut compare = |comparison: Comparison, other: TermId| {
            let (a, b) = (self.lane(args[0], validities)?, self.lane(other, validities)?);
            Some(LaneTest::Compare(operation(comparison), a, b))
        };
        Some(match expr.kind() {
            ExprKind::Compare(comparison) if !comparison.is_null_safe() => compare(*comparison, args[1])?,
            ExprKind::Between => {
                let ends = [
                    compare(Comparison::GreaterOrEqual, args[1])?,
                    compare(Comparison::LessOrEqual, args[2])?,
                ];
                LaneTest::Join(Binary::And, ends.into())
            }
            ExprKind::InList
                if super::compare::is_short(&expr) && expr.args()[1..].iter().all(Expr::is_constant) =>
            {
                let items = args[1..].iter().map(|&item| compare(Comparison::Equal, item));
                LaneTest::Join(Binary::Or, items.collect::<Option<_>>()?)
            }
            ExprKind::And | ExprKind::Or => {
                let (mut tests, before) = (Vec::new(), validities.len());
                for &arg in &args {
                    tests.push(self.lane_test(arg, validities)?);
                }
                match expr.kind() {
                    ExprKind::And => LaneTest::Join(Binary::And, tests),
                    // One side may be true where the other is NULL.
                    _ if validities.len() > before => return None,
                    _ => LaneTest::Join(Binary::Or, tests),
                }
            }
            _ => return None,
        })
    }

    fn lane(&mut self, term: TermId, validities: &mut Vec<Val>) -> Option<Lane> {
        let expr = self.terms[term].expr.clone();
        if self.is_constant(term) {
            let constant = self.constant(term).ok()?.filter(|constant| constant.null.is(0))?.value;
            let fits = constant.narrow().range() == constant.range();
            return fits.then(|| Lane::Same(constant.narrow()));
        }
        let column = expr.unwidened();
        self.place_of(column.as_column().filter(|_| column.ty().scale() == expr.ty().scale())?)?;
        let (operand, layout) =
            self.operand(0, column, None).filter(|(_, layout)| layout.width == Width::Int32)?;
        validities.extend(layout.is_nullable.then(|| self.part(Slot::Validity, operand, "valid")));
        Some(Lane::Column(self.part(Slot::Values, operand, "values")))
    }
}
