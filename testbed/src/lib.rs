//! A real etcd and kube-apiserver on loopback, and stand-ins for the controllers that write to them.
//!
//! Every call blocks, and panics on failure. Child processes end when the process that started them does.
#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used,
    reason = "test support fails by panicking"
)]

mod api;
mod certificate;
mod chart;
mod cluster;
mod component;
mod crds;
mod files;
mod load;
pub mod measure;
mod mount;
mod objects;
mod pods;
mod process;
mod proxy;
mod registry;
mod relay;
mod runtime;
mod signer;
mod skip;
mod time;
mod tools;
mod upgrade;
mod watcher;
mod worker;

pub use api::{Api, Reply};
pub use certificate::Authority;
pub use chart::{Installation, Replica, helm, render};
pub use cluster::Cluster;
pub use component::{Component, example_policy};
pub use crds::Crds;
pub use files::{parse_objects, read_objects, repository};
pub use load::{Load, LoadStats};
pub use mount::Mount;
pub use objects::{collection_of, path_of};
pub use pods::random_pods;
pub use process::{Line, Process};
pub use proxy::Proxy;
pub use registry::Registry;
pub use relay::Relay;
pub use signer::{SignatureFormat, Signer};
pub use skip::{has_programs, program, shared, skip, skip_unsupported};
pub use time::eventually;
pub use tools::plimsoll_from_environment;
pub use upgrade::Upgrade;
pub use watcher::Watcher;
pub use worker::Worker;
