//! One rule to a file, with its `explain` page beside it.

pub mod paused;
pub mod stuck;
