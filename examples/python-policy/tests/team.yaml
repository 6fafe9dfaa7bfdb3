version: 1

define:
  - &shop
    apiVersion: v1
    kind: Namespace
    metadata: {name: shop, labels: {team: checkout}}
  - &web
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop, labels: {app: web}}
  - &wrong-label
    rule: team/wrong-label
    object: Deployment shop/web
    path: /metadata/labels/team

cases:
  - name: a missing label is found and fixed
    objects: [*shop, *web]
    expect:
      findings:
        - {<<: *wrong-label, message: "`checkout`", fix: true}

  - name: a namespace that changes hands takes its Deployments along
    objects: [*shop, *web]
    steps:
      - patch: {object: Deployment shop/web, merge: {metadata: {labels: {team: checkout}}}}
        expect: clean
      - patch: {object: Namespace shop, merge: {metadata: {labels: {team: search}}}}
    expect:
      findings:
        - {<<: *wrong-label, message: "`search`"}

  - name: a namespace that cannot be read leaves the verdict open
    objects: [*web]
    unknown: {Namespace: forbidden}
    expect:
      undecided:
        - {rule: team/wrong-label, object: Deployment shop/web}

  - name: admission refuses a Deployment with no team
    objects: [*shop]
    steps:
      - admit: {operation: create, object: *web}
        expect: {denied: true, findings: [*wrong-label]}
