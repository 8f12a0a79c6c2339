//! Which distributions a way to run an operator asks of its inputs, for a parallel goal.

use planlab_plan::{Distribution, Expr, Method, Op, Spread};
use smallvec::smallvec;

use crate::search::rules::SPLIT_LIMIT;
use crate::search::ways::Way;
use crate::search::{GoalId, GroupId, Logical, MemberId, Search};

impl Search<'_> {
    /// Each gives a physical member. `ways` are all that the logical member has.
    pub(in crate::search) fn spreads(
        &self,
        id: GoalId,
        source: MemberId,
        way: &Way,
        ways: &[Way],
    ) -> Vec<Spread> {
        let (goal, member) = (&self.memo[id], &self.memo[source]);
        let Some(logical) = member.logical() else { return Vec::new() };
        match &goal.required.distribution {
            _ if self.memo[goal.group].placing.first_phase.is_some() => vec![smallvec![Distribution::Random]],
            // What the senders have put in order needs only merging.
            _ if way.how.top_n && *member.rule == SPLIT_LIMIT => Vec::new(),
            Distribution::Singleton if self.must_spread(source, logical, ways) => Vec::new(),
            Distribution::Singleton => vec![Spread::new()],
            wanted => {
                let mut spreads = self.allowed_spreads(logical, way, wanted);
                let placing = &self.memo[goal.group].placing;
                if let Some(key) = placing
                    .fine_key
                    .as_ref()
                    .filter(|_| *wanted == Distribution::Random && placing.members[0] == source)
                {
                    spreads.extend(self.allowed_spreads(
                        logical,
                        way,
                        &Distribution::Hash(vec![Expr::column(key)]),
                    ));
                }
                spreads
            }
        }
    }

    fn allowed_spreads(&self, logical: &Logical, way: &Way, wanted: &Distribution) -> Vec<Spread> {
        let parallel = &self.options.parallel;
        if logical.node.as_scan().is_some_and(|scan| parallel.parts_of(scan) < 2) {
            return Vec::new();
        }
        let can_have = |(input, distribution): (&GroupId, &Distribution)| {
            let group = &self.memo[*input];
            let may_be_copied = parallel.broadcast_join && group.rows < parallel.broadcast_threshold as f64;
            !group.placing.is_bound && (may_be_copied || *distribution != Distribution::Broadcast)
        };
        let mut spreads = logical.node.op().spreads(&way.how.method, wanted);
        // To copy the side that streams by would have each minor fragment read all of the larger input.
        let copies_streamed_side =
            |spread: &Spread| spread.get(way.how.build.other() as usize) == Some(&Distribution::Broadcast);
        spreads.retain(|spread| {
            logical.inputs.iter().zip(spread).all(can_have) && !copies_streamed_side(spread)
        });
        spreads
    }

    /// Whether the member may not run in one fragment, since it is large and can run in several.
    fn must_spread(&self, source: MemberId, logical: &Logical, ways: &[Way]) -> bool {
        let (parallel, profile) = (&self.options.parallel, self.options.profile);
        let is_large = |input: &GroupId| {
            let group = &self.memo[*input];
            group.placing.is_wide && parallel.is_large(group.rows, profile)
        };
        let is_worth_it = match logical.node.op() {
            Op::Scan(_) => true,
            // These cost too little to move rows for. They go wherever their input is.
            Op::Filter(_) | Op::Project(_) | Op::Series(_) | Op::Unnest(_) => false,
            _ => logical.inputs.iter().any(is_large),
        };
        let has_two_phases =
            matches!(self.memo[self.memo[source].group].placing.members[..], [own, _] if own == source);
        let can_spread = |way: &Way| !self.allowed_spreads(logical, way, &Distribution::Random).is_empty();
        // Read by one worker here and by all there, a table would be decoded and cached twice.
        let is_long_scan = logical.node.as_scan().is_some_and(|scan| parallel.is_long(&scan.table))
            && ways.iter().all(|way| way.how.method == Method::Plain);
        (parallel.is_insistent(profile) || is_long_scan)
            && is_worth_it
            && (has_two_phases || ways.iter().any(can_spread))
    }
}
