//! One rule to a file, with its `explain` page beside it. A rule with several parts has a folder.

pub mod paused;
pub mod pending_csr;
pub mod stuck;
pub mod unhealthy;
