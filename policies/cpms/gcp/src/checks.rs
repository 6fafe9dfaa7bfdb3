//! What the Machine API's webhook refuses on GCP.

use cpms_model::{
    Json,
    checks::{Test::*, *},
};
use serde_json::Value;

const MAINTENANCE: &str = "/onHostMaintenance";
const CONFIDENTIAL: &str = "/confidentialCompute";
const VTPM: &str = "/shieldedInstanceConfig/virtualizedTrustedPlatformModule";
const INTEGRITY_MONITORING: &str = "/shieldedInstanceConfig/integrityMonitoring";

const SEV: &str = "AMDEncryptedVirtualization";
const SEV_SNP: &str = "AMDEncryptedVirtualizationNestedPaging";
const TDX: &str = "IntelTrustedDomainExtensions";

const ENABLED_OR_DISABLED: Test = OneOf(&["Enabled", "Disabled"]);
const HAS_BUILT_IN_GPUS: Conditions = &[("/machineType", StartsWith(&["a2-"]))];

pub const CHECKS: &[Check] = &[
    required("/userDataSecret/name"),
    required("/credentialsSecret/name"),
    required("/region"),
    must_be("/zone", Custom("in the config's region", is_in_region)),
    // Scheduling
    may_be(MAINTENANCE, OneOf(&["Migrate", "Terminate"])),
    may_be("/restartPolicy", OneOf(&["Always", "Never"])),
    may_be("/provisioningModel", OneOf(&["Spot"])),
    forbidden("/preemptible").when(&[("/provisioningModel", Present)]),
    // Disks. A null one crashes the webhook, as does a null network interface.
    required("/disks/*"),
    may_be("/disks/*/sizeGb", Between(16, 65536)),
    must_be("/disks/*/type", OneOf(&["pd-standard", "pd-ssd", "pd-balanced"])).before(16),
    must_be("/disks/*/type", OneOf(&["pd-standard", "pd-ssd", "pd-balanced", "hyperdisk-balanced"])),
    // Network interfaces
    required("/networkInterfaces/*"),
    required("/networkInterfaces/*/network"),
    required("/networkInterfaces/*/subnetwork"),
    // Service accounts
    must_be("/serviceAccounts", MaxItems(1)),
    required("/serviceAccounts/*/email"),
    must_be("/serviceAccounts/*/scopes", NonEmpty),
    // GPUs
    must_be("/gpus", MaxItems(1)),
    required("/gpus/*/type"),
    must_be("/gpus/*/type", NoneOf(&["nvidia-tesla-a100"])),
    forbidden("/gpus").when(HAS_BUILT_IN_GPUS),
    may_be(MAINTENANCE, OneOf(&["Terminate"])).when(HAS_BUILT_IN_GPUS),
    may_be(MAINTENANCE, OneOf(&["Terminate"])).when(&[("/gpus", Present)]),
    // Shielded VMs
    may_be("/shieldedInstanceConfig/secureBoot", ENABLED_OR_DISABLED),
    may_be(VTPM, ENABLED_OR_DISABLED),
    may_be(INTEGRITY_MONITORING, ENABLED_OR_DISABLED),
    must_be(INTEGRITY_MONITORING, OneOf(&["Disabled"])).when(&[(VTPM, OneOf(&["Disabled"]))]),
    // Confidential VMs
    may_be(CONFIDENTIAL, ENABLED_OR_DISABLED).before(19),
    may_be(CONFIDENTIAL, OneOf(&["Enabled", "Disabled", SEV, SEV_SNP, TDX])),
    must_be(MAINTENANCE, OneOf(&["Terminate"])).when(&[(CONFIDENTIAL, NoneOf(&["", "Disabled"]))]),
    must_be("/machineType", StartsWith(&["n2d-", "c2d-"])).when(&[(CONFIDENTIAL, OneOf(&["Enabled"]))]).before(19),
    must_be("/machineType", StartsWith(&["n2d-", "c2d-", "c3d-"])).when(&[(CONFIDENTIAL, OneOf(&["Enabled", SEV]))]),
    must_be("/machineType", StartsWith(&["n2d-"])).when(&[(CONFIDENTIAL, OneOf(&[SEV_SNP]))]),
    must_be("/machineType", StartsWith(&["c3-"])).when(&[(CONFIDENTIAL, OneOf(&[TDX]))]),
];

fn is_in_region(zone: &Value, config: &Value) -> bool {
    zone.text("").starts_with(config.text("/region"))
}
