//! A small recorded run and a small log, for tests.

use planlab_protocol::{
    Act, CodeLine, CodeRun, Iteration, IteratorEvent, IteratorInfo, IteratorKind, PipelineRun, PlanNode,
    Routine,
};

use crate::fixtures::{node, scan};

/// Scan 4 fills join 2, interpreted. Scan 3 then probes it in generated code.
pub fn join_run() -> CodeRun {
    let line = |(text, node): (&str, Option<u32>)| CodeLine { text: text.to_owned(), node };
    let listing = [("for row", Some(3)), ("  probe", Some(2)), ("  next", Some(3))].map(line).into();
    let routine = Routine { title: "probe".to_owned(), listing, ..Routine::default() };
    let build = PipelineRun { nodes: vec![4], consumer: Some(2), source_rows: 3, ..PipelineRun::default() };
    let probe = PipelineRun {
        nodes: vec![3, 2, 1],
        source_rows: 4,
        compiled_rows: 4,
        routines: vec![routine],
        ..PipelineRun::default()
    };
    CodeRun { pipelines: vec![build, probe], ..CodeRun::default() }
}

/// A sort of the rows `b` and `a`, up to its first result.
pub fn sorting() -> (PlanNode, Iteration) {
    let columns = vec!["x".to_owned()];
    let source =
        IteratorInfo { node: 2, kind: IteratorKind::Scan, columns: columns.clone(), ..Default::default() };
    let sort = IteratorInfo {
        node: 1,
        kind: IteratorKind::Sort,
        inputs: vec![2],
        keys: columns.clone(),
        held_columns: columns,
        ..source.clone()
    };
    let log: [(u32, Act, &[&str], &[u32]); 14] = [
        (1, Act::Open, &[], &[]),
        (2, Act::Open, &[], &[]),
        (2, Act::Next, &[], &[]),
        (2, Act::HandUp, &["b"], &[]),
        (1, Act::Hold, &["b"], &[0]),
        (2, Act::Next, &[], &[]),
        (2, Act::HandUp, &["a"], &[]),
        (1, Act::Hold, &["a"], &[1]),
        (2, Act::Next, &[], &[]),
        (2, Act::End, &[], &[]),
        (2, Act::Close, &[], &[]),
        (1, Act::Sort, &[], &[1, 0]),
        (1, Act::Next, &[], &[]),
        (1, Act::HandUp, &["a"], &[0]),
    ];
    let events = log.map(|(node, act, row, places)| IteratorEvent {
        node,
        act,
        row: row.iter().map(|text| Some(text.to_string())).collect(),
        places: places.to_vec(),
    });
    let iteration =
        Iteration { iterators: vec![sort, source], events: events.into(), ..Iteration::default() };
    (node(1, "Sort", &[], vec![scan(2)]), iteration)
}
