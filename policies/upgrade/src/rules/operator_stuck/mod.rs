//! An operator's installation or update waits on something other than a closed gate.

pub mod csv;
pub mod plan;
mod resolution;
pub mod subscription;

use plimsoll_sdk::{Rule, Severity};

pub const RULE: Rule = Rule::new(
    "upgrade/operator-stuck",
    Severity::Warning,
    "An operator's installation or update waits on something other than a closed gate",
)
.documented(include_str!("../operator_stuck.md"));
