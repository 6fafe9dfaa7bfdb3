//! What the Machine API's webhook refuses on AWS.

use cpms_model::checks::{Test::*, *};

const TENANCY: &str = "/placement/tenancy";
const HOST: &str = "/placement/host";
const AFFINITY: &str = "/placement/host/affinity";
const DEDICATED_HOST: &str = "/placement/host/dedicatedHost";
const HOST_ID: &str = "/placement/host/dedicatedHost/id";
const STRATEGY: &str = "/placement/host/dedicatedHost/allocationStrategy";
const ALLOCATION: &str = "/placement/host/dedicatedHost/dynamicHostAllocation";
const ALLOCATION_TAGS: &str = "/placement/host/dedicatedHost/dynamicHostAllocation/tags";
const VOLUME_TYPE: &str = "/blockDevices/*/ebs/volumeType";
const THROUGHPUT: &str = "/blockDevices/*/ebs/throughputMib";
const RESERVATION: &str = "/capacityReservationId";

pub const CHECKS: &[Check] = &[
    required("/ami/id"),
    may_be("/networkInterfaceType", OneOf(&["ENA", "EFA"])),
    may_be("/metadataServiceOptions/authentication", OneOf(&["Optional", "Required"])),
    must_be("/cpuOptions/confidentialCompute", OneOf(&["Disabled", "AMDEncryptedVirtualizationNestedPaging"]))
        .when(&[("/cpuOptions", Present)]),
    // Volumes
    forbidden(THROUGHPUT).when(&[(VOLUME_TYPE, Present), (VOLUME_TYPE, NoneOf(&["gp3"]))]),
    may_be(THROUGHPUT, Between(125, 2000)).when(&[(VOLUME_TYPE, OneOf(&["gp3"]))]),
    // Purchasing options
    may_be("/marketType", OneOf(&["OnDemand", "Spot", "CapacityBlock"])),
    may_be(RESERVATION, Format("`cr-` and 17 hexadecimal digits", |id| is_id(id, "cr-", 17))),
    required(RESERVATION).when(&[("/marketType", OneOf(&["CapacityBlock"]))]),
    forbidden(RESERVATION).when(&[("/marketType", OneOf(&["Spot"]))]),
    forbidden("/spotMarketOptions").when(&[("/marketType", OneOf(&["OnDemand", "CapacityBlock"]))]),
    forbidden("/spotMarketOptions").when(&[(RESERVATION, Present)]).since(19),
    // Placement
    may_be("/placementGroupPartition", Between(1, 7)),
    required("/placementGroupName").when(&[("/placementGroupPartition", Present)]),
    may_be(TENANCY, OneOf(&["default", "dedicated", "host"])),
    must_be(TENANCY, NoneOf(&["host"])).for_control_plane().since(22),
    // Dedicated hosts
    forbidden(HOST).when(&[(TENANCY, NoneOf(&["host"]))]),
    must_be(AFFINITY, OneOf(&["AnyAvailable", "DedicatedHost"])).when(&[(HOST, Present)]),
    must_be(AFFINITY, OneOf(&["DedicatedHost"])).when(&[(STRATEGY, OneOf(&["Dynamic"]))]),
    required(DEDICATED_HOST).when(&[(AFFINITY, OneOf(&["DedicatedHost"]))]),
    must_be(STRATEGY, OneOf(&["", "UserProvided", "Dynamic"])),
    must_be(HOST_ID, Format("`h-` and 17 hexadecimal digits", |id| is_id(id, "h-", 17)))
        .when(&[(DEDICATED_HOST, Present)])
        .before(22),
    must_be(HOST_ID, Format("`h-` and 8 or 17 hexadecimal digits", |id| is_id(id, "h-", 8) || is_id(id, "h-", 17)))
        .when(&[(DEDICATED_HOST, Present), (STRATEGY, NoneOf(&["Dynamic"]))]),
    forbidden(HOST_ID).when(&[(STRATEGY, OneOf(&["Dynamic"]))]),
    forbidden(ALLOCATION).when(&[(STRATEGY, NoneOf(&["Dynamic"]))]),
    must_be(ALLOCATION_TAGS, NonEmpty).when(&[(ALLOCATION, Present)]),
    must_be(ALLOCATION_TAGS, MaxItems(50)),
];

/// Whether `id` is the prefix and then this many hexadecimal digits in lower case.
fn is_id(id: &str, prefix: &str, digits: usize) -> bool {
    let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    id.strip_prefix(prefix).is_some_and(|rest| rest.len() == digits && rest.bytes().all(is_digit))
}
