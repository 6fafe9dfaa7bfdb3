# For conftest: the part of mcn/status-ahead-of-spec that one snapshot can prove.
package main

import rego.v1

placeholders := {"not-yet-set", "NotYetSet"}

objects := input.items if input.kind == "List"

else := [input]

deny contains object.metadata.name if {
	some object in objects
	object.kind == "MachineConfigNode"
	object.metadata.generation == 1
	spec := object.spec.configVersion.desired
	status := object.status.configVersion.desired
	spec != status
	not spec in placeholders
	not status in placeholders
}
