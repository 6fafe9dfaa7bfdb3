//! What the Machine API's webhook refuses on Azure.

use cpms_model::checks::{Test::*, *};

const SECURITY_TYPE: &str = "/securityProfile/settings/securityType";
const ENCRYPTION_TYPE: &str = "/osDisk/managedDisk/securityProfile/securityEncryptionType";
const EPHEMERAL_LOCATION: &str = "/osDisk/diskSettings/ephemeralStorageLocation";
const BOOT_STORAGE_TYPE: &str = "/diagnostics/boot/storageAccountType";

const BY_RESOURCE_ID: Conditions = &[("/image/resourceID", Present)];
const FROM_MARKETPLACE: Conditions = &[("/image", Present), ("/image/resourceID", Absent)];
const CONFIDENTIAL: Conditions = &[(SECURITY_TYPE, OneOf(&["ConfidentialVM"]))];
const CONFIDENTIAL_DISK: Conditions =
    &[(SECURITY_TYPE, OneOf(&["ConfidentialVM"])), (ENCRYPTION_TYPE, OneOf(&["DiskWithVMGuestState"]))];
const NO_SECURITY_TYPE: Conditions = &[(SECURITY_TYPE, NoneOf(&["ConfidentialVM", "TrustedLaunch"]))];

/// A disk's name has 80 characters at most. The Machine of the dry run and an underscore take 25 of them.
const MAX_NAME_SUFFIX_LENGTH: usize = 55;

pub const CHECKS: &[Check] = &[
    required("/subnet").when(&[("/vnet", Present)]),
    required("/vnet").when(&[("/subnet", Present)]),
    may_be("/ultraSSDCapability", OneOf(&["Enabled", "Disabled"])),
    may_be("/capacityReservationGroupID", Format("an Azure resource ID", is_resource_id)),
    // The image
    forbidden("/image/publisher").when(BY_RESOURCE_ID),
    forbidden("/image/offer").when(BY_RESOURCE_ID),
    forbidden("/image/sku").when(BY_RESOURCE_ID),
    forbidden("/image/version").when(BY_RESOURCE_ID),
    forbidden("/image/type").when(BY_RESOURCE_ID),
    required("/image/publisher").when(FROM_MARKETPLACE),
    required("/image/offer").when(FROM_MARKETPLACE),
    required("/image/sku").when(FROM_MARKETPLACE),
    required("/image/version").when(FROM_MARKETPLACE),
    // The OS disk
    must_be("/osDisk/diskSizeGB", Between(1, 32767)),
    may_be(EPHEMERAL_LOCATION, OneOf(&["Local"])),
    may_be("/osDisk/cachingType", OneOf(&["None", "ReadOnly", "ReadWrite"])),
    must_be("/osDisk/cachingType", OneOf(&["ReadOnly"])).when(&[(EPHEMERAL_LOCATION, Present)]),
    // Data disks
    must_be(
        "/dataDisks/*/nameSuffix",
        Format("letters and digits, with `_`, `.` or `-` only between them", |name| is_name_with(name, "_.-")),
    ),
    must_be("/dataDisks/*/nameSuffix", MaxLength(MAX_NAME_SUFFIX_LENGTH)),
    must_be("/dataDisks/*/nameSuffix", Unique),
    must_be("/dataDisks/*/diskSizeGB", AtLeast(4)),
    must_be("/dataDisks/*/lun", Between(0, 63)),
    must_be("/dataDisks/*/lun", Unique),
    must_be("/dataDisks/*/deletionPolicy", OneOf(&["Delete", "Detach"])),
    may_be("/dataDisks/*/cachingType", OneOf(&["None"]))
        .when(&[("/dataDisks/*/managedDisk/storageAccountType", OneOf(&["UltraSSD_LRS"]))]),
    // Confidential VMs
    must_be(SECURITY_TYPE, OneOf(&["ConfidentialVM", "TrustedLaunch"])).when(&[(ENCRYPTION_TYPE, Present)]),
    required(ENCRYPTION_TYPE).when(CONFIDENTIAL),
    must_be(
        "/securityProfile/settings/confidentialVM/uefiSettings/virtualizedTrustedPlatformModule",
        OneOf(&["Enabled"]),
    )
    .when(CONFIDENTIAL),
    must_be("/securityProfile/settings/confidentialVM/uefiSettings/secureBoot", OneOf(&["Enabled"]))
        .when(CONFIDENTIAL_DISK),
    may_be("/securityProfile/encryptionAtHost", OneOf(&["false"])).when(CONFIDENTIAL_DISK),
    // Trusted launch
    required("/securityProfile/settings/trustedLaunch").when(&[(SECURITY_TYPE, OneOf(&["TrustedLaunch"]))]),
    must_be("/securityProfile/settings/trustedLaunch/uefiSettings/secureBoot", NoneOf(&["Enabled"]))
        .when(NO_SECURITY_TYPE),
    must_be(
        "/securityProfile/settings/trustedLaunch/uefiSettings/virtualizedTrustedPlatformModule",
        NoneOf(&["Enabled"]),
    )
    .when(NO_SECURITY_TYPE),
    // Boot diagnostics
    must_be(BOOT_STORAGE_TYPE, OneOf(&["AzureManaged", "CustomerManaged"])).when(&[("/diagnostics/boot", Present)]),
    forbidden("/diagnostics/boot/customerManaged").when(&[(BOOT_STORAGE_TYPE, OneOf(&["AzureManaged"]))]),
    required("/diagnostics/boot/customerManaged/storageAccountURI")
        .when(&[(BOOT_STORAGE_TYPE, OneOf(&["CustomerManaged"]))]),
];

/// A resource ID is a path of keys and values that starts at `subscriptions` or `providers`. It may end in a key
/// alone, unless that key needs a value or is a provider's resource type.
fn is_resource_id(id: &str) -> bool {
    let id = id.strip_prefix("azure://").unwrap_or(id).to_ascii_lowercase();
    let segments: Vec<_> = id.split('/').filter(|segment| !segment.is_empty()).collect();
    if !id.starts_with('/') || !matches!(segments.as_slice(), ["subscriptions" | "providers", _, ..]) {
        return false;
    }
    match segments.as_slice() {
        _ if segments.len().is_multiple_of(2) => true,
        [.., "subscriptions" | "resourcegroups"] => false,
        [.., "providers", _, last_key] => *last_key == "providers",
        _ => true,
    }
}
