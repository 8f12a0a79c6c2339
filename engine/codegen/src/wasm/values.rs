//! The instructions of values.

use super::code::{Access, Code, Plain, access, plain};
use crate::ir::{Binary, Cell, Kind, Place, Ty, Unary, Val};

impl Code<'_> {
    pub(super) fn value(&mut self, value: &Val) {
        match value.kind() {
            Kind::Const(bits) => self.constant(value.ty(), *bits),
            Kind::Var(var) => self.get(*var),
            Kind::Load(place) => {
                let offset = self.address(place);
                let load: Access = match place.cell {
                    Cell::Byte => access!(i32_load8_u),
                    Cell::I32 => access!(i32_load),
                    Cell::I64 => access!(i64_load),
                    Cell::F64 => access!(f64_load),
                };
                self.access(load, place.cell.shift(), offset);
            }
            Kind::Unary(op, of) => {
                self.value(of);
                self.unary(*op);
            }
            Kind::Binary(op, a, b) => {
                self.value(a);
                self.value(b);
                self.plain(match a.ty() {
                    Ty::F64 => of_floats(*op),
                    ty => of_integers(*op)[ty as usize],
                });
            }
            Kind::Select(test, yes, no) => {
                [yes, no, test].into_iter().for_each(|part| self.value(part));
                self.plain(plain!(select));
            }
        }
    }

    pub(super) fn store(&mut self, place: &Place, value: &Val) {
        let offset = self.address(place);
        self.value(value);
        let store: Access = match place.cell {
            Cell::Byte => access!(i32_store8),
            Cell::I32 => access!(i32_store),
            Cell::I64 => access!(i64_store),
            Cell::F64 => access!(f64_store),
        };
        self.access(store, place.cell.shift(), offset);
    }

    /// Gives the bytes that the access itself adds.
    fn address(&mut self, place: &Place) -> u32 {
        let shift = place.cell.shift();
        match place.index.kind() {
            Kind::Const(index) => {
                self.value(&place.buffer);
                (*index as u32 + place.offset) << shift
            }
            _ => {
                self.value(&place.buffer.plus(&place.index.with(Binary::ShiftLeft, shift.into())));
                place.offset << shift
            }
        }
    }

    fn unary(&mut self, op: Unary) {
        match op {
            Unary::ToInteger => self.plain(plain!(f64_nearest)),
            Unary::ToReal => self.plain(plain!(f32_demote_f64)),
            _ => {}
        }
        self.plain(match op {
            Unary::Not => plain!(i32_eqz),
            Unary::Widen => plain!(i64_extend_i32_s),
            Unary::Narrow => plain!(i32_wrap_i64),
            Unary::ToFloat => plain!(f64_convert_i64_s),
            Unary::ToInteger => plain!(i64_trunc_sat_f64_s),
            Unary::ToReal => plain!(f64_promote_f32),
            Unary::Bits => plain!(i64_reinterpret_f64),
            Unary::Abs => plain!(f64_abs),
            Unary::Negate => plain!(f64_neg),
            Unary::CountBits => plain!(i64_popcnt),
        });
    }
}

/// For 32 and for 64 bits.
fn of_integers(op: Binary) -> [Plain; 2] {
    match op {
        Binary::Add => [plain!(i32_add), plain!(i64_add)],
        Binary::Subtract => [plain!(i32_sub), plain!(i64_sub)],
        Binary::Multiply => [plain!(i32_mul), plain!(i64_mul)],
        Binary::Divide => [plain!(i32_div_s), plain!(i64_div_s)],
        Binary::Remainder => [plain!(i32_rem_s), plain!(i64_rem_s)],
        Binary::And => [plain!(i32_and), plain!(i64_and)],
        Binary::Or => [plain!(i32_or), plain!(i64_or)],
        Binary::Xor => [plain!(i32_xor), plain!(i64_xor)],
        Binary::ShiftLeft => [plain!(i32_shl), plain!(i64_shl)],
        Binary::ShiftRightUnsigned => [plain!(i32_shr_u), plain!(i64_shr_u)],
        Binary::RotateLeft => [plain!(i32_rotl), plain!(i64_rotl)],
        Binary::Equal => [plain!(i32_eq), plain!(i64_eq)],
        Binary::NotEqual => [plain!(i32_ne), plain!(i64_ne)],
        Binary::Less => [plain!(i32_lt_s), plain!(i64_lt_s)],
        Binary::LessOrEqual => [plain!(i32_le_s), plain!(i64_le_s)],
        Binary::Greater => [plain!(i32_gt_s), plain!(i64_gt_s)],
        Binary::GreaterOrEqual => [plain!(i32_ge_s), plain!(i64_ge_s)],
        Binary::LessUnsigned => [plain!(i32_lt_u), plain!(i64_lt_u)],
    }
}

fn of_floats(op: Binary) -> Plain {
    match op {
        Binary::Add => plain!(f64_add),
        Binary::Subtract => plain!(f64_sub),
        Binary::Multiply => plain!(f64_mul),
        Binary::Divide => plain!(f64_div),
        Binary::Equal => plain!(f64_eq),
        Binary::NotEqual => plain!(f64_ne),
        Binary::Less => plain!(f64_lt),
        Binary::LessOrEqual => plain!(f64_le),
        Binary::Greater => plain!(f64_gt),
        Binary::GreaterOrEqual => plain!(f64_ge),
        _ => unreachable!("floats have no such operation"),
    }
}
