//! How a plan is cut into pipelines, in words and in marks on its operators.

use planlab_protocol::{CodeRun, ExecMode, PipelineRun};

use crate::scene::{Accent, Footer};

/// The number of `.tone-N` classes.
const TONES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Compiled,
    PartlyCompiled,
    Interpreted,
}

impl Standing {
    pub fn of(pipeline: &PipelineRun) -> Standing {
        let is_partial = pipeline.compiled_rows < pipeline.source_rows
            || pipeline.routines.iter().any(|routine| routine.declined_calls > 0);
        match pipeline.routines.is_empty() {
            true => Standing::Interpreted,
            false if is_partial => Standing::PartlyCompiled,
            false => Standing::Compiled,
        }
    }

    pub fn words(self) -> &'static str {
        ["compiled", "partly compiled", "interpreted"][self as usize]
    }
}

/// The class that gives a pipeline its colour.
pub fn tone(pipeline: usize) -> String {
    format!("tone-{}", pipeline % TONES)
}

fn has(pipeline: &PipelineRun, node: u32) -> bool {
    pipeline.nodes.contains(&node) || pipeline.consumer == Some(node)
}

/// The pipeline to show for an operator: the current one, if it has a part in that.
pub fn pipeline_of(run: &CodeRun, node: u32, current: usize) -> usize {
    match run.pipelines.get(current).is_some_and(|pipeline| has(pipeline, node)) {
        true => current,
        false => home_of(run, node).unwrap_or(current),
    }
}

/// The pipeline in which an operator's rows leave it, or else one that it ends.
fn home_of(run: &CodeRun, node: u32) -> Option<usize> {
    let leaves_in = run.pipelines.iter().position(|pipeline| pipeline.nodes.contains(&node));
    leaves_in.or_else(|| run.pipelines.iter().position(|pipeline| has(pipeline, node)))
}

fn operators(run: &CodeRun) -> Vec<u32> {
    let mut nodes = Vec::new();
    for node in run.pipelines.iter().flat_map(|pipeline| pipeline.nodes.iter().chain(&pipeline.consumer)) {
        if !nodes.contains(node) {
            nodes.push(*node);
        }
    }
    nodes
}

/// Such as "ends 1 · in 2".
pub fn pipeline_footers(run: &CodeRun) -> Vec<(u32, Footer)> {
    let footer = |node: u32| {
        let part = |verb: &str, holds: &dyn Fn(&PipelineRun) -> bool| {
            let own = (1..).zip(&run.pipelines).filter(|(_, pipeline)| holds(pipeline));
            let numbers: Vec<String> = own.map(|(number, _): (u32, _)| number.to_string()).collect();
            match numbers.len() {
                0 => None,
                1..=3 => Some(format!("{verb} {}", numbers.join(", "))),
                many => Some(format!("{verb} {many} pipelines")),
            }
        };
        let parts = [
            part("ends", &|pipeline| pipeline.consumer == Some(node)),
            part("starts", &|pipeline| pipeline.nodes.first() == Some(&node)),
            part("in", &|pipeline| pipeline.nodes.iter().skip(1).any(|own| *own == node)),
        ];
        let text = parts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        (node, Footer { text, share: 0.0, remark: String::new() })
    };
    operators(run).into_iter().map(footer).collect()
}

/// An operator has the colour of the chosen pipeline if it has a part in that. Its edge keeps its own.
pub fn pipeline_accents(run: &CodeRun, chosen: usize) -> Vec<Accent> {
    let class = |index: usize| {
        let is_interpreted = Standing::of(&run.pipelines[index]) == Standing::Interpreted;
        let (dashed, lit) =
            (if is_interpreted { " dashed" } else { "" }, if index == chosen { " lit" } else { "" });
        format!("toned {}{dashed}{lit}", tone(index))
    };
    let accent = |node: u32| {
        let (edge_class, class) = (class(home_of(run, node)?), class(pipeline_of(run, node, chosen)));
        Some(Accent { node, class, edge_class, note: String::new() })
    };
    operators(run).into_iter().filter_map(accent).collect()
}

/// What the session's mode does with a pipeline of the compiled run. `own` is a run in that mode.
pub fn under_mode(
    pipeline: &PipelineRun,
    mode: ExecMode,
    own: Option<&CodeRun>,
) -> Option<(Standing, Vec<String>)> {
    match mode {
        ExecMode::Interpreted => Some((Standing::Interpreted, Vec::new())),
        ExecMode::Compiled => Some((Standing::of(pipeline), Vec::new())),
        ExecMode::Auto => {
            let is_twin =
                |other: &&PipelineRun| (&other.nodes, other.consumer) == (&pipeline.nodes, pipeline.consumer);
            let twin = own?.pipelines.iter().find(is_twin)?;
            let new = twin.remarks.iter().filter(|remark| !pipeline.remarks.contains(remark));
            Some((Standing::of(twin), new.cloned().collect()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::join_run;
    use super::*;

    #[test]
    fn each_operator_names_its_pipelines() {
        let texts: Vec<_> =
            pipeline_footers(&join_run()).into_iter().map(|(node, own)| (node, own.text)).collect();
        let expected = [(4, "starts 1"), (2, "ends 1 · in 2"), (3, "starts 2"), (1, "in 2")];
        assert_eq!(texts, expected.map(|(node, text)| (node, text.to_owned())));
    }

    #[test]
    fn a_join_goes_with_whichever_of_its_pipelines_is_chosen() {
        let run = join_run();
        assert_eq!([2, 3, 4].map(|node| pipeline_of(&run, node, 0)), [0, 1, 0]);
        assert_eq!([2, 3, 4].map(|node| pipeline_of(&run, node, 1)), [1, 1, 0]);
        let join = pipeline_accents(&run, 0).remove(1);
        assert_eq!(
            (join.class.as_str(), join.edge_class.as_str()),
            ("toned tone-0 dashed lit", "toned tone-1")
        );
    }

    #[test]
    fn the_automatic_mode_is_read_from_a_run_in_it() {
        let (run, mut automatic) = (join_run(), join_run());
        automatic.pipelines.reverse();
        automatic.pipelines[0].routines.clear();
        automatic.pipelines[0].remarks.push("Too few rows.".to_owned());
        let found = under_mode(&run.pipelines[1], ExecMode::Auto, Some(&automatic));
        assert_eq!(found, Some((Standing::Interpreted, vec!["Too few rows.".to_owned()])));
        assert_eq!(under_mode(&run.pipelines[1], ExecMode::Auto, None), None);
    }
}
