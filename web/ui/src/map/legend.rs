//! What to say of each plan on the map.

use planlab_protocol::PlanShape;

use super::Sweep;
use super::regions::{Region, regions};
use crate::format::percent;

#[derive(Clone, Debug, PartialEq)]
pub struct LegendEntry {
    pub plan: usize,
    /// It is the plan for the query's own values.
    pub is_own: bool,
    /// Where it wins.
    pub extent: String,
    /// The operators that set it apart.
    pub differences: Vec<String>,
    /// A cell that shows it.
    pub cell: usize,
}

/// A to Z, then AA.
pub fn letter(plan: usize) -> String {
    let last = char::from(b'A' + (plan % 26) as u8);
    (plan / 26).checked_sub(1).map_or_else(|| last.to_string(), |before| format!("{}{last}", letter(before)))
}

/// The query's own plan is told by its rarest operators, and each other plan by how it differs from that one.
pub fn legend(sweep: &Sweep, own: &PlanShape) -> Vec<LegendEntry> {
    let regions = regions(sweep);
    let users =
        |operator: &String| sweep.plans.iter().filter(|plan| plan.operators.contains(operator)).count();
    let fewest = own.operators.iter().filter(|operator| !operator.is_empty()).map(users).min().unwrap_or(0);
    let entry = |(plan, shape): (usize, &PlanShape)| {
        let won: Vec<&Region> = regions.iter().filter(|region| region.plan == plan).collect();
        let cell = won.iter().max_by_key(|region| region.cells.len())?.heart;
        let is_own = shape.key == own.key;
        let is_shared = |operator: &String| match is_own {
            true => users(operator) > fewest || fewest == sweep.plans.len(),
            false => own.operators.contains(operator),
        };
        let mut differences: Vec<_> = shape
            .operators
            .iter()
            .filter(|operator| !operator.is_empty() && !is_shared(operator))
            .cloned()
            .collect();
        if differences.is_empty() {
            let lacking = own
                .operators
                .iter()
                .filter(|operator| !operator.is_empty() && !shape.operators.contains(operator));
            differences.extend(lacking.map(|operator| format!("No {operator}")));
        }
        Some(LegendEntry { plan, is_own, extent: extent(sweep, &won), differences, cell })
    };
    let mut entries: Vec<LegendEntry> = Vec::new();
    for entry in sweep.plans.iter().enumerate().filter_map(entry) {
        // Along a line they are listed from left to right.
        entries.insert(entries.partition_point(|other| !sweep.is_line() || other.cell < entry.cell), entry);
    }
    entries
}

fn extent(sweep: &Sweep, won: &[&Region]) -> String {
    let label = |cell: Option<&usize>| cell.map_or("", |cell| &sweep.axes[0].stops[*cell].label);
    match won {
        [only] if sweep.is_line() && only.cells.len() == 1 => format!("at {}", label(only.cells.first())),
        [only] if sweep.is_line() => format!("{} to {}", label(only.cells.first()), label(only.cells.last())),
        _ => {
            let cells: usize = won.iter().map(|region| region.cells.len()).sum();
            let share = percent(cells as f64 / sweep.points.len() as f64);
            if won.len() == 1 {
                format!("{share} of the map")
            } else {
                format!("{share}, in {} regions", won.len())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::swept;

    #[test]
    fn letters_never_run_out() {
        assert_eq!([0, 25, 26, 27, 52].map(letter), ["A", "Z", "AA", "AB", "BA"]);
    }

    #[test]
    fn each_plan_is_told_by_what_it_alone_does() {
        let sweep = swept(&[10], |column, _| u64::from(column > 2));
        let said = |entry: &LegendEntry| {
            format!("{} {}: {}", entry.is_own, entry.extent, entry.differences.join(", "))
        };
        let entries: Vec<_> = legend(&sweep, &sweep.plans[1]).iter().map(said).collect();
        assert_eq!(entries, ["false 0 to 2: Scan 0", "true 3 to 9: Scan 1"]);
    }

    #[test]
    fn a_plan_that_only_lacks_something_says_so() {
        let sweep = swept(&[3], |_, _| 0);
        let own = PlanShape { key: 9, operators: ["Scan 0", "Sort", "Output"].map(str::to_owned).into() };
        assert_eq!(legend(&sweep, &own)[0].differences, ["No Sort"]);
    }
}
