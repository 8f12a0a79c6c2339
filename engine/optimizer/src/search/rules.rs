//! The search's rules, by name. Unlike a rewrite, each adds an alternative and takes none away.

#[derive(Debug, PartialEq, Eq)]
pub struct SearchRule {
    pub name: &'static str,
    pub kind: RuleKind,
    pub summary: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    /// Adds a logical member.
    Exploration,
    /// Adds a physical member for a logical one.
    Implementation,
    /// Adds a physical member that gives its own group a trait.
    Enforcer,
}

macro_rules! rules {
    ($($kind:ident $constant:ident $name:literal $summary:literal)*) => {
        $(pub(super) static $constant: SearchRule =
            SearchRule { name: $name, kind: RuleKind::$kind, summary: $summary };)*

        pub static RULES: &[&SearchRule] = &[$(&$constant),*];
    };
}

rules! {
    Exploration COPY_IN "copy_in"
        "Copies an operator of the rewritten plan into a group of its own."
    Exploration ENUMERATE_JOINS "enumerate_joins"
        "Adds a join for each legal way to split a set of tables in two, as far as the join order strategy looks."
    Exploration COMMUTE_JOIN "commute_join"
        "Swaps the inputs of an inner join. The memo already has the swap of the swap, so this ends."
    Exploration PULL_UP_PROJECT "pull_up_project"
        "Moves the projections between joins above them, so that the joins of a view are ordered with those around it."
    Exploration AGGREGATE_EARLY "aggregate_early"
        "Groups one input of a join before the join, and finishes the aggregate above it."
    Exploration INLINE_WITH "inline_with"
        "Gives each reference to a WITH query a copy of its own, instead of computing it once and keeping its rows."
    Exploration USE_REFLECTION "use_reflection"
        "Reads the stored rows of a reflection in place of the part of the query that they answer."
    Exploration SPLIT_AGGREGATE "split_aggregate"
        "Has each minor fragment aggregate its own rows, and combines their results after an exchange."
    Exploration SPLIT_LIMIT "split_limit"
        "Has each minor fragment keep only the rows that could be within the limit, and applies it again after an exchange."
    Implementation TABLE_SCAN "table_scan"
        "Reads the whole table, in no order."
    Implementation INDEX_SCAN "index_scan"
        "Reads the range of an index that the conditions allow, in the order of the index."
    Implementation HASH_JOIN "hash_join"
        "Builds a hash table of the right input, and streams the left one past it."
    Implementation HASH_JOIN_BUILD_LEFT "hash_join_build_left"
        "Builds a hash table of the left input, for a join whose inputs are not swapped."
    Implementation MERGE_JOIN "merge_join"
        "Requires both inputs in the order of the join's keys, and walks them in step."
    Implementation NESTED_LOOP "nested_loop"
        "Holds one input, and tests each of its rows against each row of the other."
    Implementation INDEX_JOIN "index_join"
        "Looks each left row up in an index of the right table, which is never read whole."
    Implementation HASH_AGGREGATE "hash_aggregate"
        "Keeps all groups in a hash table until its input ends."
    Implementation STREAM_AGGREGATE "stream_aggregate"
        "Requires its input in the order of its keys, and keeps one group at a time."
    Implementation TOP_N "top_n"
        "Keeps only the best rows seen so far, whatever the order of its input."
    Implementation IN_ORDER "in_order"
        "Requires its input in the order that the query asks for, and takes the rows as they come."
    Implementation PLAIN "plain"
        "Runs an operator in the only way there is."
    Enforcer SORT "enforce_order"
        "Sorts the cheapest plan that has no order."
    Enforcer UNION_EXCHANGE "union_exchange"
        "Brings the rows of several minor fragments into one, as they arrive."
    Enforcer MERGE_EXCHANGE "merge_exchange"
        "Brings the rows of several minor fragments into one, and keeps the order that each has."
    Enforcer HASH_EXCHANGE "hash_exchange"
        "Sends each row to the minor fragment that a hash of its keys picks."
    Enforcer BROADCAST "broadcast_exchange"
        "Sends all rows to every minor fragment."
    Enforcer ROUND_ROBIN "round_robin_exchange"
        "Deals the rows of one minor fragment out to several."
}
