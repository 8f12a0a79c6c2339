//! Random queries under random rule switches: every step must give step 0's rows.

use planlab_optimizer::all_rules;
use planlab_tests::generate::{ODD_CSV, query};
use planlab_tests::lab::Lab;

/// `PLANLAB_SEEDS=5000..9000` runs others, or more.
fn seeds() -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("PLANLAB_SEEDS") else { return 0..300 };
    let (from, to) = range.split_once("..").expect("PLANLAB_SEEDS looks like 0..1000");
    from.parse().unwrap()..to.parse().unwrap()
}

#[test]
fn every_step_of_a_random_query_gives_the_same_rows() {
    let mut lab = Lab::with_samples();
    lab.load("odd.csv", ODD_CSV);
    for seed in seeds() {
        let mut random = fastrand::Rng::with_seed(seed);
        let off = all_rules().iter().filter(|_| seed % 2 == 1 && random.u8(..5) == 0);
        let switches: String = off.map(|rule| format!("SET rules.{} = off; ", rule.name)).collect();
        lab.prove(&format!("-- seed {seed}\nSET exec.step_row_limit = 2000000; {switches}\n{}", query(seed)));
    }
}
