"""Runs a Go program and takes the evidence that an operator would take."""

from __future__ import annotations

import signal
import time
from contextlib import ExitStack
from datetime import datetime, timezone
from pathlib import Path

from .. import peers, procfs
from ..process import Process, started
from ..schedule import moments
from .endpoint import Endpoint
from .measure import Meter
from .model import ERRORS, OUTPUT, TIME, Form, Scenario

# The leak profile comes first, because it marks the goroutines in later dumps.
DOWNLOADS = (
    (Form.LEAKS, "goroutineleak.pb.gz", "/debug/pprof/goroutineleak"),
    (Form.DEBUG2, "goroutines.txt", "/debug/pprof/goroutine?debug=2"),
    (Form.DEBUG1, "goroutine-counts.txt", "/debug/pprof/goroutine?debug=1"),
    (Form.PROFILE, "goroutine.pb.gz", "/debug/pprof/goroutine"),
    (Form.THREADCREATE, "threadcreate.pb.gz", "/debug/pprof/threadcreate"),
    (Form.HEAP, "heap.pb.gz", "/debug/pprof/heap"),
    (Form.CONTENTION, "block.pb.gz", "/debug/pprof/block"),
    (Form.CONTENTION, "mutex.pb.gz", "/debug/pprof/mutex"),
    (Form.PROMETHEUS, "prometheus.txt", "/metrics"),
    (Form.METRICS, "runtime-metrics.txt", "/debug/metrics"),
)
TRACES = ((Form.SCHEDTRACE, "schedtrace=500"), (Form.GCTRACE, "gctrace=1"))
AGEING_SECONDS = 62


def record(scenario: Scenario, programs: Path, folder: Path) -> list[str]:
    """Returns what was measured."""
    with ExitStack() as stack:
        process = start(scenario, programs, folder, stack)
        if scenario.hangs:
            process.await_line(f".*{scenario.dies}", process.errors)
            return []
        if scenario.dies:
            process.await_death(scenario.dies)
            return []
        endpoint = Endpoint(int(process.await_line(r"evidence (\d+)")[1]))
        meter = Meter(process.pid, endpoint, scenario.bounds)
        stack.enter_context(meter.following_peak())
        crowd = (scenario.clients, scenario.idle_clients, scenario.waiting_clients)
        if any(crowd):
            stack.enter_context(peers.clients(int(process.await_line(r"port (\d+)")[1]), *crowd))
        process.await_line("ready")
        if scenario.aged:
            _age(endpoint)
        meter.begin()
        for number in moments(scenario.moments):
            moment = folder / f"t{number - 1}" if scenario.moments > 1 else folder
            _sample(scenario.forms, process.pid, endpoint, moment)
        figures = meter.verify()
        process.require_alive()
        if Form.SIGQUIT in scenario.forms:
            process.child.send_signal(signal.SIGQUIT)
            process.await_death("SIGQUIT: quit")
    return figures


def start(scenario: Scenario, programs: Path, folder: Path, stack: ExitStack) -> Process:
    command = [str(programs / scenario.program), *scenario.arguments]
    if scenario.backend is not None:
        command.insert(1, f"-backend={peers.LOOPBACK}:{stack.enter_context(peers.backend(scenario.backend))}")
    # Fixed settings, so that the host does not change what happens. A low GOGC gives a short run enough collections.
    env = {
        "GOMAXPROCS": "2",
        "GOGC": "20" if Form.HEAP in scenario.forms else "100",
        "GOTRACEBACK": "single",
        "GODEBUG": ",".join(setting for form, setting in TRACES if form in scenario.forms),
    }
    return stack.enter_context(started(command, folder / OUTPUT, folder / ERRORS, env))


def _age(endpoint: Endpoint) -> None:
    """A wait is timed from the end of the collection before the first one that sees it."""
    endpoint.collect_garbage()
    endpoint.collect_garbage()
    time.sleep(AGEING_SECONDS)


def _sample(forms: Form, pid: int, endpoint: Endpoint, folder: Path) -> None:
    files = {}
    if Form.CLOCK in forms:
        files[TIME] = f"{datetime.now(timezone.utc).isoformat(timespec='milliseconds')}\n".encode()
    files.update({name: endpoint.get(path) for form, name, path in DOWNLOADS if form in forms})
    if files or Form.PROC in forms:
        folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    if Form.PROC in forms:
        procfs.save(pid, folder)
