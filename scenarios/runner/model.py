"""What the scenarios of every runtime have in common."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

ROOT = Path(__file__).resolve().parent.parent
NEVER = math.inf

Json = dict[str, Any]


class RunError(Exception):
    """Something could not be set up or recorded. The message says what to try."""


class Cpu(Enum):
    LIGHT = auto()  # mostly sleeps, so several can run at once
    BUSY = auto()  # needs a core, so only one runs at a time
    STARVED = auto()  # shares one core with busy processes, and runs alone


@dataclass(frozen=True)
class Verdict:
    """What culprit must say. Names and rules are separated by spaces, to keep the catalogue short."""

    chain: str  # the rules of the first chain, root first
    names: str  # each appears in that chain's titles or culprits
    innocent: str = ""  # none appears among any alarm's culprits
    healthy_from: int | None = None  # the JDK that cured the fault
    beside: str = ""  # rules that may alarm too, and may be the root


class Playable(Protocol):
    """A scenario, as far as choosing, scheduling and checking it go. A version is a JDK's major or Go's minor."""

    @property
    def name(self) -> str: ...

    @property
    def verdict(self) -> Verdict | None: ...

    @property
    def cpu(self) -> Cpu: ...

    @property
    def options(self) -> set[str]:
        """The options without which it runs only by name."""

    def reason_to_skip(self, version: int) -> str | None: ...

    def verdict_on(self, version: int) -> Verdict | None: ...

    def given(self, recording: Path) -> Path:
        """What culprit is to read."""

    def unread(self, evidence: Sequence[Json], recording: Path) -> Iterator[str]:
        """What the report should have read and did not. Silence about that must not pass for a healthy verdict."""


S = TypeVar("S", bound=Playable)
# Records into an empty folder, and returns what it measured.
Recorder = Callable[[S, Path], Sequence[str]]


@dataclass(frozen=True)
class Suite(Generic[S]):
    """The scenarios of one runtime."""

    prefix: str  # with a version, the name of a folder of recordings
    catalogue: Sequence[S]
    jobs: int  # programs that run at once, by default
    default_version: Callable[[], int]
    # Builds the scenarios in a scratch folder, with the default toolchain if the version is None.
    prepare: Callable[[int | None, Sequence[S], Path], Recorder[S]]
