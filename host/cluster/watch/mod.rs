//! Keeps a checker in step with a cluster: a watcher for each kind, and the session that takes their updates.

mod backoff;
mod cache_ages;
mod coalesce;
mod cursor;
mod mirror;
mod session;
mod watcher;

pub(crate) use mirror::{Mirrored, mirror};
pub(crate) use session::Session;
