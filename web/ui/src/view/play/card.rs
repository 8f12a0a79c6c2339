//! The rules that can fire at the selected operator, and how the player's plan does against the optimizer's.

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::{Answer, Contrast, Move, Obstacle, Question, RuleAnswer, Score, Situation, Stake};

use crate::format::{cost, count, sentence, title};
use crate::state::{App, Asked, Ordering, Standing};
use crate::view::icons::{self, icon};
use crate::view::why_not::Inquiry;
use crate::view::widgets::{button, icon_button};

pub fn card() -> AnyView {
    let (app, game) = (App::get(), App::get().game);
    let is_selected = Memo::new(move |_| game.selection.node.get().is_some());
    let body = move || match is_selected.get() {
        true => Some(untrack(choices)),
        false => game.standing.get().map(|standing| overview(app, &standing)),
    };
    view! {
        <section class="card" data-testid="play-card" aria-label="Be the optimizer">
            <div class="card-body" tabindex="0" data-scrolls="">{body}</div>
            <div class="card-foot">
                <div aria-live="polite">{move || game.standing.get().map(|standing| score(&standing, game.score.get()))}</div>
                <button class="button wide" on:click=move |_| app.score_game()>{icon(icons::PLAY)}"Run both plans"</button>
            </div>
        </section>
    }
    .into_any()
}

fn overview(app: App, standing: &Standing) -> AnyView {
    let (game, position) = (app.game, &standing.position);
    let last = standing.moves.last().map(|made| {
        view! { <h2>{super::title(app, made)}</h2><p class="reason">{sentence(&position.reason)}</p> }
    });
    let advice = match (position.open.is_empty(), standing.moves.is_empty()) {
        (true, _) => "None of the usual rules can fire any more.",
        (false, true) => {
            "Make this plan as cheap as the optimizer's. Click an operator with a dashed blue outline, and choose a rule."
        }
        (false, false) => "A rule can fire at each operator with a dashed blue outline.",
    };
    let order = |(number, node): (usize, &u32)| {
        let label = if position.join_blocks.len() > 1 {
            format!("Order the joins of block {}", number + 1)
        } else {
            "Order the joins by hand".to_owned()
        };
        let ordering = Ordering { node: *node, pairs: Vec::new(), held: None };
        button("button wide", label, move || {
            app.panes.results.open.set(false);
            game.ordering.set(Some(ordering.clone()));
        })
    };
    let skip = (!position.join_blocks.is_empty()
        && !position.open.is_empty()
        && !standing.moves.contains(&Move::AllButOrder))
    .then(|| {
        button("link", "Let the optimizer do all but the join order", move || {
            app.make_move(Move::AllButOrder)
        })
    });
    let no_hint = move || {
        (game.hint.get() == Some(None)).then(|| view! { <p class="quiet" role="status">"The optimizer would make no more rewrites here. It might still order the joins."</p> })
    };
    view! {
        <p class="eyebrow">"Be the optimizer"</p>
        {last}
        {standing.moves.is_empty().then(|| view! { <h2>"Your turn"</h2> })}
        <p>{advice}</p>
        {position.join_blocks.iter().enumerate().map(order).collect_view()}
        {skip}
        {button("link", "What would the optimizer do?", move || app.ask_for_hint())}
        {no_hint}
    }
    .into_any()
}

fn choices() -> AnyView {
    let (app, game, asked) = (App::get(), App::get().game, Asked::default());
    let place = move || -> Option<(Arc<Standing>, _)> {
        let standing = game.standing.get()?;
        let aim = game.selection.aim_at(standing.step.plan.find(game.selection.node.get()?)?);
        Some((standing, aim))
    };
    let question = move || {
        place().map(|(standing, aim)| Question::WhyNot {
            situation: Situation::Played(standing.moves.clone()),
            aim,
        })
    };
    app.keep_asking(asked, Box::new(question));
    let list = move || {
        let (answer, (standing, aim)) = (asked.answer()?, untrack(place)?);
        let (Answer::WhyNot(answers), node) = (&*answer, standing.step.plan.find(aim.node)?) else {
            return None;
        };
        let inquiry = Inquiry {
            situation: Situation::Played(standing.moves.clone()),
            plan: &standing.step.plan,
            aim,
            answers,
        };
        let condition =
            node.lines.iter().find(|line| aim.condition.is_some() && line.condition == aim.condition);
        let rows = (inquiry.situation.clone(), format!("{} in your plan", title(node)));
        Some(view! {
            <div class="card-head">
                <h2>{title(node)}</h2>
                {icon_button(icons::CLOSE, "Close the operator", move || game.selection.clear())}
            </div>
            {condition.map(|line| view! { <code>{line.text.clone()}</code> })}
            {offers(app, &inquiry)}
            {button("link", "Show its rows", move || app.show_rows_of(rows.0.clone(), aim.node, rows.1.clone()))}
            <div class="why-not">{inquiry.declined(|obstacle| !only_costs_work(obstacle))}</div>
        })
    };
    list.into_any()
}

fn only_costs_work(obstacle: &Obstacle) -> bool {
    obstacle.stake == Some(Stake::Work)
}

/// The rules that the optimizer uses come first.
fn offers(app: App, inquiry: &Inquiry) -> AnyView {
    let is_usual = |answer: &RuleAnswer| {
        answer.obstacle.is_none() && app.rule(&answer.rule).is_some_and(|rule| rule.on_by_default)
    };
    let offer = |answer: &RuleAnswer| {
        let next = Move::Fire { rule: answer.rule.clone(), aim: answer.aim };
        let is_hinted = app.game.hint.get_untracked().flatten().as_ref() == Some(&next);
        let summary = app.rule(&answer.rule).map(|rule| rule.summary);
        view! {
            <li>
                <button class="offer" class:hinted=is_hinted data-testid="offer" on:click=move |_| app.make_move(next.clone())>
                    <span><strong>{app.rule_title(&answer.rule)}</strong>{inquiry.place(answer)}</span>
                    <span class="quiet">{is_hinted.then_some("The optimizer's choice. ")}{summary}</span>
                </button>
            </li>
        }
    };
    let legal =
        || inquiry.answers.iter().filter(|answer| answer.obstacle.as_ref().is_none_or(only_costs_work));
    let usual: Vec<_> = legal().filter(|answer| is_usual(answer)).map(offer).collect();
    let others: Vec<_> = legal().filter(|answer| !is_usual(answer)).map(offer).collect();
    let none =
        usual.is_empty().then(|| view! { <p class="quiet">"None of the usual rules can fire here."</p> });
    let others = (!others.is_empty()).then(|| {
        let summary = format!("Legal, but they pay only sometimes ({})", others.len());
        view! { <details><summary>{summary}</summary><ul class="offers">{others}</ul></details> }
    });
    view! { <h3>"Rules that apply"</h3>{none}<ul class="offers">{usual}</ul>{others} }.into_any()
}

/// The optimizer's figure as a share of the player's. Only an equal or better plan gets 100 or more.
fn points(own: f64, best: f64) -> String {
    let share = if own == best { 100.0 } else { 100.0 * best / own.max(f64::MIN_POSITIVE) };
    if share < 1.0 { "<1".to_owned() } else { (share + 1e-6).floor().min(999.0).to_string() }
}

fn score(standing: &Standing, run: Option<Score>) -> AnyView {
    let row = |name: &'static str, [own, best]: [String; 2], points: Option<String>| {
        view! { <tr><th scope="row">{name}</th><td>{own}</td><td>{best}</td><td><strong>{points}</strong></td></tr> }
    };
    let costs = standing.position.costs;
    let handled = run.as_ref().map(|Score { handled, .. }| {
        let both = handled[0].as_ref().ok().zip(handled[1].as_ref().ok());
        let shown =
            handled.each_ref().map(|rows| rows.as_ref().map_or("–".to_owned(), |rows| count(*rows)));
        row("Rows handled", shown, both.map(|(own, best)| points(*own as f64, *best as f64)))
    });
    let remark = match run.map(|run| run.contrast) {
        None => "A score of 100 is as good as the optimizer.".to_owned(),
        Some(Contrast::Same(_)) => "Both give the same rows on this data.".to_owned(),
        Some(Contrast::Differs(_)) => {
            "The two plans give different rows, which is a fault in a rule.".to_owned()
        }
        Some(Contrast::Undetermined(why) | Contrast::Fails(why) | Contrast::Unknown(why)) => sentence(&why),
    };
    view! {
        <table class="versus" data-testid="score" title=format!("A cost counts {}", standing.position.unit)>
            <tr>
                <th scope="col"><span class="unseen">"Figure"</span></th>
                <th scope="col">"You"</th><th scope="col">"Optimizer"</th><th scope="col">"Score"</th>
            </tr>
            {row("Cost, est.", costs.map(cost), Some(points(costs[0], costs[1])))}
            {handled}
        </table>
        <p class="quiet">{remark}</p>
    }
    .into_any()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_plan_that_is_as_good_scores_100() {
        let scores = [(65.0, 65.0), (130.0, 65.0), (65.1, 65.0), (0.0, 0.0), (50.0, 65.0), (1e9, 1.0)];
        assert_eq!(
            scores.map(|(own, best)| super::points(own, best)),
            ["100", "50", "99", "100", "130", "<1"]
        );
    }
}
