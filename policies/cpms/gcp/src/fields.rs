//! `GCPMachineProviderSpec`, and a GCP failure domain.

use cpms_model::schema::*;

const KMS_KEY: Fields = &[text("name"), text("keyRing"), text("projectID"), text("location")];

const DISK: Fields = &[
    boolean("autoDelete"),
    boolean("boot"),
    integer("sizeGb"),
    text("type"),
    text("image"),
    map("labels").keeps_empty(),
    group("encryptionKey", &[group("kmsKey", KMS_KEY).optional(), text("kmsKeyServiceAccount")]).optional(),
];

const SHIELDED_INSTANCE: Fields = &[
    text("secureBoot").implied("Disabled"),
    text("virtualizedTrustedPlatformModule").implied("Enabled"),
    text("integrityMonitoring").implied("Enabled"),
];

pub const CONFIG: Fields = &[
    KIND,
    API_VERSION,
    METADATA,
    group("userDataSecret", NAME).optional(),
    group("credentialsSecret", NAME).optional(),
    boolean("canIPForward"),
    boolean("deletionProtection"),
    list("disks", DISK),
    map("labels"),
    list("gcpMetadata", &[text("key"), text("value").optional()]),
    list("networkInterfaces", &[boolean("publicIP"), text("network"), text("projectID"), text("subnetwork")]),
    list("serviceAccounts", &[text("email"), texts("scopes").keeps_empty()]).keeps_empty(),
    texts("tags"),
    texts("targetPools"),
    text("machineType"),
    text("region"),
    text("zone"),
    text("projectID"),
    list("gpus", &[integer("count"), text("type")]),
    boolean("preemptible"),
    text("provisioningModel").optional().since(21),
    text("onHostMaintenance").implied("Migrate"),
    text("restartPolicy").implied("Always"),
    group("shieldedInstanceConfig", SHIELDED_INSTANCE).since(13),
    text("confidentialCompute").implied("Disabled").since(13),
    list("resourceManagerTags", &[text("parentID"), text("key"), text("value")]).since(16),
];

pub const DOMAIN: Fields = &[text("zone")];
