//! What the rules say of the selected operator or condition: which decline, why, and what would change their minds.

use leptos::prelude::*;
use planlab_protocol::{Aim, Answer, Breach, Obstacle, PlanNode, Question, RuleAnswer, Situation, Stake};

use super::widgets::{button, rule_switch};
use crate::format::{sentence, title};
use crate::state::{App, Asked};

/// The answers of all rules at one place.
pub struct Inquiry<'a> {
    pub situation: Situation,
    pub plan: &'a PlanNode,
    pub aim: Aim,
    pub answers: &'a [RuleAnswer],
}

pub fn of_step() -> AnyView {
    let (app, asked) = (App::get(), Asked::default());
    let place = Memo::new(move |_| {
        let shown = app.shown.get()?;
        Some((
            Situation::Step(shown.index),
            app.selection.aim_at(shown.step.plan.find(app.selection.node.get()?)?),
        ))
    });
    app.keep_asking(
        asked,
        Box::new(move || place.get().map(|(situation, aim)| Question::WhyNot { situation, aim })),
    );
    let list = move || {
        let (answer, (situation, aim), shown) =
            (asked.answer()?, place.get_untracked()?, app.shown.get_untracked()?);
        let Answer::WhyNot(answers) = &*answer else { return None };
        let inquiry = Inquiry { situation, plan: &shown.step.plan, aim, answers };
        let of_last_rewrite = shown.is_physical().then(|| {
            view! { <p class="quiet">"Rules rewrite logical plans, so these are their answers before the search."</p> }
        });
        Some(view! { {of_last_rewrite} {inquiry.declined(|_| true)} {inquiry.willing()} })
    };
    view! { <div class="why-not" data-testid="why-not">{list}</div> }.into_any()
}

impl Inquiry<'_> {
    /// Those of a rule that is off come last.
    pub fn declined(&self, is_listed: impl Fn(&Obstacle) -> bool) -> AnyView {
        let listed = |is_on: bool| {
            let own = self.answers.iter().filter(move |answer| answer.is_on == is_on);
            let declined = own
                .filter_map(|answer| Some((answer, answer.obstacle.as_ref().filter(|own| is_listed(own))?)));
            declined.map(|(answer, obstacle)| self.refusal(answer, obstacle)).collect::<Vec<_>>()
        };
        let (on, off) = (listed(true), listed(false));
        let subject = if self.aim.condition.is_some() { "condition" } else { "operator" };
        let none = on
            .is_empty()
            .then(|| view! { <p class="quiet">{format!("No rule is held back at this {subject}.")}</p> });
        let off = (!off.is_empty()).then(|| {
            view! { <details><summary>{format!("Rules that are off ({})", off.len())}</summary><ul>{off}</ul></details> }
        });
        view! { <h3>"Why not?"</h3>{none}<ul>{on}</ul>{off} }.into_any()
    }

    fn refusal(&self, answer: &RuleAnswer, Obstacle { remedy, stake }: &Obstacle) -> AnyView {
        let app = App::get();
        let breach =
            Breach::Rule { rule: answer.rule.clone(), situation: self.situation.clone(), aim: answer.aim };
        let force = move |label| button("button", label, move || app.break_rule(breach.clone()));
        let way = match stake {
            Some(Stake::Work) => force("Fire it anyway"),
            Some(Stake::Rows | Stake::Errors) => force("Break the rule"),
            None => view! { <p class="quiet">"It cannot be forced: no plan could be built."</p> }.into_any(),
        };
        view! {
            <li data-testid="refusal">
                {self.heading(answer)}
                <p>{sentence(&answer.reason)}</p>
                <p class="remedy"><strong>"To make it hold: "</strong>{remedy.clone()}</p>
                {way}
            </li>
        }
        .into_any()
    }

    pub fn place(&self, answer: &RuleAnswer) -> Option<AnyView> {
        let above = self.plan.find(answer.aim.node).filter(|node| node.id != self.aim.node)?;
        Some(view! { " " <span class="quiet">{format!("at the {} above", title(above))}</span> }.into_any())
    }

    fn heading(&self, answer: &RuleAnswer) -> AnyView {
        let (app, rule) = (App::get(), answer.rule.clone());
        let name = button("link", app.rule_title(&rule), move || app.panes.show_rule(rule.clone()));
        view! { <p>{name}{self.place(answer)}</p> }.into_any()
    }

    /// A rule may hold and still not fire here, since it is off or its phase is not at work.
    fn willing(&self) -> Option<AnyView> {
        let app = App::get();
        let item = |answer: &RuleAnswer| {
            let state = match (answer.is_on, app.is_on(&answer.rule)) {
                (true, _) => view! { <p class="quiet">"It is legal here, and fires only in its phase and its turn."</p> }.into_any(),
                (false, true) => view! { <p class="quiet">"It is legal here, but the program does not have it."</p> }.into_any(),
                (false, false) => {
                    let switch = rule_switch(answer.rule.clone(), format!("Rule on: {}", app.rule_title(&answer.rule)));
                    view! { <p class="quiet switched">"It is legal here, but it is off."{switch}</p> }.into_any()
                }
            };
            view! { <li>{self.heading(answer)}{state}</li> }
        };
        let is_surprising = |answer: &&RuleAnswer| {
            !answer.is_on && app.rule(&answer.rule).is_some_and(|rule| rule.on_by_default)
        };
        let willing = || self.answers.iter().filter(|answer| answer.obstacle.is_none());
        let items: Vec<_> = willing().map(item).collect();
        (!items.is_empty()).then(|| {
            let summary = format!("Could fire here ({})", items.len());
            view! { <details open=willing().any(|answer| is_surprising(&answer))><summary>{summary}</summary><ul>{items}</ul></details> }.into_any()
        })
    }
}
