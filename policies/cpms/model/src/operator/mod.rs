//! What the operator does with a cluster. Nothing here knows of findings or lookups.

mod configs;
pub(crate) mod domain;
mod dry_run;
pub(crate) mod generator;
mod layout;
mod leak;
mod mapping;
pub(crate) mod prediction;
pub(crate) mod progress;
pub(crate) mod spec;
pub(crate) mod validation;
