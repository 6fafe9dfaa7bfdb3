# Written by `plimsoll manifests`.
needs:
  format: 1
  validating:
  - name: apiservers.config.openshift.io.plimsoll
    rules:
    - apiGroups:
      - config.openshift.io
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - apiservers
      scope: Cluster
    matchConditions:
    - expression: "request.operation != 'UPDATE' || (has(object.spec) ? object.spec : null) != (has(oldObject.spec) ? oldObject.spec : null)"
      name: update
  - name: clusterimagepolicies.config.openshift.io.plimsoll
    rules:
    - apiGroups:
      - config.openshift.io
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - clusterimagepolicies
      scope: Cluster
    matchConditions:
    - expression: "request.operation != 'UPDATE' || (has(object.spec) ? object.spec : null) != (has(oldObject.spec) ? oldObject.spec : null)"
      name: update
  - name: status.clusterserviceversions.operators.coreos.com.plimsoll
    rules:
    - apiGroups:
      - operators.coreos.com
      apiVersions:
      - v1alpha1
      operations:
      - UPDATE
      resources:
      - clusterserviceversions/status
      scope: Namespaced
    objectSelector:
      matchExpressions:
      - key: olm.copiedFrom
        operator: DoesNotExist
    matchConditions:
    - expression: >-
        (!(has(oldObject.status) && type(oldObject.status) == map &&
        has(oldObject.status.phase)) || oldObject.status.phase == null || oldObject.status.phase in ['',
        'Pending']) && has(object.status) && type(object.status) == map &&
        has(object.status.phase) && object.status.phase in ['InstallReady', 'Installing', 'Succeeded'] &&
        !((!(has(object.spec) && type(object.spec) == map && has(object.spec.replaces))
        || object.spec.replaces == null || object.spec.replaces in [''])) &&
        !(has(object.status) && type(object.status) == map && has(object.status.reason) &&
        object.status.reason in ['Copied'])
      name: update
  - name: containerruntimeconfigs.machineconfiguration.openshift.io.plimsoll
    rules:
    - apiGroups:
      - machineconfiguration.openshift.io
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - containerruntimeconfigs
      scope: Cluster
    matchConditions:
    - expression: "request.operation != 'UPDATE' || (has(object.spec) ? object.spec : null) != (has(oldObject.spec) ? oldObject.spec : null)"
      name: update
  - name: controlplanemachinesets.machine.openshift.io.plimsoll
    rules:
    - apiGroups:
      - machine.openshift.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - controlplanemachinesets
      scope: Namespaced
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: openshift-machine-api
    matchConditions:
    - expression: "request.operation != 'UPDATE' || (has(object.spec) ? object.spec : null) != (has(oldObject.spec) ? oldObject.spec : null)"
      name: update
    - expression: >-
        request.operation != 'DELETE' || has(oldObject.spec) && type(oldObject.spec) ==
        map && has(oldObject.spec.template) && type(oldObject.spec.template) == map &&
        has(oldObject.spec.template.machines_v1beta1_machine_openshift_io) &&
        type(oldObject.spec.template.machines_v1beta1_machine_openshift_io) == map &&
        has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains) &&
        type(oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains) == map &&
        has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains.platform) && oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains.platform in ['AWS', 'Azure', 'GCP', 'Nutanix', 'OpenStack', 'VSphere'] && has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.state) && oldObject.spec.state in ['Inactive'] || (!(has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.template) && type(oldObject.spec.template) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io) && type(oldObject.spec.template.machines_v1beta1_machine_openshift_io) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains) && type(oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains.platform)) || oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains.platform == null || oldObject.spec.template.machines_v1beta1_machine_openshift_io.failureDomains.platform in ['']) && has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.template) && type(oldObject.spec.template) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io) && type(oldObject.spec.template.machines_v1beta1_machine_openshift_io) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec) && type(oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec.providerSpec) && type(oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec.providerSpec) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec.providerSpec.value) && type(oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec.providerSpec.value) == map && has(oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec.providerSpec.value.kind) && oldObject.spec.template.machines_v1beta1_machine_openshift_io.spec.providerSpec.value.kind in ['AWSMachineProviderConfig', 'AzureMachineProviderSpec', 'GCPMachineProviderSpec', 'NutanixMachineProviderConfig', 'OpenstackProviderSpec', 'VSphereMachineProviderSpec'] && has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.state) && oldObject.spec.state in ['Inactive']
      name: delete
  - name: imagecontentsourcepolicies.operator.openshift.io.plimsoll
    rules:
    - apiGroups:
      - operator.openshift.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - imagecontentsourcepolicies
      scope: Cluster
    matchConditions:
    - expression: "request.operation != 'UPDATE' || (has(object.spec) ? object.spec : null) != (has(oldObject.spec) ? oldObject.spec : null)"
      name: update
  - name: imagedigestmirrorsets.config.openshift.io.plimsoll
    rules:
    - apiGroups:
      - config.openshift.io
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - imagedigestmirrorsets
      scope: Cluster
    matchConditions:
    - expression: "request.operation != 'UPDATE' || (has(object.spec) ? object.spec : null) != (has(oldObject.spec) ? oldObject.spec : null)"
      name: update
  - name: imagepolicies.config.openshift.io.plimsoll
    rules:
    - apiGroups:
      - config.openshift.io
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - imagepolicies
      scope: Namespaced
    matchConditions:
    - expression: "request.operation != 'UPDATE' || (has(object.spec) ? object.spec : null) != (has(oldObject.spec) ? oldObject.spec : null)"
      name: update
  - name: images.config.openshift.io.plimsoll
    rules:
    - apiGroups:
      - config.openshift.io
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - images
      scope: Cluster
    matchConditions:
    - expression: "request.operation != 'UPDATE' || (has(object.spec) ? object.spec : null) != (has(oldObject.spec) ? oldObject.spec : null)"
      name: update
  - name: imagetagmirrorsets.config.openshift.io.plimsoll
    rules:
    - apiGroups:
      - config.openshift.io
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - imagetagmirrorsets
      scope: Cluster
    matchConditions:
    - expression: "request.operation != 'UPDATE' || (has(object.spec) ? object.spec : null) != (has(oldObject.spec) ? oldObject.spec : null)"
      name: update
  - name: infrastructures.config.openshift.io.plimsoll
    rules:
    - apiGroups:
      - config.openshift.io
      apiVersions:
      - v1
      operations:
      - UPDATE
      resources:
      - infrastructures
      scope: Cluster
    matchConditions:
    - expression: "has(object.status) && type(object.status) == map && has(object.status.platformStatus) && type(object.status.platformStatus) == map && has(object.status.platformStatus.type) && object.status.platformStatus.type in ['Nutanix', 'VSphere'] && (has(object.spec) && type(object.spec) == map && has(object.spec.platformSpec) ? object.spec.platformSpec : null) != (has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.platformSpec) ? oldObject.spec.platformSpec : null)"
      name: update
  - name: kubeletconfigs.machineconfiguration.openshift.io.plimsoll
    rules:
    - apiGroups:
      - machineconfiguration.openshift.io
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - kubeletconfigs
      scope: Cluster
    matchConditions:
    - expression: "request.operation != 'UPDATE' || (has(object.spec) ? object.spec : null) != (has(oldObject.spec) ? oldObject.spec : null)"
      name: update
  - name: status.machineconfignodes.machineconfiguration.openshift.io.plimsoll
    rules:
    - apiGroups:
      - machineconfiguration.openshift.io
      apiVersions:
      - v1
      - v1alpha1
      operations:
      - UPDATE
      resources:
      - machineconfignodes/status
      scope: Cluster
    matchConditions:
    - expression: "(has(object.status) && type(object.status) == map && has(object.status.configVersion) && type(object.status.configVersion) == map && has(object.status.configVersion.desired) ? object.status.configVersion.desired : null) != (has(oldObject.status) && type(oldObject.status) == map && has(oldObject.status.configVersion) && type(oldObject.status.configVersion) == map && has(oldObject.status.configVersion.desired) ? oldObject.status.configVersion.desired : null) || (has(object.status) && type(object.status) == map && has(object.status.configImage) && type(object.status.configImage) == map && has(object.status.configImage.desiredImage) ? object.status.configImage.desiredImage : null) != (has(oldObject.status) && type(oldObject.status) == map && has(oldObject.status.configImage) && type(oldObject.status.configImage) == map && has(oldObject.status.configImage.desiredImage) ? oldObject.status.configImage.desiredImage : null)"
      name: update
  - name: machineconfigpools.machineconfiguration.openshift.io.plimsoll
    rules:
    - apiGroups:
      - machineconfiguration.openshift.io
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - machineconfigpools
      scope: Cluster
    matchConditions:
    - expression: "request.operation != 'UPDATE' || (has(object.metadata) && type(object.metadata) == map && has(object.metadata.labels) ? object.metadata.labels : null) != (has(oldObject.metadata) && type(oldObject.metadata) == map && has(oldObject.metadata.labels) ? oldObject.metadata.labels : null) || (has(object.spec) && type(object.spec) == map && has(object.spec.machineConfigSelector) ? object.spec.machineConfigSelector : null) != (has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.machineConfigSelector) ? oldObject.spec.machineConfigSelector : null) || (has(object.spec) && type(object.spec) == map && has(object.spec.nodeSelector) ? object.spec.nodeSelector : null) != (has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.nodeSelector) ? oldObject.spec.nodeSelector : null) || (has(object.spec) && type(object.spec) == map && has(object.spec.paused) ? object.spec.paused : null) != (has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.paused) ? oldObject.spec.paused : null) || (has(object.spec) && type(object.spec) == map && has(object.spec.maxUnavailable) ? object.spec.maxUnavailable : null) != (has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.maxUnavailable) ? oldObject.spec.maxUnavailable : null)"
      name: update
  - name: machineconfigs.machineconfiguration.openshift.io.plimsoll
    rules:
    - apiGroups:
      - machineconfiguration.openshift.io
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - machineconfigs
      scope: Cluster
    matchConditions:
    - expression: "request.operation != 'UPDATE' || (has(object.metadata) && type(object.metadata) == map && has(object.metadata.labels) ? object.metadata.labels : null) != (has(oldObject.metadata) && type(oldObject.metadata) == map && has(oldObject.metadata.labels) ? oldObject.metadata.labels : null) || (has(object.spec) ? object.spec : null) != (has(oldObject.spec) ? oldObject.spec : null)"
      name: update
  - name: machineconfigurations.operator.openshift.io.plimsoll
    rules:
    - apiGroups:
      - operator.openshift.io
      apiVersions:
      - "*"
      operations:
      - UPDATE
      resources:
      - machineconfigurations
      scope: Cluster
    matchConditions:
    - expression: "(has(object.spec) && type(object.spec) == map && has(object.spec.nodeDisruptionPolicy) ? object.spec.nodeDisruptionPolicy : null) != (has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.nodeDisruptionPolicy) ? oldObject.spec.nodeDisruptionPolicy : null)"
      name: update
  - name: nodes.core.plimsoll
    rules:
    - apiGroups:
      - ""
      apiVersions:
      - "*"
      operations:
      - UPDATE
      resources:
      - nodes
      scope: Cluster
    matchConditions:
    - expression: "(has(object.metadata) && type(object.metadata) == map && has(object.metadata.labels) ? object.metadata.labels : null) != (has(oldObject.metadata) && type(oldObject.metadata) == map && has(oldObject.metadata.labels) ? oldObject.metadata.labels : null)"
      name: update
  - name: nodes.config.openshift.io.plimsoll
    rules:
    - apiGroups:
      - config.openshift.io
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - nodes
      scope: Cluster
    matchConditions:
    - expression: "request.operation != 'UPDATE' || (has(object.spec) ? object.spec : null) != (has(oldObject.spec) ? oldObject.spec : null)"
      name: update
  - name: poddisruptionbudgets.policy.plimsoll
    rules:
    - apiGroups:
      - policy
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      resources:
      - poddisruptionbudgets
      scope: Namespaced
    matchConditions:
    - expression: "request.operation != 'UPDATE' || (has(object.spec) ? object.spec : null) != (has(oldObject.spec) ? oldObject.spec : null)"
      name: update
  - name: proxies.config.openshift.io.plimsoll
    rules:
    - apiGroups:
      - config.openshift.io
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - proxies
      scope: Cluster
    matchConditions:
    - expression: "request.operation != 'UPDATE' || (has(object.spec) ? object.spec : null) != (has(oldObject.spec) ? oldObject.spec : null)"
      name: update
  mutating: []
  cluster:
  - apiGroups:
    - ""
    resourceNames:
    - image-registry-override-drain
    resources:
    - configmaps
    verbs:
    - get
  - apiGroups:
    - ""
    resources:
    - nodes
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - pods
    - replicationcontrollers
    verbs:
    - get
    - list
  - apiGroups:
    - apps
    resources:
    - daemonsets
    - deployments
    - replicasets
    - statefulsets
    verbs:
    - get
    - list
  - apiGroups:
    - certificates.k8s.io
    resources:
    - certificatesigningrequests
    verbs:
    - list
    - watch
  - apiGroups:
    - config.openshift.io
    resources:
    - apiservers
    - clusterimagepolicies
    - clusteroperators
    - clusterversions
    - images
    - imagedigestmirrorsets
    - imagepolicies
    - imagetagmirrorsets
    - infrastructures
    - nodes
    - proxies
    verbs:
    - list
    - watch
  - apiGroups:
    - machineconfiguration.openshift.io
    resources:
    - containerruntimeconfigs
    - controllerconfigs
    - kubeletconfigs
    - machineconfigs
    - machineconfignodes
    - machineconfigpools
    - machineosconfigs
    verbs:
    - list
    - watch
  - apiGroups:
    - olm.operatorframework.io
    resources:
    - clustercatalogs
    - clusterextensions
    verbs:
    - list
    - watch
  - apiGroups:
    - operator.openshift.io
    resources:
    - imagecontentsourcepolicies
    - machineconfigurations
    verbs:
    - list
    - watch
  - apiGroups:
    - operators.coreos.com
    resources:
    - catalogsources
    - installplans
    - operatorgroups
    - subscriptions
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
