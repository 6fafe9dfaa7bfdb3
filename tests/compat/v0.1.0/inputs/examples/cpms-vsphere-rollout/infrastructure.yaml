apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata:
  name: cluster
  resourceVersion: "510"
spec:
  platformSpec:
    type: VSphere
    vsphere:
      vcenters:
      - server: vcenter.example.com
        datacenters: [dc1]
      failureDomains:
      - name: east-a
        region: east
        zone: a
        server: vcenter.example.com
        topology:
          datacenter: dc1
          computeCluster: /dc1/host/compute
          resourcePool: /dc1/host/compute//Resources
          datastore: /dc1/datastore/vsan
          networks: [segment-221]
status:
  infrastructureName: demo-p6258
  platformStatus:
    type: VSphere
