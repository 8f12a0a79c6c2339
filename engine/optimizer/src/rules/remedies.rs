//! What would make a condition hold, for the conditions that several rules share.

pub(super) const VOLATILE: &str =
    "Leave out random() and the like, so that each evaluation gives the same value.";
pub(super) const CAN_FAIL: &str =
    "Leave out what can fail on some value, such as a division by a column or a cast from text.";
pub(super) const CAN_OVERFLOW: &str = "Leave out all that can fail, even arithmetic that can only overflow.";
pub(super) const FAILS_OR_VARIES: &str =
    "Leave out random(), and what can fail on some value, such as a division by a column.";
pub(super) const GUARDED: &str =
    "Move the subquery out of the CASE, or leave out all that can fail, even by overflow.";
pub(super) const NOT_NULL: &str =
    "Filter out its NULLs further down, or declare the column NOT NULL if no outer join pads it.";
pub(super) const LOOSELY_EQUAL: &str =
    "Use an exact type such as DECIMAL: equal floats or intervals can differ, as 0.0 and -0.0 do.";
pub(super) const REJECT_PADDING: &str =
    "Add a condition above the join that rejects the padded rows, so that it becomes an inner join.";
pub(super) const INNER_JOIN: &str =
    "Write an inner join, the only kind that does nothing but keep the matching pairs.";
pub(super) const KEEPS_UNMATCHED: &str =
    "Write a join that drops that side's rows without a match, such as an inner join.";
pub(super) const AT_MOST_ONE_MATCH: &str =
    "Equate a whole PRIMARY KEY or UNIQUE key of that side, or group it by the join's columns.";
pub(super) const UNIQUE_ROWS: &str =
    "Include all columns of a primary key of the input, or declare one on these columns.";
pub(super) const GROUP_BY: &str = "Add a GROUP BY, so that an input without rows gives no row.";
pub(super) const EMPTY_SET: &str = "Leave out the empty grouping set, which ROLLUP and CUBE always have.";
pub(super) const ONLY_KEYS: &str =
    "Test only group keys: a condition on an aggregate's result has to wait for it.";
pub(super) const UNION_ALL: &str =
    "Write UNION ALL, which hands on every row without comparing it with others.";
pub(super) const NULL_WHEN_PADDED: &str =
    "Use an expression that is NULL when its columns are: no constant, COALESCE or IS NULL.";
pub(super) const IGNORES_REPEATS: &str =
    "Use only calls that repeated rows cannot change: min, max, or a call with DISTINCT.";
pub(super) const COLUMN_IS_READ: &str =
    "Leave that column out of the select list, and out of all conditions above.";
pub(super) const WITHOUT_GROUP_BY: &str =
    "Leave out the subquery's GROUP BY, so that it always gives exactly one row.";
