//! The operators. Each file has how its operator is made from the plan, and how it runs.

pub(crate) mod aggregate;
pub(crate) mod calc;
pub(crate) mod index;
pub(crate) mod join;
pub(crate) mod limit;
pub(crate) mod recursive;
pub(crate) mod scan;
pub(crate) mod series;
pub(crate) mod sets;
pub(crate) mod sort;
pub(crate) mod union;
pub(crate) mod unnest;
pub(crate) mod values;
pub(crate) mod window;
pub(crate) mod with;
