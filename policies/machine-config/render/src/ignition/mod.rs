//! Ignition configs: one tree for every version of the spec, described by one schema.

mod merge;
mod node;
mod parse;
mod resource;
mod schema;
mod size;
mod spec2;
mod storage;
mod systemd;
mod validate;

pub use merge::merge;
pub use node::{Data, FILES, Node, UNITS, USERS};
use openshift::release::Release;
pub use parse::wrong_type;
use serde_json::Value;
pub use size::{json_size, string_size};

use self::schema::{NEWEST, Version};
use crate::{
    mode::{self, DecimalMode},
    origin::Origin,
    refusal::Refusal,
    since,
};

/// A MachineConfig's `spec.config` in the newest spec, and what was noticed on the way there.
#[derive(Clone, Default)]
pub struct Config {
    pub root: Node,
    pub ignored_keys: Vec<Origin>,
    pub decimal_modes: Vec<DecimalMode>,
}

impl Config {
    /// Reads and validates a source, as the controller does.
    pub fn read(json: &Value, origin: Origin, release: Release) -> Result<Self, Refusal> {
        let (mut config, version) = Self::parse(json, origin, release)?;
        validate::config(&config.root, version.max(Version(3, 0)))?;

        config.decimal_modes = config.root.list(FILES).iter().filter_map(DecimalMode::of).collect();
        if release < since::SPECIAL_BITS_KEPT && (Version(3, 0)..Version(3, 4)).contains(&version) {
            clear_special_bits(&mut config.root);
        }
        storage::check_permissions(&config.root)?;
        Ok(config)
    }

    /// Reads a rendered config without validating it, since a controller may have stored one that no Node accepts.
    pub fn read_rendered(json: &Value, origin: Origin, release: Release) -> Result<Self, Refusal> {
        Self::parse(json, origin, release).map(|(config, _)| config)
    }

    fn parse(json: &Value, origin: Origin, release: Release) -> Result<(Self, Version), Refusal> {
        let newest = if release >= since::IGNITION_3_5 { NEWEST } else { Version(3, 4) };
        let version = parse::version(json, &origin, newest)?;
        let (mut root, ignored_keys) = parse::config(json, origin, version)?;
        if version < Version(3, 0) {
            spec2::upgrade(&mut root, version)?;
        }
        root.update("ignition", |ignition| drop(ignition.remove("version")));
        root.prune();
        Ok((Self { root, ignored_keys, decimal_modes: Vec::new() }, version))
    }
}

/// Validates a merged config.
pub fn validate_merged(root: &Node) -> Result<(), Refusal> {
    validate::config(root, NEWEST)?;
    storage::check_permissions(root)
}

fn clear_special_bits(root: &mut Node) {
    for list in [FILES, &["storage", "directories"]] {
        for entry in root.list_mut(list).into_iter().flatten() {
            if let Some(bits) = entry.number("mode") {
                entry.update("mode", |mode| mode.data = Data::Number(bits & mode::PERMISSIONS));
            }
        }
    }
}
