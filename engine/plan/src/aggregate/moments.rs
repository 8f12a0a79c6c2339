//! Variance and its kin. Deviations are taken from a running mean (Welford; Chan, Golub and LeVeque), because
//! subtracting sums of squares loses all digits when the values are large and close together.

use super::AggregateFunction::{self, *};

#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    count: f64,
    mean: f64,
    /// The sum of the squared deviations from the mean.
    squares: f64,
}

impl Moments {
    fn of(value: f64) -> Moments {
        Moments { count: 1.0, mean: value, squares: if value.is_finite() { 0.0 } else { f64::NAN } }
    }

    #[inline]
    pub fn add(&mut self, value: f64) {
        let deviation = value - self.mean;
        self.count += 1.0;
        self.mean += deviation / self.count;
        self.squares += deviation * (value - self.mean);
    }

    pub(super) fn merge(&mut self, other: Moments) {
        if self.count == 0.0 {
            *self = other;
        } else if other.count > 0.0 {
            let (gap, count) = (other.mean - self.mean, self.count + other.count);
            self.squares += other.squares + gap * gap * self.count * other.count / count;
            self.mean += gap * other.count / count;
            self.count = count;
        }
    }

    /// The variance or standard deviation that `function` asks for, if there are enough values.
    pub fn spread(&self, function: AggregateFunction) -> Option<f64> {
        let divisor = if matches!(function, VarSamp | StddevSamp) { self.count - 1.0 } else { self.count };
        let variance = (divisor > 0.0).then(|| self.squares / divisor)?;
        Some(if matches!(function, StddevSamp | StddevPop) { variance.sqrt() } else { variance })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PairMoments {
    y: Moments,
    x: Moments,
    /// The sum of the products of the two deviations.
    products: f64,
}

impl PairMoments {
    pub fn add(&mut self, y: f64, x: f64) {
        let (y, x) = (Moments::of(y), Moments::of(x));
        self.merge(PairMoments { y, x, products: y.squares * x.squares });
    }

    pub fn merge(&mut self, other: PairMoments) {
        let (own, added) = (self.x.count, other.x.count);
        if own > 0.0 && added > 0.0 {
            let gaps = (other.x.mean - self.x.mean) * (other.y.mean - self.y.mean);
            self.products += gaps * own * added / (own + added);
        }
        self.products += other.products;
        self.x.merge(other.x);
        self.y.merge(other.y);
    }

    /// Takes at least one pair.
    pub fn result(&self, function: AggregateFunction) -> Option<f64> {
        let PairMoments { y, x, products } = *self;
        let slope = (x.squares != 0.0).then(|| products / x.squares);
        let correlation = Some(products / (x.squares.sqrt() * y.squares.sqrt()))
            .filter(|correlation| correlation.is_finite())
            .map(|correlation| correlation.clamp(-1.0, 1.0));
        match function {
            CovarSamp => (x.count > 1.0).then(|| products / (x.count - 1.0)),
            CovarPop => Some(products / x.count),
            Corr => correlation,
            RegrSlope => slope.filter(|slope| !slope.is_nan()),
            RegrIntercept => slope.map(|slope| y.mean - slope * x.mean),
            RegrR2 if y.squares == 0.0 => slope.and(Some(1.0)),
            RegrR2 => correlation.map(|correlation| correlation * correlation),
            RegrAvgX => Some(x.mean),
            RegrAvgY => Some(y.mean),
            RegrSxx => Some(x.squares),
            RegrSyy => Some(y.squares),
            _ => Some(products),
        }
    }
}

/// With the sums of the third and fourth powers of the deviations, merged by Pébay's formulas.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct HigherMoments {
    lower: Moments,
    cubes: f64,
    fourths: f64,
}

impl HigherMoments {
    pub fn add(&mut self, value: f64) {
        self.merge(HigherMoments { lower: Moments::of(value), cubes: 0.0, fourths: 0.0 });
    }

    pub fn merge(&mut self, other: HigherMoments) {
        let (own, added) = (self.lower, other.lower);
        if own.count > 0.0 && added.count > 0.0 {
            let (a, b, count) = (own.count, added.count, own.count + added.count);
            let step = (added.mean - own.mean) / count;
            self.fourths += step.powi(4) * count * a * b * (a * a - a * b + b * b)
                + 6.0 * step * step * (a * a * added.squares + b * b * own.squares)
                + 4.0 * step * (a * other.cubes - b * self.cubes);
            self.cubes +=
                step.powi(3) * count * a * b * (a - b) + 3.0 * step * (a * added.squares - b * own.squares);
        }
        self.cubes += other.cubes;
        self.fourths += other.fourths;
        self.lower.merge(added);
    }

    /// The skewness or the excess kurtosis of a sample, corrected for its size.
    pub fn result(&self, function: AggregateFunction) -> Option<f64> {
        let (n, variance) =
            (self.lower.count, self.lower.spread(VarSamp).filter(|variance| *variance != 0.0)?);
        if function == Skewness {
            return (n > 2.0).then(|| self.cubes / variance.powf(1.5) * n / ((n - 1.0) * (n - 2.0)));
        }
        let scaled = self.fourths / (variance * variance) * n * (n + 1.0) / (n - 1.0);
        (n > 3.0).then(|| (scaled - 3.0 * (n - 1.0) * (n - 1.0)) / ((n - 2.0) * (n - 3.0)))
    }
}
