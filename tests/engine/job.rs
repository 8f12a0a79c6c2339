//! The Join Order Benchmark: 113 queries of 4 to 17 tables.

use std::fs;

use planlab_plan::{Method, Op};
use planlab_tests::lab::Lab;

use crate::corpora::{corpus, files_in};

#[test]
fn every_query_gets_a_physical_plan_without_a_product() {
    let Ok(schema) = fs::read_to_string(corpus("job/schema.sql")) else {
        return eprintln!("skipped: needs ../shared");
    };
    let mut lab = Lab::empty();
    lab.rows(&schema).unwrap();
    let queries = files_in(&corpus("job/queries"));
    assert_eq!(queries.len(), 113);
    for query in queries {
        let traced = lab.trace(&fs::read_to_string(&query).unwrap()).unwrap();
        let plan = traced.searched().unwrap().plan();
        planlab_plan::verify(plan).unwrap_or_else(|error| panic!("{query:?}: {error}"));
        let is_product = |op: &Op<_>| matches!(op, Op::Join(join) if join.on.is_empty());
        let is_sound =
            |node: &planlab_plan::Plan| *node.method() != Method::Unchosen && !is_product(node.op());
        assert!(plan.nodes().all(is_sound), "{query:?}\n{plan}");
    }
}
