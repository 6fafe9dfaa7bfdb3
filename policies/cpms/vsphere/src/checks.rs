//! What the Machine API's webhook refuses on vSphere.

use cpms_model::{
    Json,
    checks::{Test::*, *},
};
use serde_json::Value;

pub const CHECKS: &[Check] = &[
    required("/userDataSecret/name"),
    required("/credentialsSecret/name"),
    required("/template"),
    // The workspace
    required("/workspace/server"),
    may_be("/workspace/folder", Custom("a path below `/<datacenter>/vm/`", is_in_datacenter)),
    must_be("/workspace/vmGroup", MaxLength(80)),
    // Network devices
    must_be("/network/devices", NonEmpty),
    must_be("/network/devices", MaxItems(10)).since(19),
    required("/network/devices/*/networkName"),
    // Tags
    must_be("/tagIDs", MaxItems(10)),
    must_be("/tagIDs/*", Format("of the form `urn:vmomi:InventoryServiceTag:<UUID>:GLOBAL`", is_tag_urn)),
    // Data disks
    must_be("/dataDisks", MaxItems(29)),
    must_be(
        "/dataDisks/*/name",
        Format("letters and digits, with `_` or `-` only between them", |name| is_name_with(name, "_-")),
    ),
    must_be("/dataDisks/*/name", MaxLength(80)),
    required("/dataDisks/*/sizeGiB"),
    must_be("/dataDisks/*/sizeGiB", AtMost(16384)),
    may_be("/dataDisks/*/provisioningMode", OneOf(&["Thin", "Thick", "EagerlyZeroed"])),
];

fn is_in_datacenter(folder: &Value, config: &Value) -> bool {
    folder.text("").starts_with(&format!("/{}/vm/", config.text("/workspace/datacenter")))
}

fn is_tag_urn(urn: &str) -> bool {
    match urn.split(':').collect::<Vec<_>>().as_slice() {
        ["urn", "vmomi", "InventoryServiceTag", uuid, scope] => is_uuid(uuid) && !scope.is_empty(),
        _ => false,
    }
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}
