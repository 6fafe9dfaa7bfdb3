//! `OpenstackProviderSpec`, and an OpenStack failure domain.

use cpms_model::schema::*;

const NETWORK_FILTER: Fields = &[
    text("id"),
    text("name"),
    text("description"),
    text("tenantId"),
    text("projectId"),
    text("tags"),
    text("tagsAny"),
    text("notTags"),
    text("notTagsAny"),
    text("status"),
    boolean("adminStateUp").optional(),
    boolean("shared").optional(),
    text("marker"),
    int64("limit"),
    text("sortKey"),
    text("sortDir"),
];

const SUBNET_FILTER: Fields = &[
    text("id"),
    text("name"),
    text("description"),
    text("networkId"),
    text("tenantId"),
    text("projectId"),
    int64("ipVersion"),
    text("gateway_ip"),
    text("cidr"),
    text("ipv6AddressMode"),
    text("ipv6RaMode"),
    text("subnetpoolId"),
    text("tags"),
    text("tagsAny"),
    text("notTags"),
    text("notTagsAny"),
    boolean("enableDhcp").optional(),
    int64("limit"),
    text("marker"),
    text("sortKey"),
    text("sortDir"),
];

const GROUP_FILTER: Fields = &[
    text("id"),
    text("name"),
    text("description"),
    text("tenantId"),
    text("projectId"),
    text("tags"),
    text("tagsAny"),
    text("notTags"),
    text("notTagsAny"),
    int64("limit"),
    text("marker"),
    text("sortKey"),
    text("sortDir"),
];

const SUBNET: Fields =
    &[text("uuid"), group("filter", SUBNET_FILTER), texts("portTags"), boolean("portSecurity").optional()];

const NETWORK: Fields = &[
    text("uuid"),
    text("fixedIp"),
    group("filter", NETWORK_FILTER),
    list("subnets", SUBNET),
    boolean("noAllowedAddressPairs"),
    texts("portTags"),
    text("vnicType").cloud_default("normal"),
    map("profile"),
    boolean("portSecurity").optional(),
];

const PORT: Fields = &[
    text("networkID"),
    text("nameSuffix"),
    text("description"),
    boolean("adminStateUp").optional().cloud_default("true"),
    text("macAddress"),
    list("fixedIPs", &[text("subnetID"), text("ipAddress")]),
    text("tenantID"),
    text("projectID"),
    texts("securityGroups").significant(),
    list("allowedAddressPairs", &[text("ipAddress"), text("macAddress")]),
    texts("tags"),
    text("vnicType").cloud_default("normal"),
    map("profile"),
    boolean("portSecurity").optional(),
    boolean("trunk").optional(),
    text("hostID"),
];

const ROOT_VOLUME: Fields = &[
    text("sourceUUID"),
    text("volumeType"),
    int64("diskSize"),
    text("availabilityZone"),
    text("sourceType"),
    text("deviceType"),
];

const STORAGE: Fields = &[text("type"), group("volume", &[text("type"), text("availabilityZone")]).optional()];

pub const CONFIG: Fields = &[
    KIND,
    API_VERSION,
    METADATA,
    group("cloudsSecret", NAME_AND_NAMESPACE).optional(),
    text("cloudName"),
    text("flavor"),
    text("image"),
    text("keyName"),
    text("sshUserName"),
    list("networks", NETWORK),
    list("ports", PORT),
    text("floatingIP"),
    text("availabilityZone"),
    list("securityGroups", &[text("uuid"), text("name"), group("filter", GROUP_FILTER)]),
    group("userDataSecret", NAME_AND_NAMESPACE).optional(),
    boolean("trunk"),
    texts("tags"),
    map("serverMetadata"),
    boolean("configDrive").optional().cloud_default("false"),
    group("rootVolume", ROOT_VOLUME).significant(),
    list("additionalBlockDevices", &[text("name"), int64("sizeGiB"), group("storage", STORAGE)]).since(15),
    text("serverGroupID"),
    text("serverGroupName"),
    text("primarySubnet"),
];

pub const DOMAIN: Fields =
    &[text("availabilityZone"), group("rootVolume", &[text("availabilityZone"), text("volumeType")]).optional()];
