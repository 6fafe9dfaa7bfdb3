# Made from the code by `cargo xtask generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policies.plimsoll.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: plimsoll.dev
  scope: Cluster
  names:
    kind: Policy
    plural: policies
    singular: policy
    categories:
    - plimsoll
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        type: object
        description: An instance of a WebAssembly policy, which every replica of Plimsoll runs.
        required:
        - spec
        properties:
          spec:
            type: object
            properties:
              module:
                type: string
                description: "The component: oci://HOST/REPOSITORY:TAG or oci://HOST/REPOSITORY@sha256:DIGEST."
              policy:
                type: string
                description: In place of a module, the name of a policy that Plimsoll has loaded.
              mode:
                type: string
                enum:
                - enforce
                - warn
                - "off"
                description: By default the mode in Plimsoll's configuration.
              onFailure:
                type: string
                enum:
                - allow
                - deny
                description: What admission answers when the policy fails or cannot decide.
              mutate:
                type: boolean
                description: Apply the policy's verified fixes to the object under review.
              mutateServiceAccounts:
                type: boolean
                description: Also to the writes of service accounts, but for its own operator.
              match:
                type: object
                description: The objects that it judges and reviews.
                properties:
                  kinds:
                    type: array
                    items:
                      type: string
                    description: >-
                      Only these kinds, such as Deployment or Certificate.cert-manager.io. * matches
                      anything.
                  namespaces:
                    type: array
                    items:
                      type: string
                    description: Only these namespaces. * matches anything.
                  excludedNamespaces:
                    type: array
                    items:
                      type: string
                    description: Not these namespaces. * matches anything.
                  namespaceSelector:
                    type: string
                    description: Only namespaces with these labels, as kubectl -l takes them.
                  labelSelector:
                    type: string
                    description: Only objects with these labels, as kubectl -l takes them.
                  includeSystemNamespaces:
                    type: boolean
                    description: Also review requests in kube-system and Plimsoll's namespace.
              parameters:
                type: object
                description: The policy's parameters, which it validates when it loads.
                x-kubernetes-preserve-unknown-fields: true
          status:
            type: object
            properties:
              enforcing:
                type: string
                description: How many of the replicas enforce it.
              conditions:
                type: array
                items:
                  type: object
                  properties:
                    observedGeneration:
                      type: integer
                    type:
                      type: string
                    status:
                      type: string
                    reason:
                      type: string
                    message:
                      type: string
                    lastTransitionTime:
                      type: string
              replicas:
                type: array
                items:
                  type: object
                  properties:
                    name:
                      type: string
                      description: The replica's pod.
                    observedGeneration:
                      type: integer
                      description: The generation of the spec that it last tried to run.
                    expires:
                      type: string
                      description: When the entry is dropped, unless the replica renews it.
                    policy:
                      type: string
                      description: The name that the running component gives itself.
                    version:
                      type: string
                      description: The version that the running component gives itself.
                    digest:
                      type: string
                      description: The digest of the running component.
                    mode:
                      type: string
                      description: The mode that it runs in.
                    loaded:
                      type: boolean
                      description: Some version of it runs.
                    upToDate:
                      type: boolean
                      description: That is the version that the spec and its module name now.
                    registered:
                      type: boolean
                      description: The API server sends it every request that it reviews.
                    synced:
                      type: boolean
                      description: It can read every kind that it needs.
                    enforcing:
                      type: boolean
                      description: It is loaded, registered and synced, and can deny or mutate.
                    reasons:
                      type: array
                      items:
                        type: string
                      description: What is wrong.
    additionalPrinterColumns:
    - name: Mode
      type: string
      jsonPath: .status.replicas[0].mode
      priority: 0
    - name: Enforcing
      type: string
      jsonPath: .status.enforcing
      priority: 0
    - name: Ready
      type: string
      jsonPath: .status.conditions[0].status
      priority: 0
    - name: Reason
      type: string
      jsonPath: .status.conditions[0].reason
      priority: 0
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.conditions[0].message
      priority: 1
