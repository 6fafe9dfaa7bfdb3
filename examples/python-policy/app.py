"""A Deployment carries the `team` label of its namespace, so that alerts and bills find their owner."""

import json

import wit_world
from componentize_py_types import Err
from wit_world.imports import cluster
from wit_world.imports.declarations import Manifest
from wit_world.imports.events import Event, Occasion
from wit_world.imports.outcomes import Outcome
from wit_world.imports.types import Kind, Operation, Severity

RULE = "team/wrong-label"
DOCUMENTATION = "Alerts and bills are routed by a Deployment's `team` label. Give it the one that its namespace has."
DEPLOYMENT = Kind(group="apps", name="Deployment")
NAMESPACE = Kind(group="", name="Namespace")


class WitWorld(wit_world.WitWorld):
    """The two functions that `wit/policy.wit` exports."""

    def describe(self, manifest: Manifest) -> None:
        manifest.identify("team", "0.1.0", "Keeps workloads labelled with their owner")
        manifest.rule(RULE, Severity.ERROR, "A Deployment lacks its namespace's team label", DOCUMENTATION).may_deny()

        deployments = manifest.uses(DEPLOYMENT, "deployments", True, ["v1"])
        deployments.field("/metadata/labels")
        deployments.judge()
        deployments.admit("", [Operation.CREATE, Operation.UPDATE])

        namespaces = manifest.uses(NAMESPACE, "namespaces", False, ["v1"])
        namespaces.field("/metadata/labels/team")
        namespaces.read()

    def evaluate(self, event: Event, outcome: Outcome) -> None:
        subject = event.object()
        if subject is None or event.occasion() in (Occasion.DELETED, Occasion.NORMALIZE):
            return
        deployment = subject.contents()
        try:
            namespace = cluster.get(NAMESPACE, None, deployment.reference.namespace or "", cluster.Freshness.CACHED)
        except Err as unknown:
            # Not being able to read the namespace is no reason to call the Deployment clean.
            outcome.undecided(RULE, unknown.value.message)
            return
        if namespace is None:
            return

        owner = namespace.contents()
        team, own = labels(owner).get("team"), labels(deployment)
        print(f"the namespace's team is {team}", flush=True)
        if team is None or own.get("team") == team:
            return

        finding = outcome.report(RULE, "", f"`{deployment.reference.name}` is not labelled with its team, `{team}`")
        finding.at("/metadata/labels/team", f"expected `{team}`")
        finding.related(owner.reference, "/metadata/labels/team", "the namespace's team")
        patch = [{"op": "add", "path": "/metadata/labels", "value": own | {"team": team}}]
        finding.fix(f"label it `team={team}`").patch(deployment.reference, json.dumps(patch))
        if event.occasion() == Occasion.ADMISSION:
            finding.deny()


def labels(contents: cluster.Contents) -> dict[str, str]:
    """An object's labels, as far as this policy declared them."""
    return json.loads(contents.json)["metadata"].get("labels") or {}
