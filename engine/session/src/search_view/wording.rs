//! Events in words.

use planlab_optimizer::formula::{Sheet, figure};
use planlab_optimizer::search::{Event, GoalId, MemberId};
use planlab_plan::{Distribution, comma_separated, counted};
use planlab_protocol::Formula;

use super::SearchView;
use crate::display::working;

/// Costs that differ by no more than this share are equal to the search.
const TIE: f64 = 1e-9;

impl SearchView<'_> {
    pub(super) fn title(&self, event: &Event) -> String {
        let operator = |member| self.searched.describe(member).operator;
        match *event {
            Event::GroupMade(_) => "New group".to_owned(),
            Event::RuleFired { rule, .. } => {
                let words = rule.name.replace('_', " ");
                words[..1].to_uppercase() + &words[1..]
            }
            Event::MemberAdded(member) => format!("{} added", operator(member)),
            Event::EnforcerAdded(member) => format!("{} enforced", operator(member)),
            Event::GoalBegun { .. } => "Goal begun".to_owned(),
            Event::Costed { member, .. } => format!("{} costed", operator(member)),
            Event::WinnerChanged { member, .. } => format!("{} leads", operator(member)),
            Event::Pruned { member, .. } | Event::JoinPruned { member, .. } => {
                format!("{} pruned", operator(member))
            }
            Event::GoalEnded { winner: Some(member), .. } => format!("{} wins", operator(member)),
            Event::GoalEnded { winner: None, .. } => "Goal given up".to_owned(),
            Event::Noted(_) => "Note".to_owned(),
        }
    }

    pub(super) fn sentence(&self, number: u32) -> String {
        let leader = |member: MemberId| self.leader(self.memo[member].physical()?.goal, number - 1);
        match *self.event(number) {
            Event::GroupMade(group) => format!(
                "Group {} is made for {}, with an estimate of {} rows. All its members will give those rows.",
                group.0,
                self.name(group),
                figure(self.memo[group].rows)
            ),
            Event::RuleFired { rule, group } => {
                format!("The rule {} fires on {}. {}", rule.name, self.name(group), rule.summary)
            }
            Event::MemberAdded(member) | Event::EnforcerAdded(member) => {
                let added = &self.memo[member];
                let (kind, aim) = match added.physical() {
                    Some(physical) => ("", format!("as a candidate for {}", self.goal(physical.goal))),
                    None => ("the logical ", format!("to the group of {}", self.name(added.group))),
                };
                let (rule, phrase) = (added.rule, self.phrase(member));
                format!("The rule {} adds {kind}{phrase} {aim}. {}", rule.name, rule.summary)
            }
            Event::GoalBegun { goal, bound } => {
                let limit = match bound.is_finite() {
                    true => format!("Only one that costs at most {} is of use.", figure(bound)),
                    false => "No bound is known yet.".to_owned(),
                };
                format!("The search looks for the cheapest plan for {}. {limit}", self.goal(goal))
            }
            Event::Costed { member, cost } => {
                let best = leader(member).map(|(_, best)| best);
                let rank = rank(cost, best, self.about_to_lead(number).is_some());
                format!("{} costs {}. {rank}", self.phrase(member), figure(cost))
            }
            Event::WinnerChanged { member, cost } => {
                let goal = self.memo[member].physical().map(|physical| self.goal(physical.goal));
                let before = leader(member).map(|(old, cost)| {
                    format!(" It replaces {}, which costs {}.", self.phrase(old), figure(cost))
                });
                format!(
                    "{} is now the best plan for {}, at {}.{}",
                    self.phrase(member),
                    goal.unwrap_or_default(),
                    figure(cost),
                    before.unwrap_or_default()
                )
            }
            Event::Pruned { member, at_least, bound } => {
                format!("{} is pruned. {}", self.phrase(member), pruning(at_least, bound))
            }
            Event::JoinPruned { member, goal, at_least, bound } => format!(
                "The logical {} is pruned for {}, before any method is tried. {}",
                self.phrase(member),
                self.goal(goal),
                pruning(at_least, bound)
            ),
            Event::GoalEnded { goal, winner } => match winner.and(self.leader(goal, number)) {
                Some((member, cost)) => {
                    let members = counted(self.memo[goal].members.len(), "candidate");
                    let (goal, phrase) = (self.goal(goal), self.phrase(member));
                    format!(
                        "The search for {goal} ends, after {members}. The winner is {phrase}, at {}.",
                        figure(cost)
                    )
                }
                None => format!("No plan for {} stays within its bound.", self.goal(goal)),
            },
            Event::Noted(note) => self.searched.notes()[note as usize].text.clone(),
        }
    }

    /// How the cost that an event names is made of the operator's own and those of its inputs.
    pub(super) fn sum(&self, number: u32) -> Vec<Formula> {
        let (Event::Costed { member, .. } | Event::WinnerChanged { member, .. }) = *self.event(number) else {
            return Vec::new();
        };
        let Some(physical) = self.memo[member].physical() else { return Vec::new() };
        let mut sheet = Sheet::written();
        let mut sum = sheet.term("own", physical.own_cost);
        for (position, input) in physical.inputs.iter().enumerate() {
            let Some((_, cost)) = self.leader(input.goal, number) else { return Vec::new() };
            let name = match physical.inputs.len() {
                2 => ["left", "right"][position],
                _ => "input",
            };
            let cost = sheet.term(name, cost);
            sum = sum + if input.runs == 1.0 { cost } else { sheet.term("runs", input.runs) * cost };
        }
        sheet.line("cost", sum);
        working(sheet.into_lines())
    }

    /// "HashJoin of {a, b} and c".
    pub(super) fn phrase(&self, member: MemberId) -> String {
        let title = self.searched.describe(member).title();
        let inputs: Vec<String> = self.inputs(member).into_iter().map(|input| self.name(input)).collect();
        match inputs.len() {
            0 => title,
            1 => format!("{title} over {}", inputs[0]),
            2 => format!("{title} of {} and {}", inputs[0], inputs[1]),
            many => format!("{title} of {many} inputs"),
        }
    }

    /// "{a, b}, ordered by a.x".
    pub(super) fn goal(&self, goal: GoalId) -> String {
        comma_separated([self.name(self.memo[goal].group)].into_iter().chain(self.requirement(goal)))
    }

    /// What a goal asks for besides the rows.
    pub(super) fn requirement(&self, goal: GoalId) -> Option<String> {
        let goal = &self.memo[goal];
        let order = &goal.required.order;
        let order = (!order.is_empty()).then(|| format!("ordered by {}", comma_separated(order)));
        let share =
            (goal.share < 1.0).then(|| format!("read for {}% of its rows", figure(goal.share * 100.0)));
        let spread = (goal.required.distribution != Distribution::Singleton)
            .then(|| goal.required.distribution.to_string());
        let round = goal.parallel_terms().map(str::to_owned);
        order.into_iter().chain(spread).chain(round).chain(share).reduce(|all, more| format!("{all}, {more}"))
    }

    /// The order that a member delivers, and the traits that it requires of its inputs.
    pub(super) fn traits(&self, member: MemberId) -> Vec<String> {
        let Some(physical) = self.memo[member].physical() else { return Vec::new() };
        let orders = physical.inputs.iter().map(|input| &self.memo[input.goal].required.order);
        let needed: Vec<String> = orders.filter(|order| !order.is_empty()).map(comma_separated).collect();
        let delivered = self.searched.delivered(member).order;
        let needs = (!needed.is_empty()).then(|| format!("needs order {}", needed.join(" and ")));
        let gives = (!delivered.is_empty()).then(|| format!("gives order {}", comma_separated(&delivered)));
        let spreads = physical.inputs.iter().map(|input| &self.memo[input.goal].required.distribution);
        let is_spread = spreads.clone().any(|own| *own != Distribution::Singleton);
        let spreads: Vec<String> = spreads.map(ToString::to_string).collect();
        let places = is_spread.then(|| format!("needs rows {}", spreads.join(" and ")));
        needs.into_iter().chain(places).chain(gives).collect()
    }
}

/// How a cost stands to the best that its goal had.
fn rank(cost: f64, best: Option<f64>, wins: bool) -> String {
    let Some(best) = best else {
        return if wins { "It is the first plan here." } else { "That is over the bound." }.to_owned();
    };
    let (verb, why) = match wins {
        _ if (cost - best).abs() <= TIE * best => {
            ("ties with", if wins { ", and handles fewer rows" } else { "" })
        }
        true => ("beats", if cost > best { ", which needs a method that is off" } else { "" }),
        false => ("loses to", if cost < best { ", since it needs a method that is off" } else { "" }),
    };
    format!("That {verb} the best so far, {}{why}.", figure(best))
}

pub(super) fn pruning(at_least: f64, bound: f64) -> String {
    if !at_least.is_finite() {
        return "It needs a method that is switched off.".to_owned();
    }
    format!("It cannot cost less than {}, and only up to {} is of use.", figure(at_least), figure(bound))
}
