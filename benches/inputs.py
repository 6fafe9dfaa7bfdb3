"""Generates the benchmark's inputs. The same arguments always give the same bytes."""

import io
import json
import random
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

OLD = "rendered-worker-aa4a179eba20c0a02b402a34587d27a1"
NEW = "rendered-worker-25fcd6bb6fc89837a77955fcd30ce025"
PHASES = [
    "UpdatePrepared",
    "UpdateExecuted",
    "UpdatePostActionComplete",
    "UpdateComplete",
    "Resumed",
    "Drained",
    "AppliedFilesAndOS",
    "Cordoned",
    "RebootedNode",
    "Uncordoned",
    "NodeDegraded",
    "PinnedImageSetsDegraded",
]
FAULTY_ONE_IN = 100


def node(index: int, *, spec: str = OLD, desired: str = OLD, generation: int = 1, version: int = 1) -> Json:
    """A MachineConfigNode of about 3 KB as YAML."""
    name = f"worker-{index:05}.example.com"
    stamp = "2026-03-04T14:05:24Z"
    settled = "True" if desired == OLD else "False"
    conditions = [
        {"lastTransitionTime": stamp, "message": name, "reason": "Updated", "status": settled, "type": "Updated"}
    ]
    conditions += [
        {
            "lastTransitionTime": stamp,
            "message": f"This node has not yet entered the {phase} phase",
            "reason": "NotYetOccurred",
            "status": "False",
            "type": phase,
        }
        for phase in PHASES
    ]
    return {
        "apiVersion": "machineconfiguration.openshift.io/v1",
        "kind": "MachineConfigNode",
        "metadata": {
            "creationTimestamp": stamp,
            "generation": generation,
            "name": name,
            "ownerReferences": [{"apiVersion": "v1", "kind": "Node", "name": name, "uid": f"{index:036}"}],
            "resourceVersion": str(version),
            "uid": f"{index + 1:036}",
        },
        "spec": {"configVersion": {"desired": spec}, "node": {"name": name}, "pool": {"name": "worker"}},
        "status": {
            "conditions": conditions,
            "configVersion": {"current": OLD, "desired": desired},
            "observedGeneration": generation + 1,
        },
    }


def nodes(count: int) -> Iterator[Json]:
    return (node(index, desired=OLD if index % FAULTY_ONE_IN else NEW) for index in range(count))


def yaml_lines(value: Json | list[Any]) -> Iterator[str]:
    """Block YAML as `oc get -o yaml` writes it."""
    if isinstance(value, list):
        for item in value:
            for number, line in enumerate(yaml_lines(item)):
                yield ("  " if number else "- ") + line
        return
    for key, field in value.items():
        if isinstance(field, dict | list) and field:
            yield f"{key}:"
            yield from (("  " if isinstance(field, dict) else "") + line for line in yaml_lines(field))
        else:
            ambiguous = isinstance(field, str) and (
                field in ("True", "False", "") or field[0].isdigit() or ": " in field
            )
            yield f"{key}: {json.dumps(field) if ambiguous or not isinstance(field, str) else field}"


def yaml(value: Json) -> str:
    return "\n".join(yaml_lines(value)) + "\n"


def write_documents(path: Path, count: int) -> Path:
    with path.open("w") as file:
        file.writelines(("---\n" if index else "") + yaml(item) for index, item in enumerate(nodes(count)))
    return path


def write_list(path: Path, count: int) -> Path:
    path.write_text(yaml({"apiVersion": "v1", "items": list(nodes(count)), "kind": "List"}))
    return path


def write_stream(path: Path, events: int) -> Path:
    """A watch of 100 nodes whose spec changes again and again, so that there is nothing more to keep as it grows."""
    with path.open("w") as file:
        for number in range(events):
            turn = number // 100
            item = node(number % 100, spec=NEW if turn % 2 else OLD, generation=turn + 1, version=number + 1)
            file.write(json.dumps({"type": "MODIFIED" if turn else "ADDED", "object": item}) + "\n")
    return path


def write_must_gather(path: Path, megabytes: int) -> Path:
    """A few wanted objects among pod logs and other YAML, in the proportions of a real archive."""
    chance = random.Random(1)
    with tarfile.open(path, "w:xz", preset=1) as archive:

        def add(name: str, text: str) -> None:
            member = tarfile.TarInfo(f"must-gather/image/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))

        for item in nodes(6):
            folder = "cluster-scoped-resources/machineconfiguration.openshift.io/machineconfignodes"
            add(f"{folder}/{item['metadata']['name']}.yaml", yaml(item))
        for number in range(megabytes * 10):
            lines = [
                f'2026-03-04T14:05:24Z I0304 14:05:24.{chance.randrange(10**6):06} 1 sync.go:88] "Synced" key="a/b"\n'
                for _ in range(100)
            ]
            add(f"namespaces/n{number}/pods/p/c/c/logs/current.log", "".join(lines) * 9)
            other = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": f"d{number}"}}
            add(f"namespaces/n{number}/apps/deployments.yaml", yaml(other | {"status": node(number)["status"]}) * 9)
    return path


def review(*, faulty: bool) -> str:
    """A status write that moves the target, so that no filter spares the policy its evaluation."""
    spec = OLD if faulty else NEW
    request = {
        "uid": "1",
        "kind": {"group": "machineconfiguration.openshift.io", "version": "v1", "kind": "MachineConfigNode"},
        "subResource": "status",
        "operation": "UPDATE",
        "userInfo": {"username": "system:serviceaccount:openshift-machine-config-operator:machine-config-daemon"},
        "object": node(1, spec=spec, desired=NEW, generation=2),
        "oldObject": node(1, spec=spec, generation=2),
    }
    return json.dumps(
        {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}, separators=(",", ":")
    )
