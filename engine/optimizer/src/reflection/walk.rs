//! The walk over a query that tries each reflection at each site.

use planlab_plan::{ColumnSet, Ids, NamedExpr, Op, Plan, Project};

use super::Materialized;
use super::block::Block;
use super::matching::{Matching, Missed, Substitution};
use super::miss::Miss;
use super::site::{Site, Task};
use super::substitute::{Attempt, Substitute};

/// Each has its joins ordered anew. The smallest reflections come first.
const MOST_AT_ONE_SITE: usize = 6;
const MOST_IN_ALL: usize = 48;

/// One walk: over the query, or over the replacement of an earlier substitution.
struct Walk<'a> {
    matching: &'a mut Matching,
    tried: &'a [usize],
    /// The substitution that it builds on.
    base: Option<usize>,
    /// The query's own operators, which the first walk has been through.
    query: &'a Plan,
    path: Vec<Plan>,
    ids: &'a mut Ids,
}

impl Matching {
    pub(super) fn walk(&mut self, query: &Plan, tried: &[usize], base: Option<usize>, ids: &mut Ids) {
        let top = base.map_or(query, |base| &self.substitutions[base].replacement).clone();
        Walk { matching: self, tried, base, query, path: Vec::new(), ids }
            .visit(&top, &top.props().column_set);
    }
}

impl Walk<'_> {
    /// `node` is the top of a block, or an operator that is in none.
    fn visit(&mut self, node: &Plan, needed: &ColumnSet) {
        if self.base.is_some() && lists_its_columns(node) && self.is_of_query(node) {
            return;
        }
        // With all of its columns, what stands for a project is in the project's own group.
        let wanted = if matches!(node.op(), Op::Project(_)) { &node.props().column_set } else { needed };
        let site = Site::of_rows(node, Block::of(node), wanted);
        self.try_all(&site);
        self.descend(node, needed, &site.block);
    }

    /// Goes down through a block to what it did not take apart.
    fn descend(&mut self, node: &Plan, needed: &ColumnSet, block: &Block) {
        let is_leaf = block.leaves.iter().any(|leaf| leaf.is(node));
        if is_leaf && matches!(node.op(), Op::Aggregate(_) | Op::GroupingSets(_)) {
            Site::of_groups(node, &Block::of(node.op().inputs()[0]))
                .iter()
                .for_each(|site| self.try_all(site));
        }
        self.path.push(node.clone());
        for (input, needed) in node.op().inputs().into_iter().zip(node.op().needed_from_inputs(needed)) {
            match is_leaf || block.attachments.iter().any(|attachment| attachment.side.is(input)) {
                true => self.visit(input, &needed),
                false => self.descend(input, &needed, block),
            }
        }
        self.path.pop();
    }

    fn try_all(&mut self, site: &Site) {
        let (offers, first) = (self.matching.offers.all.clone(), self.matching.substitutions.len());
        for &position in self.tried {
            let made = self.matching.substitutions.len();
            let has_room = made - first < MOST_AT_ONE_SITE && made < MOST_IN_ALL;
            match self.attempt(&offers[position], site) {
                Ok(substitute) if has_room => self.offer(position, site, substitute),
                Ok(_) => self.note(position, site, Miss::Budget),
                Err(miss) => miss.into_iter().for_each(|miss| self.note(position, site, miss)),
            }
        }
    }

    /// There is no miss to tell of where the site is of another kind, or has nothing of the reflection's.
    fn attempt(&mut self, reflection: &Materialized, site: &Site) -> Result<Substitute, Option<Miss>> {
        let mut miss = None;
        for form in &reflection.forms {
            let is_near = |leaf: &Plan| match leaf.as_scan() {
                Some(scan) => reflection.base_tables.contains(&scan.table.id),
                None => form.block.leaves.iter().any(|own| own.as_scan().is_none()),
            };
            match (&site.task, &form.keys) {
                _ if !site.block.leaves.iter().any(is_near) => {}
                (Task::Rows(_), Some(_)) => Miss::NotAggregated.keep_furthest(&mut miss),
                (Task::Groups(_), None) => {}
                _ => match (Attempt { reflection, form, site }).substitute(self.ids) {
                    Ok(substitute) => return Ok(substitute),
                    Err(why) => why.keep_furthest(&mut miss),
                },
            }
        }
        Err(miss)
    }

    fn note(&mut self, reflection: usize, site: &Site, miss: Miss) {
        let known = &mut self.matching.misses[reflection];
        // Of two alike, the lower site is the nearer to the tables.
        if self.base.is_none() && known.as_ref().is_none_or(|known| miss.progress() >= known.miss.progress())
        {
            *known = Some(Missed { site: site.node.clone(), miss });
        }
    }

    /// One that can stand for a scan alone joins that scan's group, and so serves every order of the joins.
    fn offer(&mut self, position: usize, site: &Site, substitute: Substitute) {
        let (reflection, mut is_served) = (self.matching.offers.all[position].clone(), false);
        if let ([only], Task::Rows(_)) = (&substitute.covered[..], &site.task) {
            let table = |leaf: &Plan| leaf.as_scan().map(|scan| scan.table.id);
            for leaf in
                site.block.leaves.iter().filter(|leaf| table(only).is_some() && table(leaf) == table(only))
            {
                let alone = Site::of_rows(leaf, Block::of(leaf), &leaf.props().column_set);
                let found = self.attempt(&reflection, &alone).ok();
                if let Some(found) = found.filter(|found| found.has_union == substitute.has_union) {
                    is_served |= leaf.is(only);
                    self.add(position, leaf, found);
                }
            }
        }
        if !is_served {
            self.add(position, &site.node, substitute);
        }
    }

    fn add(&mut self, reflection: usize, site: &Plan, found: Substitute) {
        let (mut home, mut replacement) = (site, self.narrowed(site, found.plan.clone()));
        // The joins and filters inside a block have no groups of their own.
        let can_be_home = |old: &Plan, new: &Plan| {
            !matches!(old.op(), Op::Join(_) | Op::Filter(_))
                && old.props().column_set == new.props().column_set
        };
        for parent in self.path.iter().rev() {
            if can_be_home(home, &replacement) {
                break;
            }
            (replacement, home) = (parent.with_input(parent.position_of(home), replacement), parent);
        }
        let (mut home, mut uses, mut unions) = (Some(home.clone()), Vec::new(), Vec::new());
        if let Some(base) = self.base.map(|base| &self.matching.substitutions[base]) {
            (uses, unions) = (base.uses.clone(), base.unions.clone());
            match &home {
                Some(own) if own.is(&base.replacement) => home.clone_from(&base.home),
                Some(own) if self.is_of_query(own) => return,
                _ => {}
            }
        }
        let made = (reflection, found.covered.iter().map(Plan::id).min().unwrap_or(site.id()));
        uses.insert(uses.partition_point(|earlier| *earlier < made), made);
        unions.extend(found.has_union.then_some(reflection));
        let is_home = |other: &Option<Plan>| other.iter().zip(&home).any(|(a, b)| a.is(b));
        if self.matching.substitutions.iter().all(|known| known.uses != uses || !is_home(&known.home)) {
            let Substitute { plan: substitute, scan, compensation, .. } = found;
            let site = site.clone();
            let substitution = Substitution {
                reflection,
                site,
                substitute,
                scan,
                compensation,
                home,
                replacement,
                uses,
                unions,
            };
            self.matching.substitutions.push(substitution);
        }
    }

    /// With no other columns than the site has, if it has them all, so that both can be in one group.
    fn narrowed(&mut self, site: &Plan, plan: Plan) -> Plan {
        let (wanted, own) = (site.props(), &plan.props().column_set);
        let is_bare = *own == wanted.column_set && !matches!(plan.op(), Op::Join(_) | Op::Filter(_));
        if is_bare || !wanted.column_set.is_subset(own) || matches!(site.op(), Op::Join(_) | Op::Filter(_)) {
            return plan;
        }
        let items = wanted.columns.iter().map(NamedExpr::pass_through).collect();
        self.ids.node(Project { input: plan, items }, site.span())
    }

    fn is_of_query(&self, node: &Plan) -> bool {
        self.query.nodes().any(|own| own.is(node))
    }
}

fn lists_its_columns(node: &Plan) -> bool {
    matches!(node.op(), Op::Project(_) | Op::Aggregate(_) | Op::GroupingSets(_))
        || !node.op().branches().is_empty()
}
