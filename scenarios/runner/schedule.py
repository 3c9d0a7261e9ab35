"""Decides when scenarios are recorded, and when each is sampled."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from .model import Cpu, S

SECONDS_APART = 3


def run_each(scenarios: Sequence[S], action: Callable[[S], None], jobs: int) -> None:
    """Runs light scenarios side by side, busy ones one after another among them, and starved ones alone."""

    def in_turn(lane: Sequence[S]) -> None:
        for scenario in lane:
            action(scenario)

    by_cpu = {cpu: [scenario for scenario in scenarios if scenario.cpu is cpu] for cpu in Cpu}
    lanes = [by_cpu[Cpu.BUSY], *([scenario] for scenario in by_cpu[Cpu.LIGHT])]
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(in_turn, lanes))
    in_turn(by_cpu[Cpu.STARVED])


def moments(count: int) -> Iterator[int]:
    """Yields 1, 2 and so on, each when its sample is due."""
    due = time.monotonic()
    for number in range(1, count + 1):
        time.sleep(max(0, due - time.monotonic()))
        due = time.monotonic() + SECONDS_APART
        yield number
