#!/usr/bin/env python3
"""Times `plimsoll plan` for a change that reboots a large cluster, and fails if the answer is wrong.

benches/plan.py [--binary PATH] [--nodes N] [--pods N] [--budgets N] [--keep DIR]
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
EXAMPLE = ROOT / "examples/plan-chrony"
CONFIG = "rendered-worker-1d7f0c52"
STAMP = "2026-03-02T09:00:00Z"
BUDGETS_IN_A_NAMESPACE = 4
CLOSED_ONE_IN = 50
RUNS = 5


def conditions(**statuses: bool) -> list[Json]:
    return [{"type": kind, "status": str(status), "lastTransitionTime": STAMP} for kind, status in statuses.items()]


def node(number: int) -> Json:
    name = f"worker-{number}"
    labels = {
        "kubernetes.io/arch": "amd64",
        "kubernetes.io/hostname": name,
        "kubernetes.io/os": "linux",
        "node-role.kubernetes.io/worker": "",
        "node.kubernetes.io/instance-type": "large",
        "topology.kubernetes.io/zone": f"east-{number % 3}",
    }
    state = {"currentConfig": CONFIG, "desiredConfig": CONFIG, "state": "Done"}
    annotations = {f"machineconfiguration.openshift.io/{key}": value for key, value in state.items()}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"annotations": annotations, "labels": labels, "name": name, "resourceVersion": "1"},
        "status": {"conditions": conditions(MemoryPressure=False, DiskPressure=False, PIDPressure=False, Ready=True)},
    }


def metadata(workload: int, suffix: str = "") -> Json:
    return {
        "creationTimestamp": STAMP,
        "generation": 1,
        "labels": {"app": f"app-{workload}", "team": "shop", "controller-revision-hash": "6d4cf56db6"},
        "name": f"app-{workload}{suffix}",
        "namespace": f"team-{workload // BUDGETS_IN_A_NAMESPACE}",
        "resourceVersion": "1",
        "uid": f"{workload:030}{suffix}",
    }


def pod(number: int, workloads: int, nodes: int) -> Json:
    """About 1 KB of JSON, without indentation."""
    workload = number % workloads
    owner = {key: metadata(workload)[key] for key in ("name", "uid")}
    owners = [owner | {"apiVersion": "apps/v1", "kind": "StatefulSet", "controller": True}]
    container = {"image": "registry.example.com/app:1", "name": "main", "resources": {"requests": {"cpu": "100m"}}}
    ready = conditions(Initialized=True, Ready=True, ContainersReady=True, PodScheduled=True)
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata(workload, f"-{number // workloads}") | {"ownerReferences": owners},
        "spec": {"containers": [container], "nodeName": f"worker-{number % nodes}", "restartPolicy": "Always"},
        "status": {"conditions": ready, "phase": "Running", "podIP": "10.128.0.1", "startTime": STAMP},
    }


def stateful_set(workload: int, size: int) -> Json:
    spec = {"replicas": size, "selector": {"matchLabels": {"app": f"app-{workload}"}}}
    return {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": metadata(workload), "spec": spec}


def budget(workload: int, size: int) -> Json:
    spare = 0 if workload % CLOSED_ONE_IN == 0 else 1
    counts = {"currentHealthy": size, "desiredHealthy": size - spare, "disruptionsAllowed": spare, "expectedPods": size}
    return {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": metadata(workload),
        "spec": {"maxUnavailable": spare, "selector": {"matchLabels": {"app": f"app-{workload}"}}},
        "status": counts | {"observedGeneration": 1},
    }


def write_list(path: Path, objects: Iterable[Json]) -> None:
    """Writes as it goes, since a child's peak memory starts from its parent's."""
    with path.open("w") as file:
        file.write('{"apiVersion": "v1", "items": [\n')
        for index, item in enumerate(objects):
            file.write((",\n" if index else "") + json.dumps(item))
        file.write('\n], "kind": "List"}\n')


def write_cluster(folder: Path, nodes: int, size: int, workloads: int) -> None:
    pool = (EXAMPLE / "cluster/pool.yaml").read_text().replace("achineCount: 3", f"achineCount: {nodes}")
    (folder / "pool.yaml").write_text(pool)
    write_list(folder / "nodes.json", map(node, range(nodes)))
    write_list(folder / "pods.json", (pod(number, workloads, nodes) for number in range(size * workloads)))
    write_list(folder / "statefulsets.json", (stateful_set(workload, size) for workload in range(workloads)))
    write_list(folder / "budgets.json", (budget(workload, size) for workload in range(workloads)))


def plan(binary: Path, folder: Path) -> tuple[Json, float, float]:
    """The report, the seconds that it took, and the peak memory in MB."""
    with tempfile.TemporaryFile() as output:
        start = time.monotonic()
        process = subprocess.Popen([binary, "plan", "-o", "json", folder, "-f", EXAMPLE / "chrony.yaml"], stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.monotonic() - start
        output.seek(0)
        return json.load(output), seconds, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/plimsoll")
    parser.add_argument("--nodes", type=int, default=5_000)
    parser.add_argument("--pods", type=int, default=150_000)
    parser.add_argument("--budgets", type=int, default=2_000)
    parser.add_argument("--keep", type=Path, help="leave the cluster's files in this folder")
    args = parser.parse_args()
    size = args.pods // args.budgets
    expected = (args.nodes, size * len(range(0, args.budgets, CLOSED_ONE_IN)))

    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        write_cluster(folder, args.nodes, size, args.budgets)
        megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
        # The first run compiles the components.
        runs = [plan(args.binary, folder) for _ in range(RUNS + 1)][1:]

    report = runs[0][0]
    if report["errors"] or report["undecided"]:
        raise SystemExit(f"no verdict: {report['errors']} {report['undecided']}")
    data = {finding["rule"]: finding["data"] for finding in report["findings"]}
    found = (len(data["pool/rollout"]["nodes"]), len(data["drain/blocked"]["pods"]))
    if found != expected:
        raise SystemExit(f"the Nodes that reboot and the blocked Pods are {found}, and not {expected}")
    seconds = [run[1] for run in runs]
    print(f"{megabytes:.0f} MB of input; {found[0]} Nodes reboot, and {found[1]} Pods are blocked")
    print(f"{statistics.median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})")
    print(f"{max(run[2] for run in runs):.0f} MB at most")


if __name__ == "__main__":
    main()
