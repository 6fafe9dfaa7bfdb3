//! One rule to a file, with its `explain` page beside it.

pub mod gate_bypassed;
pub mod gate_closed;
