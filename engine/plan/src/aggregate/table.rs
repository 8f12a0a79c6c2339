//! The table of aggregate functions: their names, what they take and what they give.

use crate::decimal::MAX_PRECISION;
use crate::{Entry, Family, Type};

macro_rules! aggregates {
    ($($function:ident: $names:literal, $usage:literal, $example:literal, $summary:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum AggregateFunction { $(#[doc = $summary] $function,)* }

        impl AggregateFunction {
            pub const ALL: [AggregateFunction; [$($usage),*].len()] = [$(Self::$function,)*];

            pub fn entry(self) -> &'static Entry {
                match self {
                    $(Self::$function => &Entry {
                        family: Family::Aggregates, names: $names, usage: $usage, summary: $summary, example: $example,
                    },)*
                }
            }
        }
    };
}

aggregates! {
    Count: "count", "count(value), or count(*)", "count(dept_id)",
        "The number of values that are not NULL, or of rows.";
    Sum: "sum", "sum(number)", "sum(sal)",
        "The total, which is exact for integers and decimals.";
    SumInterval: "sum", "sum(interval)", "sum(id * INTERVAL '1 day')",
        "The total length of time. DuckDB has no equivalent.";
    Avg: "avg mean", "avg(number)", "avg(sal)",
        "The sum over the count.";
    AvgInterval: "avg", "avg(interval)", "avg(id * INTERVAL '1 day')",
        "The average length of time.";
    Min: "min", "min(value)", "min(name)",
        "The least value.";
    Max: "max", "max(value)", "max(sal)",
        "The greatest value.";
    Product: "product", "product(number)", "product(id)",
        "All values multiplied.";
    CountIf: "count_if countif", "count_if(condition)", "count_if(id > 2)",
        "How often it is true. Unlike `count`, NULL for no values.";
    BoolAnd: "bool_and every", "bool_and(condition)", "bool_and(id > 2)",
        "Whether it is always true.";
    BoolOr: "bool_or", "bool_or(condition)", "bool_or(id > 2)",
        "Whether it is ever true.";
    BitAnd: "bit_and", "bit_and(integer)", "bit_and(id)",
        "The bits that all values have.";
    BitOr: "bit_or", "bit_or(integer)", "bit_or(id)",
        "The bits that any value has.";
    BitXor: "bit_xor", "bit_xor(integer)", "bit_xor(id)",
        "The bits that an odd number of values have.";
    StringAgg: "string_agg listagg group_concat", "string_agg(text [, 'separator'])", "string_agg(name, '/' ORDER BY name)",
        "The values joined, with commas unless a separator is given.";
    List: "list array_agg", "list(value)", "list(name ORDER BY name)",
        "All values as a list, with the NULLs among them.";
    AnyValue: "any_value", "any_value(value)", "any_value(name ORDER BY name)",
        "The first value that is not NULL.";
    First: "first arbitrary", "first(value)", "first(name ORDER BY id)",
        "The value of the first row, even if it is NULL.";
    Last: "last", "last(value)", "last(name ORDER BY id)",
        "The value of the last row, even if it is NULL.";
    ArgMin: "arg_min argmin min_by", "arg_min(value, key)", "arg_min(name, id)",
        "The value of the first row with the least key.";
    ArgMax: "arg_max argmax max_by", "arg_max(value, key)", "arg_max(name, id)",
        "The value of the first row with the greatest key.";
    Mode: "mode", "mode(value), or mode() WITHIN GROUP (ORDER BY value)", "mode() WITHIN GROUP (ORDER BY dept_id)",
        "The most frequent value, and of several the first.";
    Median: "median", "median(value)", "median(id)",
        "The middle value, or halfway between the two middle numbers or times. A decimal keeps its scale.";
    QuantileCont: "quantile_cont percentile_cont", "quantile_cont(value, fraction), or percentile_cont(fraction) WITHIN GROUP (ORDER BY value)", "percentile_cont(0.25) WITHIN GROUP (ORDER BY sal)",
        "The point that far through the sorted values, interpolated. A negative fraction counts from the top. A decimal keeps its scale, but WITHIN GROUP gives DOUBLE.";
    QuantileDisc: "quantile_disc percentile_disc quantile", "quantile_disc(value, fraction), or percentile_disc(fraction) WITHIN GROUP (ORDER BY value)", "quantile_disc(sal, 0.25)",
        "The first value at least that far through the sorted values.";
    VarSamp: "var_samp variance", "var_samp(number)", "var_samp(id)",
        "The variance of a sample. NULL for one value.";
    VarPop: "var_pop", "var_pop(number)", "var_pop(id)",
        "The variance of a whole population.";
    StddevSamp: "stddev_samp stddev", "stddev_samp(number)", "stddev_samp(id)",
        "The standard deviation of a sample. NULL for one value.";
    StddevPop: "stddev_pop", "stddev_pop(number)", "stddev_pop(id)",
        "The standard deviation of a whole population.";
    Skewness: "skewness", "skewness(number)", "skewness(id * id)",
        "How lopsided a sample is. NULL for fewer than three values, or equal ones.";
    Kurtosis: "kurtosis", "kurtosis(number)", "kurtosis(id * id)",
        "The excess kurtosis of a sample. NULL for fewer than four values, or equal ones.";
    CovarSamp: "covar_samp", "covar_samp(y, x)", "covar_samp(sal, id)",
        "The covariance of a sample. NULL for one pair.";
    CovarPop: "covar_pop", "covar_pop(y, x)", "covar_pop(sal, id)",
        "The covariance of a whole population.";
    Corr: "corr", "corr(y, x)", "corr(sal, id)",
        "Pearson's correlation. NULL if either side is constant.";
    RegrSlope: "regr_slope", "regr_slope(y, x)", "regr_slope(sal, id)",
        "The slope of the least-squares line. NULL if x is constant.";
    RegrIntercept: "regr_intercept", "regr_intercept(y, x)", "regr_intercept(sal, id)",
        "Where the least-squares line meets x = 0.";
    RegrR2: "regr_r2", "regr_r2(y, x)", "regr_r2(sal, id)",
        "The square of the correlation.";
    RegrCount: "regr_count", "regr_count(y, x)", "regr_count(sal, dept_id)",
        "The number of pairs without a NULL.";
    RegrAvgX: "regr_avgx", "regr_avgx(y, x)", "regr_avgx(sal, id)",
        "The average x of those pairs.";
    RegrAvgY: "regr_avgy", "regr_avgy(y, x)", "regr_avgy(sal, id)",
        "The average y of those pairs.";
    RegrSxx: "regr_sxx", "regr_sxx(y, x)", "regr_sxx(sal, id)",
        "The sum of the squared deviations of x.";
    RegrSyy: "regr_syy", "regr_syy(y, x)", "regr_syy(sal, id)",
        "The sum of the squared deviations of y.";
    RegrSxy: "regr_sxy", "regr_sxy(y, x)", "regr_sxy(sal, id)",
        "The sum of the products of the deviations.";
}

use AggregateFunction::*;

impl AggregateFunction {
    pub fn named(name: &str) -> Option<AggregateFunction> {
        Self::ALL.into_iter().find(|function| function.entry().is_named(name))
    }

    /// The names of all aggregates, with their aliases.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.into_iter().flat_map(|function| function.entry().call_names())
    }

    pub fn name(self) -> &'static str {
        self.entry().name()
    }

    /// Whether the same rows in another order can give another result.
    pub fn depends_on_order(self) -> bool {
        matches!(self, StringAgg | List | AnyValue | First | Last | ArgMin | ArgMax | Mode)
    }

    pub(super) fn skips_nulls(self) -> bool {
        !matches!(self, First | Last | List)
    }

    /// Whether it is a variance or a standard deviation.
    pub fn is_spread(self) -> bool {
        matches!(self, VarSamp | VarPop | StddevSamp | StddevPop)
    }

    pub(super) fn takes_pairs(self) -> bool {
        self.entry().usage.ends_with("(y, x)")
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
            (SumInterval | AvgInterval, [Type::Interval]) => Type::Interval,
            (CountIf, [Type::Boolean]) => Type::HugeInt,
            (BoolAnd | BoolOr, [Type::Boolean]) => Type::Boolean,
            (BitAnd | BitOr | BitXor, &[ty]) if ty.is_integer() => ty,
            (StringAgg, [_] | [_, Type::Text]) => Type::Text,
            (List, &[ty]) => Type::list(ty).ok()?,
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
        Type::Null | Type::Boolean => None,
        _ if ty.is_pooled() => None,
        Type::Date => Some(Type::Timestamp),
        _ if ty.is_integer() => Some(Type::Double),
        _ => Some(ty),
    }
}
