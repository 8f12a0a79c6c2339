//! No dependent join is left in the plans of the public corpora. Each test is skipped where its files are absent.

use std::path::PathBuf;
use std::{env, fs};

use planlab_tests::lab::Lab;

use super::{last_plan, runs_row_by_row};
use crate::corpora::{corpus, files_in};

fn assert_unnested(lab: &mut Lab, sql: &str) {
    let plan = last_plan(lab, sql);
    assert!(!runs_row_by_row(&plan), "{sql}\n{plan}");
}

/// The smallest tables that `check tpcds` has generated.
fn tpcds_tables() -> Option<PathBuf> {
    let home =
        env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    let cache =
        env::var_os("CHECK_CACHE").map(PathBuf::from).or_else(|| Some(home?.join("planlab-check")))?;
    ["0.01", "0.1", "1"]
        .map(|scale| cache.join(format!("tpcds-{scale}")))
        .into_iter()
        .find(|folder| folder.exists())
}

#[test]
fn tpcds() {
    let queries = files_in(&corpus("tpcds/queries"));
    let Some(tables) = tpcds_tables().filter(|_| !queries.is_empty()) else {
        return eprintln!("skipped: needs ../shared, and the tables that `check tpcds` generates");
    };
    let mut lab = Lab::empty();
    for file in files_in(&tables) {
        lab.load(file.file_name().unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    assert_eq!(queries.len(), 99);
    queries.iter().for_each(|query| assert_unnested(&mut lab, &fs::read_to_string(query).unwrap()));
}

#[test]
fn sqllogictest() {
    let Ok(script) = fs::read_to_string(corpus("sqllogictest/select1.test")) else {
        return eprintln!("skipped: needs ../shared");
    };
    let (mut lab, mut nested) = (Lab::empty(), 0);
    for (kind, rest) in script.split("\n\n").filter_map(|record| record.trim().split_once('\n')) {
        let sql = rest.split("\n----").next().unwrap();
        if kind == "statement ok" {
            lab.rows(sql).unwrap();
        } else if kind.starts_with("query") && sql.contains("(SELECT") {
            assert_unnested(&mut lab, sql);
            nested += 1;
        }
    }
    assert!(nested > 100);
}
