"""A fleet of servers under uneven load, each as a bundle of three thread dumps and a GC log."""

from __future__ import annotations

import io
import json
import random
import subprocess
import tarfile
from datetime import timedelta
from functools import cache
from pathlib import Path

from . import gc_logs
from . import thread_dumps as dumps

COLLECTIONS = 1100
UPTIMES = (1200, 1210, 1220)
LARGE_POOL, CUT_SHORT = 2, 3


def _leaks(number: int) -> bool:
    return number % 6 == 1


@cache
def _gc_log(variant: int) -> str:
    return "".join(gc_logs.unified_g1(COLLECTIONS, leaked_mb=0, seed=variant))


def _files(number: int) -> dict[str, str]:
    chance = random.Random(number)
    workers = 900 if number == LARGE_POOL else chance.randint(150, 250)
    period = chance.uniform(4, 8)
    files = {"gc.log": _gc_log(number % 16)}
    for position, uptime in enumerate(UPTIMES, start=1):
        threads = dumps.healthy_server(workers, chance.randint(40, 120), chance)
        births = range(int((uptime - 600) / period) if _leaks(number) else 0)
        threads += [dumps.Thread(f"pool-{n}-thread-1", "WAITING", dumps.IDLE, born=600 + n * period) for n in births]
        time = f"{gc_logs.START + timedelta(seconds=uptime):%F %T}"
        files[f"threads-{position}.txt"] = "".join(dumps.as_jstack(threads, uptime, time, run=number))
    return files


def generate_fleet(folder: Path, bundles: int) -> Path:
    """Every sixth instance leaks threads, one has a far larger pool, and one bundle is cut short."""
    fleet = folder / f"fleet-{bundles}"
    if fleet.exists():
        return fleet
    unfinished = fleet.with_suffix(".unfinished")
    unfinished.mkdir(parents=True, exist_ok=True)
    for number in range(bundles):
        path = unfinished / f"shop-{number}.tar.gz"
        with tarfile.open(path, "w:gz", compresslevel=1) as archive:
            for name, text in _files(number).items():
                member = tarfile.TarInfo(name)
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        if number == CUT_SHORT:
            path.write_bytes(path.read_bytes()[:5000])
    return unfinished.rename(fleet)


def check_verdict(culprit: str, fleet: Path, bundles: int) -> None:
    """A fast answer counts only if it is right."""
    report = json.loads(subprocess.run([culprit, fleet, "--format", "json"], check=True, capture_output=True).stdout)

    def number_of(path: str) -> int:
        return int(path.removeprefix(f"{fleet}/shop-").partition(".")[0])

    numbers = {process["id"]: number_of(process["path"]) for process in report["sections"]["processes"]}
    causes = [cause for cause in report["fleet"]["causes"] if cause["severity"] != "info"]
    found = (
        len(numbers),
        [(cause["rule"], [numbers[process] for process in cause["processes"]]) for cause in causes],
        {numbers[process] for odd in report["fleet"]["differences"] for process in odd["processes"]},
        {number_of(entry["path"]) for entry in report["evidence"] if entry["status"] != "complete"},
    )
    planted = (bundles - 1, [("thread-leak", [n for n in range(bundles) if _leaks(n)])], {LARGE_POOL}, {CUT_SHORT})
    if found != planted:
        raise SystemExit(f"the verdict is wrong: {found}")
