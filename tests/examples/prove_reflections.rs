//! The long run of the property test of reflections: `prove_reflections FIRST_SEED SEEDS`.

use std::process::ExitCode;

use planlab_tests::reflect::{Tally, examine};

const MOST_REPORTED: usize = 3;

fn main() -> ExitCode {
    let numbers: Vec<u64> = std::env::args().skip(1).filter_map(|number| number.parse().ok()).collect();
    let [first, count] = numbers[..] else {
        eprintln!("usage: prove_reflections FIRST_SEED SEEDS");
        return ExitCode::from(2);
    };
    let mut tally = Tally::default();
    let faults: Vec<String> =
        (first..first + count).filter_map(|seed| examine(seed, &mut tally).err()).collect();
    faults.iter().take(MOST_REPORTED).for_each(|fault| println!("{fault}\n"));
    println!("{tally}\n{} of {count} seeds failed.", faults.len());
    ExitCode::from(u8::from(!faults.is_empty()))
}
