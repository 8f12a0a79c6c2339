//! The planlab page.
