//! The aspects of an object by which one policy's finding `explains` those that are a `symptom_of` it.

/// It does not work, or does not move on.
pub const HEALTH: &str = "health";
/// It refuses a minor update.
pub const UPGRADEABLE: &str = "upgradeable";
/// A budget holds up a drain that is under way.
pub const DRAIN: &str = "drain";
/// A ClusterVersion is in the middle of an update.
pub const UNDER_WAY: &str = "under-way";
/// A Node's kubelet waits for a certificate.
pub const CERTIFICATE: &str = "certificate";
/// A namespace does not have exactly one OperatorGroup.
pub const OPERATOR_GROUPS: &str = "operator-groups";
