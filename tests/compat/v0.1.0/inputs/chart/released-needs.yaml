# Written by `plimsoll manifests`.
needs:
  format: 1
  validating:
  - name: status.clusterserviceversions.operators.coreos.com.plimsoll
    rules:
    - apiGroups:
      - operators.coreos.com
      apiVersions:
      - v1alpha1
      resources:
      - clusterserviceversions/status
      operations:
      - UPDATE
      scope: Namespaced
    objectSelector:
      matchExpressions:
      - key: olm.copiedFrom
        operator: DoesNotExist
    matchConditions:
    - name: update
      expression: >-
        (!(has(oldObject.status) && type(oldObject.status) == map &&
        has(oldObject.status.phase)) || oldObject.status.phase == null || oldObject.status.phase in ['',
        'Pending']) && has(object.status) && type(object.status) == map &&
        has(object.status.phase) && object.status.phase in ['InstallReady', 'Installing', 'Succeeded'] &&
        !((!(has(object.spec) && type(object.spec) == map && has(object.spec.replaces))
        || object.spec.replaces == null || object.spec.replaces in [''])) &&
        !(has(object.status) && type(object.status) == map && has(object.status.reason) &&
        object.status.reason in ['Copied'])
  - name: controlplanemachinesets.machine.openshift.io.plimsoll
    rules:
    - apiGroups:
      - machine.openshift.io
      apiVersions:
      - v1
      resources:
      - controlplanemachinesets
      operations:
      - CREATE
      - UPDATE
      - DELETE
      scope: Namespaced
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: openshift-machine-api
    matchConditions:
    - name: update
      expression: "request.operation != 'UPDATE' || (has(object.spec) ? object.spec : null) != (has(oldObject.spec) ? oldObject.spec : null)"
    - name: delete
      expression: >-
        request.operation != 'DELETE' || has(oldObject.spec) && type(oldObject.spec) ==
        map && has(oldObject.spec.template) && type(oldObject.spec.template) == map &&
        has(oldObject.spec.template.machines_v1beta1_machine_openshift_io) &&
        type(oldObject.spec.template.machines_v1beta1_machine_openshift_io) == map &&
        has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains) &&
        type(oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains) == map &&
        has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains.platform) && oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains.platform in ['AWS', 'Azure', 'GCP', 'Nutanix', 'OpenStack', 'VSphere'] && has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.state) && oldObject.spec.state in ['Inactive'] || (!(has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.template) && type(oldObject.spec.template) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io) && type(oldObject.spec.template.machines_v1beta1_machine_openshift_io) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains) && type(oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains.platform)) || oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains.platform == null || oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains.platform in ['']) && has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.template) && type(oldObject.spec.template) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io) && type(oldObject.spec.template.machines_v1beta1_machine_openshift_io) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec) && type(oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec.providerSpec) && type(oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec.providerSpec) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec.providerSpec.value) && type(oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec.providerSpec.value) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec.providerSpec.value.kind) && oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec.providerSpec.value.kind in ['AWSMachineProviderConfig', 'AzureMachineProviderSpec', 'GCPMachineProviderSpec', 'NutanixMachineProviderConfig', 'OpenstackProviderSpec', 'VSphereMachineProviderSpec'] && has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.state) && oldObject.spec.state in ['Inactive']
  - name: infrastructures.config.openshift.io.plimsoll
    rules:
    - apiGroups:
      - config.openshift.io
      apiVersions:
      - v1
      resources:
      - infrastructures
      operations:
      - UPDATE
      scope: Cluster
    matchConditions:
    - name: update
      expression: "has(object.status) && type(object.status) == map && has(object.status.platformStatus) && type(object.status.platformStatus) == map && has(object.status.platformStatus.type) && object.status.platformStatus.type in ['Nutanix', 'VSphere'] && (has(object.spec) && type(object.spec) == map && has(object.spec.platformSpec) ? object.spec.platformSpec : null) != (has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.platformSpec) ? oldObject.spec.platformSpec : null)"
  - name: status.machineconfignodes.machineconfiguration.openshift.io.plimsoll
    rules:
    - apiGroups:
      - machineconfiguration.openshift.io
      apiVersions:
      - v1
      - v1alpha1
      resources:
      - machineconfignodes/status
      operations:
      - UPDATE
      scope: Cluster
    matchConditions:
    - name: update
      expression: "(has(object.status) && type(object.status) == map && has(object.status.configVersion) && type(object.status.configVersion) == map && has(object.status.configVersion.desired) ? object.status.configVersion.desired : null) != (has(oldObject.status) && type(oldObject.status) == map && has(oldObject.status.configVersion) && type(oldObject.status.configVersion) == map && has(oldObject.status.configVersion.desired) ? oldObject.status.configVersion.desired : null) || (has(object.status) && type(object.status) == map && has(object.status.configImage) && type(object.status.configImage) == map && has(object.status.configImage.desiredImage) ? object.status.configImage.desiredImage : null) != (has(oldObject.status) && type(oldObject.status) == map && has(oldObject.status.configImage) && type(oldObject.status.configImage) == map && has(oldObject.status.configImage.desiredImage) ? oldObject.status.configImage.desiredImage : null)"
  mutating: []
  cluster:
  - apiGroups:
    - ""
    resources:
    - nodes
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - config.openshift.io
    resources:
    - clusteroperators
    - clusterversions
    - infrastructures
    verbs:
    - list
    - watch
  - apiGroups:
    - machineconfiguration.openshift.io
    resources:
    - machineconfignodes
    - machineconfigpools
    verbs:
    - list
    - watch
  - apiGroups:
    - operators.coreos.com
    resources:
    - clusterserviceversions
    - operatorconditions
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - operators.coreos.com
    resources:
    - installplans
    - subscriptions
    verbs:
    - list
    - watch
  - apiGroups:
    - policy
    resources:
    - poddisruptionbudgets
    verbs:
    - list
    - watch
  namespaces:
  - namespace: openshift-machine-api
    rules:
    - apiGroups:
      - machine.openshift.io
      resources:
      - controlplanemachinesets
      - machines
      - machinesets
      verbs:
      - list
      - watch
