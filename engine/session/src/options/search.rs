//! The options that steer the cost-based search.

use planlab_optimizer::Profile;
use planlab_optimizer::search::{JoinOrder, SearchOptions};
use planlab_plan::{Error, Result, comma_separated};
use planlab_protocol::SearchOption;

use super::{Options, on_or_off, parse_switch};

#[derive(Clone, Copy)]
pub(super) enum Dial {
    Profile,
    JoinOrder,
    /// A number, with the most that it may be. Budgets have a limit, since a search cannot be canceled.
    Number(fn(&mut SearchOptions) -> &mut u64, u64),
    Switch(fn(&mut SearchOptions) -> &mut bool),
}

/// Each with its name and its description.
pub(super) const DIALS: &[(Dial, &str, &str)] = &[
    (
        Dial::Profile,
        "planner.profile",
        "The estimator, cost model and rule program: default, textbook, calcite or drill",
    ),
    (
        Dial::JoinOrder,
        "planner.join_order",
        "How join orders are found: dphyp, selinger, greedy or as_written",
    ),
    (
        Dial::Number(|o| &mut o.join_budget, 500_000),
        "planner.join_budget",
        "The pairs of subsets that are tried before join order turns greedy",
    ),
    (
        Dial::Number(|o| &mut o.search_budget, 2_000_000),
        "planner.search_budget",
        "The physical operators that are costed before the search settles for the first plans it finds",
    ),
    (Dial::Switch(|o| &mut o.hash_join), "planner.enable_hashjoin", "Whether the search offers hash joins"),
    (
        Dial::Switch(|o| &mut o.hash_join_swap),
        "planner.enable_hashjoin_swap",
        "Whether a hash join may hold either input",
    ),
    (
        Dial::Switch(|o| &mut o.merge_join),
        "planner.enable_mergejoin",
        "Whether the search offers merge joins",
    ),
    (
        Dial::Switch(|o| &mut o.nested_loop),
        "planner.enable_nestedloopjoin",
        "Whether the search offers nested loops",
    ),
    (
        Dial::Switch(|o| &mut o.nested_loop_for_scalars_only),
        "planner.enable_nljoin_for_scalar_only",
        "Under the drill profile, whether a nested loop runs only what no other join can",
    ),
    (
        Dial::Switch(|o| &mut o.join_optimization),
        "planner.enable_join_optimization",
        "Whether joins are reordered at all",
    ),
    (
        Dial::Switch(|o| &mut o.index_scan),
        "planner.enable_indexscan",
        "Whether the search offers index scans",
    ),
    (
        Dial::Switch(|o| &mut o.index_join),
        "planner.enable_indexjoin",
        "Whether the search offers index joins",
    ),
    (
        Dial::Switch(|o| &mut o.hash_aggregate),
        "planner.enable_hashagg",
        "Whether the search offers hash aggregates",
    ),
    (
        Dial::Switch(|o| &mut o.stream_aggregate),
        "planner.enable_streamagg",
        "Whether the search offers streaming aggregates",
    ),
    (
        Dial::Switch(|o| &mut o.top_n),
        "planner.enable_topn",
        "Whether the search offers top-N in place of a sort and a limit",
    ),
    (
        Dial::Switch(|o| &mut o.early_aggregation),
        "planner.enable_early_aggregation",
        "Whether the search tries aggregating below a join",
    ),
    (
        Dial::Switch(|o| &mut o.inline_with),
        "planner.enable_with_inlining",
        "Whether the search tries a copy of a WITH query for each reference",
    ),
    (
        Dial::Switch(|o| &mut o.pruning),
        "planner.enable_pruning",
        "Whether the search gives up on a plan once it costs more than the best so far",
    ),
    (
        Dial::Number(|o| &mut o.parallel.slice_target, i64::MAX as u64),
        "planner.slice_target",
        "The rows that are worth a minor fragment. Below its default, larger inputs are spread whatever that costs",
    ),
    (
        Dial::Number(|o| &mut o.parallel.broadcast_threshold, i64::MAX as u64),
        "planner.broadcast_threshold",
        "The rows from which a side of a join is too large to broadcast",
    ),
    (
        Dial::Switch(|o| &mut o.parallel.broadcast_join),
        "planner.enable_broadcast_join",
        "Whether the search offers to copy one side of a join to every minor fragment",
    ),
    (
        Dial::Switch(|o| &mut o.parallel.multiphase_aggregation),
        "planner.enable_multiphase_agg",
        "Whether the search offers to aggregate both before and after an exchange",
    ),
    (
        Dial::Switch(|o| &mut o.parallel.disable_exchanges),
        "planner.disable_exchanges",
        "Whether every query runs as one fragment",
    ),
];

impl Options {
    /// The choices and the switches, for the page to offer.
    pub fn search_options(&self) -> Vec<SearchOption> {
        let offered = DIALS.iter().filter_map(|(dial, name, description)| {
            let choices = match dial {
                Dial::Profile => &Profile::ALL.map(Profile::name)[..],
                Dial::JoinOrder => &JoinOrder::ALL.map(JoinOrder::name),
                Dial::Switch(_) => &[],
                Dial::Number(..) => return None,
            };
            Some(SearchOption {
                name: name.to_string(),
                value: dial.show(self.planner.search.clone()),
                description: description.to_string(),
                choices: choices.iter().map(ToString::to_string).collect(),
            })
        });
        offered.collect()
    }
}

impl Dial {
    pub fn show(self, mut options: SearchOptions) -> String {
        match self {
            Dial::Profile => options.profile.name().to_owned(),
            Dial::JoinOrder => options.join_order.name().to_owned(),
            Dial::Number(field, _) => field(&mut options).to_string(),
            Dial::Switch(field) => on_or_off(*field(&mut options)).to_owned(),
        }
    }

    pub fn turn(self, options: &mut SearchOptions, value: &str) -> Result<()> {
        match self {
            Dial::Profile => {
                options.profile = Profile::ALL[among(&Profile::ALL.map(Profile::name), "profile", value)?]
            }
            Dial::JoinOrder => {
                options.join_order =
                    JoinOrder::ALL[among(&JoinOrder::ALL.map(JoinOrder::name), "join order", value)?]
            }
            Dial::Number(field, most) => {
                *field(options) = value.parse().ok().filter(|count| *count <= most).ok_or_else(|| {
                    Error::binding(format!("this option is a whole number from 0 to {most}, not '{value}'"))
                })?
            }
            Dial::Switch(field) => *field(options) = parse_switch("this option", value)?,
        }
        Ok(())
    }
}

fn among(names: &[&str], noun: &str, value: &str) -> Result<usize> {
    names
        .iter()
        .position(|name| name.eq_ignore_ascii_case(value))
        .ok_or_else(|| Error::binding(format!("'{value}' is no {noun}; they are {}", comma_separated(names))))
}
