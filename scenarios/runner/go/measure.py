"""Measures a running program, to prove without culprit that a fault is there or that a remedy works."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Event, Thread

from ..model import RunError
from ..tools import output_of
from .endpoint import Endpoint
from .model import Bound, Figure

GROWING = (Figure.STEPS, Figure.HEAP_GROWTH)


class Meter:
    def __init__(self, pid: int, endpoint: Endpoint, bounds: Sequence[Bound]) -> None:
        self._pid, self._endpoint, self._bounds = pid, endpoint, bounds
        self._peak = 0
        self._baseline: dict[Figure, float] = {}

    @contextmanager
    def following_peak(self) -> Iterator[None]:
        stop = Event()

        def follow() -> None:
            with suppress(OSError):  # the program has ended
                while not stop.wait(0.05):
                    self._peak = max(self._peak, self._threads())

        if any(bound.figure is Figure.PEAK_THREADS for bound in self._bounds):
            Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def begin(self) -> None:
        self._baseline = {bound.figure: self._read(bound.figure) for bound in self._bounds if bound.figure in GROWING}

    def verify(self) -> list[str]:
        """The figures as text, if all are within their bounds."""
        figures = []
        for bound in self._bounds:
            value = self._read(bound.figure) - self._baseline.get(bound.figure, 0)
            figures.append(f"{round(value)} {bound.figure.value}")
            if not bound.least <= value <= bound.most:
                raise RunError(f"measured {figures[-1]}, expected {bound.least:g} to {bound.most:g}")
        return figures

    def _read(self, figure: Figure) -> float:
        if figure is Figure.THREADS:
            return self._threads()
        if figure is Figure.PEAK_THREADS:
            return max(self._peak, self._threads())
        if figure is Figure.CHILDREN:
            rows = [row.split() for row in output_of(["ps", "-e", "-o", "ppid=,state="]).splitlines()]
            return sum(int(parent) == self._pid and state != "Z" for parent, state in rows)
        if figure is Figure.HEAP_GROWTH:
            self._endpoint.collect_garbage()
            return self._endpoint.metric("go_memstats_heap_alloc_bytes") / 2**20
        return self._endpoint.metric("go_goroutines" if figure is Figure.GOROUTINES else "shop_steps_total")

    def _threads(self) -> int:
        return len(os.listdir(f"/proc/{self._pid}/task"))
