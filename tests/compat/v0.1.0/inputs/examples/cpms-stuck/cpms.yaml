# An Active set replaces a deleted Machine.
apiVersion: machine.openshift.io/v1
kind: ControlPlaneMachineSet
metadata:
  name: cluster
  namespace: openshift-machine-api
  resourceVersion: "9400"
  uid: 035efa25-9b08-423d-90c6-7fd994b2b8fd
spec:
  state: Active
  replicas: 3
  strategy:
    type: RollingUpdate
  selector:
    matchLabels:
      machine.openshift.io/cluster-api-cluster: demo-h8w5t
      machine.openshift.io/cluster-api-machine-role: master
      machine.openshift.io/cluster-api-machine-type: master
  template:
    machineType: machines_v1beta1_machine_openshift_io
    machines_v1beta1_machine_openshift_io:
      failureDomains:
        platform: GCP
        gcp:
        - zone: us-central1-a
        - zone: us-central1-b
        - zone: us-central1-c
      metadata:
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
            zone: ""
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
