//! One rule to a file, with its `explain` page beside it.

pub mod acknowledgement;
pub mod alert;
pub mod health_check;
pub mod kubelet_skew;
pub mod path;
pub mod recommendation;
pub mod removed_api;
