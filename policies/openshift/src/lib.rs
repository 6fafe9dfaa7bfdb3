//! What several policies share: OpenShift's kinds and releases, and the wording of findings.

pub mod cluster_operator;
pub mod cluster_version;
pub mod csv;
pub mod mco;
pub mod node;
pub mod operator_condition;
pub mod pool;
pub mod question;
pub mod release;
pub mod subscription;
pub mod timeout;
pub mod trouble;
pub mod undecided;
pub mod update;
pub mod words;
