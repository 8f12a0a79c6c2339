//! Windows, grouping sets, set operations, series and recursion, from SQL to rows.
