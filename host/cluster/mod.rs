//! A cluster as a source of events, and the few writes that Plimsoll makes to one.

#[cfg(feature = "service")]
pub(crate) mod audit;
mod check;
mod client;
mod discovery;
#[cfg(feature = "service")]
mod events;
mod read;
#[cfg(feature = "service")]
mod reflector;
#[cfg(feature = "cli")]
mod repair;
#[cfg(feature = "service")]
mod session;

pub use check::check_cluster;
pub use client::{Cluster, ConnectOptions};
#[cfg(feature = "cli")]
pub(crate) use repair::{Repairer, write_fix};
#[cfg(feature = "service")]
pub(crate) use {
    client::{Fault, encoded},
    events::{Notice, record_event},
    session::Session,
};
