//! What one plan does that another does not. They were built apart, so ids say nothing here.

use planlab_protocol::PlanNode;

use super::Mark;
use crate::format::title;

/// What an operator does, and to which leaves on each side. How its inputs are made is their affair.
#[derive(PartialEq)]
struct Deed<'a> {
    title: String,
    lines: Vec<&'a str>,
    inputs: Vec<Vec<&'a str>>,
}

/// Lists the deeds of a plan, inputs first, and gives its leaves in sorted order.
fn deeds<'a>(node: &'a PlanNode, all: &mut Vec<(&'a PlanNode, Deed<'a>)>) -> Vec<&'a str> {
    let inputs: Vec<_> = node.children.iter().map(|child| deeds(child, all)).collect();
    let mut leaves = Vec::new();
    let own = inputs.is_empty().then(|| node.subject.as_deref().unwrap_or(&node.operator));
    for leaf in inputs.iter().flatten().copied().chain(own) {
        leaves.insert(leaves.partition_point(|other| *other < leaf), leaf);
    }
    let lines = node.lines.iter().map(|line| line.text.as_str()).collect();
    all.push((node, Deed { title: title(node), lines, inputs }));
    leaves
}

/// The operators of `plan` that `other` lacks, from the top down.
fn differing<'a>(plan: &'a PlanNode, other: &'a PlanNode) -> Vec<&'a PlanNode> {
    let (mut own, mut others) = (Vec::new(), Vec::new());
    deeds(plan, &mut own);
    deeds(other, &mut others);
    let unmatched = |(node, deed): (&'a PlanNode, Deed)| {
        let twin = others.iter().position(|(_, other)| *other == deed);
        twin.map(|twin| others.swap_remove(twin)).is_none().then_some(node)
    };
    own.into_iter().rev().filter_map(unmatched).collect()
}

/// Marks those operators as new.
pub fn unshared(plan: &PlanNode, other: &PlanNode) -> Vec<(u32, Mark)> {
    differing(plan, other).into_iter().map(|node| (node.id, Mark::New)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::pushdown;

    fn filtered_product() -> PlanNode {
        let (mut plan, _) = pushdown();
        for (leaf, table) in plan.children[0].children.iter_mut().zip(["emp", "dept"]) {
            leaf.subject = Some(table.to_owned());
        }
        plan
    }

    fn titles(plan: &PlanNode, other: &PlanNode) -> Vec<String> {
        differing(plan, other).into_iter().map(title).collect()
    }

    #[test]
    fn ids_do_not_count_but_the_order_of_inputs_does() {
        let plan = filtered_product();
        let mut other = plan.clone();
        other.id = 99;
        assert_eq!(titles(&plan, &other), [""; 0]);
        other.children[0].children.reverse();
        assert_eq!(titles(&plan, &other), [title(&plan.children[0])]);
    }

    #[test]
    fn another_method_below_leaves_the_operators_above_alone() {
        let plan = filtered_product();
        let mut other = plan.clone();
        let leaf = &mut other.children[0].children[0];
        leaf.operator = "IndexScan".to_owned();
        let expected = [title(leaf)];
        assert_eq!(titles(&other, &plan), expected);
    }
}
