//! `AWSMachineProviderConfig`, and an AWS failure domain.

use cpms_model::schema::*;

const FILTER: Fields = &[text("name"), texts("values")];
const REFERENCE: Fields = &[text("id").optional(), text("arn").optional(), list("filters", FILTER)];
const TAG: Fields = &[text("name"), text("value")];

const DEDICATED_HOST: Fields = &[
    text("allocationStrategy").optional().since(22),
    text("id"),
    group("dynamicHostAllocation", &[list("tags", TAG).optional()]).significant().since(22),
];

const PLACEMENT: Fields = &[
    text("region"),
    text("availabilityZone"),
    text("tenancy").cloud_default("default"),
    group("host", &[text("affinity").optional(), group("dedicatedHost", DEDICATED_HOST).optional()])
        .optional()
        .since(21),
];

const EBS: Fields = &[
    boolean("deleteOnTermination").optional().cloud_default("true"),
    boolean("encrypted").optional(),
    group("kmsKey", REFERENCE),
    int64("iops").optional(),
    int32("throughputMib").optional().since(21),
    int64("volumeSize").optional(),
    text("volumeType").optional(),
];

const BLOCK_DEVICE: Fields = &[
    text("deviceName").significant(),
    group("ebs", EBS).significant(),
    text("noDevice").significant(),
    text("virtualName").optional(),
];

pub const CONFIG: Fields = &[
    KIND,
    API_VERSION,
    METADATA,
    group("ami", REFERENCE),
    text("instanceType"),
    group("cpuOptions", &[text("confidentialCompute").optional()]).optional().since(21),
    list("tags", TAG),
    group("iamInstanceProfile", REFERENCE).optional(),
    group("userDataSecret", NAME).optional(),
    group("credentialsSecret", NAME).optional(),
    text("keyName").optional(),
    int64("deviceIndex"),
    boolean("publicIp").optional(),
    text("networkInterfaceType").cloud_default("ENA"),
    list("securityGroups", REFERENCE),
    group("subnet", REFERENCE),
    group("placement", PLACEMENT),
    list("loadBalancers", &[text("name"), text("type")]),
    list("blockDevices", BLOCK_DEVICE),
    group("spotMarketOptions", &[text("maxPrice").optional()]).significant(),
    group("metadataServiceOptions", &[text("authentication")]),
    text("placementGroupName").since(14),
    int32("placementGroupPartition").optional().since(17),
    text("capacityReservationId").since(18),
    text("marketType").cloud_default("OnDemand").since(19),
];

pub const DOMAIN: Fields = &[
    group("subnet", &[text("type"), text("id").optional(), text("arn").optional(), list("filters", FILTER)]).optional(),
    group("placement", &[text("availabilityZone")]),
];
