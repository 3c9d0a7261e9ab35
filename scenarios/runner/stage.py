"""Starts a scenario's processes, waits until its state is reached, and ends them."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from . import peers
from .build import Build
from .model import Cpu, Evidence, RunError, Scenario

READY_SECONDS = 60
MAX_LOG_BYTES = 1 << 20
OUTPUT = "stdout.txt"
RIVALS = 5
# Spins until its input closes, or for a minute.
RIVAL = """
import select, signal
signal.alarm(60)
while not select.select([0], [], [], 0)[0]:
    sum(range(100_000))
"""


@contextmanager
def running(scenario: Scenario, build: Build, recording: Path) -> Iterator[int]:
    """Yields the pid of the JVM once it has printed `ready`."""
    log = recording / OUTPUT
    with ExitStack() as stack:
        java, *arguments = build.command(scenario, recording)
        if scenario.backend is not None:
            arguments.insert(0, f"-Dbackend.port={stack.enter_context(peers.backend(scenario.backend))}")
        placement = placement_of(scenario)
        jvm = stack.enter_context(_process([*placement, java, *arguments], log))
        if scenario.clients or scenario.idle_clients:
            port = int(_await_line(jvm, log, r"port (\d+)")[1])
            stack.enter_context(peers.clients(port, scenario.clients, scenario.idle_clients))
        _await_line(jvm, log, "ready")
        if scenario.cpu is Cpu.STARVED:
            for _ in range(RIVALS):
                stack.enter_context(_process([*placement, sys.executable, "-c", RIVAL], Path(os.devnull)))
        yield jvm.pid
        if jvm.poll() is not None:
            raise _ended(jvm, log)


def run_out_of_memory(scenario: Scenario, build: Build, recording: Path) -> None:
    """Returns once the JVM has died of an OutOfMemoryError."""
    log = recording / OUTPUT
    with _process(["prlimit", "--core=0", *build.command(scenario, recording)], log) as jvm:
        try:
            jvm.wait(READY_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise RunError(f"the program did not run out of memory within {READY_SECONDS} s") from error
        if b"OutOfMemoryError" not in log.read_bytes():
            raise _ended(jvm, log)


def placement_of(scenario: Scenario) -> list[str]:
    """A command prefix. Both nice and taskset exec, so the pid stays that of the JVM."""
    if scenario.cpu is Cpu.STARVED:
        return ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    if scenario.evidence is Evidence.MEMORY and os.geteuid() == 0:
        return ["nice", "-n", "-10"]  # a busy host would stretch even a healthy program's pauses
    if scenario.cpu is Cpu.BUSY and os.geteuid() == 0:
        return ["nice", "-n", "-15"]  # keeps its core on a host that is busy with other things
    return []


@contextmanager
def _process(command: Sequence[str], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    # A folder of its own, because Tomcat and the attach mechanism write into the working directory.
    with tempfile.TemporaryDirectory(prefix="culprit-cwd-") as cwd, log.open("wb") as output:
        try:
            process = subprocess.Popen(command, cwd=cwd, stdin=subprocess.PIPE, stdout=output, stderr=output)
        except OSError as error:
            raise RunError(f"cannot run {command[0]}: {error.strerror}") from error
        try:
            yield process
        finally:
            # Closing its input first lets a JVM remove its attach socket and counters from /tmp.
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=1)
            process.kill()
            process.wait()


def _await_line(jvm: subprocess.Popen[bytes], log: Path, pattern: str) -> re.Match[str]:
    deadline = time.monotonic() + READY_SECONDS
    while time.monotonic() < deadline:
        if match := re.search(f"^{pattern}\n", log.read_text(errors="replace"), re.MULTILINE):
            return match
        if jvm.poll() is not None:
            raise _ended(jvm, log)
        # A server that fails on every request can fill a disk before the deadline.
        if log.stat().st_size > MAX_LOG_BYTES:
            raise RunError(f"the program floods its output; see {log}")
        time.sleep(0.05)
    raise RunError(f"the program did not print `{pattern}` within {READY_SECONDS} s")


def _ended(jvm: subprocess.Popen[bytes], log: Path) -> RunError:
    return RunError(f"the program ended early with status {jvm.returncode}: {log.read_text(errors='replace')[-1000:]}")
