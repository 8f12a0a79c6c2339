//! Random schemas, data, queries and rule switches. A seed always gives the same ones.
//!
//! The queries cannot fail, and have one right answer: whatever picks rows by their place orders them fully,
//! and no float is inexact.

mod condition;
mod from;
mod group;
mod idiom;
mod query;
mod schema;
mod settings;
mod tree;
mod value;
mod window;

use fastrand::Rng;
use schema::Relation;
pub use tree::{Edit, Sql};
use tree::{Label, Role, sql};

/// Neighbouring seeds share their tables, which take longer to make than a query takes to run.
pub const SEEDS_PER_SCHEMA: u64 = 40;

/// A script in four parts.
#[derive(Clone)]
pub struct Case {
    /// CREATE TABLE and INSERT.
    pub tables: Sql,
    /// Rule switches and the match order.
    pub settings: Sql,
    /// The options of the search and of the executor.
    pub search: Sql,
    pub query: Sql,
}

impl Case {
    pub fn new(seed: u64) -> Case {
        let mut generator = Generator::new(!(seed / SEEDS_PER_SCHEMA));
        let tables = generator.schema();
        generator.reseed(seed);
        let query = generator.statement();
        Case { tables, settings: generator.settings(), search: generator.search_settings(), query }
    }

    pub fn script(&self) -> String {
        format!("{}{}{}{};", self.tables, self.settings, self.search, self.query)
    }
}

/// Values of one of these can be mixed without a cast.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ty {
    Integer,
    Decimal,
    Double,
    Text,
    Date,
    Boolean,
}

impl Ty {
    fn name(self) -> &'static str {
        match self {
            Ty::Integer => "INTEGER",
            Ty::Decimal => "DECIMAL(9, 1)",
            Ty::Double => "DOUBLE",
            Ty::Text => "VARCHAR",
            Ty::Date => "DATE",
            Ty::Boolean => "BOOLEAN",
        }
    }

    /// Few, so that they often meet.
    fn literals(self) -> &'static [&'static str] {
        match self {
            Ty::Integer => &["1", "0", "1", "1", "1", "2", "2", "2", "0", "3", "4", "(-1)"],
            Ty::Decimal => &["1.0", "0.0", "1.5", "2.0", "(-0.5)"],
            Ty::Double => {
                &["1e0", "0e0", "0.5e0", "2e0", "(-1.5e0)", "1e0", "(-0e0)", "CAST('NaN' AS DOUBLE)"]
            }
            Ty::Text => &["'a'", "''", "'ab'", "'b'", "'B'", "'a%'"],
            Ty::Date => &["DATE '2024-01-01'", "DATE '2023-12-31'", "DATE '2024-02-29'", "DATE '2025-01-01'"],
            Ty::Boolean => &["TRUE", "FALSE"],
        }
    }

    /// Only to compare with, since arithmetic on them could overflow.
    fn extremes(self) -> &'static [&'static str] {
        match self {
            Ty::Integer => {
                &["2147483647", "2147483648", "(-2147483648)", "9223372036854775807", "1.00", "1.5"]
            }
            Ty::Decimal => &["1.45", "1.50", "1.55", "99999999.9", "100000000", "1", "1.5e0"],
            Ty::Double => &["CAST('Infinity' AS DOUBLE)", "1", "0.5"],
            _ => self.literals(),
        }
    }

    fn simplest(self) -> &'static [&'static str] {
        &self.literals()[..2]
    }
}

/// Each query uses only some of these, so that the rarer ones meet each other in small queries.
#[derive(Clone, Copy)]
enum Feature {
    Subqueries,
    DerivedTables,
    Lateral,
    OuterJoins,
    Groups,
    GroupingSets,
    Windows,
    SetOperations,
    Limits,
    With,
    Distinct,
    Expressions,
    Redundancy,
    OtherTypes,
    /// What would fail on rows that an earlier condition keeps from it.
    Hazards,
}

/// Something that an expression can read.
#[derive(Clone)]
struct Operand {
    sql: Sql,
    ty: Ty,
    /// Whether a subquery may read it too, which does not hold for an aggregate or a window function.
    is_column: bool,
}

#[derive(Clone, Default)]
struct Scope {
    own: Vec<Operand>,
    /// The columns of the queries around.
    outer: Vec<Operand>,
}

impl Scope {
    fn of(own: &[Operand]) -> Scope {
        Scope { own: own.to_vec(), outer: Vec::new() }
    }

    /// What a subquery here may read.
    fn columns(&self) -> Vec<Operand> {
        self.own.iter().chain(&self.outer).filter(|operand| operand.is_column).cloned().collect()
    }
}

/// A column of a query's result.
#[derive(Clone)]
struct Field {
    name: String,
    ty: Ty,
    label: Label,
}

struct Generator {
    random: Rng,
    /// The tables, and then the WITH queries in scope.
    relations: Vec<Relation>,
    /// A bit for each [`Feature`].
    features: u32,
    /// How many more tables the query may read. Step 0 multiplies their sizes.
    tables_left: i32,
    labels: u32,
    names: u32,
}

impl Generator {
    fn new(seed: u64) -> Generator {
        Generator {
            random: Rng::with_seed(seed),
            relations: Vec::new(),
            features: 0,
            tables_left: 0,
            labels: 0,
            names: 0,
        }
    }

    fn reseed(&mut self, seed: u64) {
        self.random = Rng::with_seed(seed);
        self.features = self.random.u32(..);
        self.tables_left = self.pick(&[1, 2, 2, 3, 3, 3, 4, 4, 5, 6]);
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn uses(&mut self, feature: Feature, percent: u32) -> bool {
        self.features >> feature as u32 & 1 == 1 && self.chance(percent)
    }

    /// For a feature that reads another table.
    fn nests(&mut self, feature: Feature, percent: u32) -> bool {
        self.tables_left > 0 && self.uses(feature, percent)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// At most `count` of them, in any order.
    fn some<T: Clone>(&mut self, choices: &[T], count: usize) -> Vec<T> {
        let mut chosen = choices.to_vec();
        self.random.shuffle(&mut chosen);
        chosen.truncate(count);
        chosen
    }

    fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    fn optional(&mut self, sql: impl Into<Sql>) -> Sql {
        sql.into().labelled(self.label())
    }

    fn perhaps(&mut self, percent: u32, make: impl FnOnce(&mut Self) -> Sql) -> Option<Sql> {
        self.chance(percent).then(|| make(self)).map(|sql| self.optional(sql))
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn any_type(&mut self) -> Ty {
        match self.uses(Feature::OtherTypes, 50) {
            true => self.pick(&[Ty::Decimal, Ty::Double, Ty::Text, Ty::Text, Ty::Date, Ty::Boolean]),
            false => Ty::Integer,
        }
    }

    /// A type that one of the operands has, so that conditions read columns and not only literals.
    fn type_among(&mut self, operands: &[Operand]) -> Ty {
        match !operands.is_empty() && self.uses(Feature::OtherTypes, 70) {
            true => self.pick(operands).ty,
            false => Ty::Integer,
        }
    }

    fn field(&mut self, ty: Ty) -> Field {
        Field { name: self.name("c"), ty, label: self.label() }
    }

    /// The first is an integer, so that there is always something to join on.
    fn fields(&mut self) -> Vec<Field> {
        let mut fields = vec![self.field(Ty::Integer)];
        for _ in 0..self.pick(&[0, 1, 1, 2]) {
            let ty = self.any_type();
            fields.push(self.field(ty));
        }
        fields
    }
}
