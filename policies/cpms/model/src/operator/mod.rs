//! What the operator does with a cluster. Nothing here knows of findings or lookups.

pub(crate) mod configs;
pub(crate) mod generator;
mod mapping;
pub(crate) mod plan;
pub(crate) mod progress;
pub(crate) mod refusal;
