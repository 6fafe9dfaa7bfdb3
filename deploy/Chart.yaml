apiVersion: v2
name: plimsoll
description: An admission webhook and auditor that runs sandboxed WebAssembly policies
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.28.0-0"
