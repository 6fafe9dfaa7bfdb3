//! What the Machine API refuses in the operator's dry run, release by release.

use std::ops::RangeInclusive;

use crate::fixture::*;

/// A config that the Machine API accepts on every release.
const NEVER: RangeInclusive<u32> = 0..=0;

/// Each row has the 4.x releases that refuse it, the field at fault, and a merge patch for every config.
type Row = (RangeInclusive<u32>, &'static str, Value);

fn merge(config: &mut Value, patch: &Value) {
    for (key, value) in patch.as_object().unwrap() {
        if value.is_object() && config[key].is_object() {
            merge(&mut config[key], value);
        } else {
            config[key] = value.clone();
        }
    }
}

/// The template and the Machines get the same edit, so only a refusal can keep a row from being clean.
fn assert_refusals(case: &str, first_release: u32, rows: &[Row]) {
    for (refusing, field, patch) in rows {
        let mut cluster = Fixture::load(case).active();
        merge(cluster.set.pointer_mut(CONFIG).unwrap(), patch);
        for machine in &mut cluster.machines {
            merge(machine.pointer_mut(MACHINE_CONFIG).unwrap(), patch);
        }
        for minor in first_release..=22 {
            let error = cluster.clone().on_release(&format!("4.{minor}")).find("cpms/operator-error");
            let message = error.map(|finding| finding.message).unwrap_or_default();
            assert_eq!(!message.is_empty(), refusing.contains(&minor), "{patch} on 4.{minor}: {message}");
            assert!(message.is_empty() || message.contains(&format!("{field}` must be")), "{patch}: {message}");
        }
    }
}

#[test]
fn aws() {
    let reservation = "cr-0123456789abcdef0";
    let ebs = |ebs: Value| json!({"blockDevices": [{"ebs": ebs}]});
    let host = |host: Value| json!({"placement": {"tenancy": "host", "host": host}});
    let dedicated = |dedicated: Value| host(json!({"affinity": "DedicatedHost", "dedicatedHost": dedicated}));
    let dynamic =
        |tags: Value| dedicated(json!({"allocationStrategy": "Dynamic", "dynamicHostAllocation": {"tags": tags}}));
    let rows = [
        (12..=22, "networkInterfaceType", json!({"networkInterfaceType": "ena"})),
        (12..=22, "authentication", json!({"metadataServiceOptions": {"authentication": "Always"}})),
        (17..=22, "placementGroupName", json!({"placementGroupPartition": 2})),
        (17..=22, "placementGroupPartition", json!({"placementGroupName": "a", "placementGroupPartition": 0})),
        (18..=22, "capacityReservationId", json!({"capacityReservationId": "cr-1"})),
        (NEVER, "", json!({"marketType": "CapacityBlock", "capacityReservationId": reservation})),
        (19..=22, "capacityReservationId", json!({"marketType": "CapacityBlock"})),
        (19..=22, "capacityReservationId", json!({"marketType": "Spot", "capacityReservationId": reservation})),
        (19..=22, "spotMarketOptions", json!({"spotMarketOptions": {}, "capacityReservationId": reservation})),
        (19..=22, "spotMarketOptions", json!({"spotMarketOptions": {}, "marketType": "OnDemand"})),
        (21..=22, "confidentialCompute", json!({"cpuOptions": {}})),
        (NEVER, "", ebs(json!({"volumeType": "gp3", "throughputMib": 125}))),
        (NEVER, "", ebs(json!({"throughputMib": 1}))),
        (21..=22, "throughputMib", ebs(json!({"volumeType": "gp3", "throughputMib": 2001}))),
        (21..=22, "throughputMib", ebs(json!({"volumeType": "io1", "throughputMib": 250}))),
        (21..=22, "host", json!({"placement": {"host": {"affinity": "AnyAvailable"}}})),
        (21..=22, "affinity", host(json!({}))),
        (21..=22, "dedicatedHost", host(json!({"affinity": "DedicatedHost"}))),
        (NEVER, "", dedicated(json!({"id": "h-0123456789abcdef0"}))),
        (21..=21, "id", dedicated(json!({"id": "h-01234567"}))),
        (21..=21, "id", dynamic(json!([{"name": "a"}]))),
    ];
    assert_refusals("aws/sync/active", 12, &rows);
}

#[test]
fn on_4_22_only_the_sets_webhook_meets_the_ban_on_host_tenancy() {
    let cluster = Fixture::load("aws/sync/active").edit_everywhere("/placement/tenancy", json!("host"));
    assert!(cluster.clone().on_release("4.21").judge().is_clean());
    assert_eq!(cluster.judge().rules(), ["cpms/refused"]);
    let labelled = cluster.edit_set("/metadata/labels/machine.openshift.io~1cluster-api-machine-role", json!("master"));
    assert!(labelled.operator_error().contains("other than `host` in the control plane"));
}

#[test]
fn azure() {
    let disk =
        |name: &str, lun: i32| json!({"nameSuffix": name, "diskSizeGB": 4, "lun": lun, "deletionPolicy": "Delete"});
    let reservation = |id: &str| json!({"capacityReservationGroupID": id});
    let confidential = |encryption: &str, uefi: Value| {
        json!({
            "osDisk": {"managedDisk": {"securityProfile": {"securityEncryptionType": encryption}}},
            "securityProfile": {"settings": {
                "securityType": "ConfidentialVM",
                "confidentialVM": {"uefiSettings": uefi},
            }},
        })
    };
    let vtpm = json!({"virtualizedTrustedPlatformModule": "Enabled"});
    let boot = |boot: Value| json!({"diagnostics": {"boot": boot}});
    let rows = [
        (12..=22, "ultraSSDCapability", json!({"ultraSSDCapability": "Yes"})),
        (12..=22, "image.type", json!({"image": {"type": "ID"}})),
        (12..=22, "cachingType", json!({"osDisk": {"diskSettings": {"ephemeralStorageLocation": "Local"}}})),
        (NEVER, "", json!({"dataDisks": [disk("etcd.a", 0), disk("b", 63)]})),
        (12..=22, "dataDisks[1].lun", json!({"dataDisks": [disk("a", 0), disk("b", 0)]})),
        (12..=22, "dataDisks[1].nameSuffix", json!({"dataDisks": [disk("a", 0), disk("a", 1)]})),
        (12..=22, "nameSuffix", json!({"dataDisks": [disk("etcd-", 0)]})),
        (12..=22, "nameSuffix", json!({"dataDisks": [disk(&"a".repeat(56), 0)]})),
        (NEVER, "", boot(json!({"storageAccountType": "AzureManaged"}))),
        (12..=22, "storageAccountURI", boot(json!({"storageAccountType": "CustomerManaged"}))),
        (NEVER, "", reservation("azure:///subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/groups/a")),
        (14..=22, "capacityReservationGroupID", reservation("/subscriptions/s/resourceGroups")),
        (14..=22, "capacityReservationGroupID", reservation("/subscriptions/s/providers/Microsoft.Compute/groups")),
        (NEVER, "", confidential("VMGuestStateOnly", vtpm.clone())),
        (14..=22, "securityEncryptionType", confidential("", vtpm.clone())),
        (14..=22, "secureBoot", confidential("DiskWithVMGuestState", vtpm)),
        (14..=22, "virtualizedTrustedPlatformModule", confidential("VMGuestStateOnly", json!({}))),
        (14..=22, "trustedLaunch", json!({"securityProfile": {"settings": {"securityType": "TrustedLaunch"}}})),
    ];
    assert_refusals("azure/sync/active", 12, &rows);
}

#[test]
fn gcp() {
    let disk = |kind: &str| json!({"disks": [{"boot": true, "image": "rhcos", "type": kind}]});
    let confidential = |mode: &str, size: &str| {
        json!({
            "confidentialCompute": mode,
            "machineType": size,
            "onHostMaintenance": "Terminate",
        })
    };
    let rows = [
        (12..=15, "disks[0].type", disk("hyperdisk-balanced")),
        (12..=22, "disks[0].type", disk("pd-extreme")),
        (12..=22, "subnetwork", json!({"networkInterfaces": [{"network": "a"}]})),
        (12..=22, "scopes", json!({"serviceAccounts": [{"email": "a@example.com", "scopes": []}]})),
        (NEVER, "", json!({"gpus": [{"type": "nvidia-tesla-t4", "count": 1}]})),
        (12..=22, "gpus", json!({"gpus": [{"type": "a"}, {"type": "b"}]})),
        (12..=22, "onHostMaintenance", json!({"machineType": "a2-highgpu-1g", "onHostMaintenance": "Migrate"})),
        (13..=22, "secureBoot", json!({"shieldedInstanceConfig": {"secureBoot": "On"}})),
        (NEVER, "", confidential("Enabled", "n2d-standard-4")),
        (13..=18, "machineType", confidential("Enabled", "c3d-standard-4")),
        (13..=18, "confidentialCompute", confidential("IntelTrustedDomainExtensions", "c3-standard-4")),
        (21..=22, "preemptible", json!({"provisioningModel": "Spot", "preemptible": true})),
    ];
    assert_refusals("gcp/sync/inactive", 12, &rows);
}

#[test]
fn nutanix() {
    let subnet = |name: &str| json!({"type": "name", "name": name});
    let device = |adapter: &str| {
        let properties = json!({"deviceType": "CDRom", "adapterType": adapter});
        json!({"dataDisks": [{"diskSize": "1Gi", "deviceProperties": properties}]})
    };
    let rows = [
        (14..=17, "subnets", json!({"subnets": [subnet("a"), subnet("b")]})),
        (14..=22, "subnets", json!({"subnets": []})),
        (14..=22, "project", json!({"project": {"type": "uuid", "uuid": ""}})),
        (14..=22, "value", json!({"categories": [{"key": "a", "value": "v".repeat(65)}]})),
        (NEVER, "", json!({"gpus": [{"type": "DeviceID", "deviceID": 0}]})),
        (18..=22, "name", json!({"gpus": [{"type": "Name"}]})),
        (18..=22, "diskSize", json!({"dataDisks": [{"diskSize": "1G"}]})),
        (NEVER, "", device("SATA")),
        (18..=22, "adapterType", device("SCSI")),
    ];
    assert_refusals("nutanix/domains/infrastructure-has-none", 14, &rows);
}

#[test]
fn vsphere() {
    let tag = |uuid: &str| json!({"tagIDs": [format!("urn:vmomi:InventoryServiceTag:{uuid}:GLOBAL")]});
    let rows = [
        (15..=22, "devices", json!({"network": {"devices": []}})),
        (19..=22, "devices", json!({"network": {"devices": vec![json!({"networkName": "a"}); 11]}})),
        (19..=22, "vmGroup", json!({"workspace": {"vmGroup": "g".repeat(81)}})),
        (NEVER, "", tag("5736bf56-49f5-4667-b38c-B97E09DC9578")),
        (16..=22, "tagIDs[0]", tag("5736bf56")),
        (NEVER, "", json!({"dataDisks": [{"name": "etcd_a", "sizeGiB": 16384, "provisioningMode": "Thin"}]})),
        (19..=22, "name", json!({"dataDisks": [{"name": "etcd.a", "sizeGiB": 1}]})),
        (19..=22, "sizeGiB", json!({"dataDisks": [{"name": "etcd", "sizeGiB": 16385}]})),
        (20..=22, "provisioningMode", json!({"dataDisks": [{"name": "a", "sizeGiB": 1, "provisioningMode": "thin"}]})),
    ];
    assert_refusals("vsphere/domains/none", 15, &rows);
}
