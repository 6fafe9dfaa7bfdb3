//! What several policies share: OpenShift's kinds and releases, and the wording of findings.

pub mod csv;
pub mod mco;
pub mod operator_condition;
pub mod release;
pub mod timeout;
pub mod undecided;
pub mod words;
