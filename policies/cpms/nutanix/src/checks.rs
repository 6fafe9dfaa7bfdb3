//! What the Machine API's webhook refuses on Nutanix.

use cpms_model::{
    Json,
    checks::{Test::*, *},
};
use serde_json::Value;

const DEVICE: &str = "/dataDisks/*/deviceProperties";
const DEVICE_TYPE: &str = "/dataDisks/*/deviceProperties/deviceType";
const ADAPTER_TYPE: &str = "/dataDisks/*/deviceProperties/adapterType";
const STORAGE: &str = "/dataDisks/*/storageConfig";
const CONTAINER: &str = "/dataDisks/*/storageConfig/storageContainer";

const IDENTIFIER: Test = Custom("of the type `uuid` or `name`, with that field", |value, _| is_identifier(value));

pub const CHECKS: &[Check] = &[
    required("/userDataSecret/name"),
    required("/credentialsSecret/name"),
    must_be("/cluster", IDENTIFIER),
    must_be("/image", IDENTIFIER),
    must_be("/project", IDENTIFIER).when(&[("/project/type", Present)]),
    may_be("/bootType", OneOf(&["Legacy", "UEFI", "SecureBoot"])),
    // Subnets
    must_be("/subnets", NonEmpty),
    must_be("/subnets", MaxItems(1)).before(18),
    must_be("/subnets", MaxItems(32)),
    must_be("/subnets/*", IDENTIFIER),
    must_be("/subnets/*", Unique),
    // Categories
    required("/categories/*/key"),
    required("/categories/*/value"),
    must_be("/categories/*/key", MaxLength(64)),
    must_be("/categories/*/value", MaxLength(64)),
    // GPUs
    must_be("/gpus/*/type", OneOf(&["Name", "DeviceID"])),
    must_be("/gpus/*/name", NonEmpty).when(&[("/gpus/*/type", OneOf(&["Name"]))]),
    required("/gpus/*/deviceID").when(&[("/gpus/*/type", OneOf(&["DeviceID"]))]),
    // Data disks
    must_be("/dataDisks/*/diskSize", MinQuantity("1Gi")),
    may_be("/dataDisks/*/dataSource", IDENTIFIER),
    must_be(DEVICE_TYPE, OneOf(&["Disk", "CDRom"])).when(&[(DEVICE, Present)]),
    must_be(ADAPTER_TYPE, OneOf(&["SCSI", "IDE", "PCI", "SATA", "SPAPR"])).when(&[(DEVICE_TYPE, OneOf(&["Disk"]))]),
    must_be(ADAPTER_TYPE, OneOf(&["IDE", "SATA"])).when(&[(DEVICE_TYPE, OneOf(&["CDRom"]))]),
    must_be("/dataDisks/*/deviceProperties/deviceIndex", AtLeast(0)),
    must_be("/dataDisks/*/storageConfig/diskMode", OneOf(&["Standard", "Flash"])).when(&[(STORAGE, Present)]),
    must_be("/dataDisks/*/storageConfig/storageContainer/type", OneOf(&["uuid"])).when(&[(CONTAINER, Present)]),
    must_be("/dataDisks/*/storageConfig/storageContainer/uuid", NonEmpty).when(&[(CONTAINER, Present)]),
];

fn is_identifier(value: &Value) -> bool {
    match value.text("/type") {
        "uuid" => !value.text("/uuid").is_empty(),
        "name" => !value.text("/name").is_empty(),
        _ => false,
    }
}
