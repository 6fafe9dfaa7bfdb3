//! A cluster as a source of events, and the few writes that Plimsoll makes to one.

#[cfg(feature = "service")]
mod access;
mod api;
#[cfg(feature = "service")]
pub(crate) mod audit;
mod check;
#[cfg(feature = "service")]
mod events;
#[cfg(feature = "cli")]
mod find;
#[cfg(feature = "cli")]
mod monitor;
#[cfg(feature = "cli")]
mod repair;
#[cfg(feature = "service")]
mod watch;

pub use api::{Cluster, ConnectOptions};
pub use check::check_cluster;
#[cfg(feature = "service")]
pub(crate) use {
    api::ApiError,
    watch::{Mirrored, Session, mirror},
};
#[cfg(feature = "cli")]
pub(crate) use {monitor::Monitor, repair::write_step};
