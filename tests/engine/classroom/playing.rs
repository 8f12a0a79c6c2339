//! Playing the optimizer.

use super::*;

const JOIN: &str = "SELECT e.name FROM emp e, dept d WHERE e.dept_id = d.id AND d.name = 'Eng'";
const CHAIN: &str = "SET planner.profile = 'textbook';
    SELECT * FROM lesson.a a, lesson.b b, lesson.c c, lesson.d d WHERE a.x = b.x AND b.y = c.y AND c.z = d.z";

fn position(page: &mut Page, trace: &Trace, moves: &[Move]) -> Position {
    match page.ask(trace, Question::Position(moves.to_vec())) {
        Ok(Answer::Position(position)) => position,
        other => panic!("{other:?}"),
    }
}

fn score(page: &mut Page, trace: &Trace, moves: &[Move]) -> Score {
    match page.find(trace, Experiment::Score(moves.to_vec())) {
        Ok(Finding::Score(score)) => score,
        other => panic!("{other:?}"),
    }
}

#[test]
fn step_0_scores_worse_than_the_optimizer_and_its_hints_catch_up() {
    let mut page = Page::opened();
    let (trace, mut moves) = (page.submit(JOIN), Vec::new());
    let start = position(&mut page, &trace, &moves);
    assert_eq!(start.step.plan, page.step(&trace, 0).plan);
    let Score { handled: [Ok(own), Ok(best)], .. } = score(&mut page, &trace, &moves) else {
        panic!("both run")
    };
    assert!(start.costs[0] > start.costs[1] && own > best, "{start:?}");
    while let Ok(Answer::Hint(Some(next))) = page.ask(&trace, Question::Hint(moves.clone())) {
        moves.push(next);
        assert!(moves.len() < 30);
    }
    let end = position(&mut page, &trace, &moves);
    assert_eq!(end.costs[0], end.costs[1]);
    assert_eq!(
        score(&mut page, &trace, &moves),
        Score { handled: [Ok(best), Ok(best)], contrast: Contrast::Same(2) }
    );
}

#[test]
fn any_sequence_of_the_moves_on_offer_keeps_the_rows() {
    let (mut page, mut random, mut made) = (Page::opened(), fastrand::Rng::with_seed(1), 0);
    let small = planlab_optimizer::all_rules().iter().filter(|rule| !rule.example.contains("shop_"));
    for sql in small.flat_map(|rule| [rule.example, rule.counter_example]).filter(|sql| !sql.contains(';')) {
        let (trace, mut moves) = (page.submit(sql), Vec::new());
        for _ in 0..6 {
            let plan = position(&mut page, &trace, &moves).step.plan;
            let aims = plan.walk().map(|(node, _)| Aim { node: node.id, condition: None });
            let answers = aims.flat_map(|aim| page.why_not(&trace, Situation::Played(moves.clone()), aim));
            let is_legal = |answer: &RuleAnswer| {
                answer.obstacle.as_ref().is_none_or(|own| own.stake == Some(Stake::Work))
            };
            let offered: Vec<_> = answers.filter(is_legal).collect();
            moves.extend(random.choice(offered).map(|RuleAnswer { rule, aim, .. }| Move::Fire { rule, aim }));
        }
        made += moves.len();
        let contrast = score(&mut page, &trace, &moves).contrast;
        assert!(!matches!(contrast, Contrast::Differs(_)), "{sql} after {moves:?}: {contrast:?}");
    }
    assert!(made > 1000, "{made}");
}

#[test]
fn a_declined_rule_is_no_move() {
    let mut page = Page::opened();
    let trace =
        page.submit("SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id WHERE e.id IS NULL");
    let aim = aim_at(&page.step(&trace, 0).plan, "Filter");
    let illegal = vec![Move::Fire { rule: "outer_join_to_inner".into(), aim }];
    assert!(page.ask(&trace, Question::Position(illegal)).unwrap_err().message.contains("cannot fire"));
}

#[test]
fn a_join_order_by_hand_costs_what_the_textbook_says() {
    let mut page = Page::opened();
    let trace = page.submit(CHAIN);
    let node = position(&mut page, &trace, &[Move::AllButOrder]).join_blocks[0];
    let mut cost = |pairs: [[u32; 2]; 3]| {
        let moves = [Move::AllButOrder, Move::Order { node, pairs: pairs.into() }];
        assert!(matches!(score(&mut page, &trace, &moves).contrast, Contrast::Same(_)));
        position(&mut page, &trace, &moves).costs.map(f64::round)
    };
    assert_eq!(cost([[1, 2], [0, 4], [5, 3]]), [65.0, 65.0]);
    assert_eq!(cost([[2, 3], [1, 4], [0, 5]]), [130.0, 65.0]);
}

#[test]
fn a_draft_shows_what_each_next_join_would_make() {
    let mut page = Page::opened();
    let (trace, moves) = (page.submit(CHAIN), vec![Move::AllButOrder]);
    let node = position(&mut page, &trace, &moves).join_blocks[0];
    let mut draft = |pairs: &[[u32; 2]]| {
        page.ask(
            &trace,
            Question::JoinDraft { moves: moves.clone(), node, pairs: pairs.into(), held: Some(0) },
        )
    };
    let Ok(Answer::JoinDraft(JoinDraft { prospects, .. })) = draft(&[[1, 2]]) else { panic!("a draft") };
    let shown: Vec<_> =
        prospects.iter().map(|(_, piece)| (piece.name.as_str(), piece.estimated_rows.round())).collect();
    assert_eq!(shown, [("a × d", 1000.0), ("a ⋈ (b ⋈ c)", 5.0)]);
    assert!(draft(&[[1, 2], [1, 3]]).is_err() && draft(&[[0, 0]]).is_err() && draft(&[[0, 9]]).is_err());
}
