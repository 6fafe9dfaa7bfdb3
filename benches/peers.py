#!/usr/bin/env python3
"""Measures Plimsoll, with all its bundled policies, beside conftest, OPA and tar. Needs those, wrk and GNU time."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import inputs
import servers
from servers import Command, require, row

HERE = Path(__file__).resolve().parent


@dataclass
class Cost:
    seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.1f} ms, {self.megabytes:.0f} MB"


def measure(commands: Sequence[Command], runs: int) -> list[Cost]:
    """Median times of commands run in turn, after one run that warms caches and gives the output and peak memory."""
    firsts = [subprocess.run(["time", "-f", "%M", *it], capture_output=True, text=True, check=False) for it in commands]
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs):
        for command, taken in zip(commands, times, strict=True):
            started = time.perf_counter()
            subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
            taken.append(time.perf_counter() - started)
    return [
        Cost(statistics.median(taken), int(first.stderr.split()[-1]) * 1024 / 1e6, first.stdout)
        for first, taken in zip(firsts, times, strict=True)
    ]


def found(cost: Cost) -> list[str]:
    report = json.loads(cost.output)
    require(not report["errors"] and report["summary"]["checked"] > 0, f"plimsoll did not check: {report['errors']}")
    return sorted(finding["object"]["name"] for finding in report["findings"])


def beside_conftest(work: str, plimsoll: Command, file: Path, runs: int) -> None:
    conftest: Command = ["conftest", "test", "-o", "json", "-p", HERE / "rego/order.rego", file]
    ours, theirs = measure([[*plimsoll, file], conftest], runs)
    denied = sorted(failure["msg"] for result in json.loads(theirs.output) for failure in result.get("failures", []))
    require(bool(denied) and found(ours) == denied, f"the answers differ on {work}")
    ratios = (
        f"{theirs.seconds / ours.seconds:.1f} times faster, 1/{theirs.megabytes / ours.megabytes:.1f} of the memory"
    )
    row(work, ours, f"conftest: {theirs}", ratios)


def first_run(plimsoll: Command, file: Path) -> None:
    (cost,) = measure([["sh", "-c", 'PLIMSOLL_CACHE=$(mktemp -d -p "$0") exec "$@"', file.parent, *plimsoll, file]], 5)
    row("`check`, one file, first run ever", cost, "", "")


def beside_tar(plimsoll: Command, archive: Path) -> None:
    ours, theirs = measure([[*plimsoll, archive], ["tar", "-tf", archive]], 9)
    found(ours)
    row(f"`check`, {archive.name}", ours, f"tar: {theirs}", f"{ours.seconds / theirs.seconds:.2f} times as long")


def tenfold(work: str, plimsoll: Command, small: Path, large: Path) -> None:
    one, ten = measure([[*plimsoll, small], [*plimsoll, large]], 3)
    found(ten)
    row(f"Ten times the {work}", ten, f"a tenth: {one}", f"{ten.seconds / one.seconds:.1f} times the time")


def load(command: Command, path: str, folder: Path, seconds: int) -> servers.Load:
    sound, faulty = inputs.review(faulty=False), inputs.review(faulty=True)
    with servers.serving(command, path, sound) as server:
        answers = [(it["allowed"], bool(it.get("warnings"))) for it in map(server.post, (sound, faulty))]
        require(answers == [(True, False), (True, True)], f"{command[0]} answers wrongly")
        return server.load(sound, folder, seconds)


def beside_opa(binary: Path, folder: Path, seconds: int) -> None:
    objects = inputs.write_documents(folder / "none.yaml", 0)
    ours = load([binary, "serve", "--plain-http", "--objects", objects, "--listen"], "/validate", folder, seconds)
    theirs = load(servers.opa([HERE / "rego/admission.rego"]), "/", folder, seconds)
    cells = [
        f"{it.rate:,.0f} requests/s, p99 {it.p99_ms:.1f} ms, {it.processor_ms * 1000:.0f} µs of processor time each"
        for it in (ours, theirs)
    ]
    ratios = f"{ours.rate / theirs.rate:.1f} times the requests, 1/{theirs.p99_ms / ours.p99_ms:.1f} of the p99"
    row("`serve`, 16 connections", cells[0], f"OPA: {cells[1]}", ratios)


def main() -> None:
    parts = ["files", "one", "archive", "serve", "scale"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="the plimsoll to measure; by default a release is built")
    parser.add_argument("--must-gather", type=Path, action="append", default=[], help="also measure this archive")
    parser.add_argument("--only", choices=parts, action="append", help="run only these parts")
    parser.add_argument("--seconds", type=int, default=10, help="how long each server is loaded")
    args = parser.parse_args()
    missing = [tool for tool in ("conftest", "opa", "wrk", "time", "tar", "xz") if not shutil.which(tool)]
    require(not missing, f"install {', '.join(missing)}")
    binary = servers.release_binary(args.binary)
    check: Command = [binary, "check", "-o", "json"]
    chosen = args.only or parts

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["PLIMSOLL_CACHE"] = scratch
        one, many = inputs.write_documents(folder / "one.yaml", 1), inputs.write_documents(folder / "many.yaml", 5000)
        subprocess.run([*check, one], stdout=subprocess.DEVNULL, check=False)
        row("Work", "Plimsoll", "Beside it", "Ratio")
        row(*["---"] * 4)
        if "files" in chosen:
            size = f"{many.stat().st_size / 1e6:.0f} MB"
            beside_conftest(f"`check`, 5,000 documents, {size}", check, many, 3)
            beside_conftest("`check`, the same as one List", check, inputs.write_list(folder / "list.yaml", 5000), 3)
        if "one" in chosen:
            beside_conftest("`check`, one file, cache warm", check, one, 51)
            first_run(check, one)
        gathered = folder / "generated-100MB.tar.xz"
        if "archive" in chosen or "scale" in chosen:
            inputs.write_must_gather(gathered, 100)
        for archive in [gathered, *args.must_gather] if "archive" in chosen else []:
            beside_tar(check, archive)
        if "serve" in chosen:
            beside_opa(binary, folder, args.seconds)
        if "scale" in chosen:
            larger = inputs.write_must_gather(folder / "generated-1GB.tar.xz", 1000)
            tenfold("archive (1 GB)", check, gathered, larger)
            beside_tar(check, larger)


if __name__ == "__main__":
    main()
