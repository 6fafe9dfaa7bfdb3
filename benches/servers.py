"""Runs and loads a server on loopback, and prints the results."""

import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from inputs import Json

ROOT = Path(__file__).resolve().parents[1]
Command = Sequence[str | Path]


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(f"error: {otherwise}")


def release_binary(given: Path | None) -> Path:
    if not given:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    return (given or ROOT / "target/release/plimsoll").resolve()


@dataclass
class Load:
    rate: float
    p99_ms: float
    processor_ms: float


@dataclass
class Server:
    url: str
    pid: int

    def post(self, review: str) -> Json:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        request = urllib.request.Request(self.url, review.encode(), {"Content-Type": "application/json"})
        with opener.open(request) as reply:
            response: Json = json.load(reply)["response"]
        return response

    def processor_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def load(self, review: str, folder: Path, seconds: int) -> Load:
        """Sends one review again and again, over 16 connections."""
        script = folder / "post.lua"
        script.write_text(f"wrk.method = 'POST'\nwrk.body = [==[{review}]==]\n")
        before = self.processor_seconds()
        command: Command = ["wrk", "-t1", "-c16", f"-d{seconds}s", "--latency", "-s", script, self.url]
        output = subprocess.check_output(command, text=True)
        spent = self.processor_seconds() - before
        found = re.search(r"99%\s*([\d.]+)(us|ms|s).*?(\d+) requests in.*Requests/sec:\s*([\d.]+)", output, re.DOTALL)
        if not found or "Non-2xx" in output or "Socket errors" in output:
            sys.exit(f"error: the load failed:\n{output}")
        p99_ms = float(found[1]) * {"us": 0.001, "ms": 1, "s": 1000}[found[2]]
        return Load(float(found[4]), p99_ms, 1000 * spent / int(found[3]))


@contextlib.contextmanager
def serving(command: Command, path: str, review: str) -> Iterator[Server]:
    """Runs a server, with its address as the command's last argument, and waits until it answers a review."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with subprocess.Popen([*command, address], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        server = Server(f"http://{address}{path}", process.pid)
        try:
            for _ in range(600):
                with contextlib.suppress(OSError):
                    server.post(review)
                    break
                time.sleep(0.1)
            yield server
        finally:
            process.terminate()


def opa(arguments: Command) -> Command:
    # OPA otherwise asks the internet for its newest version.
    quiet = [it for it in ("--skip-version-check", "--disable-telemetry") if it in subprocess.getoutput("opa run -h")]
    return ["opa", "run", "--server", "--log-level=error", *quiet, *arguments, "--addr"]
