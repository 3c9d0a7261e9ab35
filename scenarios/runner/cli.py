"""The command line: chooses scenarios and JDKs, then records and checks."""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from . import jdks
from .build import ROOT, compile_programs
from .catalogue import CATALOGUE
from .check import check
from .model import RunError, Scenario
from .record import record
from .schedule import run_each
from .tally import Tally


def main() -> int:
    options = _parse()
    if options.list:
        for scenario in options.only:
            print(f"{scenario.name:36}{' -> '.join(scenario.verdict.chain.split()) if scenario.verdict else 'healthy'}")
        return 0
    tally = Tally()
    recordings = options.keep or Path(tempfile.mkdtemp(prefix="culprit-scenarios-"))
    try:
        if not options.record_only and not options.culprit.is_file():
            raise RunError(f"{options.culprit} does not exist; build it or pass --culprit")
        for version in options.jdk or [jdks.default().version]:
            _run_jdk(version, options, recordings / f"jdk{version}", tally)
    except RunError as error:
        print(f"error: {error}", file=sys.stderr)
        tally.add("failed", "set-up")
    finally:
        if not options.keep and tally.counts["failed"] and any(recordings.iterdir()):
            print(f"the recordings are in {recordings}")
        elif not options.keep:
            shutil.rmtree(recordings)
    print(tally.summary())
    return 0 if tally.counts["passed"] and not tally.counts["failed"] else 1


def _run_jdk(version: int, options: argparse.Namespace, recordings: Path, tally: Tally) -> None:
    scenarios = []
    for scenario in options.only:
        if reason := scenario.reason_to_skip(version):
            tally.add("skipped", f"jdk{version}/{scenario.name}: {reason}")
        else:
            scenarios.append(scenario)
    if not scenarios:
        return
    with tempfile.TemporaryDirectory(prefix="culprit-classes-") as scratch:
        build = None
        if not options.check_only:
            jdk = jdks.find(version) if options.jdk else jdks.default()
            build = compile_programs(jdk, scenarios, Path(scratch) / "classes")

        def play(scenario: Scenario) -> None:
            folder = recordings / scenario.name
            try:
                if build:
                    record(scenario, build, folder)
                faults = [] if options.record_only else check(options.culprit, folder, scenario, version)
            except (RunError, OSError) as error:
                faults = [str(error)]
            tally.add("failed" if faults else "passed", f"jdk{version}/{scenario.name}", faults)

        run_each(scenarios, play, options.jobs)


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scenarios/run", description="Records faults on real JVMs and checks culprit's verdicts."
    )
    add = parser.add_argument
    add("--jdk", type=_versions, metavar="17,21|all", help="default: that of the javac on PATH")
    add("--only", type=_scenarios, metavar="NAME,...", help="default: every scenario but those of --remedies")
    add("--remedies", action="store_true", help="also run sick programs with the flags that should cure them")
    add(
        "--culprit",
        type=_absolute,
        default=ROOT.parent / "build" / "culprit",
        metavar="PATH",
        help="default: build/culprit",
    )
    add("--keep", type=_absolute, metavar="DIR", help="record into DIR/jdkN/NAME")
    add("--jobs", type=int, default=6, metavar="N", help="programs that run at once (default: %(default)s)")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--record-only", action="store_true", help="do not diagnose")
    mode.add_argument("--check-only", action="store_true", help="diagnose what --keep recorded earlier")
    mode.add_argument("--list", action="store_true", help="print the scenarios and their verdicts")
    options = parser.parse_args()
    if options.check_only and not options.keep:
        parser.error("--check-only needs --keep DIR")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    options.only = options.only or [scenario for scenario in CATALOGUE if options.remedies or not scenario.remedy]
    return options


def _absolute(text: str) -> Path:
    return Path(text).absolute()


def _versions(text: str) -> list[int]:
    if text == "all":
        return list(jdks.SUPPORTED)
    if not all(part.isdecimal() and int(part) >= min(jdks.SUPPORTED) for part in text.split(",")):
        raise argparse.ArgumentTypeError("expected `all` or major versions from 8 on, such as 17,21")
    return [int(part) for part in text.split(",")]


def _scenarios(text: str) -> list[Scenario]:
    names = set(text.split(","))
    if unknown := names - {scenario.name for scenario in CATALOGUE}:
        raise argparse.ArgumentTypeError(f"no scenario named {', '.join(sorted(unknown))}; see --list")
    return [scenario for scenario in CATALOGUE if scenario.name in names]
