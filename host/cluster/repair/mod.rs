//! Writes verified fixes to a cluster. Nothing else in Plimsoll changes an object that it judges.

mod queue;
mod write;

pub(super) use queue::RepairQueue;
pub(crate) use write::write_step;
