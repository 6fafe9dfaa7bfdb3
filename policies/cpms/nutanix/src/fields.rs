//! `NutanixMachineProviderConfig`.

use cpms_model::schema::*;

const IDENTIFIER: Fields = &[text("type"), text("uuid").optional(), text("name").optional()];

const STORAGE: Fields =
    &[text("diskMode"), group("storageContainer", &[text("type"), text("uuid").optional()]).optional()];

const DATA_DISK: Fields = &[
    quantity("diskSize"),
    group("deviceProperties", &[text("deviceType"), text("adapterType"), int32("deviceIndex")]).optional(),
    group("storageConfig", STORAGE).optional(),
    group("dataSource", IDENTIFIER).optional(),
];

const GPU: Fields = &[text("type"), int32("deviceID").significant(), text("name").optional()];

pub const CONFIG: Fields = &[
    KIND,
    API_VERSION,
    METADATA,
    group("cluster", IDENTIFIER),
    group("image", IDENTIFIER),
    list("subnets", IDENTIFIER).keeps_empty(),
    int32("vcpusPerSocket"),
    int32("vcpuSockets"),
    quantity("memorySize"),
    quantity("systemDiskSize"),
    text("bootType").cloud_default("Legacy"),
    group("project", IDENTIFIER),
    list("categories", &[text("key"), text("value")]).keeps_empty(),
    list("gpus", GPU).keeps_empty().since(18),
    list("dataDisks", DATA_DISK).keeps_empty().since(18),
    group("userDataSecret", NAME).optional(),
    group("credentialsSecret", NAME).optional(),
    group("failureDomain", NAME).optional().since(15),
];
