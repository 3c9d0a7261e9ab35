"""What a capture costs a busy JVM, and how long one thread dump takes."""

from __future__ import annotations

import re
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .recordings import BENCH

WARM_UP_SECONDS = 15
WINDOW_SECONDS = 10


@dataclass(frozen=True)
class Case:
    title: str
    rest_ms: int = 0
    flags: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    is_captured: bool = True


CASES = (
    Case("saturated, and left alone, for comparison", is_captured=False),
    Case("saturated, so no recording is taken"),
    Case("saturated, with a recording of its own", flags=("-XX:StartFlightRecording", "-Xlog:jfr+startup=off")),
    Case("saturated, with `--record`", options=("--record",)),
    Case("nearly idle, so a recording is taken", rest_ms=100),
)


@contextmanager
def _service(folder: Path, case: Case) -> Iterator[subprocess.Popen[bytes]]:
    flags = ["-XX:+UseG1GC", "-Xms512m", "-Xmx512m", f"-Xlog:safepoint:file={folder}/safepoints.log::filecount=0"]
    command = ["java", *flags, *case.flags, "-cp", str(folder), "Checkout", "0", str(case.rest_ms)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as service:
        yield service


def _totals(service: subprocess.Popen[bytes]) -> tuple[float, float]:
    """Requests, and the CPU seconds of the service and of the captures that have ended."""
    assert service.stdin and service.stdout
    service.stdin.write(b"\n")
    requests, seconds = map(float, service.stdout.readline().split())
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return requests, seconds + children.ru_utime + children.ru_stime


def _throughput(service: subprocess.Popen[bytes], case: Case, command: list[str] | None = None) -> float:
    """Over one window. A saturated service is measured by CPU time, which the host's other work disturbs less."""
    start, before = time.monotonic(), _totals(service)
    if command:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    time.sleep(max(0, start + WINDOW_SECONDS - time.monotonic()))
    after = _totals(service)
    return (after[0] - before[0]) / (time.monotonic() - start if case.rest_ms else after[1] - before[1])


def _longest_pause_ms(log: str) -> float:
    """Of the safepoints that are not the service's own collections."""
    pauses = re.findall(r'Safepoint "(\w+)".* Total: (\d+) ns', log)
    return max((int(nanoseconds) for name, nanoseconds in pauses if not name.startswith(("G1", "Cleanup"))), default=0) / 1e6


def _capture_once(culprit: str, case: Case, folder: Path) -> tuple[float, float, float]:
    """The share of throughput lost during a JVM's first capture and just after it, and the longest pause."""
    with _service(folder, case) as service:
        time.sleep(WARM_UP_SECONDS)
        usual = _throughput(service, case)
        known = len((folder / "safepoints.log").read_text())
        command = [culprit, "capture", str(service.pid), "-o", "-", *case.options]
        during = _throughput(service, case, command if case.is_captured else None)
        after = _throughput(service, case)
        return 1 - during / usual, 1 - after / usual, _longest_pause_ms((folder / "safepoints.log").read_text()[known:])


def seconds_of(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def print_capture_costs(culprit: str, runs: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["javac", "-d", name, str(BENCH / "Checkout.java")], check=True)
        print("| service | throughput lost during it | in the 10 s after | longest pause, ms |\n| --- | ---: | ---: | ---: |")
        for case in CASES:
            during, after, pauses = zip(*(_capture_once(culprit, case, folder) for _ in range(runs)))
            shares = [f"{statistics.median(each):.1%} ({min(each):.1%} to {max(each):.1%})" for each in (during, after)]
            print(f"| {case.title} | {' | '.join(shares)} | {max(pauses):.0f} |", flush=True)
        with _service(folder, CASES[-1]) as service:
            time.sleep(WARM_UP_SECONDS)
            pid = str(service.pid)
            for command in ([culprit, "capture", pid, "--duration", "0", "-o", "-"], ["jstack", pid]):
                median = statistics.median(seconds_of(command) for _ in range(11))
                print(f"one thread dump by {Path(command[0]).name}: {1000 * median:.0f} ms")
