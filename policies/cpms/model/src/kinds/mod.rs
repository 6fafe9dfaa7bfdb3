//! The kinds that the policies read. They stay JSON: configs must be seen exactly as written, and fixes edit them.

mod cluster_scoped;
mod cpms;
mod machine;
pub(crate) mod paths;
mod wrapper;

pub use cluster_scoped::Infrastructure;
pub(crate) use cluster_scoped::{ClusterVersion, Node};
pub use cpms::Cpms;
pub(crate) use cpms::{DECODED_KINDS, ReplicaCounts};
pub(crate) use machine::{Machine, MachineSet};
pub(crate) use wrapper::{Editable, config_kind, find_condition};
