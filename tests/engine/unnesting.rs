//! Subqueries of every shape end as joins, with the same rows.
