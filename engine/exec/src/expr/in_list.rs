//! IN over a list of constants, which takes one look-up for each row however long the list is.

use std::cell::RefCell;

use arrow_buffer::{BooleanBuffer, NullBuffer};
use planlab_plan::{Expr, Value};
use planlab_storage::{Data, Vector};

use crate::keys::KeyTable;

pub(super) struct ConstantList {
    items: RefCell<KeyTable>,
    has_null: bool,
}

impl ConstantList {
    /// None unless every item is a constant that does not fail.
    pub fn compile(in_list: &Expr) -> Option<ConstantList> {
        let (value, list) = in_list.args().split_first()?;
        let constants = list.iter().map(Expr::constant_value).collect::<Option<Vec<_>>>()?;
        let present = Vector::from_values(constants.iter().filter(|item| !item.is_null()), value.ty());
        let mut items = KeyTable::new([value.ty()], 0, u64::MAX);
        items.insert(std::slice::from_ref(&present), present.len());
        Some(ConstantList { items: items.into(), has_null: constants.iter().any(Value::is_null) })
    }

    pub fn test(&self, values: &Vector) -> Vector {
        let mut truths = vec![0; values.len()];
        for row in self.items.borrow_mut().find(std::slice::from_ref(values), values.len()).rows {
            truths[row as usize] = 1;
        }
        let nulls = match self.has_null {
            true => Some(NullBuffer::new(BooleanBuffer::collect_bool(truths.len(), |row| truths[row] == 1))),
            false => values.nulls().cloned(),
        };
        Vector::new(Data::from_truths(truths), nulls)
    }
}
