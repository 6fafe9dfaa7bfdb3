//! The loop behind `plimsoll serve`: it listens, watches, swaps policies and audits.

mod certificates;
mod listener;
mod registration;
mod reload;
mod run;
mod with_cluster;
mod with_files;

pub use run::Service;
pub use with_cluster::AuditOptions;
