//! From a reflection's definition to the query that gives its rows, and the order in which they are stored.

use planlab_optimizer::reflection::fingerprint;
use planlab_plan::{Error, Ids, Plan, Result, Type, UniqueNames, comma_separated, same_name};
use planlab_sql::reflection::{Definition, Measure, Transform};
use planlab_sql::{Word, bind, parse_query};

use crate::quote::quoted;
use crate::tables::{Tables, output_columns};

/// That of the plans which are made today. Version 1 takes the order off a view's result, and changes nothing else.
pub(crate) const NORMALIZATION: u32 = 1;

pub(crate) struct Blueprint {
    pub sql: String,
    pub plan: Plan,
    pub ids: Ids,
    pub columns: Vec<(String, Type)>,
    /// The positions of those that are no measures, of those that it is laid out by, and of those that number buckets.
    pub dimensions: Vec<usize>,
    pub clustered: Vec<usize>,
    pub buckets: Vec<usize>,
    /// SQL on its columns.
    pub partitions: Vec<String>,
    pub sort: Vec<String>,
}

/// The columns of the anchor, and the select list so far.
#[derive(Default)]
struct Listing {
    anchor: String,
    given: Vec<(String, Type)>,
    names: UniqueNames,
    /// Each with its name and its type as far as a layout cares.
    items: Vec<(String, String, Type)>,
}

/// Binds the query of a reflection, and normalizes its plan as this version says.
pub(crate) fn normalized(sql: &str, version: u32, tables: &Tables, now: f64) -> Result<(Plan, Ids)> {
    if version != NORMALIZATION {
        return Err(Error::data(format!("this version of planlab knows no normalization {version}")));
    }
    let (plan, ids) = bind(&parse_query(sql)?, &tables.catalog().at(now))?;
    let mut op = plan.op().clone();
    if let planlab_plan::Op::Output(output) = &mut op {
        output.order.clear();
    }
    Ok((plan.with_op(op), ids))
}

pub(crate) fn hash_of(plan: &Plan) -> String {
    format!("{:016x}", fingerprint(plan))
}

fn row_type(plan: &Plan) -> Vec<(String, Type)> {
    output_columns(plan).iter().map(|named| (named.name.clone(), named.column.ty())).collect()
}

impl Blueprint {
    /// An error has its place in the text that `definition` was read from, if it has any.
    pub fn new(anchor: &str, definition: &Definition, tables: &Tables, now: f64) -> Result<Blueprint> {
        let bound = |sql: &str| {
            normalized(sql, NORMALIZATION, tables, now).map_err(|error| Error { span: None, ..error })
        };
        let given = row_type(&bound(&format!("SELECT * FROM {}", quoted(anchor)))?.0);
        let mut listing = Listing { anchor: anchor.to_owned(), given, ..Listing::default() };
        definition
            .columns
            .iter()
            .try_for_each(|(column, by_day)| listing.show(column, *by_day, definition))?;
        let shown = listing.items.len();
        let place = |listing: &Listing, column: &Word| listing.place(column, shown, definition);
        definition.distribute.iter().try_for_each(|column| place(&listing, column).map(drop))?;
        let (mut clustered, mut buckets, mut partitions, mut sort) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (column, transform) in &definition.partitions {
            let at = place(&listing, column)?;
            let (source, name, ty) = listing.items[at].clone();
            if let Transform::Bucket(_) = transform {
                buckets.push(listing.items.len());
                clustered.push(listing.items.len());
                let name = listing.add(
                    transformed(*transform, &source, ty, column)?,
                    &format!("{name}_bucket"),
                    Type::BigInt,
                );
                partitions.push(quoted(&name));
            } else {
                clustered.push(at);
                partitions.push(transformed(*transform, &quoted(&name), ty, column)?);
            }
        }
        for column in &definition.sort {
            let at = place(&listing, column)?;
            if definition
                .partitions
                .iter()
                .any(|(own, how)| *how == Transform::Identity && same_name(&own.text, &column.text))
            {
                let message =
                    format!("{} has one value in each partition, so it cannot be sorted by too", column.text);
                return Err(Error::binding(message).at(column.span));
            }
            clustered.extend(sort.is_empty().then_some(at));
            sort.push(quoted(&listing.items[at].1));
        }
        let keys = listing.items.len();
        let mut grouping = String::new();
        if definition.is_aggregate {
            listing.add("count(*)".to_owned(), "row_count", Type::BigInt);
            definition.measures.iter().try_for_each(|(column, kinds)| listing.measure(column, kinds))?;
            grouping.extend((keys > 0).then(|| format!(" GROUP BY {}", comma_separated(1..=keys))));
        }
        let items = listing.items.iter().map(|(sql, name, _)| format!("{sql} AS {}", quoted(name)));
        let sql = format!("SELECT {} FROM {}{grouping}", comma_separated(items), quoted(anchor));
        let (plan, ids) = bound(&sql)?;
        let dimensions = (0..keys).collect();
        Ok(Blueprint {
            sql,
            columns: row_type(&plan),
            plan,
            ids,
            dimensions,
            clustered,
            buckets,
            partitions,
            sort,
        })
    }

    pub fn typed_columns(&self) -> Vec<(String, String)> {
        self.columns.iter().map(|(name, ty)| (name.clone(), ty.to_string())).collect()
    }
}

impl Listing {
    fn find(&self, column: &Word) -> Result<(String, Type)> {
        let mut found = self.given.iter().filter(|(name, _)| same_name(name, &column.text));
        let fail = |what: &str| {
            Error::binding(format!("{} has {what} {}", self.anchor, column.text)).at(column.span)
        };
        match (found.next(), found.next()) {
            (Some(only), None) => Ok(only.clone()),
            (Some(_), Some(_)) => Err(fail("more than one column")),
            _ => Err(fail("no column")
                .did_you_mean(&column.text, self.given.iter().map(|(name, _)| name.as_str()))),
        }
    }

    /// Gives the name that it gets.
    fn add(&mut self, sql: String, name: &str, ty: Type) -> String {
        let name = self.names.take(name);
        self.items.push((sql, name.clone(), ty));
        name
    }

    fn show(&mut self, column: &Word, by_day: bool, definition: &Definition) -> Result<()> {
        let (name, ty) = self.find(column)?;
        let fail = |message: String| Err(Error::binding(message).at(column.span));
        match ty {
            _ if self.names.is_taken(&name) => return fail(format!("the column {name} is named twice")),
            _ if definition.is_aggregate && ty.holds_json() => return fail(only_shown(&name, ty)),
            Type::Timestamp if by_day => {
                self.add(format!("CAST({} AS DATE)", quoted(&name)), &name, Type::Date)
            }
            _ if by_day && ty != Type::Date => {
                return fail(format!("BY DAY needs a timestamp, but {name} is {ty}"));
            }
            _ => self.add(quoted(&name), &name, ty),
        };
        Ok(())
    }

    fn measure(&mut self, column: &Word, kinds: &[Measure]) -> Result<()> {
        let (name, ty) = self.find(column)?;
        let adds_up = ty.is_numeric() || ty == Type::Interval;
        let usual = &[Measure::Count, Measure::Sum][..1 + usize::from(adds_up)];
        for kind in if kinds.is_empty() { usual } else { kinds } {
            let fail = |message: String| Err(Error::binding(message).at(column.span));
            let (call, prefix) = match kind {
                _ if ty.holds_json() => return fail(only_shown(&name, ty)),
                Measure::Sum if !adds_up => return fail(format!("SUM needs a number, but {name} is {ty}")),
                Measure::Sum => ("sum(", "sum"),
                Measure::Min => ("min(", "min"),
                Measure::Max => ("max(", "max"),
                Measure::Count => ("count(", "count"),
                Measure::CountDistinct => ("count(DISTINCT ", "distinct"),
            };
            let sql = format!("{call}{})", quoted(&name));
            if self.items.iter().all(|(own, ..)| *own != sql) {
                self.add(sql, &format!("{prefix}_{name}"), ty);
            }
        }
        Ok(())
    }

    /// The position of a layout column, which must be among the first `shown`.
    fn place(&self, column: &Word, shown: usize, definition: &Definition) -> Result<usize> {
        let (name, ty) = self.find(column)?;
        let list = if definition.is_aggregate { "DIMENSIONS" } else { "DISPLAY" };
        let at = self.items[..shown].iter().position(|(_, own, _)| *own == name);
        let at = at.ok_or_else(|| format!("{name} must be in {list} for the rows to be laid out by it"));
        at.and_then(|at| if ty.holds_json() { Err(only_shown(&name, ty)) } else { Ok(at) })
            .map_err(|message| Error::binding(message).at(column.span))
    }
}

fn only_shown(name: &str, ty: Type) -> String {
    format!("{name} is {ty}, which can only be in DISPLAY")
}

/// The SQL for a row's partition. Equal values must get one bucket, so floats and intervals have none.
fn transformed(transform: Transform, sql: &str, ty: Type, column: &Word) -> Result<String> {
    let wide = format!("CAST({sql} AS HUGEINT)");
    let needs = match transform {
        Transform::Identity => return Ok(sql.to_owned()),
        Transform::Time(unit) if matches!(ty, Type::Date | Type::Timestamp) => {
            return Ok(format!("date_trunc('{}', {sql})", unit.name()));
        }
        Transform::Bucket(count) if ty.is_integer() => return Ok(format!("abs({sql} % {count})")),
        Transform::Bucket(count) if !ty.is_float() && ty != Type::Interval => {
            let digit =
                |at: u32| format!("ascii(substr(md5(CAST({sql} AS TEXT)), {at})) * {}", 17_u32.pow(at - 1));
            return Ok(format!("({}) % {count}", [1, 2, 3].map(digit).join(" + ")));
        }
        Transform::Truncate(width) if ty.is_integer() => {
            return Ok(format!("{wide} - ({wide} % {width} + {width}) % {width}"));
        }
        Transform::Truncate(width) if ty == Type::Text => return Ok(format!("left({sql}, {width})")),
        Transform::Time(unit) => format!("{} needs a date or a timestamp", unit.name()),
        Transform::Bucket(_) => "bucket needs exact values".to_owned(),
        Transform::Truncate(_) => "truncate needs an integer or text".to_owned(),
    };
    Err(Error::binding(format!("{needs}, but {} is {ty}", column.text)).at(column.span))
}
