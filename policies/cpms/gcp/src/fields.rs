//! `GCPMachineProviderSpec`, and a GCP failure domain.

use cpms_model::schema::*;

const KMS_KEY: Fields = &[text("name"), text("keyRing"), text("projectID"), text("location")];

const DISK: Fields = &[
    boolean("autoDelete"),
    boolean("boot"),
    int64("sizeGb"),
    text("type"),
    text("image"),
    map("labels").keeps_empty(),
    group("encryptionKey", &[group("kmsKey", KMS_KEY).optional(), text("kmsKeyServiceAccount")]).optional(),
];

const SHIELDED_INSTANCE: Fields = &[
    text("secureBoot").cloud_default("Disabled"),
    text("virtualizedTrustedPlatformModule").cloud_default("Enabled"),
    text("integrityMonitoring").cloud_default("Enabled"),
];

pub const CONFIG: Fields = &[
    KIND,
    API_VERSION,
    METADATA,
    group("userDataSecret", NAME).optional(),
    group("credentialsSecret", NAME).optional(),
    boolean("canIPForward"),
    boolean("deletionProtection"),
    list("disks", DISK).nullable_items(),
    map("labels"),
    list("gcpMetadata", &[text("key"), text("value").optional()]).nullable_items(),
    list("networkInterfaces", &[boolean("publicIP"), text("network"), text("projectID"), text("subnetwork")])
        .nullable_items(),
    list("serviceAccounts", &[text("email"), texts("scopes").keeps_empty()]).keeps_empty(),
    texts("tags"),
    texts("targetPools"),
    text("machineType"),
    text("region"),
    text("zone"),
    text("projectID"),
    list("gpus", &[int32("count"), text("type")]),
    boolean("preemptible"),
    text("provisioningModel").optional().since(21),
    text("onHostMaintenance").cloud_default("Migrate"),
    text("restartPolicy").cloud_default("Always"),
    group("shieldedInstanceConfig", SHIELDED_INSTANCE).since(13),
    text("confidentialCompute").cloud_default("Disabled").since(13),
    list("resourceManagerTags", &[text("parentID"), text("key"), text("value")]).since(16),
];

pub const DOMAIN: Fields = &[text("zone")];
