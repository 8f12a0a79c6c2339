//! A plan that is not a step of the trace, with what stands along the feet of its operators.

use planlab_protocol::{NodeCost, PlanNode, PricedPlan};

use crate::chart::fitted;
use crate::diff::Mark;
use crate::format::{cost, percent};
use crate::scene::Footer;

/// In pixels.
const WIDEST_ORDER: f64 = 170.0;

#[derive(Clone, PartialEq)]
pub struct Tree {
    /// For a screen reader: "The chosen plan".
    pub name: String,
    pub plan: PlanNode,
    /// By the ids of operators.
    pub marks: Vec<(u32, Mark)>,
    pub footers: Vec<(u32, Footer)>,
}

impl Tree {
    /// For a part of the stage.
    pub fn slender(name: &str, plan: &PlanNode, footers: Vec<(u32, Footer)>) -> Tree {
        let mut plan = plan.clone();
        narrow(&mut plan);
        Tree { name: name.to_owned(), plan, marks: Vec::new(), footers }
    }

    /// With each operator's cost along its foot.
    pub fn priced(name: &str, priced: &PricedPlan) -> Tree {
        let footer = |node: &NodeCost| {
            let share = priced.share(node.own);
            let text = match node.runs {
                0.0 => "paid for by the join".to_owned(),
                _ if node.own == node.cumulative => format!("cost {} · {}", cost(node.own), percent(share)),
                _ => {
                    format!("cost {} · {} · in all {}", cost(node.own), percent(share), cost(node.cumulative))
                }
            };
            let remark = if node.order.is_empty() {
                String::new()
            } else {
                format!("sorted by {}", fitted(&node.order, WIDEST_ORDER))
            };
            (node.node, Footer { text, share, remark })
        };
        let footers = priced.nodes.iter().map(footer).collect();
        Tree { name: name.to_owned(), plan: priced.plan.clone(), marks: Vec::new(), footers }
    }

    /// For half of the stage, with the cost up to each operator.
    pub fn rival(name: &str, priced: &PricedPlan, marks: Vec<(u32, Mark)>) -> Tree {
        let footer = |node: &NodeCost| {
            let text = format!("cost {}", cumulative(node));
            (node.node, Footer { text, share: priced.share(node.cumulative), remark: String::new() })
        };
        Tree { marks, ..Tree::slender(name, &priced.plan, priced.nodes.iter().map(footer).collect()) }
    }
}

pub fn cumulative(node: &NodeCost) -> String {
    if node.runs == 0.0 { "in the join".to_owned() } else { cost(node.cumulative) }
}

/// Leaves a scan its alias and its conditions.
fn narrow(node: &mut PlanNode) {
    if let (Some(table), Some(subject)) = (&node.table, &mut node.subject) {
        if let Some(alias) = subject.strip_prefix(table.as_str()).filter(|alias| alias.starts_with(' ')) {
            *subject = alias.trim_start().to_owned();
        }
        node.lines.retain(|line| line.condition.is_some());
    }
    node.children.iter_mut().for_each(narrow);
}
