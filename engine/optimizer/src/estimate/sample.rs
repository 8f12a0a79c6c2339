//! Trying conditions and expressions on the sampled rows of a table.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use planlab_plan::{Column, Expr, ExprKind, Function, Type, Value};

use super::memory::Cache;
use super::range::{Range, is_measurable, place};
use super::scope::Scope;

/// What one expression may take, in parts evaluated and bytes handled, since planning cannot be canceled.
const BUDGET: usize = 60_000;
/// What a call of a function that may be slow counts, beside its bytes.
const SLOW_CALL: usize = 200;
/// Fewer rows than this say too little, unless they are all that the table has.
const FEWEST_ROWS: usize = 30;

/// Whether each sampled row passed. It is shorter than the sample if the budget ran out.
pub(super) type Mask = Rc<[bool]>;

#[derive(Clone)]
pub(super) struct Sample {
    pub values: Arc<[Value]>,
    /// The rows that the filters so far have left, or None for all.
    pub left: Option<Mask>,
    pub table_rows: u64,
}

/// How many of the sampled rows that had come this far passed.
pub(super) struct Tally {
    pub passed: f64,
    pub tried: f64,
    pub is_exact: bool,
    pub left: Mask,
}

/// Remembers what each expression gave.
#[derive(Default)]
pub(super) struct Sampler {
    values: Cache<Expr, Arc<[Value]>>,
    /// By the addresses of the samples, which a table or `values` keeps alive, and a hash of the rows that are left.
    distinct: Cache<Vec<usize>, Option<(f64, f64)>>,
}

impl Sample {
    pub fn of(values: &Arc<[Value]>, table_rows: u64) -> Option<Sample> {
        (!values.is_empty()).then(|| Sample { values: values.clone(), left: None, table_rows })
    }

    /// The positions of the rows that are left.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|row| self.left.as_ref().is_none_or(|left| left[*row]))
    }

    pub fn is_whole_table(&self) -> bool {
        self.len() as u64 == self.table_rows
    }

    fn len(&self) -> usize {
        self.values.len().min(self.left.as_ref().map_or(usize::MAX, |left| left.len()))
    }

    /// If this column rises or falls with `other` throughout the sample, the range that it has where `other` lies in
    /// `range`. The keys of a calendar follow its years in this way.
    pub fn follows(&self, other: &Sample, range: Range) -> Option<Range> {
        const NONE: Range = Range { low: f64::INFINITY, high: f64::NEG_INFINITY };
        let [mut below, mut inside, mut above] = [NONE; 3];
        let mut counts = [0; 3];
        for (own, theirs) in self.values.iter().zip(other.values.iter()) {
            let (Some(own), Some(theirs)) = (place(own), place(theirs)) else { continue };
            let part = usize::from(theirs >= range.low) + usize::from(theirs >= range.low.max(range.high));
            let seen = [&mut below, &mut inside, &mut above].into_iter().nth(part)?;
            *seen = seen.hull(Range { low: own, high: own });
            counts[part] += 1;
            if below.meet(above).width() + inside.meet(below).width() + inside.meet(above).width() > 0.0 {
                return None;
            }
        }
        let is_rising = below.high <= inside.low.min(above.low) && inside.high <= above.low;
        let is_falling = above.high <= inside.low.min(below.low) && inside.high <= below.low;
        let (first, last) = if is_rising { (below, above) } else { (above, below) };
        let is_telling =
            counts.iter().sum::<usize>() >= FEWEST_ROWS && counts.iter().filter(|n| **n > 1).count() > 1;
        (is_telling && (is_rising || is_falling) && first.high < last.low)
            .then_some(Range::between(first.high, last.low, 0.0))
    }
}

impl Sampler {
    /// The sample of an expression whose columns are all sampled, and from one table.
    pub fn evaluate(&self, expr: &Expr, scope: &Scope) -> Option<Sample> {
        scope.sampled_source(expr).filter(|_| !expr.has_parameter())?;
        let columns: Vec<(&Column, &Sample)> = scope
            .read_by(expr)
            .filter_map(|(column, domain)| Some((column, domain.sample.as_ref()?)))
            .collect();
        let shortest = columns.iter().map(|(_, sample)| *sample).min_by_key(|sample| sample.len())?;
        let values = self.values.get(expr.clone(), || values_of(expr, &columns));
        let sample = Sample { values, ..shortest.clone() };
        (sample.len() >= FEWEST_ROWS || sample.is_whole_table()).then_some(sample)
    }

    /// The different rows that some columns of one table have after its filters, and all the rows that it then has.
    pub fn distinct_rows(&self, columns: &[&Sample]) -> Option<(f64, f64)> {
        let shortest = columns.iter().min_by_key(|sample| sample.len())?;
        let left = shortest.rows().fold(1_usize, |hash, row| hash.wrapping_mul(1_000_003) ^ row);
        let key = columns.iter().map(|sample| sample.values.as_ptr() as usize).chain([left]).collect();
        self.distinct.get(key, || distinct_rows(columns, shortest))
    }

    /// For conditions on one table. None if any of them cannot be tried, or no sampled row has come this far.
    pub fn tally(&self, conditions: &[&Expr], scope: &Scope) -> Option<Tally> {
        let tried: Vec<Sample> = conditions.iter().map(|c| self.evaluate(c, scope)).collect::<Option<_>>()?;
        let shortest = tried.iter().min_by_key(|sample| sample.len())?;
        let mut left = vec![false; shortest.len()];
        for row in shortest.rows() {
            left[row] = tried.iter().all(|sample| sample.values[row].as_bool() == Some(true));
        }
        let tally = Tally {
            passed: left.iter().filter(|passed| **passed).count() as f64,
            tried: shortest.rows().count() as f64,
            is_exact: shortest.is_whole_table(),
            left: left.into(),
        };
        (tally.tried > 0.0).then_some(tally)
    }
}

/// A row on which it fails gives NULL: in a run, an earlier condition may keep that row from it.
fn values_of(expr: &Expr, columns: &[(&Column, &Sample)]) -> Arc<[Value]> {
    let rows = columns.iter().map(|(_, sample)| sample.values.len()).min().unwrap_or(0);
    let slow: Vec<&Expr> = expr.parts().filter(|part| may_be_slow(part)).collect();
    let (size, mut spent, mut values) = (expr.parts().count(), 0, Vec::with_capacity(rows));
    let bytes = |value: &Value| value.as_bytes().map_or(0, <[u8]>::len);
    for row in 0..rows {
        let read = |wanted: &Column| {
            let sample = columns.iter().find(|(column, _)| *column == wanted);
            sample.map_or(Value::Null, |(_, sample)| sample.values[row].clone())
        };
        spent += size + columns.iter().map(|(_, sample)| bytes(&sample.values[row]) / 16).sum::<usize>();
        // The innermost first, so that a huge text is noticed before anything works on it.
        for call in slow.iter().rev() {
            if spent <= BUDGET {
                spent += call.eval(&read).map_or(BUDGET / 16, |value| SLOW_CALL + bytes(&value));
            }
        }
        if spent > BUDGET {
            break;
        }
        values.push(expr.eval(&read).unwrap_or(Value::Null));
    }
    values.into()
}

/// Whether it is a call whose work is not bounded by the size of its arguments.
pub(super) fn may_be_slow(part: &Expr) -> bool {
    use Function::*;
    let ExprKind::Call(function) = part.kind() else { return false };
    let handles_text = |expr: &Expr| !is_measurable(expr.ty()) && expr.ty() != Type::Interval;
    let is_linear = matches!(
        function,
        Like | ILike
            | Contains
            | StartsWith
            | EndsWith
            | Substring
            | Left
            | Right
            | Trim
            | Lower
            | Upper
            | Length
            | Append
            | Extract
            | DateTrunc
    );
    !is_linear && (handles_text(part) || part.args().iter().any(handles_text))
}

/// A hash of the values of each of `rows`, sorted.
pub(super) fn row_hashes(columns: &[&Sample], rows: &mut dyn Iterator<Item = usize>) -> Vec<u64> {
    let hash = |row: usize| {
        let mut hasher = DefaultHasher::new();
        for sample in columns {
            sample.values.get(row)?.hash(&mut hasher);
        }
        Some(hasher.finish())
    };
    let mut hashes: Vec<u64> = rows.map_while(hash).collect();
    hashes.sort_unstable();
    hashes
}

/// Haas and Stokes's estimator Duj1.
fn distinct_rows(columns: &[&Sample], shortest: &Sample) -> Option<(f64, f64)> {
    let hashes = row_hashes(columns, &mut shortest.rows());
    let (seen, once) = hashes
        .chunk_by(u64::eq)
        .fold((0.0, 0.0), |(seen, once), same| (seen + 1.0, once + f64::from(u8::from(same.len() == 1))));
    let (count, share) = (hashes.len() as f64, (shortest.len() as f64 / shortest.table_rows as f64).min(1.0));
    // Without a repeat, the sample only says that there are many.
    let is_telling = shortest.is_whole_table() || seen + 2.0 < count;
    (is_telling && count > 0.0).then(|| (count * seen / (count - once + once * share), count / share))
}
