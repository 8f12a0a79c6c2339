//! The table of aggregate functions: their names, what they take and what they give.

use crate::decimal::MAX_PRECISION;
use crate::{Entry, Type};

macro_rules! aggregates {
    ($($function:ident: $names:expr, $usage:literal, $summary:literal, $example:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum AggregateFunction { $(#[doc = $summary] $function,)* }

        impl AggregateFunction {
            pub const ALL: [AggregateFunction; [$($usage),*].len()] = [$(Self::$function,)*];

            /// Its example is run on the sample table `emp`.
            pub fn entry(self) -> &'static Entry {
                match self {
                    $(Self::$function => &Entry {
                        names: &$names, usage: $usage, summary: $summary, example: $example,
                    },)*
                }
            }
        }
    };
}

aggregates! {
    Count: ["count"], "count(value), or count(*)", "The number of values that are not NULL, or of rows.", "count(dept_id)";
    Sum: ["sum"], "sum(number)", "The total, which is exact for integers and decimals.", "sum(sal)";
    Avg: ["avg", "mean"], "avg(number)", "The sum over the count.", "avg(sal)";
    AvgInterval: ["avg"], "avg(interval)", "The average length of time.", "avg(id * INTERVAL '1 day')";
    Min: ["min"], "min(value)", "The least value.", "min(name)";
    Max: ["max"], "max(value)", "The greatest value.", "max(sal)";
    Product: ["product"], "product(number)", "All values multiplied.", "product(id)";
    CountIf: ["count_if", "countif"], "count_if(condition)", "How often it is true. Unlike `count`, NULL for no values.", "count_if(id > 2)";
    BoolAnd: ["bool_and", "every"], "bool_and(condition)", "Whether it is always true.", "bool_and(id > 2)";
    BoolOr: ["bool_or"], "bool_or(condition)", "Whether it is ever true.", "bool_or(id > 2)";
    BitAnd: ["bit_and"], "bit_and(integer)", "The bits that all values have.", "bit_and(id)";
    BitOr: ["bit_or"], "bit_or(integer)", "The bits that any value has.", "bit_or(id)";
    BitXor: ["bit_xor"], "bit_xor(integer)", "The bits that an odd number of values have.", "bit_xor(id)";
    StringAgg: ["string_agg", "listagg", "group_concat"], "string_agg(text [, 'separator'])", "The values joined, with commas unless a separator is given.", "string_agg(name, '/' ORDER BY name)";
    AnyValue: ["any_value"], "any_value(value)", "The first value that is not NULL.", "any_value(name ORDER BY name)";
    First: ["first", "arbitrary"], "first(value)", "The value of the first row, even if it is NULL.", "first(name ORDER BY id)";
    Last: ["last"], "last(value)", "The value of the last row, even if it is NULL.", "last(name ORDER BY id)";
    ArgMin: ["arg_min", "argmin", "min_by"], "arg_min(value, key)", "The value of the first row with the least key.", "arg_min(name, id)";
    ArgMax: ["arg_max", "argmax", "max_by"], "arg_max(value, key)", "The value of the first row with the greatest key.", "arg_max(name, id)";
    Mode: ["mode"], "mode(value), or mode() WITHIN GROUP (ORDER BY value)", "The most frequent value, and of several the first.", "mode() WITHIN GROUP (ORDER BY dept_id)";
    Median: ["median"], "median(value)", "The middle value, or halfway between the two middle numbers or times. A decimal keeps its scale.", "median(id)";
    QuantileCont: ["quantile_cont", "percentile_cont"], "quantile_cont(value, fraction), or percentile_cont(fraction) WITHIN GROUP (ORDER BY value)", "The point that far through the sorted values, interpolated. A negative fraction counts from the top. A decimal keeps its scale, but WITHIN GROUP gives DOUBLE.", "percentile_cont(0.25) WITHIN GROUP (ORDER BY sal)";
    QuantileDisc: ["quantile_disc", "percentile_disc", "quantile"], "quantile_disc(value, fraction), or percentile_disc(fraction) WITHIN GROUP (ORDER BY value)", "The first value at least that far through the sorted values.", "quantile_disc(sal, 0.25)";
    VarSamp: ["var_samp", "variance"], "var_samp(number)", "The variance of a sample. NULL for one value.", "var_samp(id)";
    VarPop: ["var_pop"], "var_pop(number)", "The variance of a whole population.", "var_pop(id)";
    StddevSamp: ["stddev_samp", "stddev"], "stddev_samp(number)", "The standard deviation of a sample. NULL for one value.", "stddev_samp(id)";
    StddevPop: ["stddev_pop"], "stddev_pop(number)", "The standard deviation of a whole population.", "stddev_pop(id)";
    Skewness: ["skewness"], "skewness(number)", "How lopsided a sample is. NULL for fewer than three values, or equal ones.", "skewness(id * id)";
    Kurtosis: ["kurtosis"], "kurtosis(number)", "The excess kurtosis of a sample. NULL for fewer than four values, or equal ones.", "kurtosis(id * id)";
    CovarSamp: ["covar_samp"], "covar_samp(y, x)", "The covariance of a sample. NULL for one pair.", "covar_samp(sal, id)";
    CovarPop: ["covar_pop"], "covar_pop(y, x)", "The covariance of a whole population.", "covar_pop(sal, id)";
    Corr: ["corr"], "corr(y, x)", "Pearson's correlation. NULL if either side is constant.", "corr(sal, id)";
    RegrSlope: ["regr_slope"], "regr_slope(y, x)", "The slope of the least-squares line. NULL if x is constant.", "regr_slope(sal, id)";
    RegrIntercept: ["regr_intercept"], "regr_intercept(y, x)", "Where the least-squares line meets x = 0.", "regr_intercept(sal, id)";
    RegrR2: ["regr_r2"], "regr_r2(y, x)", "The square of the correlation.", "regr_r2(sal, id)";
    RegrCount: ["regr_count"], "regr_count(y, x)", "The number of pairs without a NULL.", "regr_count(sal, dept_id)";
    RegrAvgX: ["regr_avgx"], "regr_avgx(y, x)", "The average x of those pairs.", "regr_avgx(sal, id)";
    RegrAvgY: ["regr_avgy"], "regr_avgy(y, x)", "The average y of those pairs.", "regr_avgy(sal, id)";
    RegrSxx: ["regr_sxx"], "regr_sxx(y, x)", "The sum of the squared deviations of x.", "regr_sxx(sal, id)";
    RegrSyy: ["regr_syy"], "regr_syy(y, x)", "The sum of the squared deviations of y.", "regr_syy(sal, id)";
    RegrSxy: ["regr_sxy"], "regr_sxy(y, x)", "The sum of the products of the deviations.", "regr_sxy(sal, id)";
}

use AggregateFunction::*;

impl AggregateFunction {
    pub fn named(name: &str) -> Option<AggregateFunction> {
        Self::ALL.into_iter().find(|function| function.entry().is_named(name))
    }

    /// The names of all aggregates, with their aliases.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.into_iter().flat_map(|function| function.entry().names).copied()
    }

    pub fn name(self) -> &'static str {
        self.entry().names[0]
    }

    /// Whether the same rows in another order can give another result.
    pub fn depends_on_order(self) -> bool {
        matches!(self, StringAgg | AnyValue | First | Last | ArgMin | ArgMax | Mode)
    }

    /// Whether it is a variance or a standard deviation.
    pub fn is_spread(self) -> bool {
        matches!(self, VarSamp | VarPop | StddevSamp | StddevPop)
    }

    pub(super) fn takes_pairs(self) -> bool {
        matches!(self, CovarSamp | CovarPop | Corr) || self.name().starts_with("regr_")
    }

    /// Whether a group of values that are not NULL can give NULL.
    pub(super) fn makes_nulls(self) -> bool {
        matches!(
            self,
            VarSamp
                | StddevSamp
                | Skewness
                | Kurtosis
                | CovarSamp
                | Corr
                | RegrSlope
                | RegrIntercept
                | RegrR2
        )
    }

    /// The type that a bare NULL or quoted text takes as its first argument.
    pub(super) fn default_type(self) -> Type {
        match self {
            CountIf | BoolAnd | BoolOr => Type::Boolean,
            _ => Type::Integer,
        }
    }

    pub(super) fn result_type(self, args: &[Type]) -> Option<Type> {
        Some(match (self, args) {
            (Count, [_]) => Type::BigInt,
            (Min | Max | AnyValue | First | Last | Mode, &[ty]) => ty,
            (ArgMin | ArgMax | QuantileDisc, &[ty, _]) => ty,
            (Sum, [ty]) if ty.is_integer() => Type::HugeInt,
            (Sum, &[Type::Decimal { scale, .. }]) => Type::Decimal { precision: MAX_PRECISION, scale },
            (Sum | Avg | Product | Skewness | Kurtosis, [ty]) if ty.is_numeric() => Type::Double,
            (_, [ty]) if self.is_spread() && ty.is_numeric() => Type::Double,
            (AvgInterval, [Type::Interval]) => Type::Interval,
            (CountIf, [Type::Boolean]) => Type::HugeInt,
            (BoolAnd | BoolOr, [Type::Boolean]) => Type::Boolean,
            (BitAnd | BitOr | BitXor, &[ty]) if ty.is_integer() => ty,
            (StringAgg, [_] | [_, Type::Text]) => Type::Text,
            (Median, &[ty]) => interpolated_type(ty).unwrap_or(ty),
            (QuantileCont, &[ty, _]) => interpolated_type(ty)?,
            (_, [y, x]) if self.takes_pairs() && y.is_numeric() && x.is_numeric() => {
                if self == RegrCount {
                    Type::BigInt
                } else {
                    Type::Double
                }
            }
            _ => return None,
        })
    }
}

/// The type of a point between two values, if there are such points.
pub(super) fn interpolated_type(ty: Type) -> Option<Type> {
    match ty {
        Type::Null | Type::Boolean | Type::Text | Type::Blob => None,
        Type::Date => Some(Type::Timestamp),
        _ if ty.is_integer() => Some(Type::Double),
        _ => Some(ty),
    }
}
