"""The vocabulary of the catalogue."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import Enum, auto

NEVER = math.inf
HEAP_DUMP = "heap.hprof"


class RunError(Exception):
    """Something could not be set up or recorded. The message says what to try."""


class Cpu(Enum):
    LIGHT = auto()  # mostly sleeps, so several can run at once
    BUSY = auto()  # needs a core, so only one runs at a time
    STARVED = auto()  # shares one core with busy processes, and runs alone


class Evidence(Enum):
    THREADS = auto()  # thread dumps and what the kernel knows
    MEMORY = auto()  # those, the GC and safepoint log, histograms and counters
    REMAINS = auto()  # the program dies, and leaves only its logs
    LAST_HEAP = auto()  # the program dies, and only the heap dump that its JVM wrote is diagnosed


@dataclass(frozen=True)
class Probe:
    """A JDK tool's command, in which PID stands for the process, and the stem of the file for its output."""

    stem: str
    command: str


@dataclass(frozen=True)
class Needs:
    """What a program needs beyond JDK 8."""

    jars: tuple[str, ...] = ()
    native: tuple[str, ...] = ()
    min_jdk: int = 8
    max_jdk: float = math.inf
    why: str = ""  # the reason for these limits, shown when the scenario is skipped
    virtual_threads: bool = False


@dataclass(frozen=True)
class Verdict:
    """What culprit must say. Names and rules are separated by spaces, to keep the catalogue short."""

    chain: str  # the rules of the first chain, root first
    names: str  # each appears in that chain's titles or culprits
    innocent: str = ""  # none appears among any alarm's culprits
    healthy_from: int | None = None  # the JDK that cured the fault
    beside: str = ""  # rules that may alarm too, and may be the root


@dataclass(frozen=True)
class Scenario:
    name: str
    command: str  # the main class below the package `example`, and its arguments
    verdict: Verdict | None = None  # None: healthy
    needs: tuple[Needs, ...] = ()
    flags: tuple[str, ...] = ()
    cpu: Cpu = Cpu.LIGHT
    backend: float | None = None  # seconds that the backend takes to answer, or NEVER
    clients: int = 0  # connections that send request after request
    idle_clients: int = 0  # connections that send nothing
    evidence: Evidence = Evidence.THREADS
    probes: tuple[Probe, ...] = ()  # taken with each thread dump
    heap_dump: bool = False  # taken with jcmd at the end
    remedy: bool = False  # only proves a remedy, so it runs only when asked for

    @property
    def main_class(self) -> str:
        return "example." + self.command.split()[0]

    @property
    def arguments(self) -> list[str]:
        return self.command.split()[1:]

    def verdict_on(self, jdk: int) -> Verdict | None:
        cured = self.verdict and self.verdict.healthy_from and jdk >= self.verdict.healthy_from
        return None if cured else self.verdict

    def reason_to_skip(self, jdk: int) -> str | None:
        return next((need.why for need in self.needs if not need.min_jdk <= jdk <= need.max_jdk), None)
