# For OPA's server: the admission side of mcn/status-ahead-of-spec.
package system

import rego.v1

placeholders := {"not-yet-set", "NotYetSet"}

warnings contains sprintf("mcn/status-ahead-of-spec: status moves to %s before spec", [desired]) if {
	input.request.kind.kind == "MachineConfigNode"
	input.request.subResource == "status"
	desired := input.request.object.status.configVersion.desired
	desired != input.request.oldObject.status.configVersion.desired
	desired != input.request.object.spec.configVersion.desired
	not desired in placeholders
}

main := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": {"uid": input.request.uid, "allowed": true, "warnings": warnings},
}
