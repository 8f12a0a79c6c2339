//! Every member of the memo stands for a whole plan that runs.

use planlab_optimizer::cost::price;
use planlab_optimizer::search::Outcome;
use planlab_optimizer::{Estimator, Profile};
use planlab_tests::lab::{lines, sorted};

use super::{QUERIES, are_close, members, record, small_lab, traced};

#[test]
fn every_alternative_gives_the_rows_of_the_query_and_costs_no_less_than_the_winner() {
    let mut lab = small_lab();
    for query in QUERIES {
        let traced = traced(&mut lab, query);
        let searched = record(&traced);
        let arranged = |rows| if query.contains("ORDER BY") { rows } else { sorted(rows) };
        let expected = arranged(lines(&traced.rows_as_written().unwrap()));
        assert!(!expected.is_empty(), "{query}");
        let mut seen = Vec::new();
        for member in members(searched) {
            let other = searched.alternative(member, &mut Estimator::default());
            let other = other.unwrap_or_else(|| panic!("none for {}\n{query}", searched.describe(member)));
            let place = format!("{} in\n{}\n{query}", searched.describe(member), other.plan);
            assert!(other.cost >= searched.best().cost * (1.0 - 1e-7), "{place}");
            if let Some(physical) = searched.memo()[member].physical() {
                assert_eq!(
                    other.subplan.describe().to_string(),
                    searched.describe(member).to_string(),
                    "{place}"
                );
                assert!(other.subplan.delivers(&searched.delivered(member).order), "{place}");
                if let Outcome::Pruned { at_least, .. } = physical.outcome {
                    assert!(other.cost >= at_least * (1.0 - 1e-7) || query.contains("RECURSIVE"), "{place}");
                }
            }
            if !seen.contains(&other.plan) {
                planlab_plan::verify(&other.plan).unwrap_or_else(|error| panic!("{error}\n{place}"));
                let rows = traced.rows_of(&other.plan).unwrap_or_else(|error| panic!("{error}\n{place}"));
                assert_eq!(arranged(lines(&rows)), expected, "{place}");
                seen.push(other.plan);
            }
        }
        assert!(seen.len() > 1, "{query}");
    }
}

#[test]
fn a_finished_plan_is_priced_at_what_the_search_found() {
    let mut lab = small_lab();
    for (profile, query) in
        Profile::ALL.into_iter().flat_map(|profile| QUERIES.iter().map(move |q| (profile, q)))
    {
        let traced = traced(&mut lab, &format!("SET planner.profile = '{}'; {query}", profile.name()));
        let searched = record(&traced);
        let others = members(searched)
            .step_by(5)
            .filter_map(|member| searched.alternative(member, &mut Estimator::new(profile)));
        for found in others.chain([searched.best().clone()]) {
            let priced = price(&found.plan, &mut Estimator::new(profile), profile.cost_model()).total;
            assert!(
                are_close(priced, found.cost),
                "{profile:?}: {priced} and {}\n{}",
                found.cost,
                found.plan
            );
        }
    }
}

#[test]
fn the_best_plan_through_a_member_of_the_winner_is_the_winner() {
    let mut lab = small_lab();
    for query in QUERIES {
        let traced = traced(&mut lab, query);
        let searched = record(&traced);
        for (_, member) in &searched.best().members {
            let again = searched.alternative(*member, &mut Estimator::default()).unwrap();
            assert!(are_close(again.cost, searched.best().cost), "{}\n{query}", again.plan);
        }
    }
}
