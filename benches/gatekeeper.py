#!/usr/bin/env python3
"""Runs one Constraint of each Pod template of gatekeeper-library, in Plimsoll and in OPA. Needs opa and wrk.

It checks that both give the same messages for the library's own Pods and for random mixtures of them, and then
measures each server's processor time for one review.
"""

import argparse
import copy
import json
import random
import re
import subprocess
import tempfile
import urllib.error
from pathlib import Path
from typing import Any

import servers
from inputs import Json
from servers import require, row

# As Gatekeeper does, this evaluates each template with its Constraint's parameters in `input`.
HOOK = """
found[["{name}", result.msg]] {{
    own := {{"review": input.request, "parameters": data.parameters.t{index}}}
    data.t{index}.violation[result] with input as own
}}
"""
MAIN = """package system
main = {"response": {"allowed": count(found) == 0, "found": found}}
"""
# Plimsoll's exit code when a policy fails.
FAILED = 2
REQUEST = {"uid": "1", "kind": {"group": "", "version": "v1", "kind": "Pod"}, "namespace": "default"}


def read_yaml(paths: list[Path], folder: Path) -> list[Json]:
    """OPA reads them, so that the benchmark needs no YAML library."""
    texts = folder / "texts.json"
    texts.write_text(json.dumps([path.read_text() for path in paths]))
    query = "[yaml.unmarshal(text) | some text in input]"
    documents: list[Json] = json.loads(subprocess.check_output(["opa", "eval", "-f", "raw", "-i", texts, query]))
    return documents


def pod_policies(library: Path, folder: Path) -> list[tuple[Json, Json]]:
    """Each template that has a Constraint on Pods, and the first such Constraint with no other part to its match."""
    pairs = []
    for path in sorted(library.glob("library/*/*/template.yaml")):
        template, *constraints = read_yaml([path, *sorted(path.parent.glob("samples/*/constraint.yaml"))], folder)
        for constraint in constraints:
            kinds = constraint.get("spec", {}).get("match", {}).get("kinds", [])
            if any("Pod" in entry["kinds"] for entry in kinds):
                constraint["metadata"]["name"] = template["metadata"]["name"]
                constraint.get("spec", {})["match"] = {"kinds": kinds}
                pairs.append((template, constraint))
                break
    return pairs


def write_for_opa(pairs: list[tuple[Json, Json]], folder: Path) -> None:
    """Each template gets packages of its own, since Gatekeeper compiles each apart."""
    folder.mkdir()
    hooks, parameters = MAIN, {}
    for index, (template, constraint) in enumerate(pairs):
        target = template["spec"]["targets"][0]
        source = next((code["source"] for code in target.get("code", []) if code["engine"] == "Rego"), target)
        own = f"package t{index}\n" + source["rego"].split("package ", 1)[1].split("\n", 1)[1]
        for number, module in enumerate([own, *source.get("libs", [])]):
            module = module.replace("data.lib.", f"data.lib{index}.").replace("package lib.", f"package lib{index}.")
            (folder / f"{index}-{number}.rego").write_text(module)
        hooks += HOOK.format(index=index, name=constraint["metadata"]["name"])
        parameters[f"t{index}"] = constraint.get("spec", {}).get("parameters", {})
    (folder / "main.rego").write_text(hooks)
    (folder / "data.json").write_text(json.dumps({"parameters": parameters}))


def mix(chance: random.Random, one: Any, other: Any) -> Any:  # noqa: ANN401
    """Takes each field from either of two values, and leaves some out."""
    if isinstance(one, dict) and isinstance(other, dict):
        keys = [key for key in sorted(one | other) if chance.random() > 0.08]
        return {key: mix(chance, one.get(key, other.get(key)), other.get(key, one.get(key))) for key in keys}
    if isinstance(one, list) and isinstance(other, list) and one and other:
        return [mix(chance, chance.choice(one), chance.choice(other)) for _ in range(chance.randint(1, 2))]
    return copy.deepcopy(chance.choice([one, other]))


def pods_of(library: Path, folder: Path, mixtures: int) -> list[Json]:
    samples = read_yaml(sorted(library.glob("library/*/*/samples/*/*.yaml")), folder)
    own = [sample for sample in samples if sample.get("kind") == "Pod"]
    chance = random.Random(1)
    pods = own + [mix(chance, mix(chance, *chance.sample(own, 2)), chance.choice(own)) for _ in range(mixtures)]
    for number, pod in enumerate(pods):
        metadata = pod.get("metadata", {}) | {"name": f"pod-{number}", "namespace": "default"}
        pod.update(apiVersion="v1", kind="Pod", metadata=metadata)
        # The API server refuses two containers of one name, and so do some templates.
        lists = ("containers", "initContainers", "ephemeralContainers")
        for index, container in enumerate(it for key in lists for it in pod.get("spec", {}).get(key, [])):
            container["name"] = container.get("name", "main") + "x" * index
    return pods


def compare(plimsoll: list[str | Path], opa: servers.Server, pods: list[Json], folder: Path) -> None:
    """Where a template fails in OPA, so does the whole review. Plimsoll must then have no verdict on that Pod."""
    (folder / "pods.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": pods}))
    command = [plimsoll[0], "check", "-o", "json", *plimsoll[1:], folder / "pods.json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    lacking = set(re.findall(r"pod-\d+", json.dumps(report["errors"] + report["undecided"])))
    theirs: set[tuple[str, ...]] = set()
    failed = set()
    for pod in pods:
        try:
            theirs |= {(pod["metadata"]["name"], *it) for it in opa.post(review_of(pod, ""))["found"]}
        except urllib.error.HTTPError:
            failed.add(pod["metadata"]["name"])
    ours = {(it["object"]["name"], it["data"]["name"], it["message"]) for it in report["findings"]}
    ours = {it for it in ours if it[0] not in failed}
    print(
        f"{len(pods)} Pods: {len(theirs)} violations, {len(ours ^ theirs)} differences, {len(failed)} failures in OPA"
    )
    require(ours == theirs, f"only in OPA: {sorted(theirs - ours)[:5]}; only here: {sorted(ours - theirs)[:5]}")
    require(lacking <= failed, f"no verdict here on {sorted(lacking - failed)}")
    # A report names only a policy's first failures, so each of these Pods is checked alone.
    for pod in (pod for pod in pods if pod["metadata"]["name"] in failed):
        (folder / "pods.json").write_text(json.dumps(pod))
        code = subprocess.run(command, capture_output=True, check=False).returncode
        require(code == FAILED, f"OPA fails on {pod['metadata']['name']}, and here it has a verdict")


def review_of(pod: Json, operation: str) -> str:
    request = REQUEST | {"operation": operation, "name": pod["metadata"]["name"], "object": pod}
    return json.dumps({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="a checkout of open-policy-agent/gatekeeper-library")
    parser.add_argument("--binary", type=Path, help="the plimsoll to measure; by default a release is built")
    parser.add_argument("--mixtures", type=int, default=1000, help="how many random Pods to compare on")
    parser.add_argument("--seconds", type=int, default=10, help="how long each server is loaded")
    args = parser.parse_args()
    binary = servers.release_binary(args.binary)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        pairs = pod_policies(args.library, folder)
        write_for_opa(pairs, folder / "opa")
        items = [part for pair in pairs for part in pair]
        (folder / "policies.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
        policies: list[str | Path] = ["--policies", folder / "policies.json"]
        pods = pods_of(args.library, folder, args.mixtures)
        opa = servers.opa(["--v0-compatible", folder / "opa"])
        with servers.serving(opa, "/", review_of(pods[0], "")) as server:
            compare([binary, *policies, "--prefer-rego", "--only", "gatekeeper/*"], server, pods, folder)

        (folder / "none.yaml").write_text("")
        serve: list[str | Path] = [binary, "serve", "--plain-http", "--objects", folder / "none.yaml", *policies]
        # The median by size stands for a usual Pod.
        own = sorted(pods[: len(pods) - args.mixtures], key=lambda pod: len(json.dumps(pod)))
        review = review_of(own[len(own) // 2], "CREATE")
        row(f"{len(pairs)} Constraints", "Processor time for a review", "Requests a second", "p99")
        row(*["---"] * 4)
        for name, command, path in [
            ("Plimsoll, all in Rego", [*serve, "--prefer-rego", "--listen"], "/validate"),
            ("Plimsoll, in CEL where a template has it", [*serve, "--listen"], "/validate"),
            ("OPA", opa, "/"),
        ]:
            with servers.serving(command, path, review) as server:
                require(not server.post(review)["allowed"], f"{name} finds nothing")
                load = server.load(review, folder, args.seconds)
            row(name, f"{load.processor_ms:.2f} ms", f"{load.rate:,.0f}", f"{load.p99_ms:.0f} ms")


if __name__ == "__main__":
    main()
