//! A trace and its plans, ready to draw.

use serde::{Deserialize, Serialize};

/// A half-open range of the submitted script, in UTF-16 units as an editor counts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextRange {
    pub from: u32,
    pub to: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub id: u32,
    /// Step 0 is the query as written, and each later one is one firing, or the choice of the search.
    pub steps: Vec<StepSummary>,
    /// The last step before the search, and the last of all if that is switched off.
    pub last_rewrite: u32,
    /// The phases that ended although a rule could still fire.
    pub stops: Vec<Stop>,
    pub planning_ms: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    /// The last step before it.
    pub step: u32,
    pub cause: StopCause,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StopCause {
    MatchLimit,
    /// The step has the same plan as this earlier one.
    Cycle {
        back_to: u32,
    },
    Budget,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepSummary {
    /// The title of the phase, such as "Push filters down".
    pub phase: String,
    /// The name of the rule, or none for step 0.
    pub rule: Option<String>,
    /// Why the firing is legal here, naming the real columns.
    pub reason: String,
    /// Where the rule fired, such as "Scan emp e".
    pub place: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decline {
    pub rule: String,
    pub node: u32,
    /// The condition that failed.
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub plan: PlanNode,
    /// The plan as indented text, one operator a line.
    pub text: String,
    pub sql: String,
    /// The node of the step before that the rule matched.
    pub matched: Option<u32>,
    /// The estimated sum of the rows that all operators produce.
    pub estimated_work: f64,
    /// Rules that matched this plan and declined. Before the last step, only those that had not said so yet.
    pub declined: Vec<Decline>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanNode {
    /// Unique in a plan, and the same in every step that keeps the operator.
    pub id: u32,
    pub kind: NodeKind,
    /// The operator in words: "Scan", "Left join", "Dependent mark join", "Top-N".
    pub operator: String,
    /// What follows it in the title: "emp e" for a scan, the name of a WITH query.
    pub subject: Option<String>,
    /// The base table, for a scan.
    pub table: Option<String>,
    /// All details, the most telling first. They are never shortened.
    pub lines: Vec<Line>,
    /// The labels of the columns that it produces.
    pub columns: Vec<String>,
    /// For a dependent join, the columns of its left side that the right side reads.
    pub parameters: Vec<String>,
    pub range: Option<TextRange>,
    /// The rule that made the operator, or none if the query did.
    pub made_by: Option<String>,
    pub estimated_rows: f64,
    /// Set in a plan that has exchanges.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fragment: Option<FragmentPlace>,
    pub children: Vec<PlanNode>,
}

/// The major fragment of an operator. An exchange counts with the one that receives from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FragmentPlace {
    pub major: u32,
    pub width: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum NodeKind {
    Output,
    Scan,
    Values,
    Filter,
    Project,
    /// An inner join without a condition.
    Product,
    Join,
    DependentJoin,
    Aggregate,
    Window,
    /// Also INTERSECT, EXCEPT and a recursive union.
    Union,
    Limit,
    With,
    WithRef,
    Exchange,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub text: String,
    /// Set for a condition. It is unique in a plan, and stays with the condition when that moves.
    pub condition: Option<u32>,
    pub range: Option<TextRange>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleInfo {
    pub name: String,
    /// A few words: "Push filter below join".
    pub title: String,
    pub family: String,
    pub summary: String,
    /// What must hold for it to fire.
    pub conditions: Vec<String>,
    /// What a firing gains.
    pub gain: String,
    /// A script on the sample tables that fires it.
    pub example: String,
    /// False for a rule that pays only sometimes.
    pub on_by_default: bool,
}

/// A rule's first firing on its example, and what it says to its counter-example.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Illustration {
    pub step: u32,
    pub before: Step,
    pub after: Step,
    pub reason: String,
    pub counter_example: String,
    /// Why the rule does not fire there.
    pub refusal: String,
    pub can_be_forced: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// The heading that it stands under.
    pub topic: String,
    /// Where there is most to see.
    pub tab: MainTab,
    pub title: String,
    /// One sentence on what to watch for.
    pub note: String,
    pub sql: String,
}

/// The ways to look at a query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum MainTab {
    #[default]
    Rewrite,
    Search,
    Physical,
    PlanMap,
    Compare,
    Play,
    Reflections,
    Code,
    Profile,
}

/// What the Code tab has beside the plan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CodeView {
    Iterators,
    Calc,
    #[default]
    Listing,
    Wasm,
    Race,
}

impl CodeView {
    pub const ALL: [CodeView; 5] = [Self::Iterators, Self::Calc, Self::Listing, Self::Wasm, Self::Race];

    pub fn title(self) -> &'static str {
        ["Iterators", "Calc", "Listing", "Wasm", "Race"][self as usize]
    }
}

impl MainTab {
    pub const ALL: [MainTab; 9] = [
        Self::Rewrite,
        Self::Search,
        Self::Physical,
        Self::PlanMap,
        Self::Compare,
        Self::Play,
        Self::Reflections,
        Self::Code,
        Self::Profile,
    ];

    pub fn title(self) -> &'static str {
        ["Rewrite", "Search", "Physical", "Plan map", "Compare", "Play", "Reflections", "Code", "Profile"]
            [self as usize]
    }

    /// By its title, in any case, and with a hyphen or a space.
    pub fn named(name: &str) -> Option<MainTab> {
        Self::ALL.into_iter().find(|tab| tab.title().eq_ignore_ascii_case(&name.replace('-', " ")))
    }
}

impl Trace {
    /// The phase of the only step of an executable plan.
    pub const SUBMITTED: &str = "As submitted";

    pub fn is_submitted(&self) -> bool {
        self.steps.first().is_some_and(|step| step.phase == Trace::SUBMITTED)
    }

    pub fn is_search(&self, step: u32) -> bool {
        step == self.last_rewrite + 1
    }

    /// The search's step, or that of a pass after it.
    pub fn is_physical(&self, step: u32) -> bool {
        step > self.last_rewrite
    }
}

impl PlanNode {
    /// Every operator with its depth, parents first and inputs in order.
    pub fn walk(&self) -> impl Iterator<Item = (&PlanNode, usize)> {
        let mut waiting = vec![(self, 0)];
        std::iter::from_fn(move || {
            let (node, depth) = waiting.pop()?;
            waiting.extend(node.children.iter().rev().map(|child| (child, depth + 1)));
            Some((node, depth))
        })
    }

    /// For a plan whose words are not in the script that the page shows.
    pub fn forget_ranges(&mut self) {
        self.range = None;
        self.lines.iter_mut().for_each(|line| line.range = None);
        self.children.iter_mut().for_each(PlanNode::forget_ranges);
    }

    pub fn find(&self, id: u32) -> Option<&PlanNode> {
        self.walk().map(|(node, _)| node).find(|node| node.id == id)
    }
}
