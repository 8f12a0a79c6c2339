//! The search itself: top-down, on a stack of tasks, with branch and bound.

use super::score::{Score, exceeds, slack};
use super::{Event, Form, GoalId, MemberId, Outcome, Search, Winner};

enum Task {
    /// Find a goal's best plan, if that costs no more than the bound.
    Begin { goal: GoalId, bound: f64 },
    /// Try the goal's member at this position, and make more when none is left.
    Next { goal: GoalId, position: usize },
    /// Go on costing a member, of whose inputs the first `asked` have had their turn.
    Cost { member: MemberId, asked: usize },
}

impl Search<'_> {
    pub(super) fn solve(&mut self, goal: GoalId, bound: f64) {
        let mut tasks = vec![Task::Begin { goal, bound }];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Begin { goal, bound } => {
                    self.begin(goal, bound);
                    tasks.push(Task::Next { goal, position: 0 });
                }
                Task::Next { goal, position } => match self.memo[goal].members.get(position).copied() {
                    Some(member) => {
                        tasks.push(Task::Next { goal, position: position + 1 });
                        tasks.push(Task::Cost { member, asked: 0 });
                    }
                    None if !self.settles(goal) && self.implement_next(goal) => tasks.push(task),
                    None => self.end(goal),
                },
                Task::Cost { member, asked } => self.cost(member, asked, &mut tasks),
            }
        }
    }

    fn begin(&mut self, goal: GoalId, bound: f64) {
        let was_begun = self.memo[goal].progress.was_begun;
        // A second time is the last: bounds that rise little by little would search a goal over and over.
        let is_bounded = self.options.pruning && !was_begun && !self.is_over_budget();
        let bound = if is_bounded { bound } else { f64::INFINITY };
        let progress = &mut self.memo[goal].progress;
        (progress.was_begun, progress.bound, progress.floor) = (true, bound, f64::INFINITY);
        progress.turns.retry_those_passed_over();
        self.events.push(Event::GoalBegun { goal, bound });
        if !was_begun && !self.ends_detour(goal) {
            self.add_sort(goal);
            self.add_exchanges(goal);
        }
    }

    fn end(&mut self, id: GoalId) {
        let goal = &mut self.memo[id];
        goal.progress.is_solved = goal.winner.is_some() || goal.progress.bound == f64::INFINITY;
        self.events.push(Event::GoalEnded { goal: id, winner: goal.winner.map(|winner| winner.member) });
    }

    fn is_over_budget(&self) -> bool {
        self.spent >= self.options.search_budget
    }

    /// Whether the budget makes a goal keep the plan that it has. A join still gets its choice of sides.
    fn settles(&mut self, id: GoalId) -> bool {
        let goal = &self.memo[id];
        let settles = self.is_over_budget() && goal.winner.is_some() && self.memo.has_other_turn(id);
        if settles && !std::mem::replace(&mut self.has_settled, true) {
            let text = format!(
                "The search passed its budget of {} physical members, and from then on took the first plan that it found for each goal.",
                self.options.search_budget
            );
            self.note(goal.group, text);
        }
        settles
    }

    /// Prunes a member, or has its next input searched, or, with all of them known, gives it its cost.
    fn cost(&mut self, member: MemberId, asked: usize, tasks: &mut Vec<Task>) {
        let Some(physical) = self.memo[member].physical() else { return };
        let (goal, bound) = (physical.goal, self.memo[physical.goal].progress.bound);
        let mut score = Score { faults: physical.faults, cost: physical.own_cost, effort: physical.effort };
        let (mut open, mut has_failed) = (None, false);
        for (number, input) in physical.inputs.iter().enumerate() {
            let below = &self.memo[input.goal];
            if below.winner.is_some() {
                score = score.plus(below.progress.score, input.runs);
                continue;
            }
            let floor = self.memo.floor(input.goal);
            let least = Score { faults: floor.is_infinite().into(), cost: floor.min(f64::MAX), effort: 0.0 };
            score = score.plus(least, input.runs);
            has_failed |= number < asked || below.progress.is_solved;
            open = open.or(Some((number, *input, least.cost)));
        }
        let at_least = score.as_bound();
        match open {
            None => self.record_cost(goal, member, score),
            Some(_) if has_failed || exceeds(at_least, bound) => {
                self.record(goal, member, Outcome::Pruned { at_least, bound }, at_least);
                self.events.push(Event::Pruned { member, at_least, bound });
            }
            Some((number, input, floor)) => {
                let is_bounded = slack(bound).is_finite() && input.runs > 0.0;
                let bound =
                    if is_bounded { floor + (slack(bound) - at_least) / input.runs } else { f64::INFINITY };
                tasks.push(Task::Cost { member, asked: number + 1 });
                tasks.push(Task::Begin { goal: input.goal, bound });
            }
        }
    }

    fn record_cost(&mut self, id: GoalId, member: MemberId, score: Score) {
        let cost = score.cost;
        self.record(id, member, Outcome::Costed { cost }, score.as_bound());
        self.events.push(Event::Costed { member, cost });
        let goal = &mut self.memo[id];
        let wins = match goal.winner {
            Some(_) => score.beats(goal.progress.score),
            None => !exceeds(score.as_bound(), goal.progress.bound),
        };
        if wins {
            (goal.winner, goal.progress.score) = (Some(Winner { member, cost }), score);
            if self.options.pruning {
                goal.progress.bound = score.as_bound();
            }
            self.events.push(Event::WinnerChanged { member, cost });
        }
    }

    fn record(&mut self, goal: GoalId, member: MemberId, outcome: Outcome, at_least: f64) {
        if let Form::Physical(physical) = &mut self.memo[member].form {
            physical.outcome = outcome;
        }
        if self.memo[goal].is_plain() {
            self.memo.note_least(member, at_least);
        }
        let floor = &mut self.memo[goal].progress.floor;
        *floor = floor.min(at_least);
    }
}
