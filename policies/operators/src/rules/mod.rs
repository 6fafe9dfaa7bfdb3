//! One rule to a file, with its `explain` page beside it.

pub mod catalog_unhealthy;
pub mod deprecated;
pub mod extension_stuck;
pub mod failed;
pub mod group;
