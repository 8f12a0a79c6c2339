//! What the Profile tab works out from the record of a query.

mod skew;
mod timeline;

use planlab_protocol::{MinorRun, PlanNode, QueryProfile, QueryState};
pub use skew::Skew;
pub use timeline::{Axis, Stretch};

/// "Cancellation requested".
pub fn state_words(state: QueryState) -> String {
    let name = state.name().replace('_', " ");
    name[..1].to_owned() + &name[1..].to_lowercase()
}

pub fn minors_of(profile: &QueryProfile, major: u32) -> Vec<&MinorRun> {
    profile.minors.iter().filter(|run| run.major == major).collect()
}

/// The exchange through which a fragment sends its rows.
pub fn exchange_of(profile: &QueryProfile, major: u32) -> Option<&PlanNode> {
    profile.plan.as_ref()?.find(profile.majors.get(major as usize)?.exchange?)
}

/// The rows that left a minor fragment, with each copy of a row that was broadcast.
pub fn rows_out(run: &MinorRun) -> u64 {
    match run.sent.is_empty() {
        true => run.operators.first().map_or(0, |top| top.counted.rows),
        false => run.sent.iter().map(|traffic| traffic.rows).sum(),
    }
}

/// An operator's time in each minor fragment that has it.
pub fn times_of(profile: &QueryProfile, node: u32) -> Vec<f64> {
    let operators = profile.minors.iter().flat_map(|run| &run.operators);
    operators.filter(|own| own.counted.node == node).map(|own| own.ms).collect()
}
