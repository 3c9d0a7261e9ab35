"""Prints each outcome as it arrives, and counts them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from threading import Lock
from typing import Literal

Outcome = Literal["passed", "failed", "skipped"]


class Tally:
    def __init__(self) -> None:
        self.counts: Counter[Outcome] = Counter()
        self._lock = Lock()

    def add(self, outcome: Outcome, label: str, details: Sequence[str] = ()) -> None:
        with self._lock:
            self.counts[outcome] += 1
            print(f"{outcome:8}{label}", *details, sep="\n          ", flush=True)

    def summary(self) -> str:
        counts = self.counts
        return f"scenarios: {counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped"
