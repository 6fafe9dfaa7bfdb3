//! `AzureMachineProviderSpec`, and an Azure failure domain.

use cpms_model::schema::*;

const ID: Fields = &[text("id")];
const IMAGE: Fields =
    &[text("publisher"), text("offer"), text("sku"), text("version"), text("resourceID"), text("type")];
const UEFI: Fields = &[group("uefiSettings", &[text("secureBoot"), text("virtualizedTrustedPlatformModule")])];

const OS_MANAGED_DISK: Fields = &[
    text("storageAccountType"),
    group("diskEncryptionSet", ID).optional(),
    group("securityProfile", &[group("diskEncryptionSet", ID), text("securityEncryptionType")]).since(14),
];

const OS_DISK: Fields = &[
    text("osType"),
    group("managedDisk", OS_MANAGED_DISK),
    int32("diskSizeGB"),
    group("diskSettings", &[text("ephemeralStorageLocation")]),
    text("cachingType"),
];

const DATA_DISK: Fields = &[
    text("nameSuffix"),
    int32("diskSizeGB"),
    group("managedDisk", &[text("storageAccountType"), group("diskEncryptionSet", ID).optional()]),
    int32("lun"),
    text("cachingType").cloud_default("None"),
    text("deletionPolicy"),
];

const SECURITY_SETTINGS: Fields =
    &[text("securityType"), group("confidentialVM", UEFI).significant(), group("trustedLaunch", UEFI).significant()];

const SECURITY_PROFILE: Fields =
    &[boolean("encryptionAtHost").optional().cloud_default("false"), group("settings", SECURITY_SETTINGS).since(14)];

const BOOT_DIAGNOSTICS: Fields =
    &[text("storageAccountType"), group("customerManaged", &[text("storageAccountURI")]).optional()];

pub const CONFIG: Fields = &[
    KIND,
    API_VERSION,
    METADATA,
    group("userDataSecret", NAME_AND_NAMESPACE).optional(),
    group("credentialsSecret", NAME_AND_NAMESPACE).optional(),
    text("location"),
    text("vmSize"),
    group("image", IMAGE),
    group("osDisk", OS_DISK),
    list("dataDisks", DATA_DISK),
    text("sshPublicKey"),
    boolean("publicIP"),
    map("tags"),
    text("securityGroup"),
    texts("applicationSecurityGroups"),
    text("subnet"),
    text("publicLoadBalancer"),
    text("internalLoadBalancer"),
    int64("natRule").significant(),
    text("managedIdentity"),
    text("vnet"),
    text("zone"),
    text("networkResourceGroup"),
    text("resourceGroup"),
    group("spotVMOptions", &[quantity("maxPrice").significant()]).significant(),
    group("securityProfile", SECURITY_PROFILE).optional(),
    text("ultraSSDCapability"),
    boolean("acceleratedNetworking"),
    text("availabilitySet"),
    group("diagnostics", &[group("boot", BOOT_DIAGNOSTICS).significant()]),
    text("capacityReservationGroupID").since(14),
];

pub const DOMAIN: Fields = &[text("zone"), text("subnet").since(15)];
