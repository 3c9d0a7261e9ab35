"""The vocabulary of the Go catalogue."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, Flag, auto
from pathlib import Path

from ..model import Cpu, Json, Verdict

LEAK_PROFILE_FROM = 26
OUTPUT = "stdout.txt"
ERRORS = "stderr.log"
TIME = "time.txt"


class Form(Flag):
    """The kinds of evidence that a scenario can leave."""

    NONE = 0
    # Taken at each moment.
    DEBUG2 = auto()
    DEBUG1 = auto()
    PROFILE = auto()  # goroutines, as protobuf
    THREADCREATE = auto()
    LEAKS = auto()  # the goroutineleak profile
    HEAP = auto()
    CONTENTION = auto()  # the block and mutex profiles
    PROMETHEUS = auto()
    METRICS = auto()  # runtime/metrics
    PROC = auto()
    CLOCK = auto()
    # Written to standard error.
    SCHEDTRACE = auto()
    GCTRACE = auto()
    SIGQUIT = auto()


class Figure(Enum):
    """What the runner can measure without culprit."""

    THREADS = "threads"  # at the end
    PEAK_THREADS = "peak threads"
    GOROUTINES = "goroutines"  # at the end
    CHILDREN = "live children"  # at the end
    STEPS = "steps"  # work finished while it was recorded
    HEAP_GROWTH = "MiB of heap growth"  # while it was recorded


@dataclass(frozen=True)
class Bound:
    """Proof that a fault was planted, or that a remedy worked."""

    figure: Figure
    least: float = -math.inf
    most: float = math.inf


@dataclass(frozen=True)
class Scenario:
    name: str
    command: str  # a program of the module and its arguments
    forms: Form
    verdict: Verdict | None = None  # None: healthy
    bounds: tuple[Bound, ...] = ()
    moments: int = 3
    dies: str = ""  # the program's last words, if it ends by itself
    hangs: bool = False  # after its last words, instead of ending
    cpu: Cpu = Cpu.LIGHT
    backend: float | None = None  # seconds that the backend takes to answer, or NEVER
    clients: int = 0  # connections that send request after request
    waiting_clients: int = 0  # connections that send one request
    idle_clients: int = 0  # connections that send nothing
    aged: bool = False  # waits until dumps show minutes, so it runs only when asked for
    remedy: bool = False  # only proves a remedy, so it runs only when asked for

    @property
    def program(self) -> str:
        return self.command.split()[0]

    @property
    def arguments(self) -> list[str]:
        return self.command.split()[1:]

    @property
    def options(self) -> set[str]:
        return {name for name, needed in (("remedies", self.remedy), ("slow", self.aged)) if needed}

    def verdict_on(self, version: int) -> Verdict | None:
        return self.verdict

    def reason_to_skip(self, version: int) -> str | None:
        too_old = Form.LEAKS in self.forms and version < LEAK_PROFILE_FROM
        return f"the goroutineleak profile came with Go 1.{LEAK_PROFILE_FROM}" if too_old else None

    def given(self, recording: Path) -> Path:
        return recording

    def unread(self, evidence: Sequence[Json], recording: Path) -> Iterator[str]:
        read = {(Path(entry["path"]), entry["status"]) for entry in evidence}
        traced = self.forms & (Form.SCHEDTRACE | Form.GCTRACE)
        for path in sorted(recording.rglob("*")):
            if path.is_dir() or path.name in (OUTPUT, TIME, "proc-uptime.txt") or not path.stat().st_size:
                continue
            # The program may end in the middle of a trace line.
            cut = traced and path.name == ERRORS and (path, "partial") in read
            if (path, "complete") not in read and not cut:
                yield f"{path.relative_to(recording)} was not read in full"
