//! The statistics that can be set, and the reading of their values.

use Statistic::{Common, Distinct, Histogram, Max, Min, Nulls, Rows, Width};
use planlab_plan::{Error, Result, Type, Value, comma_separated, same_name};
use planlab_sql::Word;
use planlab_sql::statement::{StatisticItem, StatisticValue};

/// Counts up to this are exact as doubles.
const MOST_ROWS: f64 = 1e15;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Statistic {
    Rows,
    Distinct,
    Nulls,
    Min,
    Max,
    Width,
    Common,
    Histogram,
}

impl Statistic {
    const OF_COLUMN: [Statistic; 7] = [Distinct, Nulls, Min, Max, Width, Common, Histogram];

    pub fn name(self) -> &'static str {
        ["rows", "distinct", "nulls", "min", "max", "width", "common", "histogram"][self as usize]
    }

    pub fn is_list(self) -> bool {
        matches!(self, Common | Histogram)
    }

    pub fn named(name: &Word, is_of_column: bool) -> Result<Statistic> {
        let (text, names) = (&name.text, Statistic::OF_COLUMN.map(Statistic::name));
        let found = Statistic::OF_COLUMN.into_iter().chain([Rows]).find(|own| same_name(own.name(), text));
        let message = match found {
            Some(statistic) if (statistic != Rows) == is_of_column => return Ok(statistic),
            Some(Rows) => "rows is a statistic of the table, and not of a column".to_owned(),
            Some(_) => format!("{text} is a statistic of a column: write its name first, as in x.{text}"),
            None => {
                let known = format!("a table has rows, and a column has {}", comma_separated(names));
                let unknown = Error::binding(format!("there is no statistic {text}; {known}")).at(name.span);
                return Err(unknown.did_you_mean(text, names.into_iter().chain([Rows.name()])));
            }
        };
        Err(Error::binding(message).at(name.span))
    }
}

/// Some of a table's rows.
#[derive(Clone, Copy)]
pub(super) enum Amount {
    Rows(u64),
    Share(f64),
}

impl Amount {
    pub fn share_of(self, rows: u64) -> f64 {
        match self {
            Amount::Rows(count) => count as f64 / rows.max(1) as f64,
            Amount::Share(share) => share,
        }
    }
}

/// What is set for one column. None leaves a figure to the data.
#[derive(Clone, Default)]
pub(super) struct Figures {
    pub distinct: Option<u64>,
    pub nulls: Option<Amount>,
    pub min: Option<Value>,
    pub max: Option<Value>,
    pub width: Option<f64>,
    pub common: Option<Vec<(Value, Amount)>>,
    /// The bounds of each bucket, and its weight among them.
    pub histogram: Option<Vec<(Value, Value, Amount)>>,
}

impl Figures {
    pub fn read(&mut self, statistic: Statistic, value: &StatisticValue, ty: Type) -> Result<()> {
        let one = || single(statistic, value);
        match statistic {
            Rows => {}
            Distinct => self.distinct = Some(count(one()?)?),
            Nulls => self.nulls = Some(amount(one()?)?),
            Min => self.min = Some(typed(one()?, ty)?),
            Max => self.max = Some(typed(one()?, ty)?),
            Width => self.width = Some(number(one()?, "a number of bytes")?),
            Common => self.common = Some(common(value, ty)?),
            Histogram => self.histogram = Some(histogram(value, ty)?),
        }
        Ok(())
    }
}

pub(super) fn row_count(value: &StatisticValue) -> Result<u64> {
    count(single(Rows, value)?)
}

fn refusal(message: &str, word: &Word) -> Error {
    Error::binding(message).at(word.span)
}

fn single(statistic: Statistic, value: &StatisticValue) -> Result<&Word> {
    match &value.items[..] {
        [only] if !value.is_list => Ok(&only.value),
        _ => Err(refusal(&format!("{} is one value, and not a list", statistic.name()), &value.written)),
    }
}

fn number(word: &Word, what: &str) -> Result<f64> {
    let number = word.text.trim().replace('_', "").parse().ok().filter(|n| (0.0..=MOST_ROWS).contains(n));
    number.ok_or_else(|| refusal(&format!("expected {what} from 0 to 1e15, but found '{}'", word.text), word))
}

fn count(word: &Word) -> Result<u64> {
    match number(word, "a whole number")? {
        count if count.fract() == 0.0 => Ok(count as u64),
        _ => Err(refusal(&format!("expected a whole number, but found '{}'", word.text), word)),
    }
}

/// A whole number counts rows. A percentage, or a number with a point, is a share of them.
fn amount(word: &Word) -> Result<Amount> {
    let text = word.text.trim();
    let share: Option<f64> = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse().ok().map(|percent: f64| percent / 100.0),
        None => text.parse().ok().filter(|share| *share < 1.0 || text.contains('.')),
    };
    let amount = match share.filter(|share| (0.0..=1.0).contains(share)) {
        Some(share) => Ok(Amount::Share(share)),
        None => count(word).map(Amount::Rows),
    };
    amount.map_err(|_| {
        refusal(
            &format!("expected a number of rows, or a share such as 0.25 or 25%, but found '{text}'"),
            word,
        )
    })
}

fn typed(word: &Word, ty: Type) -> Result<Value> {
    // An integer may be written as 1e6.
    let whole =
        || count(word).ok().filter(|_| ty.is_integer()).and_then(|n| Value::exact(Some(n.into()), ty).ok());
    Value::parse(&word.text, ty).or_else(|error| whole().ok_or_else(|| refusal(&error.message, word)))
}

fn common(list: &StatisticValue, ty: Type) -> Result<Vec<(Value, Amount)>> {
    const MOST: usize = 1000;
    let mut common: Vec<(Value, Amount)> = Vec::new();
    for item in &list.items {
        let StatisticItem { value: word, upto: None, amount: Some(share) } = item else {
            return Err(refusal(
                "each common value needs its rows or its share, as in ('a' = 30%, 'b' = 200)",
                &item.value,
            ));
        };
        let value = typed(word, ty)?;
        if common.iter().any(|(other, _)| other.compare(&value).is_eq()) {
            return Err(refusal(&format!("{} is listed twice", value.to_literal()), word));
        }
        if common.len() == MOST {
            return Err(refusal(&format!("a column has at most {MOST} common values"), word));
        }
        common.push((value, amount(share)?));
    }
    Ok(common)
}

fn histogram(list: &StatisticValue, ty: Type) -> Result<Vec<(Value, Value, Amount)>> {
    const FORMS: &str = "a histogram is two or more bounds of equally full buckets, as in (0, 10, 100), \
        or buckets with their rows, as in (1 TO 10 = 50, 11 TO 20 = 200)";
    let are_bounds = list.items.iter().all(|item| item.upto.is_none() && item.amount.is_none());
    if are_bounds && list.items.len() == 1 {
        return Err(refusal(FORMS, &list.written));
    }
    let mut buckets: Vec<(Value, Value, Amount)> = Vec::new();
    for (index, item) in list.items.iter().enumerate().skip(are_bounds.into()) {
        let (low, high, weight) = match &item.amount {
            None if are_bounds => (&list.items[index - 1].value, &item.value, Amount::Rows(1)),
            None => return Err(refusal(FORMS, &item.value)),
            Some(rows) => (&item.value, item.upto.as_ref().unwrap_or(&item.value), amount(rows)?),
        };
        let bucket = (typed(low, ty)?, typed(high, ty)?, weight);
        let before = buckets.last().map_or(&bucket.0, |(_, high, _)| high);
        for (earlier, later, word) in [(before, &bucket.0, low), (&bucket.0, &bucket.1, high)] {
            if earlier.compare(later).is_gt() {
                let (earlier, later) = (earlier.to_literal(), later.to_literal());
                return Err(refusal(
                    &format!("a histogram must ascend, but {later} follows {earlier}"),
                    word,
                ));
            }
        }
        buckets.push(bucket);
    }
    Ok(buckets)
}
