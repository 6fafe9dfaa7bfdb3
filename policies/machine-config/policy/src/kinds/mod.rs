//! The kinds that the rules read, but for those from which MachineConfigs are generated.

mod config;
mod node;
mod operator;
mod pool;
mod selector;

pub use config::{Config, ROLE};
pub use node::{Node, Trouble};
pub use operator::{ClusterVersion, ControllerConfig, DrainOverride, MachineConfiguration, MachineOsConfig};
pub use pool::{ARBITER, MASTER, Pool, WORKER, pool_named_by};

#[derive(Default, PartialEq, serde::Deserialize)]
#[serde(default)]
struct Condition {
    r#type: String,
    status: String,
}
