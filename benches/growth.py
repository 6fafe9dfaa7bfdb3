#!/usr/bin/env python3
"""Measures how processor time and memory grow with the input, and the largest cluster that Kubernetes supports."""

import argparse
import itertools
import json
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import inputs
import plan
from inputs import NEW, OLD, Json
from servers import Command, release_binary, require, row

MAX_GROWTH = 12
MAX_MEGABYTES = 400
START = datetime(2026, 3, 2, 9, tzinfo=UTC)
ANNOTATION = "machineconfiguration.openshift.io/"


@dataclass
class Cost:
    seconds: float
    megabytes: float
    output: Json


def measure(command: Command, runs: int) -> Cost:
    """The median processor time of all runs but the first. `time` keeps this process's memory out of the peak."""
    totals = []
    for _ in range(runs):
        done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, check=False)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        totals.append(usage.ru_utime + usage.ru_stime)
    times = [after - before for before, after in itertools.pairwise(totals)]
    return Cost(statistics.median(times), int(done.stderr.split()[-1]) * 1024 / 1e6, json.loads(done.stdout))


def stamp(seconds: int) -> str:
    return (START + timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")


def pool(count: int, updated: int, condition: str = "Updating") -> Json:
    selector = {"matchLabels": {"node-role.kubernetes.io/worker": ""}}
    conditions = plan.conditions(**{"Updated": updated == count, condition: updated < count})
    status = {"machineCount": count, "updatedMachineCount": updated, "conditions": conditions}
    return {
        "apiVersion": "machineconfiguration.openshift.io/v1",
        "kind": "MachineConfigPool",
        "metadata": {"name": "worker", "resourceVersion": "1"},
        "spec": {"configuration": {"name": NEW}, "nodeSelector": selector},
        "status": status | {"configuration": {"name": NEW if updated == count else OLD}},
    }


def node(number: int, current: str, desired: str, state: str, reason: str = "") -> Json:
    item = plan.node(number)
    own = {"currentConfig": current, "desiredConfig": desired, "state": state, "reason": reason}
    item["metadata"]["annotations"] = {ANNOTATION + key: value for key, value in own.items()}
    return item


def machine_config_node(number: int, spec: str, desired: str, current: str) -> Json:
    item = inputs.node(number, spec=spec, desired=desired, generation=1 if spec == OLD else 2)
    item["metadata"]["name"] = item["spec"]["node"]["name"] = f"worker-{number}"
    item["status"]["configVersion"]["current"] = current
    return item


def rolling_update(count: int) -> Iterator[tuple[int, str, Json]]:
    """Each write with its time in seconds. One Node after another takes a minute."""
    for number in range(count):
        yield 0, "ADDED", node(number, OLD, OLD, "Done")
        yield 0, "ADDED", machine_config_node(number, OLD, OLD, OLD)
    yield 0, "ADDED", pool(count, 0)
    for number in range(count):
        writes = [
            node(number, OLD, NEW, "Done"),
            machine_config_node(number, NEW, OLD, OLD),
            machine_config_node(number, NEW, NEW, OLD),
            node(number, OLD, NEW, "Working"),
            node(number, NEW, NEW, "Done"),
            machine_config_node(number, NEW, NEW, NEW),
            pool(count, number + 1),
        ]
        yield from ((60 * number + 8 * step, "MODIFIED", item) for step, item in enumerate(writes))


def write_stream(path: Path, count: int) -> Path:
    with path.open("w") as file:
        for version, (_, kind, item) in enumerate(rolling_update(count), 1):
            item["metadata"]["resourceVersion"] = str(version)
            file.write(json.dumps({"type": kind, "object": item}) + "\n")
    return path


def write_recording(path: Path, count: int) -> Path:
    """As `watch --record` writes it, so that it has a clock."""
    with path.open("w") as file:
        file.write(json.dumps({"plimsoll": "recording", "version": 1}, separators=(",", ":")) + "\n")
        for version, (seconds, kind, item) in enumerate(rolling_update(count), 1):
            item["metadata"]["resourceVersion"] = str(version)
            file.write(json.dumps({"type": kind.lower(), "at": stamp(seconds), "object": item}) + "\n")
    return path


def write_json(path: Path, objects: Iterable[Json]) -> Path:
    path.write_text(json.dumps({"apiVersion": "v1", "items": list(objects), "kind": "List"}, indent=2))
    return path


def write_yaml(path: Path, objects: Iterable[Json]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(inputs.yaml({"apiVersion": "v1", "items": list(objects), "kind": "List"}))
    return path


def closed_gates(count: int) -> Iterator[Json]:
    """Operators in one namespace, each with an upgrade that waits on its gate."""
    closed = {"type": "Upgradeable", "status": "False", "reason": "Busy", "lastTransitionTime": stamp(0)}
    for number in range(count):
        old, new = ({"name": f"op{number}.{it}", "namespace": "ops", "resourceVersion": "1"} for it in ("v1", "v2"))
        csv = {"apiVersion": "operators.coreos.com/v1alpha1", "kind": "ClusterServiceVersion"}
        yield csv | {"metadata": old, "spec": {}, "status": {"phase": "Replacing"}}
        yield csv | {"metadata": new, "spec": {"replaces": old["name"]}, "status": {"phase": "Pending"}}
        yield {
            "apiVersion": "operators.coreos.com/v2",
            "kind": "OperatorCondition",
            "metadata": old | {"generation": 1},
            "spec": {"conditions": [closed]},
            "status": {"conditions": [closed | {"observedGeneration": 1}]},
        }


def behind(count: int) -> Iterator[Json]:
    """MachineConfigNodes whose specs are behind their Nodes, which `fix` mends."""
    for number in range(count):
        yield node(number, OLD, OLD, "Done")
        item = machine_config_node(number, NEW, OLD, OLD)
        item["metadata"]["generation"] = 1
        yield item


def degraded(count: int) -> Iterator[Json]:
    yield pool(count, 0, "NodeDegraded")
    for number in range(count):
        reason = f"failed to run systemd-run: unit run-r{number * 2654435761 % 16**12:012x}.service timed out"
        yield node(number, OLD, NEW, "Degraded", reason)


def write_must_gather(folder: Path, nodes: int) -> Path:
    """Thirty Pods to a Node. Each is in its namespace's list and in a file of its own, as `oc adm inspect` has it."""
    root, workloads, size = folder / "image", nodes * 2 // 5, 75
    write_yaml(
        root / "cluster-scoped-resources/machineconfiguration.openshift.io/machineconfigpools.yaml", [pool(nodes, 0)]
    )
    (root / "timestamp").write_text("2026-03-02 12:00:00.0 +0000 UTC m=+0.1\n")
    for name, items in [
        (
            "core/nodes",
            (node(number, OLD, OLD if number else NEW, "Done" if number else "Working") for number in range(nodes)),
        ),
        (
            "machineconfiguration.openshift.io/machineconfignodes",
            (machine_config_node(it, NEW, OLD, OLD) for it in range(nodes)),
        ),
    ]:
        (root / "cluster-scoped-resources" / name).mkdir(parents=True)
        for item in items:
            (root / "cluster-scoped-resources" / name / f"{item['metadata']['name']}.yaml").write_text(
                inputs.yaml(item)
            )
    for first in range(0, workloads, plan.BUDGETS_IN_A_NAMESPACE):
        own = range(first, first + plan.BUDGETS_IN_A_NAMESPACE)
        namespace = root / "namespaces" / plan.metadata(first)["namespace"]
        pods = [plan.pod(workload + workloads * index, workloads, nodes) for workload in own for index in range(size)]
        write_yaml(namespace / "core/pods.yaml", pods)
        write_yaml(namespace / "apps/statefulsets.yaml", (plan.stateful_set(workload, size) for workload in own))
        write_yaml(namespace / "policy/poddisruptionbudgets.yaml", (plan.budget(workload, size) for workload in own))
        for pod in pods:
            path = namespace / "pods" / pod["metadata"]["name"] / f"{pod['metadata']['name']}.yaml"
            path.parent.mkdir(parents=True)
            path.write_text(inputs.yaml(pod))
    return folder


@dataclass
class Work:
    name: str
    command: str
    size: int
    write: Callable[[Path, int], Path]
    # The list of the output that must have an entry, or `None` if it must find nothing.
    expects: str | None


WORK = [
    Work("A healthy rolling update, as a stream: Nodes", "check", 100, write_stream, None),
    Work("The same, as a recording: Nodes", "check", 100, write_recording, None),
    Work("Closed gates in one namespace", "check", 40, lambda path, n: write_yaml(path, closed_gates(n)), "findings"),
    Work("`fix` on one YAML List: fixes", "fix", 300, lambda path, n: write_yaml(path, behind(n)), "fixes"),
    Work("`fix` on one JSON List: fixes", "fix", 300, lambda path, n: write_json(path, behind(n)), "fixes"),
    Work("Degraded Nodes whose errors differ", "check", 500, lambda path, n: write_yaml(path, degraded(n)), "findings"),
    Work("Objects, as documents", "check", 5000, inputs.write_documents, "findings"),
    Work("Events on 100 objects", "check", 5000, inputs.write_stream, None),
    Work("A must-gather with 30 Pods to a Node: Nodes", "check", 500, write_must_gather, "findings"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="the plimsoll to measure; by default a release is built")
    parser.add_argument("--only", default="", help="run only the work whose name contains this")
    parser.add_argument("--keep", type=Path, help="write the inputs into this folder, and use those that are there")
    parser.add_argument("--runs", type=int, default=4, help="how often the larger input is run, at least 2")
    args = parser.parse_args()
    binary, missed = release_binary(args.binary), False
    row("Work", "From", "To ten times that", "Times the processor time")
    row(*["---"] * 4)
    with tempfile.TemporaryDirectory() as scratch:
        for index, work in enumerate(WORK):
            if args.only not in work.name:
                continue
            costs = []
            for size, runs in [(work.size, 8), (10 * work.size, args.runs)]:
                path = (args.keep or Path(scratch)) / f"{index}-{size}"
                cost = measure(
                    [binary, work.command, "-o", "json", path if path.exists() else work.write(path, size)], runs
                )
                is_right = bool(cost.output[work.expects or "findings"]) == bool(work.expects)
                require(
                    is_right and not cost.output["errors"], f"{work.name}, {size}: {json.dumps(cost.output)[:2000]}"
                )
                costs.append(cost)
            small, large = (f"{it.seconds:.2f} s, {it.megabytes:.0f} MB" for it in costs)
            growth = costs[1].seconds / costs[0].seconds
            row(work.name, f"{work.size:,}: {small}", large, f"{growth:.1f}")
            missed |= growth > MAX_GROWTH or costs[1].megabytes > MAX_MEGABYTES
    sys.exit(missed)


if __name__ == "__main__":
    main()
