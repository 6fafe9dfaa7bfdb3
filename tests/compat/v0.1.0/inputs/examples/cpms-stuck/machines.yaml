apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  name: demo-h8w5t-master-0
  namespace: openshift-machine-api
  resourceVersion: "3949"
  creationTimestamp: "2026-01-12T09:00:00Z"
  labels:
    machine.openshift.io/cluster-api-cluster: demo-h8w5t
    machine.openshift.io/cluster-api-machine-role: master
    machine.openshift.io/cluster-api-machine-type: master
spec:
  providerSpec:
    value:
      apiVersion: machine.openshift.io/v1beta1
      kind: GCPMachineProviderSpec
      machineType: n2-standard-4
      region: us-central1
      zone: us-central1-a
      disks:
      - {boot: true, autoDelete: true, sizeGb: 128, type: pd-ssd, image: rhcos-9-6}
      networkInterfaces:
      - {network: demo-h8w5t-network, subnetwork: demo-h8w5t-master-subnet}
      tags: [demo-h8w5t-control-plane]
      targetPools: [demo-h8w5t-api]
      credentialsSecret:
        name: gcp-cloud-credentials
      userDataSecret:
        name: master-user-data
status:
  nodeRef:
    kind: Node
    name: demo-h8w5t-master-0
  phase: Running
---
# Somebody deleted this Machine. It stays until its replacement has joined etcd.
apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  name: demo-h8w5t-master-1
  namespace: openshift-machine-api
  resourceVersion: "3068"
  creationTimestamp: "2026-01-12T09:00:00Z"
  deletionTimestamp: "2026-03-02T10:00:00Z"
  finalizers: [machine.machine.openshift.io]
  labels:
    machine.openshift.io/cluster-api-cluster: demo-h8w5t
    machine.openshift.io/cluster-api-machine-role: master
    machine.openshift.io/cluster-api-machine-type: master
spec:
  lifecycleHooks:
    preDrain:
    - name: EtcdQuorumOperator
      owner: clusteroperator/etcd
  providerSpec:
    value:
      apiVersion: machine.openshift.io/v1beta1
      kind: GCPMachineProviderSpec
      machineType: n2-standard-4
      region: us-central1
      zone: us-central1-b
      disks:
      - {boot: true, autoDelete: true, sizeGb: 128, type: pd-ssd, image: rhcos-9-6}
      networkInterfaces:
      - {network: demo-h8w5t-network, subnetwork: demo-h8w5t-master-subnet}
      tags: [demo-h8w5t-control-plane]
      targetPools: [demo-h8w5t-api]
      credentialsSecret:
        name: gcp-cloud-credentials
      userDataSecret:
        name: master-user-data
status:
  nodeRef:
    kind: Node
    name: demo-h8w5t-master-1
  phase: Deleting
---
apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  name: demo-h8w5t-master-2
  namespace: openshift-machine-api
  resourceVersion: "6458"
  creationTimestamp: "2026-01-12T09:00:00Z"
  labels:
    machine.openshift.io/cluster-api-cluster: demo-h8w5t
    machine.openshift.io/cluster-api-machine-role: master
    machine.openshift.io/cluster-api-machine-type: master
spec:
  providerSpec:
    value:
      apiVersion: machine.openshift.io/v1beta1
      kind: GCPMachineProviderSpec
      machineType: n2-standard-4
      region: us-central1
      zone: us-central1-c
      disks:
      - {boot: true, autoDelete: true, sizeGb: 128, type: pd-ssd, image: rhcos-9-6}
      networkInterfaces:
      - {network: demo-h8w5t-network, subnetwork: demo-h8w5t-master-subnet}
      tags: [demo-h8w5t-control-plane]
      targetPools: [demo-h8w5t-api]
      credentialsSecret:
        name: gcp-cloud-credentials
      userDataSecret:
        name: master-user-data
status:
  nodeRef:
    kind: Node
    name: demo-h8w5t-master-2
  phase: Running
---
# The replacement has failed, and the operator does not try again by itself.
apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  name: demo-h8w5t-master-r4kq9-1
  namespace: openshift-machine-api
  resourceVersion: "5030"
  creationTimestamp: "2026-03-02T10:00:02Z"
  labels:
    machine.openshift.io/cluster-api-cluster: demo-h8w5t
    machine.openshift.io/cluster-api-machine-role: master
    machine.openshift.io/cluster-api-machine-type: master
spec:
  providerSpec:
    value:
      apiVersion: machine.openshift.io/v1beta1
      kind: GCPMachineProviderSpec
      machineType: n2-standard-4
      region: us-central1
      zone: us-central1-b
      disks:
      - {boot: true, autoDelete: true, sizeGb: 128, type: pd-ssd, image: rhcos-9-6}
      networkInterfaces:
      - {network: demo-h8w5t-network, subnetwork: demo-h8w5t-master-subnet}
      tags: [demo-h8w5t-control-plane]
      targetPools: [demo-h8w5t-api]
      credentialsSecret:
        name: gcp-cloud-credentials
      userDataSecret:
        name: master-user-data
status:
  phase: Failed
  errorReason: InvalidConfiguration
  errorMessage: Quota 'N2_CPUS' exceeded in region us-central1
