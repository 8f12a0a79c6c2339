//! The forms of query that people write, and their answers.
