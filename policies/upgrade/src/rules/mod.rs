//! One rule to a file, with its `explain` page beside it. [`max_version`] is a part of [`blocked`], and
//! [`plan_waiting`] of [`operator_stuck`].

pub mod blocked;
pub mod max_version;
pub mod operator_stuck;
pub mod override_left;
pub mod plan_waiting;
