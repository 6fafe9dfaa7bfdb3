#!/usr/bin/env python3
"""Measures Plimsoll, with all its bundled policies, beside conftest, OPA and tar. Needs those, wrk and GNU time."""

import argparse
import contextlib
import json
import os
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import inputs

HERE = Path(__file__).resolve().parent
Command = Sequence[str | Path]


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


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(f"error: {otherwise}")


def found(cost: Cost) -> list[str]:
    report = json.loads(cost.output)
    require(not report["errors"] and report["summary"]["checked"] > 0, f"plimsoll did not check: {report['errors']}")
    return sorted(finding["object"]["name"] for finding in report["findings"])


def beside_conftest(work: str, plimsoll: Command, file: Path, runs: int) -> None:
    conftest: Command = ["conftest", "test", "-o", "json", "-p", HERE / "order.rego", file]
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


def post(url: str, body: str) -> bool:
    """Whether the answer carries a warning."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(url, body.encode(), {"Content-Type": "application/json"})) as reply:
        response = json.load(reply)["response"]
    require(response["allowed"], "a review was denied")
    return bool(response.get("warnings"))


@contextlib.contextmanager
def serving(command: Command, path: str) -> Iterator[str]:
    """Runs a server on loopback, with its address as the command's last argument."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with subprocess.Popen([*command, address], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(600):
                with contextlib.suppress(OSError):
                    post(f"http://{address}{path}", inputs.review(faulty=False))
                    break
                time.sleep(0.1)
            yield f"http://{address}{path}"
        finally:
            server.terminate()


def load(url: str, folder: Path, seconds: int) -> tuple[float, float]:
    """Requests a second, and the 99th percentile in milliseconds."""
    require([post(url, inputs.review(faulty=it)) for it in (False, True)] == [False, True], f"{url} answers wrongly")
    script = folder / "post.lua"
    script.write_text(f"wrk.method = 'POST'\nwrk.body = [==[{inputs.review(faulty=False)}]==]\n")
    output = subprocess.check_output(["wrk", "-t1", "-c16", f"-d{seconds}s", "--latency", "-s", script, url], text=True)
    rate, slow = re.search(r"Requests/sec:\s*([\d.]+)", output), re.search(r"99%\s*([\d.]+)(us|ms|s)", output)
    if not rate or not slow or "Non-2xx" in output or "Socket errors" in output:
        sys.exit(f"error: the load failed:\n{output}")
    return float(rate[1]), float(slow[1]) * {"us": 0.001, "ms": 1, "s": 1000}[slow[2]]


def beside_opa(binary: Path, folder: Path, seconds: int) -> None:
    objects = inputs.write_documents(folder / "none.yaml", 0)
    with serving([binary, "serve", "--plain-http", "--objects", objects, "--listen"], "/validate") as url:
        ours = load(url, folder, seconds)
    # OPA otherwise asks the internet for its newest version.
    quiet = [it for it in ("--skip-version-check", "--disable-telemetry") if it in subprocess.getoutput("opa run -h")]
    with serving(
        ["opa", "run", "--server", "--log-level=error", *quiet, HERE / "admission.rego", "--addr"], "/"
    ) as url:
        theirs = load(url, folder, seconds)
    cells = [f"{rate:,.0f} requests/s, p99 {slow:.1f} ms" for rate, slow in (ours, theirs)]
    ratios = f"{ours[0] / theirs[0]:.1f} times the requests, 1/{theirs[1] / ours[1]:.1f} of the p99"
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
    if not args.binary:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=HERE, check=True)
    binary = (args.binary or HERE / "../../target/release/plimsoll").resolve()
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
            tenfold("objects (50,000)", check, many, inputs.write_documents(folder / "more.yaml", 50_000))
            streams = [inputs.write_stream(folder / f"{count}.json", count) for count in (5000, 50_000)]
            tenfold("events (50,000)", check, *streams)
            larger = inputs.write_must_gather(folder / "generated-1GB.tar.xz", 1000)
            tenfold("archive (1 GB)", check, gathered, larger)
            beside_tar(check, larger)


if __name__ == "__main__":
    main()
