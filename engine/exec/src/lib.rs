//! A vectorized, push-based executor.
