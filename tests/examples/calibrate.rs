//! Times each physical operator on generated tables, and fits the constants of the `default` cost model.
//! `docs/costs.md` has the command.

use std::time::Instant;

use planlab_optimizer::cost::{Calibrated, price};
use planlab_optimizer::{Estimator, Profile};
use planlab_plan::{Op, Plan};
use planlab_tests::lab::Lab;

const SIZES: [u64; 3] = [4_000, 60_000, 900_000];
/// The quickest run counts. The first also builds the indexes.
const RUNS: usize = 5;
const SWEEPS: usize = 20_000;
/// Where two kinds of work always come together, the fit could otherwise make one of them free.
const LEAST_CONSTANT: f64 = 0.3;

/// The search may use only the methods that an experiment names.
const METHODS: [&str; 7] =
    ["hashjoin", "mergejoin", "nestedloopjoin", "indexjoin", "indexscan", "hashagg", "streamagg"];

/// In place of methods: the plan before any rewrite, in which a subquery is still a dependent join.
const AS_WRITTEN: &str = "as written";

/// Each query, and its methods. `big` and `other` have the size under test, and `small` a twentieth of it.
const EXPERIMENTS: [(&str, &str); 29] = [
    ("SELECT sum(v) FROM big", "hashagg"),
    ("SELECT sum(v), max(id), min(fk), avg(g) FROM big", "hashagg"),
    ("SELECT count(*) FROM big WHERE v < 900 AND g > 1", "hashagg"),
    ("SELECT sum(v) FROM big WHERE v < 100", "hashagg"),
    ("SELECT sum(v * g), sum(id + v) FROM big", "hashagg"),
    ("SELECT count(*) FROM big a, small b WHERE a.fk = b.id", "hashagg hashjoin"),
    ("SELECT count(*) FROM big a, other b WHERE a.id = b.id", "hashagg hashjoin"),
    ("SELECT sum(a.v + b.v + b.g + b.fk) FROM big a, other b WHERE a.id = b.id", "hashagg hashjoin"),
    (
        "SELECT max(b.s), sum(a.v + b.v) FROM big a, small b WHERE a.fk = b.id AND b.v < 100",
        "hashagg hashjoin",
    ),
    ("SELECT count(*) FROM big a, other b WHERE a.id = b.id AND b.v < 10", "hashagg hashjoin"),
    ("SELECT count(*) FROM big a, other b WHERE a.id = b.id AND a.v = b.v", "hashagg hashjoin"),
    ("SELECT count(*) FROM big a, other b WHERE a.wide = b.wide AND b.v < 300", "hashagg hashjoin"),
    ("SELECT count(*) FROM big a, other b WHERE a.id = b.id", "hashagg mergejoin"),
    ("SELECT sum(a.v + a.g + b.v) FROM big a, small b WHERE a.fk = b.id", "hashagg mergejoin"),
    ("SELECT count(*) FROM big a, range(20) b(n) WHERE a.g + b.n < 2", "hashagg nestedloopjoin"),
    ("SELECT sum(a.v + b.v) FROM small a, indexed b WHERE a.wide = b.wide", "hashagg indexjoin"),
    ("SELECT sum(b.v + b.g + b.id) FROM small a, indexed b WHERE a.id = b.fk", "hashagg indexjoin"),
    ("SELECT count(*) FROM big a, indexed b WHERE a.wide = b.wide", "hashagg indexjoin"),
    ("SELECT wide, v, g FROM indexed ORDER BY wide LIMIT 3000", "indexscan"),
    ("SELECT sum(v + g) FROM indexed WHERE place < 3000", "hashagg indexscan"),
    (
        "SELECT sum(a.v + b.g) FROM indexed a, indexed b WHERE a.place = b.place",
        "hashagg mergejoin indexscan",
    ),
    ("SELECT g, sum(v) FROM big GROUP BY g", "hashagg"),
    ("SELECT max(n) FROM (SELECT count(*) AS n FROM big GROUP BY fk)", "hashagg"),
    ("SELECT max(n) FROM (SELECT sum(v) AS n FROM big GROUP BY wide)", "hashagg"),
    ("SELECT max(n) FROM (SELECT sum(v) AS n FROM big GROUP BY fk)", "streamagg"),
    ("SELECT max(n) FROM (SELECT count(*) AS n FROM big GROUP BY g, v)", "streamagg"),
    ("SELECT wide, v, s FROM big ORDER BY wide", ""),
    ("SELECT id FROM big ORDER BY id", ""),
    ("SELECT sum((SELECT a.v + 1)) FROM small a", AS_WRITTEN),
];

type Constant = (&'static str, fn(&mut Calibrated) -> &mut f64);

macro_rules! constants {
    ($($name:ident)*) => { [$((stringify!($name), |model| &mut model.$name)),*] };
}

const CONSTANTS: [Constant; 17] = constants!(pass test hold insert probe miss pair gather compare step change sort seek fetch follow call start);

type Weights = [f64; CONSTANTS.len()];

struct Measurement {
    label: String,
    nanoseconds: f64,
    /// A cost is linear in the constants. These say how often each is in this one.
    uses: Weights,
}

fn main() {
    let measurements: Vec<Measurement> = SIZES.into_iter().flat_map(measure_all).collect();
    let mut model = Calibrated::MEASURED;
    let (current, fitted) = (CONSTANTS.map(|(_, constant)| *constant(&mut model)), fit(&measurements));
    println!(
        "{:>10} {:>8} {:>8}  cost divided by time, with the current and the fitted constants",
        "µs", "current", "fitted"
    );
    for one in &measurements {
        let (current, fitted) = (one.ratio(&current), one.ratio(&fitted));
        println!("{:>10.0} {current:>8.2} {fitted:>8.2}  {}", one.nanoseconds / 1000.0, one.label);
    }
    for ((name, _), value) in CONSTANTS.iter().zip(fitted) {
        println!("{name}: {value:.1},");
    }
}

fn measure_all(size: u64) -> Vec<Measurement> {
    let mut lab = Lab::empty();
    for (name, rows, stride) in [
        ("big", size, 611_953),
        ("other", size, 104_729),
        ("indexed", size, 350_377),
        ("small", size / 20, 7919),
    ] {
        let create = format!(
            "CREATE TABLE {name} AS
             SELECT id, place, id * 982451653 AS wide, id / 20 AS fk, id % 47 AS g, id * 31 % 1000 AS v, 'name ' || id % 5000 AS s
             FROM (SELECT n * {stride} % {rows} AS id, n AS place FROM range({rows}) r(n))"
        );
        lab.rows(&create).expect("the tables can be made");
    }
    let setup = "CREATE INDEX by_wide ON indexed (wide); CREATE INDEX by_fk ON indexed (fk);
        CREATE INDEX by_place ON indexed (place);
        SET exec.step_row_limit = 1000000000; SET planner.enable_topn = false;
        SET planner.enable_early_aggregation = false";
    lab.rows(setup).expect("the options exist");
    EXPERIMENTS.iter().map(|(query, methods)| measure(&mut lab, size, query, methods)).collect()
}

fn measure(lab: &mut Lab, size: u64, query: &str, methods: &str) -> Measurement {
    let switches =
        METHODS.map(|method| format!("SET planner.enable_{method} = {};", methods.contains(method)));
    let traced = lab.trace(&(switches.concat() + query)).unwrap_or_else(|error| panic!("{error}\n{query}"));
    let plan = traced.plan(if methods == AS_WRITTEN { 0 } else { traced.step_count() - 1 });
    let time = |_| {
        let start = Instant::now();
        traced.rows_of(plan).unwrap_or_else(|error| panic!("{error}\n{query}"));
        start.elapsed().as_nanos() as f64
    };
    let nanoseconds = (0..RUNS).map(time).fold(f64::MAX, f64::min);
    let uses = CONSTANTS.map(|(_, constant)| {
        let mut model = Calibrated::MEASURED;
        CONSTANTS.iter().for_each(|(_, other)| *other(&mut model) = 0.0);
        *constant(&mut model) = 1.0;
        price(plan, &mut Estimator::new(Profile::Default), &model).total
    });
    Measurement { label: format!("{size} rows: {query}  [{}]", operators(plan)), nanoseconds, uses }
}

fn operators(plan: &Plan) -> String {
    let telling = plan.nodes().filter(|node| !matches!(node.op(), Op::Output(_) | Op::Project(_)));
    telling.map(|node| node.describe().operator).collect::<Vec<_>>().join(" ")
}

impl Measurement {
    fn ratio(&self, constants: &Weights) -> f64 {
        self.uses.iter().zip(constants).map(|(uses, constant)| uses * constant).sum::<f64>()
            / self.nanoseconds
    }
}

/// The constants that bring all ratios nearest to 1, by least squares on their logarithms. Each sweep scales a
/// constant by the mean error of the measurements, weighted by its part in each.
fn fit(measurements: &[Measurement]) -> Weights {
    let mut constants = [1.0_f64; CONSTANTS.len()];
    for _ in 0..SWEEPS {
        let ratios: Vec<f64> = measurements.iter().map(|one| one.ratio(&constants)).collect();
        for (at, constant) in constants.iter_mut().enumerate() {
            let parts =
                measurements.iter().zip(&ratios).map(|(one, ratio)| one.uses[at] / one.nanoseconds / ratio);
            let error: f64 = parts.clone().zip(&ratios).map(|(part, ratio)| part * ratio.ln()).sum();
            let factor = (-error / parts.sum::<f64>().max(f64::MIN_POSITIVE)).exp();
            *constant = LEAST_CONSTANT.max(*constant * factor);
        }
    }
    constants
}
