//! SQL text to a plan, and a plan back to SQL text.
