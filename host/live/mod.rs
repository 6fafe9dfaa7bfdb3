//! A cluster as a source of events, and the few writes that Plimsoll makes to one.

mod client;
mod discovery;
mod events;
mod read;
mod reflector;
mod repair;
mod session;

pub(crate) use client::{Cluster, Connection, Fault, encoded};
pub(crate) use events::{Notice, record_event};
pub(crate) use read::{answer_fresh_reads, list_all};
pub(crate) use reflector::CacheAges;
pub(crate) use repair::{Repairer, write_fix};
pub(crate) use session::Session;
