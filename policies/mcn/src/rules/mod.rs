//! One rule to a file, with its `explain` page beside it.

pub mod spec_behind_node;
pub mod status_ahead_of_spec;
pub mod status_before_validation;
