//! Requests to the API server. kube builds and sends them; the objects that come back stay JSON text, never trees.

mod client;
mod connector;
mod discovery;
mod error;
mod kubeconfig;
mod read;
mod transport;

pub use client::Cluster;
#[cfg(feature = "service")]
pub(super) use discovery::ServedResource;
pub(crate) use error::ApiError;
pub use kubeconfig::ConnectOptions;
pub(super) use read::list_events;
