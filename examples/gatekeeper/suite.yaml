apiVersion: test.gatekeeper.sh/v1alpha1
kind: Suite
tests:
  - name: registries
    template: policies/registries.yaml
    constraint: policies/registries.yaml
    cases:
      - name: another registry
        object: objects/pod.yaml
        assertions:
          - {violations: 1, message: none of}
          - {violations: no, message: latest}
  - name: storage
    template: policies/storage.yaml
    constraint: policies/storage.yaml
    cases:
      - name: a class that exists
        object: objects/claim.yaml
        inventory: [objects/class.yaml]
        assertions: [{violations: no}]
      - name: one that does not
        object: objects/claim.yaml
        assertions: [{violations: yes}]
