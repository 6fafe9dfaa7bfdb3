//! Requests to the API server. kube builds and sends them; the objects that come back stay JSON text, never trees.

mod client;
mod connector;
mod discovery;
mod error;
mod kubeconfig;
mod read;
mod served;
mod transport;

pub use client::Cluster;
pub(crate) use error::ApiError;
pub use kubeconfig::ConnectOptions;
pub(super) use read::list_events;
#[cfg(feature = "service")]
pub(super) use served::ServedResource;
