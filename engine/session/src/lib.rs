//! Statement handlers, options and traces.
