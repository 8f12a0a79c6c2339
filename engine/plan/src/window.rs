//! Calls of window functions, and their frames.

use std::fmt;

use crate::{AggregateCall, Error, Expr, Result, Type, comma_separated};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WindowCall {
    pub function: WindowFunction,
    /// It is [`Frame::DEFAULT`] for a function that reads no frame.
    pub frame: Frame,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum WindowFunction {
    /// An aggregate of the frame's rows.
    Aggregate(AggregateCall),
    /// A function of the row's place in its partition or frame.
    Positional { function: Positional, args: Vec<Expr>, ignore_nulls: bool, ty: Type },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Positional {
    RowNumber,
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
    /// Takes the number of buckets, a BIGINT.
    Ntile,
    /// Takes a value, then perhaps a BIGINT distance, then perhaps a default of the value's type.
    Lag,
    Lead,
    FirstValue,
    LastValue,
    /// Takes a value and a BIGINT place in the frame, from 1.
    NthValue,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub unit: FrameUnit,
    pub start: Bound,
    pub end: Bound,
    pub exclude: Exclusion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FrameUnit {
    Rows,
    /// Distances are differences of the one ordering value. The current row stands for all its peers.
    Range,
    /// Distances count groups of peers.
    Groups,
}

/// A distance is a literal that is neither NULL nor negative. It is a BIGINT, except under RANGE, where it is
/// an INTERVAL if the order is by a date or a time, and else a number of the ordering column's own type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Bound {
    UnboundedPreceding,
    Preceding(Expr),
    CurrentRow,
    Following(Expr),
    UnboundedFollowing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exclusion {
    NoOthers,
    CurrentRow,
    /// The row and its peers.
    Group,
    /// The row's peers, but not the row.
    Ties,
}

impl Positional {
    pub const ALL: [Positional; 11] = [
        Self::RowNumber,
        Self::Rank,
        Self::DenseRank,
        Self::PercentRank,
        Self::CumeDist,
        Self::Ntile,
        Self::Lag,
        Self::Lead,
        Self::FirstValue,
        Self::LastValue,
        Self::NthValue,
    ];

    pub fn named(name: &str) -> Option<Positional> {
        Self::ALL.into_iter().find(|function| function.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        self.usage().split_once('(').map_or("", |(name, _)| name)
    }

    pub fn usage(self) -> &'static str {
        self.entry().0
    }

    /// What it gives, for the reference page.
    pub fn summary(self) -> &'static str {
        self.entry().1
    }

    fn entry(self) -> (&'static str, &'static str) {
        match self {
            Self::RowNumber => ("row_number()", "The row's place in its partition, from 1"),
            Self::Rank => ("rank()", "The place of the row's first peer"),
            Self::DenseRank => ("dense_rank()", "The place of the row's group of peers"),
            Self::PercentRank => ("percent_rank()", "(rank − 1) / (rows − 1), or 0 for a single row"),
            Self::CumeDist => ("cume_dist()", "The share of rows up to the row's last peer"),
            Self::Ntile => ("ntile(buckets)", "The row's bucket, from 1, when the partition is cut evenly"),
            Self::Lag => ("lag(value [, distance [, default]])", "The value of an earlier row"),
            Self::Lead => ("lead(value [, distance [, default]])", "The value of a later row"),
            Self::FirstValue => ("first_value(value)", "The value of the frame's first row"),
            Self::LastValue => ("last_value(value)", "The value of the frame's last row"),
            Self::NthValue => {
                ("nth_value(value, place)", "The value of the frame's row at that place, from 1")
            }
        }
    }

    pub fn reads_frame(self) -> bool {
        matches!(self, Self::FirstValue | Self::LastValue | Self::NthValue)
    }

    /// Whether it gives another row's value, and so can take IGNORE NULLS.
    pub fn picks_a_value(self) -> bool {
        self.reads_frame() || matches!(self, Self::Lag | Self::Lead)
    }

    /// The types of as many parameters as there are arguments, and the type of the result.
    fn signature(self, args: &[Expr]) -> Option<(Vec<Type>, Type)> {
        let counts = |arg: &Expr| arg.ty().is_integer() || arg.ty() == Type::Null;
        match (self, args) {
            (Self::RowNumber | Self::Rank | Self::DenseRank, []) => Some((Vec::new(), Type::BigInt)),
            (Self::PercentRank | Self::CumeDist, []) => Some((Vec::new(), Type::Double)),
            (Self::Ntile, [buckets]) if counts(buckets) => Some((vec![Type::BigInt], Type::BigInt)),
            (Self::Lag | Self::Lead | Self::FirstValue | Self::LastValue, [value]) => {
                Some((vec![value.ty()], value.ty()))
            }
            (Self::Lag | Self::Lead | Self::NthValue, [value, count]) if counts(count) => {
                Some((vec![value.ty(), Type::BigInt], value.ty()))
            }
            (Self::Lag | Self::Lead, [value, count, default]) if counts(count) => {
                let ty = Expr::common_type(&[value.clone(), default.clone()], "mixed with").ok()?;
                Some((vec![ty, Type::BigInt, ty], ty))
            }
            _ => None,
        }
    }
}

impl WindowFunction {
    /// Checks the arguments, and casts them to what the function takes.
    pub fn positional(function: Positional, args: Vec<Expr>, ignore_nulls: bool) -> Result<WindowFunction> {
        let (params, ty) = function
            .signature(&args)
            .ok_or_else(|| Error::misused(function.name(), &args, function.usage()))?;
        let args = args.into_iter().zip(params).map(|(arg, ty)| arg.coerce(ty)).collect::<Result<_>>()?;
        Ok(WindowFunction::Positional { function, args, ignore_nulls, ty })
    }

    /// The call as SQL, up to its OVER.
    pub fn render(&self, spell: impl FnMut(&Expr) -> String) -> String {
        match self {
            WindowFunction::Aggregate(call) => call.render(spell),
            WindowFunction::Positional { function, args, ignore_nulls, .. } => {
                let nulls = if *ignore_nulls { " IGNORE NULLS" } else { "" };
                format!("{}({}{nulls})", function.name(), comma_separated(args.iter().map(spell)))
            }
        }
    }
}

impl WindowCall {
    pub fn ty(&self) -> Type {
        match &self.function {
            WindowFunction::Aggregate(AggregateCall { ty, .. }) | WindowFunction::Positional { ty, .. } => {
                *ty
            }
        }
    }

    pub fn as_positional(&self) -> Option<Positional> {
        match self.function {
            WindowFunction::Positional { function, .. } => Some(function),
            WindowFunction::Aggregate(_) => None,
        }
    }

    /// What it computes for each row. The frame's distances are not among them.
    pub fn exprs(&self) -> Vec<&Expr> {
        match &self.function {
            WindowFunction::Aggregate(call) => call.exprs().collect(),
            WindowFunction::Positional { args, .. } => args.iter().collect(),
        }
    }

    pub fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.function {
            WindowFunction::Aggregate(call) => call.exprs_mut().collect(),
            WindowFunction::Positional { args, .. } => args.iter_mut().collect(),
        }
    }

    /// Whether the result can depend on the order among peers, which SQL leaves open.
    pub fn tells_peers_apart(&self) -> bool {
        use Positional::{CumeDist, DenseRank, PercentRank, Rank};
        match &self.function {
            WindowFunction::Positional { function, .. } => {
                !matches!(function, Rank | DenseRank | PercentRank | CumeDist)
            }
            WindowFunction::Aggregate(call) => {
                call.is_arbitrary()
                    || (self.frame.unit == FrameUnit::Rows && !self.frame.is_whole_partition())
            }
        }
    }

    pub fn is_never_null(&self) -> bool {
        match &self.function {
            WindowFunction::Aggregate(call) => !call.of_nothing().is_null(),
            WindowFunction::Positional { function, .. } => {
                !function.picks_a_value() && *function != Positional::Ntile
            }
        }
    }

    /// Whether ordinary values can make the function itself fail: a count that is not above zero does.
    pub fn can_fail(&self) -> bool {
        let is_positive = |count: &&Expr| {
            count.as_literal().and_then(crate::Value::as_exact).is_some_and(|(units, _)| units > 0)
        };
        matches!(self.as_positional(), Some(Positional::Ntile | Positional::NthValue))
            && !self.exprs().last().is_some_and(is_positive)
    }
}

impl fmt::Display for WindowCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.function.render(Expr::to_string))?;
        if self.frame == Frame::DEFAULT {
            Ok(())
        } else {
            write!(f, " {}", self.frame.render(Expr::to_string))
        }
    }
}

impl Frame {
    /// From the start of the partition to the row's last peer. Without an order, all rows are peers.
    pub const DEFAULT: Frame = Frame {
        unit: FrameUnit::Range,
        start: Bound::UnboundedPreceding,
        end: Bound::CurrentRow,
        exclude: Exclusion::NoOthers,
    };

    pub fn is_whole_partition(&self) -> bool {
        (&self.start, &self.end, self.exclude)
            == (&Bound::UnboundedPreceding, &Bound::UnboundedFollowing, Exclusion::NoOthers)
    }

    /// The frame as SQL, with its distances spelled by `spell`.
    pub fn render(&self, mut spell: impl FnMut(&Expr) -> String) -> String {
        let [start, end] = [&self.start, &self.end].map(|bound| match bound {
            Bound::UnboundedPreceding => "UNBOUNDED PRECEDING".to_owned(),
            Bound::Preceding(distance) => format!("{} PRECEDING", spell(distance)),
            Bound::CurrentRow => "CURRENT ROW".to_owned(),
            Bound::Following(distance) => format!("{} FOLLOWING", spell(distance)),
            Bound::UnboundedFollowing => "UNBOUNDED FOLLOWING".to_owned(),
        });
        let unit = match self.unit {
            FrameUnit::Rows => "ROWS",
            FrameUnit::Range => "RANGE",
            FrameUnit::Groups => "GROUPS",
        };
        let exclude = match self.exclude {
            Exclusion::NoOthers => "",
            Exclusion::CurrentRow => " EXCLUDE CURRENT ROW",
            Exclusion::Group => " EXCLUDE GROUP",
            Exclusion::Ties => " EXCLUDE TIES",
        };
        format!("{unit} BETWEEN {start} AND {end}{exclude}")
    }
}
