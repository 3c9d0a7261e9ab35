"""Prints a Markdown table of the time and memory that each command takes on each input."""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import time
from pathlib import Path

from .captures import print_capture_costs
from .fleets import check_verdict, generate_fleet
from .inputs import HEAP_MEGABYTES, INPUTS, RECORDED_REQUESTS, generate
from .outside import print_outside_dumps
from .recordings import print_overhead
from .tables import QUERIES, print_exports, print_queries

ROOT = Path(__file__).resolve().parents[2]
COMMANDS: dict[str, list[str]] = {
    "text": ["diagnose"],
    "JSON": ["diagnose", "--format", "json"],
    "HTML": ["diagnose", "--format", "html"],
    "detail": [],
}


def _best_milliseconds(command: list[str], runs: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return 1000 * (time.perf_counter() - start)

    return min(once() for _ in range(runs))


def _peak_mib(command: list[str]) -> float:
    # A child of this process would start from its peak, so the small `time` program forks it.
    done = subprocess.run(["time", "-f", "%M", *command], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return int(done.stderr.split()[-1]) / 1024


def _print_fleet_costs(culprit: str, folder: Path, bundles: int, runs: int) -> None:
    fleet = generate_fleet(folder, bundles)
    check_verdict(culprit, fleet, bundles)
    print("| format | seconds | MiB | output, kB |\n| --- | ---: | ---: | ---: |")
    for name in ("text", "json", "markdown", "junit", "html"):
        output = folder / "fleet-verdict"
        command = [culprit, str(fleet), "--format", name, "-o", str(output)]
        seconds = _best_milliseconds(command, runs) / 1000
        print(f"| {name} | {seconds:.1f} | {_peak_mib(command):.0f} | {output.stat().st_size / 1000:.0f} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the inputs whose name matches")
    parser.add_argument("--culprit", default=str(ROOT / "build" / "culprit"))
    parser.add_argument("--inputs", type=Path, default=ROOT / "build" / "bench", help="where the inputs are kept")
    parser.add_argument("--runs", type=int, default=7, help="the fastest one counts")
    parser.add_argument("--overhead", action="store_true", help="instead, measure what flight recording costs a JVM")
    parser.add_argument("--capture", action="store_true", help="instead, measure what a capture costs a JVM")
    parser.add_argument("--fleet", type=int, metavar="BUNDLES", help="instead, time the diagnosis of a fleet")
    parser.add_argument("--tables", action="store_true", help="instead, time SQL queries and exports")
    parser.add_argument("--outside", action="store_true", help="instead, time heap dumps from a JVM's memory")
    options = parser.parse_args()
    if options.outside:
        print_outside_dumps(options.culprit, options.runs)
        return 0
    if options.fleet:
        _print_fleet_costs(options.culprit, options.inputs, options.fleet, options.runs)
        return 0
    if options.capture:
        print_capture_costs(options.culprit, options.runs)
        return 0
    if options.overhead:
        print_overhead(options.runs)
        return 0
    names = [name for name in (*INPUTS, *HEAP_MEGABYTES, *RECORDED_REQUESTS) if re.search(options.pattern, name)]
    if not names:
        print(f"no input matches; there are: {', '.join([*INPUTS, *HEAP_MEGABYTES, *RECORDED_REQUESTS])}", file=sys.stderr)
        return 2
    options.inputs.mkdir(parents=True, exist_ok=True)
    if options.tables:
        paths = {name: generate(name, options.inputs) for name in names if name in QUERIES}
        print_queries(options.culprit, paths, options.runs)
        print_exports(options.culprit, paths)
        return 0
    titles = ["input", "MB", *(f"{title}, ms" for title in COMMANDS), "JSON ÷ `md5sum`", "MiB"]
    print(f"| {' | '.join(titles)} |\n| --- |{' ---: |' * (len(titles) - 1)}")
    for name in names:
        path = generate(name, options.inputs)
        detail = [name.split("-")[0]]  # an input is named after the command that shows it
        commands = {title: [options.culprit, *(words or detail), str(path)] for title, words in COMMANDS.items()}
        times = {title: _best_milliseconds(command, options.runs) for title, command in commands.items()}
        ratio = times["JSON"] / _best_milliseconds(["md5sum", str(path)], options.runs)
        figures = [f"{path.stat().st_size / 1e6:.1f}", *(f"{ms:.0f}" for ms in times.values()), f"{ratio:.1f}"]
        print(f"| `{name}` | {' | '.join(figures)} | {_peak_mib(commands['JSON']):.0f} |", flush=True)
    return 0
