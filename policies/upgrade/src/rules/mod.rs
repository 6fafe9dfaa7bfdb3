//! One rule to a file, with its `explain` page beside it. A rule that judges several kinds has a folder.

pub mod blocked;
pub mod no_updates;
pub mod operator_stuck;
pub mod override_left;
pub mod stuck;
pub mod under_way;
