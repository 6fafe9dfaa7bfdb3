//! Publishes a session's findings in the cluster. Every replica watches, so any can take over at once; the one that
//! holds the Lease writes, and only when the findings have changed.

mod lease;
mod publish;
mod report;

pub(crate) use lease::Election;
pub(crate) use publish::publish;
