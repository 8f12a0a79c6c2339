//! The instructions of statements.

use super::code::{Block, Code, access, plain};
use crate::Status;
use crate::ir::{BLOCK_ROWS, Binary, Function, Label, Lane, LaneTest, Repeat, Statement, Ty, Var};

/// The rows of one round of a SIMD loop: four vectors, whose verdicts are packed into one.
const ROUND_ROWS: i64 = 16;

/// A loop is three blocks: one to leave it, one to repeat it, and one to end a round.
struct Loop<'a> {
    label: Label,
    repeat: &'a Repeat,
    outermost: u32,
    node: Option<u32>,
}

impl Code<'_> {
    pub(super) fn function(&mut self, function: &Function) {
        for (slot, &(var, node)) in (0..).zip(&function.slots) {
            self.node = Some(node.0);
            self.get_frame();
            match function.vars[var.0 as usize].1 {
                Ty::I32 => self.access(access!(i32_load), 2, 8 * slot),
                Ty::I64 => self.access(access!(i64_load), 3, 8 * slot),
                Ty::F64 => self.access(access!(f64_load), 3, 8 * slot),
            }
            self.set(var);
        }
        let mut open = Vec::new();
        for (node, statement) in &function.body {
            self.node = Some(node.0);
            self.statement(statement, &mut open);
        }
        self.node = None;
        self.constant(Ty::I32, Status::Done as i64);
    }

    fn statement<'a>(&mut self, statement: &'a Statement, open: &mut Vec<Option<Loop<'a>>>) {
        match statement {
            Statement::Set(var, value) => {
                self.value(value);
                self.set(*var);
            }
            Statement::Store(place, value) => self.store(place, value),
            Statement::If(test) => {
                self.value(test);
                self.open(Block::If);
                open.push(None);
            }
            Statement::Else => {
                self.depth -= 1;
                self.plain(plain!(else_));
                self.depth += 1;
            }
            Statement::Loop(label, repeat) => {
                let outermost = self.begin_loop(repeat);
                open.push(Some(Loop { label: *label, repeat, outermost, node: self.node }));
            }
            Statement::End => match open.pop().flatten() {
                Some(ended) => self.end_loop(&ended),
                None => self.close(),
            },
            Statement::Skip(test, label) | Statement::Leave(test, label) => {
                let target = open.iter().flatten().find(|own| own.label == *label).expect("the loop is open");
                self.value(test);
                self.branch_if(
                    target.outermost + if matches!(statement, Statement::Skip(..)) { 2 } else { 0 },
                );
            }
            Statement::Stop(test, status, why) => {
                self.value(test);
                self.open(Block::If);
                self.note(format_args!(";; {why}"));
                self.constant(Ty::I32, *status as i64);
                self.plain(plain!(return_));
                self.close();
            }
            Statement::Lanes { mask, first, test } => self.lanes(*mask, *first, test),
            Statement::Remark(text) => self.note(format_args!(";; {}", text.replace(['\n', '\r'], " "))),
        }
    }

    fn begin_loop(&mut self, repeat: &Repeat) -> u32 {
        let outermost = self.open(Block::Plain);
        if self.goes_on(repeat) {
            self.plain(plain!(i32_eqz));
            self.branch_if(outermost);
        }
        self.open(Block::Loop);
        if let Repeat::Bits { var, mask } = *repeat {
            self.get(mask);
            self.plain(plain!(i64_ctz));
            self.plain(plain!(i32_wrap_i64));
            self.set(var);
            self.get(mask);
            self.get(mask);
            self.constant(Ty::I64, 1);
            self.plain(plain!(i64_sub));
            self.plain(plain!(i64_and));
            self.set(mask);
        }
        self.open(Block::Plain);
        outermost
    }

    fn end_loop(&mut self, ended: &Loop) {
        self.node = ended.node;
        self.close();
        if let Repeat::Count { var, step, .. } = *ended.repeat {
            self.advance(var, step.into());
        }
        match self.goes_on(ended.repeat) {
            true => self.branch_if(ended.outermost + 1),
            false => self.branch(ended.outermost + 1),
        }
        self.close();
        self.close();
    }

    /// Leaves on the stack whether there is another round, unless there always is.
    fn goes_on(&mut self, repeat: &Repeat) -> bool {
        match repeat {
            Repeat::Forever => return false,
            Repeat::Count { var, end, .. } => {
                self.get(*var);
                self.value(end);
                self.plain(plain!(i32_lt_u));
            }
            Repeat::Bits { mask, .. } => {
                self.get(*mask);
                self.constant(Ty::I64, 0);
                self.plain(plain!(i64_ne));
            }
        }
        true
    }

    fn advance(&mut self, var: Var, step: i64) {
        self.get(var);
        self.constant(Ty::I32, step);
        self.plain(plain!(i32_add));
        self.set(var);
    }

    /// Each round shifts its 16 bits in from the top.
    fn lanes(&mut self, mask: Var, first: Var, test: &LaneTest) {
        self.get(first);
        self.set(self.lane);
        let again = self.open(Block::Loop);
        for vector in 0..4 {
            self.lane_test(test, 16 * vector);
            if vector % 2 == 1 {
                self.plain(plain!(i16x8_narrow_i32x4_s));
            }
        }
        self.plain(plain!(i8x16_narrow_i16x8_s));
        self.plain(plain!(i8x16_bitmask));
        self.plain(plain!(i64_extend_i32_u));
        self.constant(Ty::I64, i64::from(BLOCK_ROWS) - ROUND_ROWS);
        self.plain(plain!(i64_shl));
        self.get(mask);
        self.constant(Ty::I64, ROUND_ROWS);
        self.plain(plain!(i64_shr_u));
        self.plain(plain!(i64_or));
        self.set(mask);
        self.advance(self.lane, ROUND_ROWS);
        self.get(self.lane);
        self.constant(Ty::I32, (BLOCK_ROWS - 1).into());
        self.plain(plain!(i32_and));
        self.branch_if(again);
        self.close();
    }

    fn lane_test(&mut self, test: &LaneTest, offset: u32) {
        match test {
            LaneTest::Compare(op, a, b) => {
                self.lane_values(a, offset);
                self.lane_values(b, offset);
                self.plain(match op {
                    Binary::Equal => plain!(i32x4_eq),
                    Binary::NotEqual => plain!(i32x4_ne),
                    Binary::Less => plain!(i32x4_lt_s),
                    Binary::LessOrEqual => plain!(i32x4_le_s),
                    Binary::Greater => plain!(i32x4_gt_s),
                    _ => plain!(i32x4_ge_s),
                });
            }
            LaneTest::Join(op, tests) => {
                for (at, test) in tests.iter().enumerate() {
                    self.lane_test(test, offset);
                    if at > 0 {
                        self.plain(if *op == Binary::And { plain!(v128_and) } else { plain!(v128_or) });
                    }
                }
            }
        }
    }

    fn lane_values(&mut self, lane: &Lane, offset: u32) {
        match lane {
            Lane::Column(buffer) => {
                self.value(buffer);
                self.get(self.lane);
                self.constant(Ty::I32, 2);
                self.plain(plain!(i32_shl));
                self.plain(plain!(i32_add));
                self.access(access!(v128_load), 4, offset);
            }
            Lane::Same(value) => {
                self.value(value);
                self.plain(plain!(i32x4_splat));
            }
        }
    }
}
