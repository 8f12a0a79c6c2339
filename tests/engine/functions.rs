//! Functions and aggregates, and their reference page.
