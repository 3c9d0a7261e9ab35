"""Decides which scenarios are recorded at the same time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from .model import Cpu, Scenario


def run_each(scenarios: Sequence[Scenario], action: Callable[[Scenario], None], jobs: int) -> None:
    """Runs light scenarios side by side, busy ones one after another among them, and starved ones alone."""

    def in_turn(lane: Sequence[Scenario]) -> None:
        for scenario in lane:
            action(scenario)

    by_cpu = {cpu: [scenario for scenario in scenarios if scenario.cpu is cpu] for cpu in Cpu}
    lanes = [by_cpu[Cpu.BUSY], *([scenario] for scenario in by_cpu[Cpu.LIGHT])]
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(in_turn, lanes))
    in_turn(by_cpu[Cpu.STARVED])
