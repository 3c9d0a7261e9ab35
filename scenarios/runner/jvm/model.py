"""The vocabulary of the Java catalogue."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from ..model import ROOT, Cpu, Json, Verdict

HEAP_DUMP = "heap.hprof"
FLIGHT = "flight.jfr"


class Evidence(Enum):
    THREADS = auto()  # thread dumps and what the kernel knows
    MEMORY = auto()  # those, the GC and safepoint log, histograms and counters
    FLIGHT = auto()  # nothing but a flight recording
    LIVE = auto()  # what `culprit capture` takes from a JVM with no diagnostic flags
    REMAINS = auto()  # the program dies, and leaves only its logs
    LAST_HEAP = auto()  # the program dies, and only the heap dump that its JVM wrote is diagnosed


@dataclass(frozen=True)
class Probe:
    """A JDK tool's command, in which PID stands for the process, and the stem of the file for its output."""

    stem: str
    command: str


@dataclass(frozen=True)
class Flight:
    """A flight recording, started with jcmd once the program is ready."""

    settings: str = "default"  # or the JDK's `profile`, or the path of a file
    seconds: float = 7
    from_start: bool = False  # for a program that jcmd would take too long with
    paths_to_roots: bool = False
    # The JVM samples old objects by chance, and may keep none of a leak. It is then recorded again.
    sampled_method: str = ""


OWN_SETTINGS = str(ROOT.parent / "share" / "culprit.jfc")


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
    flight: Flight = Flight()  # for Evidence.FLIGHT
    remedy: bool = False  # only proves a remedy, so it runs only when asked for

    @property
    def main_class(self) -> str:
        return "example." + self.command.split()[0]

    @property
    def arguments(self) -> list[str]:
        return self.command.split()[1:]

    @property
    def options(self) -> set[str]:
        return {"remedies"} if self.remedy else set()

    def verdict_on(self, version: int) -> Verdict | None:
        cured = self.verdict and self.verdict.healthy_from and version >= self.verdict.healthy_from
        return None if cured else self.verdict

    def reason_to_skip(self, version: int) -> str | None:
        return next((need.why for need in self.needs if not need.min_jdk <= version <= need.max_jdk), None)

    def given(self, recording: Path) -> Path:
        return recording / HEAP_DUMP if self.evidence is Evidence.LAST_HEAP else recording

    def unread(self, evidence: Sequence[Json], recording: Path) -> Iterator[str]:
        read = {(entry["kind"], entry["status"]) for entry in evidence}
        if (self.heap_dump or self.evidence is Evidence.LAST_HEAP) and ("heap-dump", "complete") not in read:
            yield "no heap dump was read in full"
        if self.evidence in (Evidence.THREADS, Evidence.MEMORY, Evidence.LIVE) and ("thread-dump", "complete") not in read:
            yield "no thread dump was read in full"
        if self.evidence is Evidence.FLIGHT and ("jfr", "complete") not in read:
            yield "no flight recording was read in full"
        # The program may end in the middle of a collection.
        logged = self.evidence in (Evidence.MEMORY, Evidence.REMAINS)
        if logged and read.isdisjoint({("gc-log", "complete"), ("gc-log", "partial")}):
            yield "no GC log was read"
