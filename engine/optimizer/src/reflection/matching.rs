//! What came of trying each reflection on a query: the substitutions, and the misses.

use planlab_plan::{Ids, NodeId, Origin, Plan, TableId, counted};

use super::Offers;
use super::miss::Miss;
use crate::rules::wording::listed;

/// How many reflections one block of joins may read.
const MOST_COMBINED: usize = 3;

#[derive(Default)]
pub struct Matching {
    pub offers: Offers,
    /// The positions among the offers of those that read a table of the query.
    pub considered: Vec<usize>,
    pub substitutions: Vec<Substitution>,
    /// For each offer, the miss that came furthest.
    pub misses: Vec<Option<Missed>>,
}

pub struct Missed {
    pub site: Plan,
    pub miss: Miss,
}

pub struct Substitution {
    /// Its position among the offers.
    pub reflection: usize,
    /// The part of the query, and what can stand for it.
    pub site: Plan,
    pub substitute: Plan,
    /// The scan of the reflection in that.
    pub scan: NodeId,
    /// What is done to the stored rows, in sentences.
    pub compensation: Vec<String>,
    /// The lowest operator at or above the site whose columns do not change, and what it becomes.
    /// There is none if the substitution was made outright.
    pub(crate) home: Option<Plan>,
    pub(crate) replacement: Plan,
    /// Each reflection that the replacement reads, with the first leaf that it stands for.
    pub(super) uses: Vec<(usize, NodeId)>,
    /// The reflections whose missing rows it reads from the base tables.
    pub(super) unions: Vec<usize>,
}

impl Matching {
    /// Also gives the plan with the forced reflections in place.
    pub(crate) fn of(plan: &Plan, offers: &Offers, ids: &mut Ids) -> (Matching, Plan) {
        let (mut matching, mut plan) =
            (Matching { offers: offers.clone(), ..Matching::default() }, plan.clone());
        if offers.all.is_empty() {
            return (matching, plan);
        }
        let tables: Vec<TableId> = plan.scans().map(|scan| scan.table.id).collect();
        let is_near = |at: &usize| offers.all[*at].base_tables.iter().any(|table| tables.contains(table));
        matching.considered = (0..offers.all.len()).filter(is_near).collect();
        matching.misses.resize_with(offers.all.len(), || None);
        ids.set_origin(Origin::Rule("use_reflection"));
        let (forced, optional): (Vec<usize>, Vec<usize>) =
            matching.considered.iter().partition(|at| offers.forced.contains(&offers.all[**at].table.id));
        for reflection in forced {
            plan = matching.force(reflection, plan, ids);
        }
        let mut next = matching.substitutions.len();
        if !optional.is_empty() {
            matching.walk(&plan, &optional, None, ids);
        }
        while let Some(base) = matching.substitutions.get(next) {
            if base.uses.len() < MOST_COMBINED && base.substitute.scans().nth(1).is_some() {
                let others: Vec<usize> =
                    optional.iter().copied().filter(|at| !base.unions.contains(at)).collect();
                matching.walk(&plan, &others, Some(next), ids);
            }
            next += 1;
        }
        (matching, plan)
    }

    /// The substitution of this offer that `plan` has, or else its first.
    pub fn substitution_of(&self, reflection: usize, plan: &Plan) -> Option<(usize, bool)> {
        let own =
            || (0..self.substitutions.len()).filter(|at| self.substitutions[*at].reflection == reflection);
        let chosen = own().find(|at| plan.nodes().any(|node| node.id() == self.substitutions[*at].scan));
        let table = self.offers.all[reflection].table.id;
        Some((chosen.or_else(|| own().next())?, plan.scans().any(|scan| scan.table.id == table)))
    }

    pub fn summary(&self, chosen: &Plan) -> Option<String> {
        let outcomes =
            self.considered.iter().filter_map(|at| Some((*at, self.substitution_of(*at, chosen)?.1)));
        let outcomes: Vec<(usize, bool)> = outcomes.collect();
        let names: Vec<&str> = outcomes
            .iter()
            .filter(|(_, is_chosen)| *is_chosen)
            .map(|(at, _)| &*self.offers.all[*at].table.name)
            .collect();
        let read = if names.is_empty() { "none".to_owned() } else { listed(names) };
        let considered = counted(self.considered.len(), "reflection");
        (!self.considered.is_empty())
            .then(|| format!("Of {considered} considered, {} matched, and it reads {read}.", outcomes.len()))
    }

    fn force(&mut self, reflection: usize, mut plan: Plan, ids: &mut Ids) -> Plan {
        for _ in 0..MOST_COMBINED {
            let before = self.substitutions.len();
            self.walk(&plan, &[reflection], None, ids);
            self.substitutions.truncate(before + 1);
            let Some(made) = self.substitutions.get_mut(before) else { break };
            let Some(path) = made.home.take().and_then(|home| plan.path_to(home.id())) else { break };
            plan = Plan::replacing(&path, made.replacement.clone());
            if !made.unions.is_empty() {
                break;
            }
        }
        plan
    }
}
