//! `VSphereMachineProviderSpec`.

use cpms_model::schema::*;

const WORKSPACE: Fields = &[
    text("server"),
    text("datacenter"),
    text("folder"),
    text("datastore"),
    text("resourcePool"),
    text("vmGroup").since(19),
];

const DEVICE: Fields = &[
    text("networkName"),
    text("gateway"),
    texts("ipAddrs"),
    texts("nameservers"),
    list("addressesFromPools", &[text("group"), text("resource"), text("name")]),
];

pub const CONFIG: Fields = &[
    KIND,
    API_VERSION,
    METADATA,
    group("userDataSecret", NAME).optional(),
    group("credentialsSecret", NAME).optional(),
    text("template"),
    group("workspace", WORKSPACE).optional(),
    group("network", &[list("devices", DEVICE).keeps_empty()]),
    int32("numCPUs"),
    int32("numCoresPerSocket"),
    int64("memoryMiB"),
    int32("diskGiB"),
    texts("tagIDs").since(16),
    text("snapshot"),
    text("cloneMode").cloud_default("fullClone"),
    list("dataDisks", &[text("name"), int32("sizeGiB"), text("provisioningMode").since(20)]).since(19),
];
