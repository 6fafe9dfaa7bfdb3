//! Turns predictions into findings, a file for each rule or group of rules.

pub(crate) mod generator;
pub(crate) mod operator_error;
pub(crate) mod release;
pub(crate) mod rollout;
pub(crate) mod status;
pub(crate) mod stuck;
pub(crate) mod template;
pub(crate) mod unsettled;
mod wording;
