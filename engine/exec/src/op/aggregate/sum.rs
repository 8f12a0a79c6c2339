//! Sums for each group.

use std::ops::Range;

use planlab_plan::{Error, Result, Type, decimal};
use planlab_storage::{Data, Vector};

/// Each sum is a 64-bit part, added to unchecked, and a 128-bit part for batches that might overflow it.
pub(super) struct ExactSums {
    narrow: Vec<i64>,
    /// How much more any narrow part could take, had all values so far gone to it.
    headroom: u64,
    /// Empty until it is needed.
    wide: Vec<i128>,
    scale: u8,
}

impl ExactSums {
    pub fn new(argument: Type) -> ExactSums {
        ExactSums { narrow: Vec::new(), headroom: i64::MAX as u64, wide: Vec::new(), scale: argument.scale() }
    }

    pub fn resize(&mut self, groups: usize) {
        self.narrow.resize(groups, 0);
    }

    pub fn memory(&self) -> usize {
        size_of_val(self.narrow.as_slice()) + size_of_val(self.wide.as_slice())
    }

    pub fn add(&mut self, ids: &[u32], values: &Vector) -> Result<()> {
        let largest = values.bounds().map(|bounds| bounds.min.unsigned_abs().max(bounds.max.unsigned_abs()));
        let left =
            largest.and_then(|largest| self.headroom.checked_sub(largest.checked_mul(ids.len() as u64)?));
        self.headroom = left.unwrap_or(self.headroom);
        match (values.data(), left) {
            (Data::Int32(values, _), Some(_)) => add_narrow(&mut self.narrow, ids, values),
            (Data::Int64(values, _), Some(_)) => add_narrow(&mut self.narrow, ids, values),
            _ => {
                self.wide.resize(self.narrow.len(), 0);
                for (row, &id) in ids.iter().enumerate() {
                    let sum = &mut self.wide[id as usize];
                    *sum = sum.checked_add(values.integer(row)).ok_or_else(overflow)?;
                }
            }
        }
        Ok(())
    }

    fn total(&self, group: usize) -> Result<i128> {
        self.wide.get(group).unwrap_or(&0).checked_add(self.narrow[group].into()).ok_or_else(overflow)
    }

    /// `ty` holds any 64-bit sum.
    pub fn totals(&self, groups: Range<usize>, ty: Type) -> Result<Data> {
        if self.wide.is_empty() {
            return Ok(Data::from_i64(self.narrow[groups].to_vec().into()));
        }
        let (least, most) = ty.exact_range().unwrap_or_default();
        let totals = groups.map(|group| self.total(group)).collect::<Result<Vec<_>>>()?;
        match totals.iter().all(|total| (least..=most).contains(total)) {
            true => Ok(Data::from_i128(totals.into())),
            false => Err(Error::overflow(ty)),
        }
    }

    pub fn as_floats(&self, groups: Range<usize>) -> Result<Vec<f64>> {
        let unit = decimal::power_of_ten(self.scale) as f64;
        if self.wide.is_empty() {
            return Ok(self.narrow[groups].iter().map(|&sum| sum as f64 / unit).collect());
        }
        groups.map(|group| Ok(self.total(group)? as f64 / unit)).collect()
    }
}

fn overflow() -> Error {
    Error::runtime("overflow: a sum has more than 38 digits")
}

fn add_narrow<T: Copy + Into<i64>>(sums: &mut [i64], ids: &[u32], values: &[T]) {
    match sums {
        [only] => *only = values.iter().fold(*only, |sum, &value| sum.wrapping_add(value.into())),
        _ => ids.iter().zip(values).for_each(|(&id, &value)| {
            sums[id as usize] = sums[id as usize].wrapping_add(value.into());
        }),
    }
}

/// Each sum carries what rounding has lost from it, so that it hardly depends on the order of the rows,
/// which differs from plan to plan.
#[derive(Default)]
pub(super) struct FloatSums {
    sums: Vec<(f64, f64)>,
    /// Whether an infinite sum may be other than an overflow.
    saw_infinity: bool,
}

impl FloatSums {
    pub fn resize(&mut self, groups: usize) {
        self.sums.resize(groups, (0.0, 0.0));
    }

    pub fn memory(&self) -> usize {
        size_of_val(self.sums.as_slice())
    }

    pub fn add(&mut self, ids: &[u32], values: &Vector) {
        let Data::Float(values) = values.data() else { unreachable!("floats are held as doubles") };
        self.saw_infinity |= values.iter().fold(false, |any, value| any | value.is_infinite());
        match self.sums.as_mut_slice() {
            [only] => *only = values.iter().fold(*only, |sum, &value| add_exactly(sum, value)),
            sums => ids.iter().zip(values).for_each(|(&id, &value)| {
                sums[id as usize] = add_exactly(sums[id as usize], value);
            }),
        }
    }

    pub fn totals(&self, groups: Range<usize>) -> Result<Vec<f64>> {
        let total = |&(sum, lost): &(f64, f64)| match sum {
            _ if sum.is_infinite() && !self.saw_infinity => Err(Error::overflow(Type::Double)),
            _ if lost.is_finite() => Ok(sum + lost),
            _ => Ok(sum),
        };
        self.sums[groups].iter().map(total).collect()
    }
}

/// Knuth's two-sum.
#[inline]
fn add_exactly((sum, lost): (f64, f64), value: f64) -> (f64, f64) {
    let rounded = sum + value;
    let taken = rounded - sum;
    (rounded, lost + ((sum - (rounded - taken)) + (value - taken)))
}
