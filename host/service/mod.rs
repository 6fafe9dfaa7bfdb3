//! The loop behind `plimsoll serve`: it listens, watches, swaps policies and audits.

mod assembly;
mod certificates;
mod finding_log;
mod findings;
mod listener;
mod objects;
mod options;
mod permissions;
mod registration;
mod reload;
mod run;
mod widening;
mod with_cluster;
mod with_files;

pub use options::AuditOptions;
pub use run::Service;
