//! The release in which each of the operator's behaviours first appears.

use openshift::release::Release;

/// Configs with the worker role merge before the others. Earlier, the name alone decides.
pub const WORKER_CONFIGS_FIRST: Release = Release::new(4, 15);
/// The kernel type `64k-pages`.
pub const KERNEL_64K_PAGES: Release = Release::new(4, 15);
/// The controller checks the merged result and the extensions. Earlier, only the daemon does.
pub const CONTROLLER_CHECKS: Release = Release::new(4, 16);
/// The daemon spares the files directly inside two directories, and no longer the internal registry's pull secret.
pub const DIRECTORY_RULES: Release = Release::new(4, 16);
/// A restart of CRI-O replaces a reload. Earlier, the file that the daemon happens to see last decides.
pub const RESTART_REPLACES_RELOAD: Release = Release::new(4, 16);
/// Node disruption policies, for clusters that enable Tech Preview.
pub const POLICIES_PREVIEW: Release = Release::new(4, 16);
/// Node disruption policies.
pub const POLICIES: Release = Release::new(4, 17);
/// The controller checks the extensions only of a MachineConfig that has a `config`.
pub const EXTENSION_CHECK_NEEDS_CONFIG: Release = Release::new(4, 18);
/// The extension `sysstat`.
pub const SYSSTAT: Release = Release::new(4, 18);
/// The default policy for namespaced image policies.
pub const CRIO_POLICIES_DEFAULT: Release = Release::new(4, 18);
/// Ignition spec 3.5.0.
pub const IGNITION_3_5: Release = Release::new(4, 19);
/// The extension `two-node-ha`.
pub const TWO_NODE_HA: Release = Release::new(4, 19);
/// Each entry for a file resets its `compression`.
pub const COMPRESSION_RESET: Release = Release::new(4, 20);
/// The ConfigMap `image-registry-override-drain` is ignored.
pub const NO_DRAIN_OVERRIDE: Release = Release::new(4, 20);
/// `irreconcilableValidationOverrides`, for clusters that enable Tech Preview.
pub const OVERRIDES_PREVIEW: Release = Release::new(4, 20);
/// Generated configs have no say in the images.
pub const GENERATED_IMAGES_IGNORED: Release = Release::new(4, 21);
/// The extension `wasm` is gone.
pub const NO_WASM: Release = Release::new(4, 22);
/// The limit on the size of a rendered config.
pub const SIZE_LIMIT: Release = Release::new(4, 22);
/// The default policies for credential providers and the internal release image.
pub const PROVIDER_AND_IRI_DEFAULTS: Release = Release::new(4, 22);
/// An edit of a MachineConfig's labels alone starts no render.
pub const LABEL_EDITS_WAIT: Release = Release::new(4, 22);
/// `irreconcilableValidationOverrides`.
pub const OVERRIDES: Release = Release::new(4, 23);
/// Specs before 3.4 keep the setuid, setgid and sticky bits, and so are refused for them. Earlier, they lose them.
pub const SPECIAL_BITS_KEPT: Release = Release::new(4, 23);
