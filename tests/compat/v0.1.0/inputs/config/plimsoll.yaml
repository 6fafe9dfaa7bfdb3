# Every key of version 1.
version: 1
mode: warn
on-failure: allow
parameters: {word: general, greeting: 7, unused: true}
enable: [puppet/shy]
skip: ["*/meek"]
policies:
  puppet:
    mode: enforce
    on-failure: deny
    mutate: true
    parameters: {word: own}
    kinds: [Puppet]
    deny: [puppet/said]
  every-import:
    on-failure: allow
  mcn:
    mode: off
waivers:
  - rule: puppet/*
    object: {kind: Puppet, namespace: stage, name: waiv*}
    reason: accepted
    expires: 2999-01-01
  - rule: puppet/said
    object: {name: expired}
    reason: no longer accepted
    expiry: 2020-01-01
