//! The event log is what happened: replaying it gives the memo.

use planlab_optimizer::search::{Event, RULES};

use super::{QUERIES, members, record, small_lab, traced};

#[test]
fn replaying_the_log_gives_the_groups_members_and_winners() {
    let mut lab = small_lab();
    for query in QUERIES {
        let traced = traced(&mut lab, query);
        let (memo, events) = (record(&traced).memo(), record(&traced).events());
        let (mut groups, mut made, mut open) = (0, 0, Vec::new());
        let mut winners = vec![None; memo.goals.len()];
        for event in events {
            match *event {
                Event::GroupMade(group) => assert_eq!(group.0, std::mem::replace(&mut groups, group.0 + 1)),
                Event::MemberAdded(member) | Event::EnforcerAdded(member) => {
                    assert!(member.0 == made && memo[member].group.0 < groups, "{query}");
                    made += 1;
                }
                Event::GoalBegun { goal, .. } => open.push(goal),
                Event::GoalEnded { goal, winner } => {
                    assert_eq!((open.pop(), winners[goal.0 as usize]), (Some(goal), winner), "{query}");
                }
                Event::WinnerChanged { member, .. } => {
                    winners[open[open.len() - 1].0 as usize] = Some(member)
                }
                Event::Pruned { at_least, bound, .. } | Event::JoinPruned { at_least, bound, .. } => {
                    assert!(at_least > bound, "{query}")
                }
                Event::Costed { member, .. } => assert!(member.0 < made, "{query}"),
                Event::RuleFired { .. } | Event::Noted(_) => {}
            }
        }
        assert_eq!((groups as usize, made as usize), (memo.groups.len(), memo.members.len()));
        assert!(memo.goals.iter().map(|goal| goal.winner.map(|winner| winner.member)).eq(winners), "{query}");
    }
}

#[test]
fn every_rule_fires_and_a_search_repeats_itself() {
    let (mut lab, mut unfired) = (small_lab(), RULES.to_vec());
    let reflected = "ALTER TABLE a CREATE OR REPLACE RAW REFLECTION r USING DISPLAY (x); SELECT x FROM a";
    let spread = "SET exec.workers = 2; SET planner.slice_target = 1;
        SELECT a.x, count(*) FROM a JOIN a other ON other.x = a.x GROUP BY a.x ORDER BY 2 LIMIT 3";
    for query in QUERIES.iter().chain([&reflected, &spread]) {
        let (first, second) = (traced(&mut lab, query), traced(&mut lab, query));
        let searched = record(&first);
        assert_eq!(searched.events(), record(&second).events(), "{query}");
        unfired.retain(|rule| members(searched).all(|member| searched.memo()[member].rule != *rule));
    }
    assert!(unfired.is_empty(), "{unfired:?}");
}

#[test]
fn the_winner_keeps_the_identities_of_operators_and_conditions() {
    let traced =
        traced(&mut small_lab(), "SELECT a.x, c.name FROM a, b, c WHERE b.a_id = a.id AND c.b_id = b.id");
    let identities = |step| {
        let nodes = || traced.plan(step).nodes();
        let conditions = nodes().flat_map(|node| node.op().conjuncts()).map(|conjunct| conjunct.id.0);
        let mut all: Vec<u32> = nodes().map(|node| node.id().0).chain(conditions).collect();
        all.sort_unstable();
        all
    };
    assert_eq!(identities(traced.last_rewrite()), identities(traced.last_rewrite() + 1));
}
