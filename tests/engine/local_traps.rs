//! The traps of rules for expressions, filters, projections, limits and sets.
