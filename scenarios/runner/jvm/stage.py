"""Starts a scenario's processes, waits until its state is reached, and ends them."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .. import peers
from ..model import Cpu
from ..process import started
from .build import Build
from .model import Evidence, Scenario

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
        jvm = stack.enter_context(started([*placement, java, *arguments], log))
        if scenario.clients or scenario.idle_clients:
            port = int(jvm.await_line(r"port (\d+)")[1])
            stack.enter_context(peers.clients(port, scenario.clients, scenario.idle_clients))
        jvm.await_line("ready")
        if scenario.cpu is Cpu.STARVED:
            for _ in range(RIVALS):
                stack.enter_context(started([*placement, sys.executable, "-c", RIVAL], Path(os.devnull)))
        yield jvm.pid
        jvm.require_alive()


def run_out_of_memory(scenario: Scenario, build: Build, recording: Path) -> None:
    """Returns once the JVM has died of an OutOfMemoryError."""
    log = recording / OUTPUT
    with started(["prlimit", "--core=0", *build.command(scenario, recording)], log) as jvm:
        jvm.await_death("OutOfMemoryError")


def placement_of(scenario: Scenario) -> list[str]:
    """A command prefix. Both nice and taskset exec, so the pid stays that of the JVM."""
    if scenario.cpu is Cpu.STARVED:
        return ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    if scenario.evidence in (Evidence.MEMORY, Evidence.FLIGHT, Evidence.LIVE) and os.geteuid() == 0:
        return ["nice", "-n", "-10"]  # a busy host would stretch even a healthy program's pauses
    if scenario.cpu is Cpu.BUSY and os.geteuid() == 0:
        return ["nice", "-n", "-15"]  # keeps its core on a host that is busy with other things
    return []
