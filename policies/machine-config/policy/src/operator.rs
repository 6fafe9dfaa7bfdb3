//! The cluster's machine config operator: its release and its settings.

use std::str::FromStr;

use mco_render::{BaseImages, Overrides, Policies, PolicySpec};
use openshift::{
    release::{OPENSHIFT_VERSION, Release},
    undecided::lookup_reason,
};
use plimsoll_sdk::{Cause, Context, Object, Parameter, Result};

use crate::{
    kinds::{ClusterVersion, Config, ControllerConfig, DrainOverride, MachineConfiguration, Node, Pool},
    sides,
};

pub const FILE_SIZE_NAME: &str = "machine-config-file-size";
pub const FILE_SIZE: Parameter =
    Parameter::new(FILE_SIZE_NAME, "The largest file in a MachineConfig that is decoded").or("64MiB").parsed::<Size>();

const SINGLE_NODE: &str = "SingleReplica";

pub struct Operator {
    pub release: Release,
    /// Nothing in the input names the release, so it is the newest.
    pub release_is_assumed: bool,
    pub release_image: Option<String>,
    /// The cluster is on its way to another version.
    pub is_updating: bool,
    /// `None` without a ControllerConfig.
    pub images: Option<BaseImages>,
    /// The node disruption policies after the proposal.
    pub policies: Policies,
    /// Why the policies are only the release's defaults, where the cluster may have its own.
    pub policies_unknown: Option<String>,
    pub overrides: Overrides,
    pub is_single_node: bool,
    /// A change to `registries.conf` never drains.
    pub skips_registry_drain: bool,
    /// In bytes, decoded.
    pub file_limit: u64,
}

impl Operator {
    pub fn look_up<'a>(pools: impl IntoIterator<Item = &'a Object<Pool>>, cx: &Context) -> Result<Self> {
        let version = cx.get::<ClusterVersion>(None, "version").ok().flatten();
        let controller = cx.get::<ControllerConfig>(None, "machine-config-controller").ok().flatten();
        let (version, controller) = (version.as_deref(), controller.as_deref());
        let known_release = cx
            .parameter(&OPENSHIFT_VERSION)?
            .or_else(|| version?.version()?.parse().ok())
            .or_else(|| controller?.version()?.parse().ok())
            .or_else(|| pools.into_iter().find_map(|pool| release_of_target(pool, cx)));
        let release = known_release.unwrap_or(Release::NEWEST);
        let topology = controller.and_then(ControllerConfig::topology);
        let mut operator = Self {
            release,
            release_is_assumed: known_release.is_none(),
            release_image: version
                .and_then(ClusterVersion::image)
                .or(controller.and_then(ControllerConfig::release_image))
                .map(Into::into),
            is_updating: version.is_some_and(ClusterVersion::is_updating),
            images: controller.and_then(ControllerConfig::images),
            policies: Policies::new(&PolicySpec::default(), release),
            policies_unknown: None,
            overrides: Overrides::default(),
            is_single_node: topology == Some(SINGLE_NODE) || topology.is_none() && has_single_node(cx),
            skips_registry_drain: mco_render::honours_drain_override(release)
                && matches!(
                    cx.get_fresh::<DrainOverride>(Some(DrainOverride::NAMESPACE), DrainOverride::NAME),
                    Ok(Some(_))
                ),
            file_limit: cx.parameter::<Size>(&FILE_SIZE)?.map_or(mco_render::DEFAULT_SIZE_LIMIT, |size| size.0),
        };
        if operator.policies.are_configurable() {
            operator.read_settings(cx)?;
        }
        Ok(operator)
    }

    fn read_settings(&mut self, cx: &Context) -> Result {
        let mut changes = sides::changes::<MachineConfiguration>(cx)?.into_iter();
        let change = changes.find(|change| sides::subject(change).is_some_and(|object| object.name() == "cluster"));
        let is_proposed = change.is_some();
        let configuration = match change {
            Some(change) => change.proposed,
            None => cx.get::<MachineConfiguration>(None, "cluster").unwrap_or_else(|unknown| {
                if unknown.cause != Cause::NotServed {
                    self.policies_unknown = Some(lookup_reason(&unknown, "machineconfigurations"));
                }
                None
            }),
        };
        if let Some(configuration) = configuration {
            self.policies = match configuration.published_policies() {
                Some(published) if !is_proposed => Policies::from_status(published, self.release),
                _ => Policies::new(&configuration.spec.node_disruption_policy, self.release),
            };
            self.overrides = configuration.spec.irreconcilable_validation_overrides.clone();
        }
        Ok(())
    }
}

/// The control plane's Nodes repeat the topology, for their daemons.
fn has_single_node(cx: &Context) -> bool {
    let masters = cx.select::<Node>(None, "node-role.kubernetes.io/master").unwrap_or_default();
    masters.iter().any(|node| node.annotations().control_plane_topology == SINGLE_NODE)
}

fn release_of_target(pool: &Pool, cx: &Context) -> Option<Release> {
    cx.get::<Config>(None, pool.target()?).ok()??.release()?.parse().ok()
}

/// A number of bytes.
struct Size(u64);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let in_unit = |(unit, shift): (&str, u32)| {
            text.trim_end_matches('B').strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(1 << shift)
        };
        let bytes = [("Gi", 30), ("Mi", 20), ("Ki", 10), ("", 0)].into_iter().find_map(in_unit);
        bytes.map(Self).ok_or("expected a size such as `512`, `64KiB` or `16MiB`")
    }
}
